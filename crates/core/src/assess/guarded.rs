//! Files that are guarded wherever they lie: secrets, protected files and the gate's own.

use toolgate_shell::{Access, Command, Deed, Doubt, Effect, Lacking, Reading, Runs, loopback_port};

use super::objection::{Ground, Raised};
use super::routine::Touch;
use super::scope::object_to;
use super::{Case, describe};
use crate::facts::{Part, PathFact, REPOSITORY_POLICY};
use crate::matching::PathView;
use crate::policy::Protected;
use crate::text::Quoted;

pub fn secrets(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (bases, say) = (&case.facts.bases, case.language);
    for (part, path) in case.paths() {
        let is_opened = !matches!(path.access, Access::Enter | Access::List);
        if is_opened && let Some(layer) = path.secret_by(case.policy, bases) {
            let raised = object_to(case, part, path, Ground::Secret, |it| say.may_hold_secrets(it));
            found.push(raised.stated_at(layer.origin.as_ref()));
        }
    }
}

/// Whether the agent may see a secret if the call runs.
pub fn shows_secret(case: &Case<'_>) -> bool {
    let is_shown = |path: &PathFact<'_>| {
        path.access == Access::Read
            && path.swept != Some(Deed::Stages)
            && path.secret_by(case.policy, &case.facts.bases).is_some()
    };
    // A part that changes something takes its files in without printing them.
    let shows = |part: &Part<'_>| {
        part.has_effect(Effect::Secrets)
            || (!part.has_effect(Effect::Write) && part.paths.iter().any(is_shown))
    };
    case.facts
        .parts
        .iter()
        .filter(|part| !part.is_passed_over && part.guessed_from().is_none())
        .any(shows)
}

/// Whether the part may carry text of the agent's to someone other than the user's own services.
pub fn sends_text_out(part: &Part<'_>) -> bool {
    let stays_here =
        !part.urls.is_empty() && part.urls.iter().all(|url| loopback_port(url).is_some());
    let leaves = match &part.command {
        // Nobody knows where an unknown program sends its arguments.
        Some(Command {
            doubt: Some(Doubt::Unknown(Lacking::Program, _)),
            runs: None,
            words,
            ..
        }) => words.len() > 1,
        Some(command) => {
            part.has_effect(Effect::Network)
                && command.runs != Some(Runs::DeclaredPackages)
                && command.reading.is_none_or(|reading| reading == Reading::Web)
        }
        None => !part.is_wrapper && part.said.is_some_and(|said| said.remote),
    };
    leaves && !stays_here && !part.is_passed_over
}

pub fn protected(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (bases, say) = (&case.facts.bases, case.language);
    for (part, path) in case.paths().filter(|(_, path)| path.may_be_changed()) {
        // The preset protects the agent's whole folder, for the sake of the settings in it.
        let is_agents = |place| case.routine().is_agents_file(place, Touch::of(part, path));
        let is_agents = path.place.as_ref().is_ok_and(is_agents);
        let protects = |Protected { globs, is_preset, .. }: &&Protected| {
            !(*is_preset && is_agents)
                && path.views(bases).map(from_worktree).any(|view| {
                    globs.may_match(view)
                        || (changes_tree(part, path, view) && globs.reaches_into(view))
                })
        };
        if let Some(layer) = case.policy.protected.iter().rfind(protects) {
            let raised = object_to(case, part, path, Ground::Protected, |it| say.is_protected(it));
            found.push(raised.stated_at(layer.origin.as_ref()));
        }
    }
    for part in &case.facts.parts {
        if case.policy.has_repository_file && part.has_effect(Effect::MovesUntracked) {
            let message =
                say.takes_policy_away(describe::name(case, part), Quoted(REPOSITORY_POLICY));
            found.push(Ground::Protected.raise(REPOSITORY_POLICY, message));
        }
    }
}

/// A formatter changes what lies in a folder that it is given. On the whole project it is the
/// project's usual task, whose own settings say what to leave alone.
fn changes_tree(part: &Part<'_>, path: &PathFact<'_>, view: PathView<'_>) -> bool {
    path.access == Access::WriteTree || (part.has_effect(Effect::Build) && view.in_root != Some(""))
}

/// Claude Code keeps whole checkouts inside its settings folder. A file in one is judged as a file of the project.
fn from_worktree(view: PathView<'_>) -> PathView<'_> {
    let inside =
        view.in_root.and_then(|path| path.strip_prefix(".claude/worktrees/")?.split_once('/'));
    PathView { in_root: inside.map(|(_, path)| path).or(view.in_root), ..view }
}

pub fn gate_changes(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (bases, say) = (&case.facts.bases, case.language);
    for part in case.facts.parts.iter().filter(|part| part.has_effect(Effect::ControlsGate)) {
        let message = say.controls_gate(describe::name(case, part));
        found.push(Ground::GateChange.raise(part.label(), message));
    }
    let changed = || case.paths().filter(|(_, path)| path.may_be_changed());
    if changed().next().is_none() {
        return;
    }
    let own =
        case.request.caller.gate_paths.iter().flatten().filter(|text| !text.trim().is_empty());
    let own: Vec<_> =
        own.filter_map(|text| bases.place_of(text).ok()).map(|place| place.folded()).collect();
    let is_gates = |path: &PathFact<'_>| {
        path.place.as_ref().map(|place| place.folded()).is_ok_and(|place| {
            own.iter().any(|own| {
                place.is_within(own) || (path.access == Access::WriteTree && own.is_within(&place))
            })
        })
    };
    for (part, path) in changed().filter(|(_, path)| is_gates(path)) {
        found.push(object_to(case, part, path, Ground::GateChange, |it| say.is_gates(it)));
    }
}
