//! The other ways to write a command: `cd scripts && ./a.sh ../src/` is also `./scripts/a.sh src`.

use toolgate_shell::{Effect, plain_name};

use super::shell::HAS_ANALYSIS;
use super::{Bases, Part, PathFact};
use crate::matching::PathView;

/// Words after these stay as they are written, which bounds the work.
const MOST_RESPELLED_WORDS: usize = 64;

/// Short flags that mean a long one, with the words that start their command.
const LONG_FLAGS: [(&[&str], &str, &str); 9] = [
    (&["git", "commit"], "-n", "--no-verify"),
    (&["git", "commit"], "-s", "--signoff"),
    (&["git", "commit"], "-S", "--gpg-sign"),
    (&["git", "commit"], "-a", "--all"),
    (&["git", "add"], "-A", "--all"),
    (&["git"], "-f", "--force"),
    (&["rm"], "-f", "--force"),
    (&["cargo"], "-r", "--release"),
    (&["npm"], "-g", "--global"),
];
/// Git's flags whose value is free text.
const TEXT_FLAGS: [&str; 6] = ["-m", "--message", "--author", "--trailer", "--date", "-F"];

/// For each word, whether it is the text of a message that git is given.
fn are_messages(words: &[String]) -> impl Iterator<Item = bool> {
    let takes_text = matches!(words, [git, verb, ..] if git == "git" && matches!(verb.as_str(), "commit" | "tag" | "merge" | "stash"));
    let mut is_next = false;
    words.iter().map(move |word| {
        let ends_in_m = is_cluster(word) && word.find('m') == Some(word.len() - 1);
        let is_flag = takes_text && !is_next && (TEXT_FLAGS.contains(&word.as_str()) || ends_in_m);
        std::mem::replace(&mut is_next, is_flag)
    })
}

fn is_cluster(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|letters| {
        letters.len() > 1 && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
    })
}

/// `git` for `/usr/bin/git` and for `git.exe`.
fn bare_name(program: &str) -> String {
    let file = program.rsplit(['/', '\\']).next().unwrap_or_default();
    if HAS_ANALYSIS { plain_name(file).into() } else { file.into() }
}

/// A command with its program's bare name, one name for a subcommand that has several, each flag in its
/// short and long form, and no message.
pub fn plain_words(words: &[String]) -> Vec<String> {
    let mut plain = Vec::<String>::new();
    for (word, _) in words.iter().zip(are_messages(words)).filter(|(_, is_message)| !is_message) {
        let start: Vec<_> = plain.iter().take(3).map(String::as_str).collect();
        let word = if start.is_empty() && !word.starts_with('-') { &bare_name(word) } else { word };
        let word = match (start.as_slice(), word.as_str()) {
            ([], "python3") => "python",
            ([], "pip3") => "pip",
            (["npm" | "pnpm"], "i") => "install",
            (["npm" | "pnpm"], "t" | "tst") => "test",
            (["npm"], "run-script") => "run",
            (["pnpm" | "yarn"], "run") => continue,
            (["npm", "run"], script @ ("test" | "start")) => {
                plain.pop();
                script
            }
            (_, other) => other,
        };
        plain.push(word.into());
        // What follows the `m` of `-mfix` is its value.
        let letters =
            word.split_inclusive('m').next().filter(|_| is_cluster(word)).unwrap_or_default();
        plain.extend(letters.chars().skip(1).map(|letter| format!("-{letter}")));
    }
    for (start, short, long) in LONG_FLAGS {
        let has = |flag: &str| plain.iter().any(|word| word == flag);
        if plain.iter().take(start.len()).eq(start.iter()) && has(short) != has(long) {
            plain.push(if has(short) { long } else { short }.into());
        }
    }
    plain
}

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
    let meant = part.words().join(" ");
    let mut lines: Vec<_> = part.command_line().into_iter().chain([meant, the_only]).collect();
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
    let file = program.rsplit('/').next().unwrap_or_default();
    let programs = [program.clone(), file.into(), bare_name(program)];
    lines.extend(programs.map(|program| [&[program], arguments].concat().join(" ")));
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
    lines.extend(part.unaliased_words().map(|words| words.join(" ")));
    if matches!(bare_name(program).as_str(), "npm" | "pnpm" | "yarn")
        || part.command_names().any(|name| name == "git_commit")
    {
        add_plain_lines(part.words(), &mut lines);
    }
    lines.sort_unstable();
    lines.dedup();
    lines
}

fn add_plain_lines(words: &[String], lines: &mut Vec<String>) {
    // A flag that a message only names is none of the command's.
    for (message, _) in words
        .iter()
        .zip(are_messages(words))
        .filter(|(word, is_message)| *is_message && word.contains(" --"))
    {
        let inert = message.replace(" --", " ");
        lines.iter_mut().for_each(|line| *line = line.replacen(message, &inert, 1));
    }
    let plain = plain_words(words);
    if let [runner, rest @ ..] = plain.as_slice()
        && runner != "git"
        && (runner != "npm"
            || rest.first().is_some_and(|script| script == "test" || script == "start"))
    {
        lines.push(format!("{runner} run {}", rest.join(" ")));
    }
    lines.push(plain.join(" "));
}
