//! What a yes to a read, or a run, outside the project covers.

use std::iter::successors;

use toolgate_shell::{Access, Effect};

use super::of_part;
use crate::assess::routine::{Routine, Touch, scratch};
use crate::assess::{Case, describe};
use crate::disk::Inquiry;
use crate::facts::{Part, PathFact};
use crate::matching::has_wildcard;
use crate::place::Place;
use crate::policy::{Cover, Grant, Group};

/// These show other processes' memory and environment, and whole disks.
const LIVE_SYSTEM: [&str; 4] = ["dev", "proc", "run", "sys"];
/// Programs keep tokens here under names that no list of secrets has.
const SETTINGS: [&str; 4] = ["etc", "private", "root", "var"];

/// The grants that lift the objection to a path outside the project. There are none for a change.
pub fn of_path(case: &Case<'_>, part: &Part<'_>, path: &PathFact<'_>) -> Vec<Grant> {
    let Ok(place) = &path.place else { return Vec::new() };
    let touch = Touch::of(part, path);
    if part.is_program_folder(path) {
        return of_part(case, part);
    }
    if touch == Touch::Run {
        return Vec::from_iter(of_run_elsewhere(case, part, &fixed_folder(place, path)));
    }
    let is_too_wide = touch > Touch::Look && is_whole_system(case, &fixed_folder(place, path));
    if touch > Touch::Read || is_too_wide || starts_in(place, &LIVE_SYSTEM) {
        return Vec::new();
    }
    if touch > Touch::Look && case.routine().touches_gate(place) {
        return Vec::new();
    }
    let is_file = touch == Touch::Read && !path.is_glob && place.name().contains('.');
    let folder = if is_file { parent(place) } else { Some(fixed_folder(place, path)) };
    let holders = successors(Some(place.clone()), parent).filter(|one| is_ordinary(case, one));
    let repository = |folder: &Place| {
        let top = case.sight.first(Inquiry::Repository, &folder.to_string())?;
        let top = case.facts.bases.place_of(top).ok()?;
        Some(top).filter(|top| folder.is_within(top) && is_ordinary(case, top))
    };
    let (covers, covered) = match folder.filter(|folder| is_ordinary(case, folder)) {
        Some(folder) => (Cover::Folder, repository(&folder).unwrap_or(folder)),
        None if touch == Touch::Look => (Cover::Listing, place.clone()),
        None => (Cover::Reading, place.clone()),
    };
    let shown = place.written_up_to(&covered).unwrap_or_default().into();
    let grant = Grant { shown, ..Grant::new(covers, covered.to_string()) };
    vec![grant.or(holders.map(|holder| Grant::new(Cover::Folder, holder.to_string())))]
}

/// Whether the part only lists names outside the project, in no folder of secrets.
pub fn only_lists(routine: &Routine<'_>, part: &Part<'_>, path: &PathFact<'_>) -> bool {
    let only_moves = || part.command_names().any(|name| matches!(name, "cd" | "pushd" | "popd"));
    routine.groups.has(Group::Listings)
        && (path.access == Access::List || (path.access == Access::Enter && only_moves()))
        && part.effects().is_empty()
        && path.place.as_ref().is_ok_and(|place| !starts_in(place, &LIVE_SYSTEM))
        && path.secret_by(routine.policy, &routine.facts.bases).is_none()
}

/// Another folder's tests and scripts are as open as a script that lies there. A command that is
/// known to change files or a repository is writing outside, which is grave.
fn of_run_elsewhere(case: &Case<'_>, part: &Part<'_>, folder: &Place) -> Option<Grant> {
    let only_runs = |effect: &Effect| {
        matches!(effect, Effect::Build | Effect::RunsCode | Effect::Unknown | Effect::Network)
    };
    let is_open = part.is_literal()
        && part.effects().iter().all(only_runs)
        && case.policy.settings.trust_project_code
        && is_ordinary(case, folder)
        && !case.routine().touches_gate(folder);
    is_open.then(|| Grant {
        shown: describe::name(case, part),
        ..Grant::new(Cover::Run, format!("{:?}", part.words())).within([folder.to_string()])
    })
}

fn is_whole_system(case: &Case<'_>, folder: &Place) -> bool {
    case.facts.bases.is_no_project(folder)
}

/// Whether one yes may cover all that a folder holds.
fn is_ordinary(case: &Case<'_>, folder: &Place) -> bool {
    let bases = &case.facts.bases;
    let in_home = bases.in_home(folder).map(str::to_ascii_lowercase);
    let holds_settings = in_home.map_or_else(
        || starts_in(folder, &SETTINGS) && !scratch::is_temporary(&case.routine(), folder),
        |inside| [".", "library", "appdata"].iter().any(|start| inside.starts_with(start)),
    );
    folder.is_absolute()
        && !holds_settings
        && !is_whole_system(case, folder)
        && !bases.root.is_within(folder)
}

fn starts_in(place: &Place, names: &[&str]) -> bool {
    place.folded().as_str().split('/').nth(1).is_some_and(|first| names.contains(&first))
}

/// The folder that holds all of a glob's matches, or a plain path itself.
fn fixed_folder(place: &Place, path: &PathFact<'_>) -> Place {
    let mut holders = successors(Some(place.clone()), parent);
    holders
        .find(|one| !path.is_glob || !has_wildcard(one.as_str()))
        .unwrap_or_else(|| place.clone())
}

fn parent(place: &Place) -> Option<Place> {
    place.join("..", None).ok().filter(|parent| parent.as_str().len() < place.as_str().len())
}
