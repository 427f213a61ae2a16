//! Whether the conditions that a note or a rule requires hold, and what a call does to them.

use std::iter::successors;

use toolgate_shell::{Access, Effect, Sense};

use super::routine::Routine;
use crate::condition::Condition;
use crate::disk::Inquiry;
use crate::facts::{Part, PathFact};
use crate::kind::Kind;
use crate::place::Place;
use crate::review::TestNews;

/// A build with one of these in a word rewrites sources, though it names none.
const REWRITING: [&str; 7] = ["fmt", "format", "fix", "write", "gen", "prettier", "update"];

/// Why a condition is not met.
#[derive(Clone, Copy)]
pub enum Lack {
    False,
    Unknown,
    /// Another command of the same line may change it first.
    Unsteady,
}

/// The first of the conditions that does not hold for this part.
pub fn unmet(
    routine: Routine<'_>,
    part: &Part<'_>,
    conditions: &[Condition],
) -> Option<(Condition, Lack)> {
    conditions.iter().find_map(|condition| Some((*condition, lack(routine, part, *condition)?)))
}

fn lack(routine: Routine<'_>, part: &Part<'_>, condition: Condition) -> Option<Lack> {
    let (truth, upsets): (_, fn(Routine<'_>, &Part<'_>) -> bool) = match condition {
        Condition::TestsPassed => {
            (routine.request.facts.tests_passed.filter(|_| is_in_project(routine, part)), may_edit)
        }
        Condition::TreeClean => (is_tree_clean(routine, part), may_soil),
    };
    // In `npm test && git commit`, the commit runs only if the tests have passed.
    let is_proof = |earlier: &Part<'_>| {
        earlier.kinds.has(Kind::Test)
            && is_in_project(routine, earlier)
            && (truth != Some(false) || !is_some_tests(earlier))
    };
    if condition == Condition::TestsPassed
        && follows_proof(routine, part, is_proof, |other| may_edit(routine, other))
    {
        return None;
    }
    // Loops and jobs let a later command run first, so their order does not count.
    let mut others = routine.facts.parts.iter().filter(|other| !std::ptr::eq(*other, part));
    match truth {
        None => Some(Lack::Unknown),
        Some(false) => Some(Lack::False),
        Some(true) => others.any(|other| upsets(routine, other)).then_some(Lack::Unsteady),
    }
}

/// The typed commands that have surely succeeded when this part starts.
fn succeeded_before<'c>(routine: Routine<'c>, part: &Part<'_>) -> Vec<&'c Part<'c>> {
    let parts = &routine.facts.parts;
    let typed = successors(Some(part), |part| parts.get(part.caller?)).last().unwrap_or(part);
    let line = parts.iter().filter(|other| other.caller.is_none() && other.command.is_some());
    let earlier: Vec<_> = line.take_while(|other| !std::ptr::eq(*other, typed)).collect();
    let distances = typed.command.iter().flat_map(|command| &command.follows);
    distances
        .filter_map(|distance| earlier.get(earlier.len().checked_sub(*distance)?).copied())
        .collect()
}

/// Whether each part that `edits` has ended before this one starts, but for `spared`.
pub fn is_after_all(
    routine: Routine<'_>,
    part: &Part<'_>,
    spared: Option<&Part<'_>>,
    edits: impl Fn(&Part<'_>) -> bool,
) -> bool {
    let (parts, before) = (&routine.facts.parts, succeeded_before(routine, part));
    let is_past = |other: &Part<'_>| {
        let mut outer = successors(Some(other), |other| parts.get(other.caller?));
        outer.any(|outer| {
            before.iter().copied().chain([part]).chain(spared).any(|past| std::ptr::eq(past, outer))
        })
    };
    parts.iter().all(|other| is_past(other) || !edits(other))
}

/// Whether the line lets this part run only once a proof has succeeded, with no edit after that.
pub fn follows_proof(
    routine: Routine<'_>,
    part: &Part<'_>,
    is_proof: impl Fn(&Part<'_>) -> bool,
    edits: impl Fn(&Part<'_>) -> bool,
) -> bool {
    let mut proofs =
        succeeded_before(routine, part).into_iter().filter(|earlier| is_proof(earlier));
    proofs.any(|proof| is_after_all(routine, proof, Some(part), &edits))
}

pub fn runs_some_tests(routine: Routine<'_>) -> bool {
    routine
        .facts
        .parts
        .iter()
        .any(|part| part.kinds.has(Kind::Test) && part.caller.is_none() && is_some_tests(part))
}

/// Whether a test command is given a file, a name or a filter.
fn is_some_tests(part: &Part<'_>) -> bool {
    const FILTERS: [&str; 12] = [
        "-k",
        "-t",
        "-p",
        "-run",
        "--test",
        "--tests",
        "--filter",
        "--grep",
        "--package",
        "--testNamePattern",
        "--lf",
        "-Dtest",
    ];
    const WHOLE: [&str; 7] = ["run", ".", "./...", "test", "tests", "test/", "tests/"];
    let names_tests =
        |word: &&String| ["test", "jest", "spec", "mocha"].iter().any(|name| word.contains(name));
    let mut follows_flag = false;
    part.words().iter().skip_while(|word| !names_tests(word)).skip(1).any(|word| {
        let is_value = std::mem::replace(&mut follows_flag, word.starts_with('-') && word != "--");
        match word.starts_with('-') {
            true => FILTERS.contains(&word.split('=').next().unwrap_or_default()),
            false => !WHOLE.contains(&word.as_str()) && (!is_value || word.contains(['/', '.'])),
        }
    })
}

/// Where both the runtime and the disk tell, both must say so.
fn is_tree_clean(routine: Routine<'_>, part: &Part<'_>) -> Option<bool> {
    let Routine { sight, facts, request, .. } = routine;
    let of_root = || sight.first(Inquiry::Repository, facts.bases.root.as_str());
    let mut tops: Vec<_> = part.repositories.iter().map(Place::as_str).collect();
    tops.extend(tops.is_empty().then(of_root).flatten());
    let on_disk = tops.into_iter().map(|top| match sight.look(Inquiry::Uncommitted, top).first() {
        None => Some(true),
        Some(changed) => changed.map(|_| false),
    });
    let stated = request.facts.tree_clean.filter(|_| is_in_project(routine, part));
    on_disk.chain(stated.map(Some)).min().flatten()
}

pub fn test_news(routine: Routine<'_>) -> Option<TestNews> {
    let parts = &routine.facts.parts;
    let is_shown = |part: &Part<'_>| {
        part.caller.is_none()
            && part
                .command
                .as_ref()
                .is_some_and(|command| command.runs_tests && command.succeeds_with_line)
            && is_in_project(routine, part)
    };
    let is_test = |part: &&Part<'_>| part.kinds.has(Kind::Test) && part.caller.is_none();
    // What succeeds with the line has waited for all before it, but for jobs in the background.
    let last_shown = parts.iter().rposition(is_shown);
    let mut after = parts.iter().skip(last_shown.map_or(0, |place| place + 1));
    let is_any_hidden = parts.iter().filter(is_test).any(|part| !is_shown(part));
    if is_any_hidden || after.any(|part| may_edit(routine, part)) {
        Some(TestNews::Unknown)
    } else {
        last_shown.map(|_| TestNews::AsCall)
    }
}

pub fn is_in_project(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let root = &routine.facts.bases.root;
    let mut entered = part.paths.iter().filter(|path| path.access == Access::Enter);
    entered.all(|path| path.place.as_ref().is_ok_and(|place| place.is_within(root)))
}

/// Whether a part may change a file of the project. What a test run writes is part of that run.
pub fn may_edit(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let root = &routine.facts.bases.root;
    let is_projects = |path: &&PathFact<'_>| {
        path.place.as_ref().map_or(true, |place| place.is_within(root) || root.is_within(place))
    };
    let writes = part.paths.iter().filter(is_projects).any(PathFact::is_written);
    let names_written_file = part.paths.iter().any(PathFact::is_written);
    let Some(command) = &part.command else {
        let only_reads = part.tool.sense() == Sense::Reads;
        let mutates =
            part.said.is_some_and(|said| said.mutating) && !only_reads && !only_records(part);
        return mutates && (writes || !names_written_file);
    };
    let edits = |effect: &Effect| match effect {
        Effect::Write | Effect::Delete => !names_written_file && !only_records(part),
        Effect::LocalGit | Effect::Commit | Effect::MovesUntracked => !only_records(part),
        Effect::Build => !command.runs_tests && rewrites(part),
        Effect::Install | Effect::RunsCode | Effect::Unknown | Effect::Opaque => true,
        _ => false,
    };
    match part.caller {
        None => writes || command.effects.iter().any(edits),
        // What is not known of a script is judged by the command that starts it.
        Some(_) => {
            let caller = |part: &&Part<'_>| routine.facts.parts.get(part.caller?);
            let mut callers = successors(caller(&part), caller);
            writes && !callers.any(|caller| caller.kinds.has(Kind::Test))
        }
    }
}

/// Git's own ways between commits leave a clean tree clean.
fn may_soil(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let moves = ["git_checkout", "git_merge", "git_pull"];
    let only_moves = part.all_names().any(|name| moves.contains(&name))
        && !part.paths.iter().any(PathFact::is_written)
        && !part.words().iter().any(|word| word == "--squash" || word == "--no-commit");
    let stages = part.all_names().any(|name| matches!(name, "git_add" | "git_stage"));
    stages || (!only_moves && may_edit(routine, part))
}

/// These change the repository or a remote, and no file in the work tree.
fn only_records(part: &Part<'_>) -> bool {
    let recording = [
        "git_add",
        "git_stage",
        "git_unstage",
        "git_commit",
        "git_tag",
        "git_branch",
        "git_push",
        "git_fetch",
    ];
    part.all_names().any(|name| recording.contains(&name))
}

fn rewrites(part: &Part<'_>) -> bool {
    let only_checks = part.words().iter().any(|word| word.ends_with("check"));
    let says_so = |word: &String| REWRITING.iter().any(|verb| word.contains(verb));
    !only_checks
        && (part.words().iter().any(says_so) || part.paths.iter().any(PathFact::may_be_changed))
}
