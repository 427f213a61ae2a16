//! The other ways to write a command: `cd scripts && ./a.sh ../src/` is also `./scripts/a.sh src`.

use toolgate_shell::Effect;

use super::{Bases, Part, PathFact};
use crate::matching::PathView;

/// Words after these stay as they are written, which bounds the work.
const MOST_RESPELLED_WORDS: usize = 64;

/// Each file that the word at `index` may name.
fn files_of<'p>(part: &'p Part<'_>, bases: &Bases, index: usize, word: &str) -> Vec<PathView<'p>> {
    let is_named = |path: &&PathFact<'_>| path.is_written_as(word);
    let paths: Vec<_> = match index {
        0 => part.program.iter().collect(),
        1..MOST_RESPELLED_WORDS => part.touched_paths().filter(is_named).collect(),
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(|path| path.views(bases)).collect()
}

fn as_program(file: &PathView<'_>) -> String {
    file.in_root.map_or_else(|| file.place.to_string(), |inside| format!("./{inside}"))
}

/// The line with each word for which `pick` chooses a file spelled as that file.
fn respelled<'p>(
    part: &'p Part<'_>,
    bases: &Bases,
    pick: impl Fn(&[PathView<'p>]) -> Option<PathView<'p>>,
) -> String {
    let spell = |(index, word): (usize, &String)| match pick(&files_of(part, bases, index, word)) {
        Some(file) if index == 0 => as_program(&file),
        Some(file) => file.name(),
        None => word.clone(),
    };
    part.words().iter().enumerate().map(spell).collect::<Vec<_>>().join(" ")
}

pub fn sure(part: &Part<'_>, bases: &Bases) -> Vec<String> {
    let the_only =
        respelled(part, bases, |files| if let [only] = files { Some(*only) } else { None });
    let mut lines: Vec<_> = part.command_line().into_iter().chain([the_only]).collect();
    lines.dedup();
    lines
}

pub fn possible(part: &Part<'_>, bases: &Bases) -> Vec<String> {
    let Some((line, (program, arguments))) = part.command_line().zip(part.words().split_first())
    else {
        return Vec::new();
    };
    let mut lines = vec![
        respelled(part, bases, |files| files.first().copied()),
        respelled(part, bases, |files| files.last().copied()),
    ];
    lines.extend(program.rfind('/').and_then(|slash| line.get(slash + 1..)).map(String::from));
    // `bash scripts/a.sh x` starts the script as `./scripts/a.sh x` does.
    let script = arguments.iter().position(|word| !word.starts_with('-'));
    let script = script.filter(|_| part.has_effect(Effect::RunsCode)).map(|at| at + 1);
    for index in [0].into_iter().chain(script) {
        let Some((word, rest)) = part.words().get(index..).and_then(<[_]>::split_first) else {
            continue;
        };
        for file in files_of(part, bases, index, word).iter().take(MOST_RESPELLED_WORDS) {
            let name = file.place.as_str().rsplit('/').next().unwrap_or_default();
            let programs = [as_program(file), file.place.to_string(), name.into()];
            lines.extend(programs.map(|program| [&[program], rest].concat().join(" ")));
        }
    }
    lines.push(line);
    lines.sort_unstable();
    lines.dedup();
    lines
}
