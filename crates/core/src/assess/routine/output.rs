//! Build output, which the next build makes anew.

use super::{Routine, is_move};
use crate::disk::{Inquiry, Sought};
use crate::facts::{FOREIGN_FOLDERS, PathFact, escape_glob, is_in_foreign_folder};
use crate::matching::{Glob, PathGlob};
use crate::place::Place;

/// Each costs several lookups.
const MOST_PLACES: usize = 64;

/// What builds and test runners make, and people do not. `out` is also where results are kept.
pub const NAMES: &[&str] = &[
    "dist",
    "build",
    "_build",
    "target",
    "obj",
    "node_modules",
    "coverage",
    "htmlcov",
    "storybook-static",
    "playwright-report",
    "test-results",
    "zig-out",
    "__pycache__",
    ".DS_Store",
    ".angular",
    ".astro",
    ".coverage",
    ".dart_tool",
    ".docusaurus",
    ".eslintcache",
    ".gradle",
    ".mypy_cache",
    ".next",
    ".nuxt",
    ".nyc_output",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".vite",
    ".zig-cache",
    "*.class",
    "*.egg-info",
    "*.log",
    "*.o",
    "*.pyc",
    "*.tsbuildinfo",
];

/// Besides the usual names of build output. Some projects commit these, and make them anew.
const GENERATED: &str = "out gen generated __generated__ tmp .tmp temp .cache .ds_store *.log *.out \
    *.tmp *.bak *.orig *~ *.py[* *.pyo *.so *.a *.d *.egg *.map *.pid *.prof *.gen.* *_gen.* *.pb.* \
    *_pb2*.py coverage.* .coverage.* test*.db";

/// What a program or a person may have put beside such output, and no build brings back.
pub const DATA: &[&str] = &[
    "data",
    "db",
    "database",
    "backup",
    "backups",
    "storage",
    "uploads",
    "*.db",
    "*.sqlite",
    "*.sqlite3",
    "*.duckdb",
    "*.rdb",
    "*.dump",
];

pub fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|glob| Glob::any_case(glob).matches(name))
}

/// Whether each of these paths of a removal is surely build output.
pub fn holds_all(routine: &Routine<'_>, paths: &[&PathFact<'_>]) -> bool {
    let swept: Vec<_> = paths.iter().filter_map(|path| swept_folder(routine, path)).collect();
    let mut places = Vec::new();
    for path in paths {
        let Some(place) =
            path.place.as_ref().ok().filter(|place| is_named_as_output(routine, place))
        else {
            return false;
        };
        // All that `dist/*` matches lies in `dist`. Other globs stand for their matches.
        let holder = swept.iter().find(|folder| place.is_within(folder));
        let judged = holder.or((!path.is_glob).then_some(place)).cloned();
        places.extend(judged.filter(|place| !places.contains(place)));
        if places.len() > MOST_PLACES {
            return false;
        }
    }
    // Every lookup is named at once, so that the host needs one round for all.
    let doubtful = places.iter().filter(|place| !is_rebuildable(routine, place)).count();
    sees_repository(routine) && doubtful == 0 && !routine.facts.parts.iter().any(is_move)
}

/// The folder of output in which a glob matches, if no wildcard stands in that folder's own path.
fn swept_folder(routine: &Routine<'_>, path: &PathFact<'_>) -> Option<Place> {
    let folder = path.place.as_ref().ok().filter(|_| path.is_glob)?.join("..", None).ok()?;
    (!folder.as_str().contains(['*', '?', '[']) && is_named_as_output(routine, &folder))
        .then_some(folder)
}

/// Whether the next build or run makes this anew.
pub fn is_output(routine: &Routine<'_>, place: &Place) -> bool {
    is_named_as_output(routine, place) && is_rebuildable(routine, place)
}

/// For a path in which a script, which knows its own output, may take any step for that.
pub fn sounds_generated(path: &str) -> bool {
    let is_generated =
        |step| GENERATED.split_whitespace().any(|glob| Glob::any_case(glob).matches(step));
    path.split('/').any(|step| is_among(NAMES, step) || is_generated(step))
}

/// Whether an untracked file that a build or a script writes may be from its last run. A program has no ending.
pub fn may_be_made(routine: &Routine<'_>, place: &Place) -> bool {
    let inside = place.below(&routine.facts.bases.root).unwrap_or(place.name());
    !is_data(place)
        && (!place.name().contains('.')
            || sounds_generated(inside)
            || routine.sight.first(Inquiry::Ignored, place.as_str()).is_some())
}

fn is_data(place: &Place) -> bool {
    is_among(DATA, place.name())
}

/// Only a tool makes these, so they are output even where no file of the repository ignores them.
fn is_cache(name: &str) -> bool {
    (name.starts_with('.') && is_among(NAMES, name)) || is_among(&["__pycache__", "*.pyc"], name)
}

pub fn sees_repository(routine: &Routine<'_>) -> bool {
    routine.sight.first(Inquiry::Repository, routine.facts.bases.root.as_str()).is_some()
}

pub fn is_named_as_output(routine: &Routine<'_>, place: &Place) -> bool {
    let steps = place.below(&routine.facts.bases.root).unwrap_or_default().split('/');
    let mut steps = steps.skip_while(|step| !is_among(NAMES, step));
    steps.next().is_some() && !steps.any(|step| is_among(DATA, step))
}

fn is_rebuildable(routine: &Routine<'_>, place: &Place) -> bool {
    let (bases, sight) = (&routine.facts.bases, routine.sight);
    let Some(disk) = sight.disk else { return false };
    let path = place.as_str();
    let place_of = |found: Option<&str>| bases.place_of(found?).ok();
    // `data/build` is ignored for the sake of `data`.
    let is_ignored = place_of(sight.first(Inquiry::Ignored, path)).is_some_and(|outermost| {
        outermost.is_within(&bases.root) && is_among(NAMES, outermost.name())
    });
    let conditions = [
        is_ignored || is_cache(place.name()),
        place_of(sight.first(Inquiry::Path, path)).as_ref() == Some(place),
        disk.has_found_nothing(Inquiry::Tracked, path),
        disk.has_found_nothing(Inquiry::InnerRepository, path),
        kept_in(routine, place).is_some_and(|kept| kept.is_empty()),
    ];
    disk.has_found_nothing(Inquiry::Glob, &escape_glob(path)) || !conditions.contains(&false)
}

/// The secrets and the data in a folder. None if the host cannot tell.
pub fn kept_in(routine: &Routine<'_>, place: &Place) -> Option<Vec<Place>> {
    let (bases, sight, path) = (&routine.facts.bases, routine.sight, place.as_str());
    let mut entries = sight.look(Inquiry::Search, &format!("{}/*", escape_glob(path)));
    // Packages bring keys and databases of their own, for their tests.
    if !is_in_foreign_folder(bases, place) {
        let secrets = routine
            .policy
            .secrets
            .iter()
            .flat_map(|layer| layer.globs.globs())
            .map(PathGlob::last_name);
        let databases = DATA.iter().copied().filter(|name| name.contains('.'));
        let sought = Sought {
            names: secrets.chain(databases).map(Into::into).collect(),
            skipped_folders: FOREIGN_FOLDERS.map(Into::into).into(),
            ..Sought::default()
        };
        let deeper = sight.disk?.seek(Inquiry::Files, path, sought)?;
        entries.extend(deeper.iter().map(|file| Some(file.as_str())));
    }
    let places = entries.into_iter().map(|entry| bases.place_of(entry?).ok());
    let mut kept = places.collect::<Option<Vec<_>>>()?;
    kept.retain(|entry| {
        entry != place
            && entry.is_within(place)
            && (is_data(entry) || bases.is_secret(routine.policy, entry))
    });
    Some(kept)
}
