//! Files that are guarded wherever they lie: secrets, protected files and the gate's own.

use toolgate_shell::{Access, Effect};

use super::Case;
use super::objection::{Ground, Raised};
use super::routine::Touch;
use super::scope::object_to;
use crate::facts::{Part, PathFact};
use crate::matching::PathView;
use crate::text::Quoted;

const REPOSITORY_POLICY: &str = ".toolgate.toml";

pub fn secrets(case: &Case<'_>, found: &mut Vec<Raised>) {
    let bases = &case.facts.bases;
    let is_secret = |view: PathView<'_>| {
        case.policy.secrets.iter().fold(false, |is_secret, layer| {
            (is_secret || layer.globs.may_match(view)) && !layer.exceptions.excepts(view)
        })
    };
    let opened =
        case.facts.paths().filter(|path| !matches!(path.access, Access::Enter | Access::List));
    let secrets = opened.filter(|path| path.views(bases).any(is_secret));
    let predicate = "may hold secrets, so a person must agree.";
    found.extend(secrets.map(|path| object_to(path, bases, Ground::Secret, predicate)));
}

pub fn protected(case: &Case<'_>, found: &mut Vec<Raised>) {
    let bases = &case.facts.bases;
    for part in &case.facts.parts {
        let is_protected = |path: &&PathFact<'_>| {
            // The preset protects the agent's whole folder, for the sake of the settings in it.
            let is_agents = |place| case.routine().is_agents_file(place, Touch::of(part, path));
            let globs = if path.place.as_ref().is_ok_and(is_agents) {
                &case.policy.protected_by_user
            } else {
                &case.policy.protected
            };
            path.views(bases).map(from_worktree).any(|view| {
                globs.may_match(view)
                    || (changes_tree(part, path, view) && globs.reaches_into(view))
            })
        };
        let changed = part.paths.iter().filter(|path| path.may_be_changed()).filter(is_protected);
        let predicate = "is protected, so a person must agree to any change.";
        found.extend(changed.map(|path| object_to(path, bases, Ground::Protected, predicate)));
        if case.policy.has_repository_file && part.has_effect(Effect::MovesUntracked) {
            let label = part.label();
            let message = format!(
                "{} takes `{REPOSITORY_POLICY}` away, unless that is committed.",
                Quoted(&label)
            );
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
    let bases = &case.facts.bases;
    for part in case.facts.parts.iter().filter(|part| part.has_effect(Effect::ControlsGate)) {
        let label = part.label();
        let message = format!(
            "{} would change or get around the gate. Only the user may run it.",
            Quoted(&label)
        );
        found.push(Ground::GateChange.raise(label, message));
    }
    let changed = || case.facts.paths().filter(|path| path.may_be_changed());
    if changed().next().is_none() {
        return;
    }
    let own =
        case.request.caller.gate_paths.iter().flatten().filter(|text| !text.trim().is_empty());
    let own: Vec<_> =
        own.filter_map(|text| bases.place_of(text).ok()).map(|place| place.folded()).collect();
    let is_gates = |path: &&PathFact<'_>| {
        path.place.as_ref().map(|place| place.folded()).is_ok_and(|place| {
            own.iter().any(|own| {
                place.is_within(own) || (path.access == Access::WriteTree && own.is_within(&place))
            })
        })
    };
    let predicate = "belongs to the gate. Only the user may change it.";
    found.extend(
        changed()
            .filter(is_gates)
            .map(|path| object_to(path, bases, Ground::GateChange, predicate)),
    );
}
