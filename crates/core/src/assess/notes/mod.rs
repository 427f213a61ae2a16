//! Which notes hold for a call, and the objections that they raise or lift.

mod commands;
mod cover;
mod deeds;
mod files;
mod needs;
mod permits;

use std::sync::Arc;

pub use self::needs::{proofs, way_to_meet};
pub use self::permits::permitting;
use super::fit::Fit;
use super::objection::{Ground, Raised};
use super::routine::Routine;
use super::{Case, describe, rules};
use crate::facts::Part;
use crate::note;
use crate::place::Place;
use crate::policy::layer::Author;
use crate::policy::{Form, Keeper, Note, Policy};
use crate::request::Valid;
use crate::text::one_line;
use crate::tier::Tier;

/// The notes of the policy, the request and the conversation that have not ended.
pub fn in_force(policy: &Policy, request: &Valid<'_>) -> Vec<Arc<Note>> {
    let (user, evidence) = (&request.user, &request.evidence);
    let notes = user.notes.as_ref().map_or(&[][..], |notes| &notes.0);
    let requested =
        policy.last_read.rules_of(notes, user.auto_approve_hints.as_deref().unwrap_or_default());
    let heard = evidence.bans.iter().flatten().map(Note::heard).map(Arc::new);
    let stands = |note: &Arc<Note>| match (&note.form, note.until, request.now) {
        (Form::Heard(key), ..) => request.finds(&evidence.remembered, |yes| yes == key).is_none(),
        (_, Some(end), Some(now)) => now < end,
        // With no clock, what may have ended can still restrict, and cannot permit.
        (_, Some(_), None) => note.keeper != Keeper::Permission,
        (_, None, _) => true,
    };
    policy.notes.iter().cloned().chain(requested).chain(heard).filter(stands).collect()
}

/// The notes that cover the call, and that a judge or a person must weigh.
pub fn to_weigh(notes: &[Arc<Note>], routine: Routine<'_>) -> Vec<Arc<Note>> {
    let covers = |note: &&Arc<Note>| {
        let fit = |part: &Part<'_>| cover::fit(&note.calls, routine, part);
        let may_cover = |part: &Part<'_>| {
            fit(part) > Fit::No || (!note.calls.deeds.is_empty() && may_be_any_kind(routine, part))
        };
        let mut parts = routine.facts.parts.iter().filter(|part| holds(note, routine, part));
        // Rules cannot keep a note where a script's text is hidden from them.
        let hides_it = |part: &Part<'_>| part.unread.is_some() && fit(part) < Fit::Yes;
        match note.keeper {
            Keeper::Judge | Keeper::Person => parts.any(may_cover),
            Keeper::Permission => false,
            _ => !matches!(note.form, Form::Heard(_)) && parts.any(hides_it),
        }
    };
    notes.iter().filter(covers).cloned().collect()
}

/// Whether a note that is weighed names what the call reads. No other note covers a local read.
pub fn names_read(note: &Note, routine: Routine<'_>) -> bool {
    match &note.form {
        Form::Unread(names) => {
            routine.facts.parts.iter().any(|part| cover::is_named(names, routine, part))
        }
        _ => !note.is_kept_by_rules() && note.calls.has_names(),
    }
}

/// The notes that rules keep, and that hold where this part runs.
pub fn kept_for<'c>(case: &'c Case<'_>, part: &Part<'_>) -> impl Iterator<Item = &'c Arc<Note>> {
    case.in_force
        .iter()
        .filter(move |note| note.is_kept_by_rules() && holds(note, case.routine(), part))
}

/// A note may also permit, so with no clock a judge does not see one that may have ended.
fn is_for_judge(note: &Note, now: Option<i64>) -> bool {
    !note.author.only_tightens()
        && note.keeper != Keeper::Person
        && (note.until.is_none() || now.is_some())
}

/// The notes that the judge is shown: those that it must weigh, and those whose text rules have read,
/// since a call that rules cannot follow may go against them.
pub fn for_judge<'c>(case: &'c Case<'_>) -> impl Iterator<Item = &'c Arc<Note>> {
    let is_shown = |note: &&Arc<Note>| match note.keeper {
        Keeper::Judge => case.weighed.iter().any(|weighed| Arc::ptr_eq(weighed, note)),
        _ => {
            note.form == Form::Read
                && case.facts.parts.iter().any(|part| holds(note, case.routine(), part))
        }
    };
    case.in_force.iter().filter(|note| is_for_judge(note, case.request.now)).filter(is_shown)
}

pub fn may_permit(note: &Note) -> bool {
    match note.form {
        Form::Read => note.keeper == Keeper::Permission,
        _ => note::may_permit(&note.text),
    }
}

fn holds(note: &Note, routine: Routine<'_>, part: &Part<'_>) -> bool {
    note.project.as_ref().is_none_or(|project| is_in(project, routine, part))
}

/// Whether the call is made in the project or one of its worktrees, or reaches into it from elsewhere.
fn is_in(project: &str, routine: Routine<'_>, part: &Part<'_>) -> bool {
    let bases = &routine.facts.bases;
    let checkouts = routine.request.workspace.checkouts.iter().flatten();
    let paths = part.paths.iter().filter_map(|path| path.place.clone().ok());
    let mut places = checkouts.flat_map(|top| routine.names_of(top)).chain(paths);
    let names: Vec<_> = routine.names_of(project).iter().map(Place::folded).collect();
    let is_inside = |place: &Place| names.iter().any(|name| place.folded().is_within(name));
    !bases.root.is_absolute()
        || routine.names_of(&bases.root.to_string()).iter().any(is_inside)
        || places.any(|place| is_inside(&place))
}

/// That is so for a part that the gate does not understand, unless the user has named it in an allow rule.
pub fn may_be_any_kind(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let is_allowed = || {
        let mut naming = rules::candidates(routine.policy, routine, part);
        naming.retain(|rule| rule.commands.is_some());
        rules::cover(&naming, part, &routine.facts.bases)
    };
    !part.is_understood && part.caller.is_none() && !is_allowed()
}

/// For the notes that a judge or a person must weigh.
pub fn objections(case: &Case<'_>, found: &mut Vec<Raised>) {
    let say = case.language;
    for note in &case.weighed {
        let message = match one_line(&note.text, 500) {
            blank if blank.is_empty() => say.blank_note_covers(),
            text if note.author == Author::Repository => say.repository_note_covers(text),
            text => say.note_covers(text),
        };
        let is_judged = note.keeper == Keeper::Judge && is_for_judge(note, case.request.now);
        let raised = Ground::Note.raise(&note.text, message).stated_at(note.origin.as_ref());
        found.push(Raised { tier: if is_judged { Tier::Judged } else { Tier::Grave }, ..raised });
    }
}

/// For the notes that rules keep. Like a deny rule, such a note meets only what a call is seen to do.
pub fn restrictions(case: &Case<'_>, found: &mut Vec<Raised>) {
    for (part, rated) in case.parts() {
        for note in kept_for(case, part) {
            // A note about every call leaves local reads alone, as it does with a judge.
            let is_general = note.calls.is_about_any_deed() && !note.calls.has_names();
            if !is_general || rated.rating.mutating || rated.rating.remote {
                found.extend(
                    restriction(case, note, part)
                        .map(|raised| raised.stated_at(note.origin.as_ref())),
                );
            }
        }
    }
}

fn restriction(case: &Case<'_>, note: &Note, part: &Part<'_>) -> Option<Raised> {
    let (routine, say) = (case.routine(), case.language);
    let fit = Some(cover::fit(&note.calls, routine, part)).filter(|fit| *fit > Fit::No)?;
    let (is_sure, remedy) = match &note.keeper {
        Keeper::Conditions(needs) => needs::unmet(routine, part, note, needs, say)?,
        _ => (true, say.find_another_way()),
    };
    let (name, text) = (describe::name(case, part), one_line(&note.text, 500));
    let raise =
        |ground: Ground, message| ground.raise(format!("{}: {}", part.label(), note.text), message);
    let question = |message| Raised { tier: Tier::Grave, ..raise(Ground::Note, message) };
    Some(match (&note.form, &note.keeper) {
        (Form::Heard(key), _) => {
            Raised { ban: Some(key.clone()), ..question(say.prompt_bans(name, text)) }
        }
        (_, Keeper::Question) => question(say.note_asks(name, text)),
        _ if is_sure && fit == Fit::Yes => {
            raise(Ground::DenyRule, say.note_denies(name, text)).with_remedy(remedy)
        }
        // Only a fact that is not known is the judge's to find in the evidence.
        (Form::Read, _) if !is_sure && is_for_judge(note, case.request.now) => {
            raise(Ground::Note, say.note_may_stop(name, text)).with_remedy(remedy)
        }
        _ if !is_sure => question(say.note_may_stop(name, text)).with_remedy(remedy),
        _ => question(say.note_may_stop(name, text)),
    })
}
