//! Which open calls may be left to the agent's own safeguards.

use serde::{Deserialize, Serialize};
use toolgate_shell::Effect;

use crate::assess::objection::{Ground, Raised};
use crate::assess::{Case, notes};
use crate::checks;
use crate::examination::{Examination, Terms};
use crate::facts::{Part, PathFact};
use crate::matching::{CommandGlob, Glob, PathGlob, UrlGlob};
use crate::policy::Policy;

/// An entry of the agent's own allow list. Each field is a glob, and all that are given must match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AgentRule {
    /// The tool's id.
    pub tool: String,
    /// One command of a shell line, as it is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The host of each URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Each path, as in a policy's `paths`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// What the agent does about a call of which the gate says nothing.
#[derive(Clone, Copy)]
pub enum Safeguard<'a> {
    /// Its classifier, sandbox or approvals hold any call.
    Check,
    /// It runs what this list covers, and asks about the rest.
    AllowList(&'a [AgentRule]),
}

impl Policy {
    /// Whether a call that is open may be left to this safeguard.
    pub fn may_leave(&self, request: &Examination, terms: Terms, to: Safeguard<'_>) -> bool {
        let may_leave = |case: &Case<'_>| {
            !may_hide_what_user_forbids(case)
                && match to {
                    Safeguard::Check => true,
                    Safeguard::AllowList(list) => {
                        checks::run(case).objections.iter().all(|one| is_listed(case, one, list))
                    }
                }
        };
        self.with_case(request, terms, may_leave).unwrap_or(false)
    }
}

/// Rules meet only what a call is seen to do. The agent knows nothing of them, so a person must look
/// at the rest.
fn may_hide_what_user_forbids(case: &Case<'_>) -> bool {
    let (rules, routine) = (&case.policy.rules, case.routine());
    let mut typed = case.facts.parts.iter().filter(|part| part.caller.is_none());
    typed.any(|part| {
        let mut kept = notes::kept_for(case, part);
        if part.has_effect(Effect::Opaque) {
            return rules.has_users_guard || kept.next().is_some();
        }
        (rules.guards_kinds || kept.any(|note| !note.calls.deeds.is_empty()))
            && notes::may_be_any_kind(routine, part)
    })
}

/// An objection that names no part is to a path outside the project.
fn is_listed(case: &Case<'_>, raised: &Raised, list: &[AgentRule]) -> bool {
    let (parts, bases) = (&case.facts.parts, &case.facts.bases);
    let is_outside =
        |path: &PathFact<'_>| path.view(bases).is_none_or(|view| view.in_root.is_none());
    let objected: Vec<_> = match raised.part {
        _ if raised.ground == Ground::Branch => return true,
        Some(index) => parts.get(index).into_iter().collect(),
        None => parts.iter().filter(|part| part.paths.iter().any(is_outside)).collect(),
    };
    let is_covered = |part: &Part<'_>| {
        let callers = std::iter::successors(Some(part), |part| parts.get(part.caller?));
        callers.last().is_some_and(|typed| list.iter().any(|rule| rule.covers(case, typed)))
    };
    !objected.is_empty() && objected.into_iter().all(is_covered)
}

impl AgentRule {
    fn covers(&self, case: &Case<'_>, part: &Part<'_>) -> bool {
        let the_command = |glob: &str| {
            let glob = CommandGlob::new(glob, Glob::exact_case);
            spellings(part).iter().any(|line| glob.may_match(line))
        };
        let is_whole_line = |entry: &str| line_of(part).trim() == entry;
        let all_urls = |host: &str| {
            let glob = UrlGlob::new(host);
            !part.urls.is_empty() && part.urls.iter().all(|url| glob.surely_matches(url))
        };
        let all_paths = |glob: &str| {
            let glob = PathGlob::new(glob);
            let mut views = part.touched_paths().map(|path| path.view(&case.facts.bases));
            views.all(|view| view.is_some_and(|view| glob.surely_matches(view)))
        };
        Glob::exact_case(&self.tool).matches(part.tool.id)
            && self.command.as_deref().is_none_or(|one| is_whole_line(one) || the_command(one))
            && self.host.as_deref().is_none_or(all_urls)
            && self.path.as_deref().is_none_or(all_paths)
    }
}

fn line_of<'a>(part: &Part<'a>) -> &'a str {
    part.params.get("command").and_then(|line| line.as_str()).unwrap_or_default()
}

/// A command's words lack their quotes and a wrapper such as `uv run`, which an agent's list spells
/// out. So the stretch of the line that holds them counts too. The agent parses the line for itself.
fn spellings(part: &Part<'_>) -> Vec<String> {
    let ends_command = |c: char| ";&|()`\n".contains(c);
    let words = || part.words().iter().take_while(|word| !word.contains(ends_command));
    let holds_words = |stretch: &&str| {
        words().next().is_some() && words().all(|word| stretch.contains(word.as_str()))
    };
    let stretches = line_of(part).split(ends_command).filter(holds_words);
    stretches.map(|stretch| stretch.trim().into()).chain(part.command_line()).collect()
}
