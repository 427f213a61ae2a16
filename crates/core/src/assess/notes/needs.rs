//! Whether what a note requires has happened, and what a call does to that.

use std::iter::successors;

use toolgate_shell::Access;

use super::{commands, deeds};
use crate::assess::Case;
use crate::assess::conditions::{self, Lack};
use crate::assess::routine::Routine;
use crate::condition::Condition;
use crate::facts::Part;
use crate::matching::PathGlob;
use crate::note::{self, Deed};
use crate::policy::{Form, Keeper, Needs, Note};
use crate::review::Proofs;
use crate::wording::Language;

/// None if all that the note needs holds. Otherwise whether that is known, and the way forward.
pub fn unmet(
    routine: Routine<'_>,
    part: &Part<'_>,
    note: &Note,
    needs: &Needs,
    say: Language,
) -> Option<(bool, String)> {
    let facts = &routine.request.facts;
    let of_fact = |fact: &Condition| {
        let (_, lack) = conditions::unmet(routine, part, &[*fact])?;
        // A host that keeps a record of what has succeeded would know of a test run.
        let is_recorded = *fact == Condition::TestsPassed && facts.succeeded.is_some();
        Some(match (lack, fact) {
            (Lack::Unknown, _) if note.form == Form::Stated || is_recorded => {
                (true, way_to_meet((*fact, lack), say))
            }
            (Lack::Unknown, Condition::TestsPassed) => {
                (false, say.must_be_shown(say.tests_have_passed()))
            }
            (Lack::Unknown, Condition::TreeClean) => {
                (false, say.must_be_shown(say.tree_is_clean()))
            }
            _ => (true, way_to_meet((*fact, lack), say)),
        })
    };
    let edits = |other: &Part<'_>| makes_stale(&needs.commands, routine, other);
    let of_command = |command: &String| {
        if conditions::follows_proof(
            routine,
            part,
            |earlier| runs(command, routine, earlier),
            edits,
        ) {
            return None;
        }
        let run = note::run_named(command, say);
        let is_steady =
            || !routine.facts.parts.iter().any(|other| !std::ptr::eq(other, part) && edits(other));
        match facts.succeeded.as_ref().map(|all| all.get(command)) {
            Some(Some(Some(true))) if is_steady() => None,
            Some(Some(Some(true))) => Some((true, say.run_it_alone())),
            Some(Some(Some(false))) => Some((true, say.has_failed(run))),
            Some(None) => Some((true, say.must_run_first(run))),
            Some(Some(None)) | None => Some((false, say.must_be_shown(say.has_succeeded(run)))),
        }
    };
    let of_file = |file: &String| match (facts.read.contains(file), &facts.succeeded) {
        (true, _) => None,
        (false, Some(_)) => Some((true, say.must_read_first(say.names([file])))),
        (false, None) => Some((false, say.must_be_shown(say.has_been_read(say.names([file]))))),
    };
    let lacks =
        needs.facts.iter().filter_map(of_fact).chain(needs.commands.iter().filter_map(of_command));
    lacks.chain(needs.files.iter().filter_map(of_file)).min_by_key(|(is_known, _)| !is_known)
}

pub fn way_to_meet(unmet: (Condition, Lack), say: Language) -> String {
    match unmet {
        (_, Lack::Unsteady) => say.run_it_alone(),
        (Condition::TestsPassed, Lack::False) => say.tests_have_failed(),
        (Condition::TestsPassed, Lack::Unknown) => say.tests_are_unknown(),
        (Condition::TreeClean, Lack::False) => say.tree_has_changes(),
        (Condition::TreeClean, Lack::Unknown) => say.tree_is_unknown(),
    }
}

/// Whether a typed part is a run of this entry of `after`, which is a command or a deed.
fn runs(entry: &str, routine: Routine<'_>, part: &Part<'_>) -> bool {
    let does = |deed: Deed| {
        let is_done =
            deeds::has_kind(deed, part) || (deed.name != "test" && deeds::is_listed(deed, part));
        is_done && !commands::is_trial(part)
    };
    part.caller.is_none()
        && part.guessed_from().is_none()
        && conditions::is_in_project(routine, part)
        && Deed::named(entry).map_or_else(|| commands::does_all_of(entry, part), does)
}

/// What a required command writes is part of its run, so two formatters do not undo each other's.
fn makes_stale(required: &[String], routine: Routine<'_>, part: &Part<'_>) -> bool {
    let outer = || successors(Some(part), |part| routine.facts.parts.get(part.caller?));
    let is_required = |entry: &String| outer().any(|outer| runs(entry, routine, outer));
    conditions::may_edit(routine, part) && !required.iter().any(is_required)
}

/// What a conversation must note of the call. None if that is nothing.
pub fn proofs(case: &Case<'_>) -> Option<Proofs> {
    let (routine, parts) = (case.routine(), &case.facts.parts);
    let all = case.in_force.iter().filter_map(|note| match &note.keeper {
        Keeper::Conditions(needs) => Some(needs),
        _ => None,
    });
    let required: Vec<_> = all.clone().flat_map(|needs| &needs.commands).cloned().collect();
    let has_record = case.request.facts.succeeded.as_ref().is_some_and(|all| !all.is_empty());
    let edits = |part: &Part<'_>| makes_stale(&required, routine, part);
    let is_shown = |entry: &&String| {
        let succeeds = |part: &Part<'_>| {
            part.command.as_ref().is_some_and(|command| command.succeeds_with_line)
        };
        parts.iter().any(|part| {
            runs(entry, routine, part)
                && succeeds(part)
                && conditions::is_after_all(routine, part, None, edits)
        })
    };
    let is_read = |file: &&String| {
        let (glob, mut paths) = (PathGlob::new(file), case.facts.paths());
        paths.any(|path| {
            path.access == Access::Read
                && path.view(&case.facts.bases).is_some_and(|view| glob.surely_matches(view))
        })
    };
    let proofs = Proofs {
        edits: (has_record || !required.is_empty()) && parts.iter().any(edits),
        commands: required.iter().filter(is_shown).cloned().collect(),
        files: all.flat_map(|needs| &needs.files).filter(is_read).cloned().collect(),
    };
    Some(proofs).filter(|proofs| *proofs != Proofs::default())
}
