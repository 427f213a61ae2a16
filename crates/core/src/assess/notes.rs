//! Which notes hold for a call, and the objections that they raise.

use super::conditions::{self, Lack};
use super::objection::{Ground, Raised};
use super::routine::Routine;
use super::{Case, describe, rules};
use crate::condition::Condition;
use crate::facts::Part;
use crate::place::Place;
use crate::policy::layer::Author;
use crate::policy::{Keeper, Note};
use crate::text::one_line;
use crate::tier::Tier;
use crate::wording::Language;

/// The notes that cover the call, and that a judge or a person must weigh.
pub fn to_weigh<'p>(notes: &'p [Note], routine: Routine<'_>) -> Vec<&'p Note> {
    let covers = |note: &&Note| {
        let may_cover = |part: &Part<'_>| {
            names(note, part) || (!note.kinds.is_empty() && may_be_any_kind(routine, part))
        };
        let mut parts = routine.facts.parts.iter().filter(|part| holds(note, routine, part));
        // Rules cannot keep a note where a script's text is hidden from them.
        let hides_it = |part: &Part<'_>| part.unread.is_some() && !names(note, part);
        if note.is_kept_by_rules() { parts.any(hides_it) } else { parts.any(may_cover) }
    };
    notes.iter().filter(covers).collect()
}

/// The notes that rules keep, and that hold where and when this part runs.
pub fn kept_for<'c>(part: &Part<'_>, routine: Routine<'c>) -> impl Iterator<Item = &'c Note> {
    let notes = routine.policy.notes.iter();
    notes.filter(move |note| note.is_kept_by_rules() && holds(note, routine, part))
}

/// A note may also permit, so with no clock a judge does not see one that may have ended.
pub fn is_for_judge(note: &Note, now: Option<i64>) -> bool {
    note.keeper == Keeper::Judge && (note.until.is_none() || now.is_some())
}

fn holds(note: &Note, routine: Routine<'_>, part: &Part<'_>) -> bool {
    let has_ended = note.until.zip(routine.request.now).is_some_and(|(end, now)| now >= end);
    !has_ended && note.project.as_ref().is_none_or(|project| is_in(project, routine, part))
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

fn names(note: &Note, part: &Part<'_>) -> bool {
    note.tools.is_empty()
        || note.kinds.overlaps(part.kinds)
        || part.all_names().any(|name| note.tools.iter().any(|glob| glob.matches(name)))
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
    for note in &case.policy_notes {
        let message = match one_line(&note.text, 500) {
            blank if blank.is_empty() => say.blank_note_covers(),
            text if note.author == Author::Repository => say.repository_note_covers(text),
            text => say.note_covers(text),
        };
        let tier = if is_for_judge(note, case.request.now) { Tier::Judged } else { Tier::Grave };
        let raised = Ground::Note.raise(&note.text, message).stated_at(note.origin.as_ref());
        found.push(Raised { tier, ..raised });
    }
    let requested = case.request.user.notes;
    found.extend(
        requested.map(|text| Ground::Note.raise(text, say.note_covers(one_line(text, 500)))),
    );
}

/// For the notes that rules keep. Like a deny rule, such a note meets only what a call is seen to do.
pub fn denials(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (routine, say) = (case.routine(), case.language);
    for note in case.policy.notes.iter().filter(|note| note.is_kept_by_rules()) {
        for (part, rated) in case.parts() {
            // A note about every call leaves local reads alone, as it does with a judge.
            let is_spared = note.tools.is_empty() && !rated.rating.mutating && !rated.rating.remote;
            if is_spared || !names(note, part) || !holds(note, routine, part) {
                continue;
            }
            let remedy = match &note.keeper {
                Keeper::Conditions(required) => match conditions::unmet(routine, part, required) {
                    Some(unmet) => way_to_meet(unmet, say),
                    None => continue,
                },
                _ => say.find_another_way(),
            };
            let message = say.note_denies(describe::name(case, part), one_line(&note.text, 500));
            let raised =
                Ground::DenyRule.raise(format!("{}: {}", part.label(), note.text), message);
            found.push(raised.with_remedy(remedy).stated_at(note.origin.as_ref()));
        }
    }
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
