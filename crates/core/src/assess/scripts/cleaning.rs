//! Whether a script that deletes only cleans up after itself. A script knows its own output, so
//! this asks less of it than of a typed deletion.

use toolgate_shell::{Effect, Runs};

use crate::assess::routine::{Routine, output};
use crate::disk::Inquiry;
use crate::facts::{COMPUTED, Part, PathFact, escape_glob};
use crate::matching::Glob;
use crate::place::Place;

/// In the name of a variable, or of a folder that git ignores, these words say that a build fills it.
const MADE: &str = "out output* dist build* target gen generated tmp* temp tempdir tempfile *cache* \
    bin binary binaries lib es esm cjs obj* site public www static assets docs vendor venv deps \
    *report* cover* artifact* bundle* pkg types log logs";
/// No script makes these anew, whatever else their names say.
const KEPT: &str =
    "*data db database* volume* storage backup* upload* postgres* pg mysql redis mongo*";
/// People put files of their own in these too.
const SHARED: &str = "tmp .tmp temp out";
const REMOVERS: [&str; 3] = ["rm", "unlink", "rimraf"];

pub fn takes_other_work(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let has_name = |names: &[&str]| part.command_names().any(|name| names.contains(&name));
    let is_by_its_words = part.command.as_ref().is_some_and(|command| command.sign.is_some());
    if part.command.as_ref().is_some_and(|command| command.runs == Some(Runs::InlineCode)) {
        return !names_only_output(part.words());
    }
    if is_by_its_words || has_name(&["git"]) || part.has_effect(Effect::Network) {
        return true;
    }
    // A tool's own cleaning is reported as that of the folder in which it starts.
    if part.has_effect(Effect::Build) || part.command_names().any(|name| name.ends_with("_clean")) {
        return false;
    }
    if has_name(&["rmdir"]) || (has_name(&["find"]) && finds_only_output(part.words())) {
        return false;
    }
    // A search is reported with the folder that it starts from, besides the pattern of what it finds.
    let is_start = |path: &PathFact<'_>| {
        let mut patterns = part.paths.iter().filter_map(|other| other.written.split_once("/**/"));
        patterns.any(|(start, _)| start == path.written.trim_end_matches('/'))
    };
    let mut deleted =
        part.paths.iter().filter(|path| path.is_written() && !is_start(path)).peekable();
    if !has_name(&REMOVERS) && !part.words().is_empty() && deleted.peek().is_none() {
        // What it deletes is no file, such as a table or a volume.
        return true;
    }
    // The analysis gives no path for a word that it cannot place.
    let is_unplaced = |word: &&String| {
        let is_placed = part.paths.iter().any(|path| path.is_written_as(word));
        !word.starts_with('-') && *word != "{}" && *word != "…" && !is_placed
    };
    let is_doubted = has_name(&REMOVERS) && part.has_effect(Effect::Opaque);
    let mut unplaced = part.words().iter().skip(1).filter(is_unplaced).filter(|_| is_doubted);
    (is_doubted && deleted.peek().is_none() && unplaced.clone().next().is_none())
        || deleted.any(|path| !is_own_path(routine, part, path))
        || unplaced.any(|word| !is_own_word(routine, word))
}

fn is_among(globs: &str, name: &str) -> bool {
    globs.split_whitespace().any(|glob| Glob::any_case(glob).matches(name))
}

fn has_word(globs: &str, text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| is_among(globs, word))
}

/// Whether each text that some code quotes is output, or the module that removes files, and no removal lacks one.
fn names_only_output(words: &[String]) -> bool {
    let quoted = words.iter().flat_map(|code| code.split(['\'', '"', '`']).skip(1).step_by(2));
    let names: Vec<_> = quoted.filter(|text| !is_among("fs node:fs *fs/promises", text)).collect();
    let called = words.iter().flat_map(|code| code.split('(').rev().skip(1));
    let callees = called.filter_map(|start| start.rsplit(|c: char| !c.is_alphanumeric()).next());
    let removals = callees.filter(|name| is_among("rm rmsync rmdir* rmtree unlink* remove*", name));
    let is_output = |name: &str| {
        output::sounds_generated(name) && !name.starts_with(['/', '~']) && !name.contains("..")
    };
    names.len() >= removals.count().max(1) && names.into_iter().all(is_output)
}

/// Whether each alternative of a search takes only empty files, or names of output.
fn finds_only_output(words: &[String]) -> bool {
    words.split(|word| matches!(word.as_str(), "-o" | "-or" | ",")).all(|tests| {
        let is_narrow = |(at, test): (usize, &String)| {
            let is_negated = at
                .checked_sub(1)
                .and_then(|at| tests.get(at))
                .is_some_and(|word| word == "!" || word == "-not");
            let names_output = matches!(test.as_str(), "-name" | "-iname" | "-path")
                && tests.get(at + 1).is_some_and(|name| output::sounds_generated(name));
            !is_negated && (names_output || matches!(test.as_str(), "-empty" | "-prune"))
        };
        tests.iter().enumerate().any(is_narrow)
    })
}

fn is_own_path(routine: Routine<'_>, part: &Part<'_>, path: &PathFact<'_>) -> bool {
    let Ok(place) = &path.place else { return false };
    match place.below(&routine.facts.bases.root) {
        None => routine.lies_in_scratch(part, path),
        // The files that a glob matches are paths of their own, but a script's search is not made.
        Some(inside) if path.is_glob => !inside.contains("**") || output::sounds_generated(inside),
        Some(_) => is_own_place(routine, place),
    }
}

fn is_own_place(routine: Routine<'_>, place: &Place) -> bool {
    let (bases, glob) = (&routine.facts.bases, escape_glob(place.as_str()));
    let Some(inside) = place.below(&bases.root).filter(|inside| !inside.is_empty()) else {
        return false;
    };
    let finds = |inquiry, path: &str| !routine.sight.look(inquiry, path).is_empty();
    let is_secret = bases.is_secret(routine.policy, place);
    let name = inside.rsplit('/').next().unwrap_or(inside);
    let holds_nothing_kept = || {
        let is_made = |entry: &Place| output::sounds_generated(entry.name());
        output::kept_in(&routine, place).is_some_and(|kept| kept.iter().all(is_made))
    };
    if output::sounds_generated(inside) && !is_secret {
        return !is_among(SHARED, name) || holds_nothing_kept();
    }
    let is_kept = is_secret
        || has_word(KEPT, inside)
        || inside.split('/').any(|step| output::is_among(output::DATA, step));
    // Every lookup is named at once, so that the host needs one round for all.
    let is_ignored = routine.sight.first(Inquiry::Ignored, place.as_str()).is_some();
    let is_tracked = finds(Inquiry::Tracked, place.as_str());
    // A program has no ending, and a folder's name must say what it is for.
    let is_program = !name.contains('.') && !finds(Inquiry::Glob, &format!("{glob}/*"));
    let is_made = if is_ignored {
        is_program || has_word(MADE, inside) || is_named_again(routine, name)
    } else {
        is_among("lib bin es esm cjs", name)
    };
    !finds(Inquiry::Glob, &glob) || (is_made && !is_kept && !is_tracked)
}

/// A script that makes a file names it in another command too.
fn is_named_again(routine: Routine<'_>, name: &str) -> bool {
    let others = routine
        .facts
        .parts
        .iter()
        .filter(|part| part.caller.is_some() && !part.has_effect(Effect::Delete));
    let paths = others.clone().flat_map(|part| &part.paths).filter(|path| path.is_written());
    // What `echo` or `ls` names, it does not make.
    let may_make_any =
        |part: &&Part<'_>| part.effects().iter().any(|effect| *effect != Effect::Write);
    let words = others.filter(may_make_any).flat_map(Part::words);
    words
        .chain(paths.map(|path| &path.written))
        .any(|word| word.split(['/', '=']).any(|step| step == name))
}

/// For a word with a variable, or in a folder that is not known. Its names are all there is to go by,
/// and a variable that no script sets may well be empty.
fn is_own_word(routine: Routine<'_>, word: &str) -> bool {
    let word = word.replace(['"', '\''], "");
    if !word.contains(['$', '`']) {
        let bases = &routine.facts.bases;
        return output::sounds_generated(&word)
            || (!word.contains('*')
                && bases.root.join(&word, None).is_ok_and(|place| is_own_place(routine, &place)));
    }
    let name_in = |rest: &str| -> String {
        rest.trim_start_matches('{')
            .chars()
            .take_while(|c| c.is_ascii_alphanumeric() || *c == '_')
            .collect()
    };
    let scripts = routine.facts.parts.iter().filter_map(|part| part.script.as_ref());
    let lines = scripts.flat_map(|script| &script.lines);
    let is_set = |name: String| {
        let settings = [format!("{name}="), format!("{name}:="), format!("for {name} in ")];
        name.is_empty()
            || name.starts_with(COMPUTED)
            || word.contains(&format!("{name}:-"))
            || lines.clone().any(|line| settings.iter().any(|setting| line.contains(setting)))
    };
    word.split('$').skip(1).map(name_in).all(is_set)
        && (output::sounds_generated(&word) || has_word(MADE, &word))
        && !has_word(KEPT, &word)
}
