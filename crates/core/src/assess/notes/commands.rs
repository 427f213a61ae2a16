//! Whether a command is the one that a note names: `npm run test -- a` is `npm test`, and the order of flags is free.

use std::iter::successors;

use crate::assess::routine::Routine;
use crate::facts::{Part, plain_words};
use crate::matching::Glob;

const SCRIPT_RUNNERS: [&str; 3] = ["npm", "pnpm", "yarn"];
/// With one of these, a command does not do its work.
const TRIALS: [&str; 8] =
    ["-h", "--help", "--version", "-n", "--dry-run", "--just-print", "--if-present", "--list"];

/// A command in its plain spelling.
struct Line {
    /// The program, and each word that is no flag, with whether it may be the value of one.
    operands: Vec<(String, bool)>,
    flags: Vec<String>,
}

impl Line {
    fn of(words: &[String]) -> Line {
        let (mut line, mut follows_flag) =
            (Line { operands: Vec::new(), flags: Vec::new() }, false);
        for word in plain_words(words) {
            let is_flag = word.starts_with(['-', '+']);
            let may_be_value = std::mem::replace(&mut follows_flag, is_flag && !word.contains('='));
            if is_flag { line.flags.push(word) } else { line.operands.push((word, may_be_value)) }
        }
        line
    }

    fn of_note(pattern: &str) -> Line {
        let words =
            shlex::split(pattern).unwrap_or_else(|| pattern.split(' ').map(String::from).collect());
        let mut line = Line::of(&words.into_iter().filter(|word| word != "*").collect::<Vec<_>>());
        // `-rf` is there as `-r` and `-f` too.
        let letters = line.flags.clone();
        line.flags.retain(|flag| {
            flag == "--"
                || flag.starts_with("--")
                || flag.len() == 2
                || !letters.iter().any(|short| short.len() == 2 && flag.starts_with(short))
        });
        line.flags.retain(|flag| flag != "--");
        line
    }

    /// Whether it has the pattern's flags, and starts with its operands.
    fn starts_as(&self, pattern: &Line) -> bool {
        let mut own = self.operands.iter();
        let has_operand = |(wanted, _): &(String, bool)| {
            let glob = Glob::any_case(wanted.trim_start_matches("./"));
            let is_wanted = |word: &str| glob.matches(word.trim_start_matches("./"));
            own.find(|(word, may_be_value)| is_wanted(word) || !may_be_value)
                .is_some_and(|(word, _)| is_wanted(word))
        };
        let has_flag = |wanted: &String| {
            let glob = Glob::exact_case(wanted);
            self.flags
                .iter()
                .any(|flag| glob.matches(flag) || flag.split('=').next() == Some(wanted))
        };
        pattern.operands.iter().all(has_operand) && pattern.flags.iter().all(has_flag)
    }

    fn program(&self) -> &str {
        self.operands.first().map_or("", |(program, _)| program)
    }

    /// The script that npm or its like runs, and what follows it.
    fn script(&self) -> Option<Line> {
        let (_, rest) =
            self.operands.split_first().filter(|_| SCRIPT_RUNNERS.contains(&self.program()))?;
        let rest = rest.iter().skip_while(|(word, _)| word == "run").cloned();
        Some(Line { operands: rest.collect(), flags: self.flags.clone() })
    }

    fn without_program(&self) -> Line {
        Line {
            operands: self.operands.iter().skip(1).cloned().collect(),
            flags: self.flags.clone(),
        }
    }
}

/// The command alone, and behind each of the programs that start it: `pytest`, and `uv run pytest`.
fn lines<'p>(part: &'p Part<'_>) -> impl Iterator<Item = Line> + 'p {
    let wrappers =
        part.command.as_ref().map(|command| command.wrappers.as_slice()).unwrap_or_default();
    let starts = (0..=wrappers.len()).filter_map(|outermost| wrappers.get(outermost..));
    let lines = starts.map(|start| Line::of(&[&start.concat(), part.words()].concat()));
    let unaliased = part.unaliased_words().map(|words| Line::of(&words));
    lines.chain([Line::of(part.written_words())]).chain(unaliased)
}

/// For what tightens: also by another runner or launcher, or by a tool of that name.
pub fn may_be(pattern: &str, part: &Part<'_>) -> bool {
    let (wanted, line) = (Line::of_note(pattern), Line::of(part.words()));
    if part.command.is_none() {
        let name: Vec<_> = wanted.operands.iter().map(|(word, _)| word.as_str()).collect();
        let is_set = |flag: &String| {
            let key = flag.trim_start_matches('-').replace('-', "_");
            flag.len() == 2
                || part
                    .params
                    .get(&key)
                    .is_some_and(|value| value.scalar().as_deref() == Some("true"))
        };
        let is_named = name.len() > 1 && part.all_names().any(|own| own == name.join("_"));
        return (is_named || name.is_empty())
            && wanted.flags.iter().all(is_set)
            && (wanted.flags.is_empty() || wanted.flags.iter().any(|flag| flag.len() > 2));
    }
    let is_script = pattern.contains(" run ") || pattern.contains(" test");
    let same_script =
        || wanted.script().zip(line.script()).is_some_and(|(wanted, own)| own.starts_as(&wanted));
    let is_launched =
        matches!(wanted.program(), "npx" | "pnpx" | "bunx") && wanted.operands.len() > 1;
    // `bash scripts/a.sh` starts that file.
    let starts_file = || {
        let file = |word: &str| word.rsplit('/').next().unwrap_or_default().to_owned();
        let is_started =
            part.has_effect(toolgate_shell::Effect::RunsCode) || part.invocation().is_some();
        is_started
            && wanted.program().contains('.')
            && wanted.operands.len() == 1
            && line.operands.get(1).is_some_and(|(word, _)| file(word) == wanted.program())
    };
    lines(part).any(|line| line.starts_as(&wanted))
        || (is_script && same_script())
        || (is_launched && line.starts_as(&wanted.without_program()))
        || starts_file()
}

/// For an exception: whether the part is that command, or is started by it.
pub fn is_under(pattern: &str, routine: Routine<'_>, part: &Part<'_>) -> bool {
    let wanted = Line::of_note(pattern);
    let mut outer = successors(Some(part), |part| routine.facts.parts.get(part.caller?));
    match wanted.operands.is_empty() {
        true => Line::of(part.words()).starts_as(&wanted),
        false => outer.any(|part| lines(part).any(|line| line.starts_as(&wanted))),
    }
}

pub fn is_trial(part: &Part<'_>) -> bool {
    part.words().iter().any(|word| TRIALS.contains(&word.as_str()))
}

/// For what must have succeeded: the command with no further operand, which could narrow it.
pub fn does_all_of(pattern: &str, part: &Part<'_>) -> bool {
    let wanted = Line::of_note(pattern);
    let is_whole = |line: Line| {
        let mut further = line.operands.iter().skip(wanted.operands.len());
        line.starts_as(&wanted)
            && further
                .all(|(word, may_be_value)| *may_be_value || matches!(word.as_str(), "." | "./..."))
    };
    let wants_trial = wanted.flags.iter().any(|flag| TRIALS.contains(&flag.as_str()));
    part.is_literal() && lines(part).any(is_whole) && (wants_trial || !is_trial(part))
}

/// The words in the names of the tasks that a command may be given.
pub fn task_words<'p>(part: &'p Part<'_>) -> impl Iterator<Item = &'p str> {
    let names = part
        .words()
        .iter()
        .filter(|word| !word.starts_with('-') && !word.contains(['/', '.']))
        .take(3);
    names.flat_map(|name| name.split([':', '-', '_']))
}
