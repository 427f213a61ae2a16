//! Sorts a program's arguments into subcommands, flags and operands.

use std::slice::Iter;

use super::roles::Role;
use super::table::{self, Entry, Flag, Spec};
use crate::Effect;
use crate::report::Report;
use crate::word::{Word, among, is_reserved};

const MAX_BUNDLE: usize = 16;
/// Stands for the flags that an `open` entry does not list.
const UNLISTED: Flag = Flag { name: "", spec: Spec("attached loose") };

pub struct Given {
    pub flag: Flag,
    pub values: Vec<Word>,
}

pub struct Arguments {
    /// The entry of the innermost subcommand.
    pub entry: Entry,
    pub flags: Vec<Given>,
    pub operands: Vec<Word>,
    /// How many operands come before `--`.
    pub dashes: Option<usize>,
    /// Values of flags that may spill over into the operands.
    pub overflow: Vec<Word>,
    pub before_subcommand: usize,
    pub asks_for_help: bool,
}

impl Arguments {
    /// Whether one of these flags, separated by spaces, is given.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|given| among(names, given.flag.name))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Word> {
        let given = self.flags.iter().filter(move |given| among(names, given.flag.name));
        given.flat_map(|given| &given.values)
    }

    pub fn marked(&self, mark: &str) -> bool {
        self.flags.iter().any(|given| given.flag.spec.has(mark))
    }
}

struct Parser<'a> {
    found: Arguments,
    rest: Iter<'a, Word>,
    report: &'a mut Report,
}

pub fn parse(entry: Entry, words: &[Word], report: &mut Report) -> Arguments {
    let found = Arguments {
        entry,
        flags: Vec::new(),
        operands: Vec::new(),
        dashes: None,
        overflow: Vec::new(),
        before_subcommand: 0,
        asks_for_help: false,
    };
    let mut parser = Parser { found, rest: words.iter(), report };
    while let Some(word) = parser.rest.next() {
        let is_program = !parser.found.entry.key.contains(' ');
        if parser.enter_subcommand(word) {
            if is_program {
                parser.found.before_subcommand = words.len() - parser.rest.len() - 1;
            }
        } else if parser.is_help(word, words.len() == 1) {
            parser.found.asks_for_help = true;
        } else {
            parser.argument(word);
        }
    }
    parser.found
}

impl Parser<'_> {
    fn enter_subcommand(&mut self, word: &Word) -> bool {
        let found = &mut self.found;
        let Some(text) = word.exact().filter(|text| !text.contains(' ')) else { return false };
        if !found.operands.is_empty() || found.dashes.is_some() {
            return false;
        }
        let is_channel = |name: &str| name.chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
        if found.entry.header.has("toolchain") && text.strip_prefix('+').is_some_and(is_channel) {
            return true;
        }
        let Some(entry) = table::find(&format!("{} {text}", found.entry.key)) else { return false };
        if !text.starts_with('-') {
            self.report.name(entry.key);
        }
        found.entry = entry;
        true
    }

    fn is_help(&self, word: &Word, is_alone: bool) -> bool {
        let entry = self.found.entry;
        if is_alone {
            return word.is("--help")
                || word.is("--version")
                || (word.text.starts_with('-')
                    && entry.flag(&word.text).is_some_and(|flag| flag.spec.has("info")));
        }
        // A task runner or a wrapper may hand `--help` on, and run something all the same.
        let is_last =
            self.rest.len() == 0 && self.found.operands.is_empty() && self.found.flags.is_empty();
        word.is("--help")
            && is_last
            && self.found.dashes.is_none()
            && !entry
                .header
                .effects()
                .any(|effect| matches!(effect, Effect::Build | Effect::RunsCode))
    }

    fn argument(&mut self, word: &Word) {
        let header = self.found.entry.header;
        let flags_ended =
            self.found.dashes.is_some() || (header.has("posix") && !self.found.operands.is_empty());
        if flags_ended || header.has("plain") {
            self.found.operands.push(word.clone());
        } else if word.is("--") {
            self.found.dashes = Some(self.found.operands.len());
        } else {
            self.check_shape(word);
            if word.text.starts_with('-') && word.text != "-" {
                self.flag(word);
            } else {
                self.found.operands.push(word.clone());
            }
        }
    }

    /// For a word that stands where a flag may.
    fn check_shape(&mut self, word: &Word) {
        let header = self.found.entry.header;
        if word.may_inject() {
            self.report.opaque("a computed word may be a flag or a path");
        } else if word.dashed
            && !["open", "tame", "Build"].iter().any(|mark| header.has(mark))
            && !(header.has("endings") && has_inert_ending(word))
        {
            self.report.opaque("a file's name may turn into a flag");
        }
    }

    fn flag(&mut self, word: &Word) {
        let entry = self.found.entry;
        let (name, value) = match word.text.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word.text.as_str(), None),
        };
        if word.glob && name.contains(['*', '?', '[']) {
            return self.report.opaque("a glob may turn into a flag");
        }
        if let Some(flag) = entry.flag(name).filter(|_| name.len() > 2 || entry.header.has("words"))
        {
            self.take(flag, value.map(|value| word.with_text(value)));
        } else if name.starts_with("--") || entry.header.has("words") {
            self.unlisted(name, value.map(|value| word.with_text(value)));
        } else {
            self.bundle(word);
        }
    }

    fn unlisted(&mut self, name: &str, value: Option<Word>) {
        let entry = self.found.entry;
        // Many programs take a shortened flag, one in camel case, or `--flag.key` for the listed one.
        let letters = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
        let short = letters(name);
        let meant = entry.flags().find(|flag| {
            let listed = letters(flag.name);
            flag.name.len() > 2
                && flag.spec.effects().next().is_some()
                && (listed.starts_with(&short) || short.split('.').next() == Some(&listed))
        });
        if !entry.header.has("open") || name.contains(is_reserved) {
            self.report.unknown("flag", name);
        }
        meant
            .iter()
            .flat_map(|flag| flag.spec.effects())
            .for_each(|effect| self.report.effect(effect));
        self.take(UNLISTED, value);
    }

    fn bundle(&mut self, word: &Word) {
        let entry = self.found.entry;
        for (index, letter) in word.text.char_indices().skip(1) {
            let rest = &word.text[index + letter.len_utf8()..];
            let name = format!("-{letter}");
            match entry.flag(&name) {
                Some(flag) if Role::all(flag.spec.halves().0).next().is_some() => {
                    if entry.header.has("apart") && !word.with_text(rest).is_number() {
                        self.report.opaque("a flag in a bundle takes its value from the next word");
                    }
                    // getopt keeps the `=` of `-o=x` and others drop it, which leaves the wider path.
                    let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
                    return self.take(flag, value.map(|value| word.with_text(value)));
                }
                Some(flag) => self.take(flag, None),
                // A count, as in `head -5`.
                None if letter.is_ascii_digit() || letter == crate::word::NUMBER => {}
                None if entry.header.has("open") && !is_reserved(letter) => {
                    let holds_path =
                        rest.contains(['/', '\\', '.', '=']) || rest.contains(is_reserved);
                    self.take(UNLISTED, holds_path.then(|| word.with_text(rest)));
                    if holds_path && !rest.starts_with(char::is_alphabetic) {
                        return;
                    }
                }
                None => return self.report.unknown("flag", &name),
            }
            if index > MAX_BUNDLE {
                return self.report.opaque("the flags are too many");
            }
        }
    }

    fn take(&mut self, flag: Flag, attached: Option<Word>) {
        let mut values: Vec<Word> = attached.into_iter().collect();
        let wanted =
            if flag.spec.has("attached") { 0 } else { Role::all(flag.spec.halves().0).count() };
        while values.len() < wanted {
            let Some(value) = self.rest.next() else { break };
            // An empty expansion would hand the flag the next word instead.
            if value.splits && (value.text.contains(is_reserved) || value.spills()) {
                self.report.opaque("a flag's value may be several words, or none");
            } else if value.splits || value.origin != crate::word::Origin::Line {
                self.check_shape(value);
                self.found.overflow.push(value.clone());
            } else if self.may_be_operand(value) {
                self.found.overflow.push(value.clone());
            }
            // Some parsers refuse such a value, and read it as the next flag.
            if is_like_flag(&value.text) && !flag.spec.has("given") && !flag.spec.has("own") {
                self.report.opaque("a flag's value may be read as another flag");
            }
            values.push(value.clone());
        }
        self.found.flags.push(Given { flag, values });
    }

    /// Whether the program may not see a flag in the word before `value`.
    fn may_be_operand(&self, value: &Word) -> bool {
        let header = self.found.entry.header;
        let is_late = header.has("bsd") && !self.found.operands.is_empty();
        // An unlisted flag of a reading program may have taken that word for its own value.
        let is_taken = header.effects().next().is_none()
            && self.found.flags.last().is_some_and(|last| last.flag.name == UNLISTED.name);
        (is_late || is_taken) && !value.is_number()
    }
}

fn is_like_flag(text: &str) -> bool {
    let name = text.split('=').next().unwrap_or_default();
    match name.strip_prefix("--") {
        Some(long) => long.starts_with(char::is_alphabetic) && !long.contains(' '),
        None => name.strip_prefix('-').is_some_and(|short| short.starts_with(char::is_alphabetic)),
    }
}

/// Whether a glob such as `*.md` matches no name that could put a program into a flag.
fn has_inert_ending(word: &Word) -> bool {
    word.written.is_none()
        && !word.text.contains(['/', '\\'])
        && word.text.rsplit_once('.').is_some_and(|(_, end)| table::lists("%inert-endings", end))
}
