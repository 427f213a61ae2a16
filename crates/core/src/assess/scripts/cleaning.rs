//! Whether a script that deletes only cleans up after itself. A script knows its own output, so
//! this asks less of it than of a deletion that is to pass on its own.

use toolgate_shell::{Doubt, Effect, Obstacle};

use crate::assess::routine::{Routine, output};
use crate::disk::Inquiry;
use crate::facts::{Part, PathFact, escape_glob};

/// Besides the usual names of build output. Some projects commit these, and make them anew.
const GENERATED: &[&str] = &[
    "out",
    "gen",
    "generated",
    "__generated__",
    "tmp",
    ".tmp",
    "temp",
    ".cache",
    "*.log",
    "*.out",
    "test*.db",
];
/// These are sources where git tracks them.
const OUTPUT_OR_SOURCES: &[&str] = &["lib", "bin", "es", "esm", "cjs"];
const FIND_TESTS: [&str; 5] = ["-name", "-iname", "-path", "-regex", "-empty"];

pub fn takes_other_work(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let has_name = |wanted: &str| part.command_names().any(|name| name == wanted);
    // A tool's own cleaning, or a search's, is reported as that of the folder in which it starts.
    let is_search =
        has_name("find") && part.words().iter().any(|word| FIND_TESTS.contains(&word.as_str()));
    let doubt = part.command.as_ref().and_then(|command| command.doubt.as_ref());
    let is_listed = doubt == Some(&Doubt::Opaque(Obstacle::ListedFiles));
    let names_what_goes = !part.has_effect(Effect::Build) && !is_search && !is_listed;
    let mut deleted = part.paths.iter().filter(|path| path.is_written());
    has_name("git") || (names_what_goes && deleted.any(|path| is_other_work(routine, part, path)))
}

fn is_other_work(routine: Routine<'_>, part: &Part<'_>, path: &PathFact<'_>) -> bool {
    let Ok(place) = &path.place else { return false };
    let Some(inside) = place.below(&routine.facts.bases.root) else {
        return !routine.lies_in_scratch(part, path);
    };
    let is_named = |names| inside.split('/').any(|step| output::is_among(names, step));
    // The files that a glob matches are paths of their own.
    if path.is_glob || is_named(output::NAMES) || is_named(GENERATED) {
        return false;
    }
    let finds = |inquiry, path: &str| !routine.sight.look(inquiry, path).is_empty();
    let is_ignored = routine.sight.first(Inquiry::Ignored, place.as_str()).is_some();
    let is_made = is_named(OUTPUT_OR_SOURCES) || (is_ignored && !is_named(output::DATA));
    finds(Inquiry::Glob, &escape_glob(place.as_str()))
        && (!is_made || finds(Inquiry::Tracked, place.as_str()))
}
