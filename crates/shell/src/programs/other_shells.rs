//! The programs that hand a line to PowerShell, cmd or the Linux of WSL.

use super::options::Arguments;
use super::{Inner, Run};
use crate::word::{Argv, Word, among};
use crate::{Access, Dialect, Effect, Obstacle, Runs};

pub fn powershell(run: &mut Run, arguments: &Arguments) {
    let mut words = arguments.operands.iter();
    while let Some(word) = words.next() {
        let flag = word.text.to_ascii_lowercase();
        let name = flag.strip_prefix(['-', '/']).map(|name| name.trim_start_matches('-'));
        // PowerShell takes any start of a name.
        let starts =
            |whole: &str| name.is_some_and(|name| !name.is_empty() && whole.starts_with(name));
        match name {
            Some("noprofile" | "nop" | "noninteractive" | "noni" | "nologo") => {}
            Some("executionpolicy" | "ep") => drop(words.next()),
            _ if starts("command") => return hand_line(run, Dialect::PowerShell, words.as_slice()),
            _ if starts("file") => return run_script(run, words.as_slice()),
            _ if starts("encodedcommand") || name == Some("ec") => {
                run.report.command.doubt = None;
                return run.report.opaque(Obstacle::EncodedScript);
            }
            None if flag.ends_with(".ps1")
                && run.report.command.doubt.is_none()
                && words.len() == 0 =>
            {
                return run_script(run, std::slice::from_ref(word));
            }
            None => {
                run.report.opaque(Obstacle::ScriptOption);
                let rest = &arguments.operands[arguments.operands.len() - words.len() - 1..];
                return hand_line(run, Dialect::PowerShell, rest);
            }
            Some(_) => run.report.opaque(Obstacle::ScriptOption),
        }
    }
    run.report.opaque(Obstacle::ScriptFromInput);
}

/// It counts as the script would if its path started it.
fn run_script(run: &mut Run, words: &[Word]) {
    let Some((script, rest)) = words.split_first().filter(|(script, _)| !script.is("-")) else {
        return run.report.opaque(Obstacle::ScriptFromInput);
    };
    let path = script.text.replace('\\', "/");
    let path = script.with_text(if path.contains('/') { path } else { format!("./{path}") });
    if !path.text.to_ascii_lowercase().ends_with(".ps1") {
        run.report.runs(Runs::Script);
        run.report.opaque(Obstacle::ScriptOption);
    }
    run.report.path(script, Access::Read);
    Argv::new([&[path], rest].concat()).into_iter().for_each(|argv| run.wrap(argv));
}

pub fn cmd(run: &mut Run, arguments: &Arguments) {
    // Git Bash takes `/c` for a path, and so it is written `//c` there.
    let switch = |word: &Word| {
        word.text.starts_with('/').then(|| word.text.trim_start_matches('/').to_ascii_lowercase())
    };
    let switches: Vec<_> = arguments.operands.iter().map_while(switch).collect();
    let count = switches
        .iter()
        .position(|name| among("c k r", name))
        .map_or(switches.len(), |last| last + 1);
    let (switches, words) = (&switches[..count], &arguments.operands[count..]);
    let is_plain = switches.last().is_some_and(|last| last == "c")
        && switches.iter().all(|name| among("c d s q", name));
    if !is_plain && !words.is_empty() {
        run.report.opaque(Obstacle::ScriptOption);
    }
    // cmd reads the text that it was started with, and not these words. How that was quoted is not known.
    let is_active =
        |word: &Word| word.text.is_empty() || word.text.contains(['&', '|', '<', '>', '^']);
    let is_requoted =
        words.len() > 1 && (words[0].text.contains(' ') || words.iter().any(is_active));
    if is_requoted || words.iter().any(|word| word.text.contains('"')) {
        run.report.opaque(Obstacle::WordsReadAnew);
    }
    let quoted = |word: &Word| match words.len() > 1 && word.text.contains([' ', '\t']) {
        true => Word { text: format!("\"{}\"", word.text), ..word.clone() },
        false => word.clone(),
    };
    hand_line(run, Dialect::Cmd, &words.iter().map(quoted).collect::<Vec<_>>());
}

pub fn wsl(run: &mut Run, arguments: &Arguments) {
    let mut words = &arguments.operands[..];
    while let [flag, rest @ ..] = words {
        match (flag.text.as_str(), rest) {
            ("-d" | "--distribution", [_, rest @ ..]) => words = rest,
            ("-u" | "--user", [_, rest @ ..]) => {
                run.report.effect(Effect::Privileged);
                words = rest;
            }
            ("-e" | "--exec", [_, ..]) => {
                run.dialect = Some(Dialect::Wsl);
                return Argv::new(rest.to_vec()).into_iter().for_each(|argv| run.wrap(argv));
            }
            ("--", _) => {
                words = rest;
                break;
            }
            ("--unregister", _) => return run.report.effect(Effect::Delete),
            (text, _) if text.starts_with(['-', '~']) || flag.exact().is_none() => {
                run.report.opaque(Obstacle::ScriptOption);
                words = rest;
            }
            _ => break,
        }
    }
    // Linux's shell gets these with whatever quotes Windows put around them.
    if words
        .iter()
        .any(|word| !word.text.chars().all(|c| c.is_alphanumeric() || "-_./=:,+@".contains(c)))
    {
        run.report.opaque(Obstacle::WordsReadAnew);
    }
    hand_line(run, Dialect::Wsl, words);
}

fn hand_line(run: &mut Run, dialect: Dialect, words: &[Word]) {
    if words.is_empty() || words[0].is("-") {
        return run.report.opaque(Obstacle::ScriptFromInput);
    }
    // A wildcard that the outer shell expands gives names that this one reads as code.
    let is_known = |word: &Word| {
        word.exact().is_some() || (run.context.dialect.is_of_windows() && word.written.is_none())
    };
    if !words.iter().all(is_known) {
        run.report.opaque(Obstacle::ComputedScript);
    }
    run.dialect = Some(dialect);
    run.inner.push(Inner::Line(words.iter().map(Word::shown).collect::<Vec<_>>().join(" ")));
}
