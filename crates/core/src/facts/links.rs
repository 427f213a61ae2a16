//! Links on the policy's side. Where `data` leads to `data-real`, a glob about `data/**` is also
//! about `data-real/a.csv`.

use super::{Bases, Part};
use crate::disk::{Inquiry, Sight};
use crate::place::Place;
use crate::policy::Policy;
use crate::request::Workspace;

/// Gives each path the other names under which the policy may guard it.
pub fn add_aliases(policy: &Policy, bases: &Bases, sight: Sight<'_>, parts: &mut [Part<'_>]) {
    let has_paths = parts.iter().any(|part| part.touched_paths().next().is_some());
    if sight.is_blind() || !policy.guards_paths || !has_paths {
        return;
    }
    // A glob such as `.env` matches at any depth. Of all those places, only the root is looked at.
    let in_root = sight.look(Inquiry::Links, &bases.top.spelling).into_iter().flatten();
    let guarded = policy.guarded_places.iter().map(String::as_str).chain(in_root);
    let link = |text: &str| {
        let named = bases.enter(&bases.top, text);
        let real = bases.place_of(sight.first(Inquiry::Path, &named.spelling)?).ok()?;
        Some((real, named.place.ok()?)).filter(|(real, named)| real != named)
    };
    let links: Vec<(Place, Place)> = guarded.filter_map(link).collect();
    for path in parts.iter_mut().flat_map(|part| part.paths.iter_mut().chain(&mut part.program)) {
        if let Ok(place) = &path.place {
            path.aliases =
                links.iter().filter_map(|(real, named)| place.moved(real, named)).collect();
        }
    }
}

/// What the policy guards in the project, it guards in the repository's other worktrees too. So a
/// path in one of those also goes by the name of its twin in the project's own.
pub fn add_twins(workspace: &Workspace<'_>, bases: &Bases, parts: &mut [Part<'_>]) {
    let Some(checkouts) = &workspace.checkouts else { return };
    let checkouts: Vec<_> = checkouts.iter().filter_map(|text| bases.place_of(text).ok()).collect();
    let holder = |place: &Place| {
        checkouts.iter().filter(|top| place.is_within(top)).max_by_key(|top| top.as_str().len())
    };
    let own = holder(&bases.root).unwrap_or(&bases.root);
    for path in parts.iter_mut().flat_map(|part| &mut part.paths) {
        let Some(place) = path.place.as_ref().ok().filter(|place| !place.is_within(&bases.root))
        else {
            continue;
        };
        let other = holder(place).filter(|top| *top != own);
        path.aliases.extend(other.and_then(|top| place.moved(top, own)));
    }
}
