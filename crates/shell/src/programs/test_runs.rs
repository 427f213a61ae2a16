//! Which commands run tests, and which wrappers keep their result back.

use super::Run;
use super::options::Arguments;
use super::table::{List, WordRole};
use crate::word::{Argv, Word, among};
use crate::{Command, Effect};

pub fn runs_tests(run: &Run, argv: &Argv, arguments: &Arguments) -> bool {
    let header = arguments.entry.header();
    let takes_task = [WordRole::Script, WordRole::Task, WordRole::Goal]
        .into_iter()
        .any(|role| header.takes(role));
    // Where a task takes further words, only the first is one.
    let tasks =
        if header.takes(WordRole::Loose) || header.takes(WordRole::Task) { 1 } else { usize::MAX };
    let names_tests = arguments.entry.key.split(' ').any(|word| List::TestCommands.holds(word))
        || (takes_task && arguments.operands.iter().take(tasks).any(is_test_task));
    let skips =
        |word: &Word| List::TestSkips.holds(word.text.split('=').next().unwrap_or_default());
    names_tests
        && run.report.has(Effect::Build)
        && run.inner.is_empty()
        && !argv.arguments().iter().any(skips)
        && !only_pretends(arguments)
}

/// To other programs, these flags mean something else.
fn only_pretends(arguments: &Arguments) -> bool {
    match arguments.entry.key {
        "make" | "gmake" | "just" => {
            arguments.has("-n -q -t -i --just-print --question --touch --ignore-errors")
        }
        "go test" => arguments.has("-c -n"),
        _ => false,
    }
}

/// `test`, `test:unit` and `e2e` run tests, unlike `lint:test` or `test:lint`.
fn is_test_task(word: &Word) -> bool {
    let text = word.text.to_ascii_lowercase();
    // Gradle names a task after its project.
    let name =
        if text.starts_with(':') { text.rsplit(':').next().unwrap_or_default() } else { &text };
    let mut parts = name.split([':', '-', '_']);
    parts.clone().any(|part| part.starts_with("test") || among("spec unit e2e", part))
        && !parts
            .any(|part| among("build compile lint format fmt typecheck types classes list", part))
}

/// These may succeed though the command that they are given has failed, or has never run.
pub fn hides_status(command: &Command) -> bool {
    command.names.iter().any(|name| among("xargs find fd watch setsid", name))
}
