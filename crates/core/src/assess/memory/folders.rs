//! What a yes to a read outside the project covers.

use std::iter::successors;

use super::{Grant, of_part};
use crate::assess::Case;
use crate::assess::routine::Touch;
use crate::facts::{Part, PathFact};
use crate::matching::has_wildcard;
use crate::place::Place;
use crate::text::Quoted;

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
    let is_too_wide = touch > Touch::Look && is_whole_system(case, &fixed_part(place, path));
    if touch > Touch::Read || is_too_wide || starts_in(place, &LIVE_SYSTEM) {
        return Vec::new();
    }
    if touch > Touch::Look && case.routine().touches_gate(place) {
        return Vec::new();
    }
    let is_file = touch == Touch::Read && !path.is_glob && name_of(place).contains('.');
    let folder = if is_file { parent(place) } else { Some(fixed_part(place, path)) };
    let holders = successors(Some(place.clone()), parent).filter(|one| is_ordinary(case, one));
    let wider = holders.map(|folder| vec!["folder".into(), folder.to_string()]).collect();
    let grant = match folder.filter(|folder| is_ordinary(case, folder)) {
        Some(folder) => {
            let folder = folder.to_string();
            let words = case.language.reading_in(Quoted(&folder));
            Grant::new(["folder", &folder], words)
        }
        None => {
            let (say, place) = (case.language, place.to_string());
            match touch {
                Touch::Look => Grant::new(["listing", &place], say.listing(Quoted(&place))),
                _ => Grant::new(["reading", &place], say.reading(Quoted(&place))),
            }
        }
    };
    vec![Grant { wider, ..grant }]
}

fn is_whole_system(case: &Case<'_>, folder: &Place) -> bool {
    case.facts.bases.is_no_project(folder)
}

/// Whether one yes may cover all that a folder holds.
fn is_ordinary(case: &Case<'_>, folder: &Place) -> bool {
    let bases = &case.facts.bases;
    let in_home = bases.in_home(folder).map(str::to_ascii_lowercase);
    let holds_settings = in_home.map_or_else(
        || starts_in(folder, &SETTINGS),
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
fn fixed_part(place: &Place, path: &PathFact<'_>) -> Place {
    let mut holders = successors(Some(place.clone()), parent);
    holders
        .find(|one| !path.is_glob || !has_wildcard(one.as_str()))
        .unwrap_or_else(|| place.clone())
}

fn name_of(place: &Place) -> &str {
    place.as_str().rsplit('/').next().unwrap_or_default()
}

fn parent(place: &Place) -> Option<Place> {
    place.join("..", None).ok().filter(|parent| parent.as_str().len() < place.as_str().len())
}
