//! Which commands of a script need a person, though the script is the project's own code. What the
//! gate merely does not know is none of them.

use toolgate_shell::{Access, Effect, is_grave_command};

use super::cleaning;
use crate::assess::routine::Routine;
use crate::assess::rules;
use crate::facts::{Part, PathFact};
use crate::policy::file::Action;
use crate::tier::Tier;

pub fn is_grave(routine: Routine<'_>, index: usize) -> bool {
    let Some([part, later @ ..]) = routine.facts.parts.get(index..) else { return false };
    // Among a runner's arguments, `env` or `clean` is more likely a word than a program.
    let is_sure = part.guessed_from().is_none();
    let is_grave = |effect: &Effect| match effect {
        Effect::Delete => cleaning::takes_other_work(routine, part),
        Effect::Endless => is_sure,
        Effect::Secrets if part.words().is_empty() => {
            later.iter().find(|next| !next.words().is_empty()).is_some_and(gives_arguments_away)
        }
        Effect::Secrets => is_sure && !part.has_effect(Effect::Opaque),
        other => Tier::of_effect(*other).is_grave(),
    };
    part.effects().iter().any(is_grave)
        || part.command_names().any(is_grave_command)
        || (is_sure && kills_others(part))
}

/// A script may test a secret variable or hand it to its tools, as the project's code reads them all.
fn gives_arguments_away(part: &Part<'_>) -> bool {
    part.command_names().any(|name| matches!(name, "echo" | "printf" | "curl" | "wget"))
}

/// A script keeps the ids of the processes that it has started in variables, or knows them as jobs.
fn kills_others(part: &Part<'_>) -> bool {
    let is_own = |word: &String| word.starts_with(['-', '%', '$']) && !word.starts_with("$(");
    part.command_names().any(|name| name == "kill") && !part.words().iter().skip(1).all(is_own)
}

/// For each path of a part that is passed over, whether the checks must still see it.
pub fn telling_paths(routine: Routine<'_>, part: &Part<'_>) -> Vec<bool> {
    let (policy, bases) = (routine.policy, &routine.facts.bases);
    // A tool loads `.env` or rewrites its files as any build may, with or without naming them.
    let is_tool = |effect: &Effect| {
        use Effect::*;
        matches!(effect, Build | RunsCode | Install | Unknown | Opaque)
    };
    let is_sure = part.guessed_from().is_none();
    let is_plain = is_sure && !part.effects().iter().any(is_tool);
    let meets_rule = is_plain
        && rules::candidates(policy, routine, part).iter().any(|rule| {
            rule.action != Action::Allow
                && rule.paths.is_some()
                && rules::matches(rule, part, bases)
        });
    // What it deletes in the project has been found to be its own output.
    let edits = !part.has_effect(Effect::Delete);
    let is_telling = |path: &PathFact<'_>| {
        let Ok(place) = &path.place else { return false };
        let is_inside = place.is_within(&bases.root);
        let is_secret = || path.access == Access::Read && path.secret_by(policy, bases).is_some();
        meets_rule
            || (is_sure && path.is_written() && !is_inside && !routine.lies_in_scratch(part, path))
            || (is_plain && ((edits && path.is_written() && is_inside) || is_secret()))
    };
    part.paths.iter().map(is_telling).collect()
}
