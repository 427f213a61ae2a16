//! Objections to losing work that git could not bring back.

use toolgate_shell::{Effect, Fate};

use super::objection::{Ground, Raised};
use super::routine::loss::Loss;
use super::{Case, describe};
use crate::disk::Inquiry;
use crate::facts::Part;
use crate::text::Quoted;

pub fn objections(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (routine, say) = (case.routine(), case.language);
    for part in case.facts.parts.iter().filter(|part| part.guessed_from().is_none()) {
        // A deletion has an objection of its own.
        let replaced = if part.has_effect(Effect::Delete) {
            Vec::new()
        } else {
            routine.lost_by_replacing(part)
        };
        let replaced =
            replaced.into_iter().map(|loss| (say.overwrites(in_words(case, &loss)), loss));
        let moved = routine
            .lost_by_moving(part)
            .into_iter()
            .map(|loss| (say.moves_to_its_loss(in_words(case, &loss)), loss));
        for (deed, loss) in replaced.chain(moved) {
            found.push(
                Ground::Loss
                    .raise(name_of(case, &loss), say.does(describe::name(case, part), deed)),
            );
        }
        found.extend(in_other_checkout(case, part));
    }
}

/// Such as "deletes `a.py`, which git does not track", if the disk shows what is at stake.
pub fn deletion(case: &Case<'_>, part: &Part<'_>) -> Option<String> {
    let lost = case.routine().lost_by_deleting(part);
    let (say, mut sure) = (case.language, lost.iter().filter(|loss| loss.is_sure));
    let file = in_words(case, sure.next()?);
    let is_restored = part.command_names().any(|name| name == "git_restore")
        || part.paths.iter().any(|path| path.fate == Fate::Replaced);
    let first = if is_restored { say.discards(file) } else { say.removes(file) };
    Some(match sure.count() {
        0 => first,
        more => say.and_more_files(first, more),
    })
}

fn name_of(case: &Case<'_>, Loss { place, .. }: &Loss) -> String {
    let inside = || place.below(&case.facts.bases.root).filter(|inside| !inside.is_empty());
    place.written().or_else(inside).unwrap_or(place.as_str()).into()
}

fn in_words(case: &Case<'_>, loss: &Loss) -> String {
    let (say, name) = (case.language, Quoted(&name_of(case, loss)).to_string());
    match case.sight.look(Inquiry::Tracked, loss.place.as_str()).first() {
        _ if !loss.is_sure => say.may_be_unsaved(name),
        Some(Some(_)) => say.has_uncommitted_changes(name),
        Some(None) => say.may_be_unsaved(name),
        None => say.is_untracked(name),
    }
}

/// Whoever works there does not expect their changes to vanish, or their branch to move.
fn in_other_checkout(case: &Case<'_>, part: &Part<'_>) -> Option<Raised> {
    let takes_work = |name: &str| matches!(name, "git_stash" | "git_reset");
    let gives_back = |name: &str| matches!(name, "git_stash_pop" | "git_stash_apply");
    let root = &case.facts.bases.root;
    let top = part.repositories.iter().find(|top| !root.is_within(top) && !top.is_within(root))?;
    let has_work = || {
        part.has_effect(Effect::MovesUntracked)
            || !case.sight.look(Inquiry::Uncommitted, top.as_str()).is_empty()
    };
    (part.command_names().any(takes_work) && !part.command_names().any(gives_back) && has_work())
        .then(|| {
            let deed = case.language.disturbs_checkout(Quoted(&top.shown()));
            Ground::Loss.raise(top.as_str(), case.language.does(describe::name(case, part), deed))
        })
}
