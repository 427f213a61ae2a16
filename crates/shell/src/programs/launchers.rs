//! Programs that set a toolchain up, or find files, and then start the command that they are given.

use super::options::Arguments;
use super::table::List;
use super::{Inner, Run, wrappers};
use crate::word::{Argv, Word, among};
use crate::{Effect, Lacking, Obstacle};

/// `mise exec TOOLS -- COMMAND` installs the tools that are missing.
pub fn mise(run: &mut Run, arguments: &Arguments) {
    let operands = &arguments.operands[..];
    let (tools, command) = operands.split_at(arguments.dashes.unwrap_or(operands.len()));
    let is_runtime = |text: &str| {
        let (name, version) = text.split_once('@').unwrap_or((text, ""));
        List::Runtimes.holds(name) && version.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
    };
    if !tools.iter().all(|tool| tool.exact().is_some_and(is_runtime)) {
        run.report.effect(Effect::Install);
        run.report.effect(Effect::Network);
    }
    if !arguments.has("-c --command") {
        start(run, command);
    }
}

/// `nix develop FLAKE --command COMMAND`. Any flake but the project's may be fetched.
pub fn nix(run: &mut Run, arguments: &Arguments) {
    let mut halves = arguments.operands.splitn(2, |word| word.is("-c") || word.is("--command"));
    for word in halves.next().unwrap_or_default() {
        if !word.exact().is_some_and(|text| List::NixWords.holds(text)) {
            run.report.effect(Effect::RunsCode);
            run.report.unknown(Lacking::Argument, &word.text);
        }
    }
    start(run, halves.next().unwrap_or_default());
}

/// rtk runs a command and shortens its output. Its other subcommands take arguments of their own.
pub fn rtk(run: &mut Run, arguments: &Arguments) {
    let Some((name, rest)) = arguments.operands.split_first() else { return };
    match name.exact().unwrap_or_default() {
        "proxy" => start(run, rest),
        // These join their words into a line for the shell.
        "test" | "err" | "summary" => {
            match rest.iter().map(Word::exact).collect::<Option<Vec<_>>>() {
                Some(words) => run.inner.push(Inner::Line(words.join(" "))),
                None => run.report.opaque(Obstacle::ComputedScript),
            }
        }
        program if List::RtkPrograms.holds(program) => start(run, &arguments.operands),
        _ => {
            run.report.unknown(Lacking::Subcommand, &name.text);
            run.rereadings.extend(Argv::new(arguments.operands.clone()));
        }
    }
}

/// devbox and pixi hand their words to a shell again, which may start in the project's top folder.
pub fn reevaluates(run: &mut Run, arguments: &Arguments) {
    let words = &arguments.operands;
    let is_syntax = |word: &Word| word.text.contains(|c| "$`\"'\\;&|<>(){}*?[~\n".contains(c));
    if words.iter().any(is_syntax) || words.first().is_some_and(|first| first.text.contains(' ')) {
        run.report.opaque(Obstacle::ArgumentForShell);
        run.inner.push(Inner::Line(words.iter().map(Word::shown).collect::<Vec<_>>().join(" ")));
    } else if words.iter().any(|word| word.text.split('/').any(|step| step == "..")) {
        run.report.opaque(Obstacle::AmbiguousPath);
    }
}

/// With no command, these start a shell.
fn start(run: &mut Run, command: &[Word]) {
    match Argv::new(command.to_vec()) {
        Some(argv) => run.wrap(argv),
        None => run.report.opaque(Obstacle::ScriptFromInput),
    }
}

/// `fd --exec` puts each file where `{}` stands, or else at the end.
pub fn fd(run: &mut Run, arguments: &Arguments) {
    let files = run.printed(arguments).unwrap_or_else(|| vec![Word::unknown()]);
    let commands =
        arguments.flags.iter().filter(|given| among("-x -X --exec --exec-batch", given.flag.name));
    for command in commands.map(|given| &given.values) {
        // Other placeholders, such as `{.}`, stand for a part of the name.
        let is_unclear =
            |word: &Word| word.may_inject() || word.text.replace("{}", "").contains('{');
        if command.is_empty() || command.iter().any(is_unclear) {
            run.report.opaque(Obstacle::ComputedCommand);
        }
        let words = if command.iter().any(|word| word.text.contains("{}")) {
            wrappers::fill(command, "{}", &files)
        } else {
            [&command[..], &files].concat()
        };
        run.inner.extend(Argv::new(words).map(Inner::Program));
    }
}
