//! Whether the text that was read is the text that will run.

use toolgate_shell::Effect;

use crate::facts::{Facts, Part, PathFact};
use crate::place::Place;

/// Loops, pipes and jobs let a later command run first, so the order of the parts does not count.
/// `passing` marks those whose scripts are wholly routine.
pub fn holds(facts: &Facts<'_>, passing: &[bool]) -> bool {
    let scripts = facts.parts.iter().filter_map(|part| part.script.as_ref());
    let mut files: Vec<_> = scripts.flat_map(|script| &script.files).map(Place::folded).collect();
    files.sort_by(|one, other| one.as_str().cmp(other.as_str()));
    files.dedup();
    !facts.parts.iter().zip(passing).any(|(part, passes)| {
        // In a script, such a command keeps that from passing, or belongs to a build.
        (part.caller.is_none() && !passes && runs_any_code(part))
            || changes_unnamed_files(part)
            || part.paths.iter().any(|path| files.iter().any(|file| may_change(part, path, file)))
    })
}

fn runs_any_code(part: &Part<'_>) -> bool {
    use Effect::*;
    part.effects().iter().any(|effect| matches!(effect, RunsCode | Install | Unknown | Opaque))
}

fn changes_unnamed_files(part: &Part<'_>) -> bool {
    let has_name = |names: &[&str]| part.command_names().any(|name| names.contains(&name));
    let moves_files = |effect: &Effect| match effect {
        Effect::LocalGit | Effect::Commit => !has_name(&["git_add", "git_commit", "git_tag"]),
        Effect::Write => !part.paths.iter().any(PathFact::is_written),
        Effect::Delete => has_name(&["git"]),
        other => *other == Effect::MovesUntracked,
    };
    part.effects().iter().any(moves_files)
}

fn may_change(part: &Part<'_>, path: &PathFact<'_>, file: &Place) -> bool {
    let Ok(place) = path.place.as_ref().map(Place::folded) else { return path.is_written() };
    if !path.is_written() {
        false
    } else if part.has_effect(Effect::Build) {
        // A formatter that is given the folder leaves a script's meaning as it is.
        place == *file
    } else if path.is_glob {
        file.as_str().starts_with(place.as_str().split(['*', '?', '[']).next().unwrap_or_default())
    } else {
        file.is_within(&place)
    }
}
