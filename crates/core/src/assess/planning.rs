//! A caller that is planning. It may look around, try things and write its plan, and changes nothing else.

use toolgate_shell::{Effect, Runs, Sense};

use super::objection::{Ground, Raised};
use super::routine::Touch;
use super::{Case, describe, grants};
use crate::code::Code;
use crate::facts::{Part, PathFact};
use crate::policy::Rater;

enum Change {
    /// It writes only the agent's own files, or scratch.
    Private,
    /// The gate cannot tell whether it changes anything.
    Possible,
    Certain,
}

pub fn objections(case: &Case<'_>, found: &mut Vec<Raised>) {
    if !case.request.caller.is_planning() {
        return;
    }
    for (part, _) in case.parts().filter(|(_, rated)| rated.rating.mutating) {
        let (label, name) = (part.label(), describe::name(case, part));
        match change_by(case, part) {
            Change::Private => {}
            Change::Possible => {
                let message = case.language.may_change_while_planning(name);
                let grants = grants::of_trial(case, part);
                found.push(Ground::Planning.raise(&*label, message).lifted_by(grants));
            }
            Change::Certain => {
                let message = case.language.writes_while_planning(name);
                let refusal = Ground::Unavailable.raise(&*label, message);
                found.push(Raised { code: Code::ToolWriteForbidden, ..refusal });
            }
        }
    }
}

fn change_by(case: &Case<'_>, part: &Part<'_>) -> Change {
    let routine = case.routine();
    let is_private = |path: &PathFact<'_>| {
        // Writing the plan is how planning ends, so it may be asked about but is never refused.
        let is_agents = |place| routine.belongs_to_agent(place, Touch::of(part, path));
        path.place.as_ref().is_ok_and(is_agents) || routine.is_scratch(part, path)
    };
    let mut written = part.paths.iter().filter(|path| path.is_written()).peekable();
    let names_files = written.peek().is_some();
    let writes_only_private = written.all(is_private);
    let Some(command) = &part.command else {
        let tool = case.policy.tool(part.tool);
        return match (tool.rater(), part.tool.sense()) {
            (Rater::Nobody, Sense::Reads | Sense::Unclear) => Change::Possible,
            _ if tool.is_rated_edit() && names_files && writes_only_private => Change::Private,
            _ => Change::Certain,
        };
    };
    let may_only_read = |effect: &Effect| match effect {
        Effect::Write => names_files,
        Effect::Build | Effect::Network | Effect::Secrets | Effect::Unknown | Effect::Opaque => {
            true
        }
        Effect::RunsCode => {
            matches!(command.runs, Some(Runs::Script | Runs::InlineCode | Runs::Variable))
        }
        _ => false,
    };
    if !writes_only_private || !command.effects.iter().all(may_only_read) {
        Change::Certain
    } else if command.effects.iter().all(|effect| *effect == Effect::Write) {
        Change::Private
    } else {
        Change::Possible
    }
}
