//! What a command may do beyond what the tables say, where they lack one of its words.

use super::options::Arguments;
use super::plain_name;
use super::table::{self, Entry, List};
use crate::word::{Argv, HOME, START, Word, is_reserved};
use crate::{names, paths};

/// Something that an unknown command's arguments could start.
pub enum Candidate<'a> {
    /// A known program, with all the words after it.
    Program(&'a [Word]),
    /// A word that a shell could read as a line.
    Line(String),
}

pub fn candidates(words: &[Word]) -> impl Iterator<Item = Candidate<'_>> {
    words.iter().enumerate().filter_map(|(index, word)| {
        let previous = words[..index].last().map_or("", |word| word.text.as_str());
        let flag = word.text.split_once('=').map_or(previous, |(flag, _)| flag);
        if List::ProseFlags.holds(flag) {
            None
        } else if word.text.contains([' ', '\t', '\n', ';', '&', '|', '>', '`']) {
            Some(Candidate::Line(as_line(word)))
        } else {
            // As an argument, a dot is the current folder. What follows `eval` is tried in its turn.
            entry_of(word)
                .filter(|_| !word.is(".") && !word.is("eval"))
                .map(|_| Candidate::Program(&words[index..]))
        }
    })
}

fn entry_of(word: &Word) -> Option<Entry> {
    table::find(&plain_name(paths::file_name(&word.text)))
}

/// Whether these words, in the middle of a text, look more like a command than like a sentence.
pub fn looks_like_command(words: &[Word]) -> bool {
    let [program, next, ..] = words else { return false };
    next.text.starts_with(['-', '.', '~', HOME])
        || next.text.contains('/')
        || entry_of(program).is_some_and(|entry| entry.subcommand(&next.text).is_some())
}

/// The same in a program's text, where the name must also be that of a known program.
pub fn starts_command(words: &[Word]) -> bool {
    words.first().and_then(|word| table::find(&word.text)).is_some_and(|entry| {
        entry.key != "."
            && (looks_like_command(words) || (words.len() > 1 && entry.has_subcommands()))
    })
}

/// Whether a program's name is more likely an ordinary word here, as in `jj op log` and `alembic history`.
pub fn is_ordinary_word(words: &[String]) -> bool {
    let Some((program, rest)) = words.split_first() else { return false };
    let is_its_own = |next: &String| match table::find(program) {
        _ if !next.starts_with('-') && (next.starts_with(['.', '~']) || next.contains('/')) => true,
        Some(entry) => entry.flag(next).is_some() || entry.subcommand(next).is_some(),
        None => false,
    };
    List::OrdinaryWords.holds(program)
        && !rest.iter().take(2).any(is_its_own)
        && !rest.iter().any(|word| word.starts_with(['/', '~']) || names::is_grave(word, false))
}

/// The word's text, or the value in `--flag=value`, with variables for its computed parts.
fn as_line(word: &Word) -> String {
    let is_flag = |name: &&str| name.starts_with('-') && !name.contains(' ');
    let value = word.text.split_once('=').filter(|(name, _)| is_flag(name));
    let text = value.map_or(&*word.text, |(_, value)| value);
    text.replace(HOME, "${HOME}").replace(START, "${PWD}").replace(is_reserved, "${1}")
}

/// The command without the operands that stand before a subcommand: `git push` for `git zzz push`.
pub fn from_subcommand(argv: &Argv, arguments: &Arguments) -> Option<Argv> {
    let is_subcommand = |word: &Word| arguments.entry.subcommand(&word.text).is_some();
    let skipped = arguments.operands.iter().position(is_subcommand).filter(|&count| count > 0)?;
    let places = &arguments.operand_places[..skipped];
    let kept = argv.arguments().iter().enumerate().filter(|(place, _)| !places.contains(place));
    Some(argv.with_arguments(kept.map(|(_, word)| word.clone())))
}

/// What a flag that the tables lack may take for its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Taken {
    Nothing,
    NextWord,
}

/// The command with shortened flags spelt out, and without other unlisted flags and their values.
pub fn with_flags_resolved(argv: &Argv, arguments: &Arguments, taken: Taken) -> Option<Argv> {
    let mut words: Vec<_> = argv.arguments().iter().cloned().map(Some).collect();
    for unlisted in &arguments.unlisted {
        let Some(word) = words[unlisted.place].take() else { continue };
        let value = word.text.find('=').map(|start| &word.text[start..]);
        if let Some(name) = unlisted.short_for {
            words[unlisted.place] =
                Some(word.with_text([name, value.unwrap_or_default()].concat()));
        } else if taken == Taken::NextWord
            && value.is_none()
            && let Some(next) = words.get_mut(unlisted.place + 1)
        {
            next.take_if(|next| !next.text.starts_with('-'));
        }
    }
    (!arguments.unlisted.is_empty()).then(|| argv.with_arguments(words.into_iter().flatten()))
}
