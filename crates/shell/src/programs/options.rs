//! Sorts a program's arguments into subcommands, flags and operands.

use std::borrow::Cow;
use std::slice::Iter;

use super::table::{Entry, Flag, List, Mark, WordRole};
use crate::report::Report;
use crate::word::{Argv, NUMBER, Origin, Word, among, is_reserved};
use crate::{Effect, Lacking, Obstacle};

const MAX_BUNDLE: usize = 16;

pub struct Given {
    pub flag: Flag,
    pub values: Vec<Word>,
    /// It is a flag of git itself, whose subcommands give `-C` and `-c` other meanings.
    pub is_global: bool,
}

impl Given {
    fn is_among(&self, names: &str) -> bool {
        !self.is_global && among(names, self.flag.name)
    }
}

/// A word with a flag that the entry lacks.
pub struct Unlisted {
    /// Its place among the arguments.
    pub place: usize,
    /// The listed flag that starts with its name.
    pub short_for: Option<&'static str>,
    /// It has no value of its own, and so may take the next word.
    is_open: bool,
}

pub struct Arguments {
    /// The entry of the innermost subcommand.
    pub entry: Entry,
    pub flags: Vec<Given>,
    pub operands: Vec<Word>,
    /// The place of each operand among the arguments.
    pub operand_places: Vec<usize>,
    pub unlisted: Vec<Unlisted>,
    /// The digits in a flag such as `-5`.
    pub count: Option<Word>,
    /// How many operands come before `--`.
    pub dashes: Option<usize>,
    /// Values of flags that may spill over into the operands.
    pub overflow: Vec<Word>,
    /// How many arguments come before the first subcommand.
    pub before_subcommand: usize,
    /// How many arguments there are up to and with the last subcommand.
    pub after_subcommand: usize,
    pub asks_for_help: bool,
}

impl Arguments {
    /// Whether one of these flags, separated by spaces, is given.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|given| given.is_among(names))
    }

    /// Whether no flag but these is given.
    pub fn has_only(&self, names: &str) -> bool {
        self.count.is_none() && self.flags.iter().all(|given| given.is_among(names))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Word> {
        let given = self.flags.iter().filter(move |given| given.is_among(names));
        given.flat_map(|given| &given.values)
    }

    /// Whether this operand may instead be the value of a flag that is not listed.
    pub fn may_be_value(&self, operand: usize) -> bool {
        let place = self.operand_places.get(operand);
        self.unlisted.iter().any(|flag| flag.is_open && Some(&(flag.place + 1)) == place)
    }

    pub fn marked(&self, mark: Mark) -> bool {
        self.flags.iter().any(|given| given.flag.spec.has(mark))
    }
}

struct Parser<'a> {
    found: Arguments,
    rest: Iter<'a, Word>,
    /// The place of the word that is being read.
    place: usize,
    report: &'a mut Report,
}

/// To MSBuild, `/p:A=b` is `-p:A=b`.
pub fn with_dashes(entry: Entry, argv: &Argv) -> Cow<'_, Argv> {
    if !entry.has(Mark::Slashes) {
        return Cow::Borrowed(argv);
    }
    let respell = |word: &Word| {
        let switch = word.text.strip_prefix('/').filter(|rest| {
            let name = rest.split_once(':').map(|(name, _)| name);
            name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic()))
                || among("m nologo warnaserror", rest)
        });
        switch.map_or(word.clone(), |rest| word.with_text(format!("-{rest}")))
    };
    Cow::Owned(argv.with_arguments(argv.arguments().iter().map(respell)))
}

pub fn parse(entry: Entry, words: &[Word], report: &mut Report) -> Arguments {
    let found = Arguments {
        entry,
        flags: Vec::new(),
        operands: Vec::new(),
        operand_places: Vec::new(),
        unlisted: Vec::new(),
        count: None,
        dashes: None,
        overflow: Vec::new(),
        before_subcommand: 0,
        after_subcommand: 0,
        asks_for_help: false,
    };
    let mut parser = Parser { found, rest: words.iter(), place: 0, report };
    while let Some(word) = parser.rest.next() {
        parser.place = words.len() - parser.rest.len() - 1;
        let is_program = !parser.found.entry.key.contains(' ');
        if parser.enter_subcommand(word) {
            if is_program {
                parser.found.before_subcommand = parser.place;
            }
            parser.found.after_subcommand = parser.place + 1;
        } else if parser.is_help(word) {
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
        let Some(text) = word.exact() else { return false };
        if !found.operands.is_empty() || found.dashes.is_some() {
            return false;
        }
        let is_channel = |name: &str| name.chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
        if found.entry.has(Mark::Toolchain) && text.strip_prefix('+').is_some_and(is_channel) {
            return true;
        }
        let Some(entry) = found.entry.subcommand(text) else { return false };
        if !text.starts_with('-') {
            self.report.name(entry.key);
        }
        found.entry = entry;
        true
    }

    fn is_help(&self, word: &Word) -> bool {
        let entry = self.found.entry;
        if self.place == 0 && self.rest.len() == 0 {
            return word.is("--help")
                || word.is("--version")
                || (word.text.starts_with('-')
                    && entry.flag(&word.text).is_some_and(|flag| flag.spec.has(Mark::Info)));
        }
        // A task runner or a wrapper may hand `--help` on, and run something all the same.
        let runs_code = |effect: &Effect| matches!(effect, Effect::Build | Effect::RunsCode);
        let is_heeded = match &self.found.operands[..] {
            [] => entry.has(Mark::Helps) || !entry.header().effects.iter().any(runs_code),
            [subcommand] => {
                entry.has(Mark::Helps) && entry.has_subcommands() && subcommand.exact().is_some()
            }
            _ => false,
        };
        word.is("--help")
            && is_heeded
            && self.rest.len() == 0
            && self.found.flags.is_empty()
            && self.found.dashes.is_none()
    }

    fn argument(&mut self, word: &Word) {
        let header = self.found.entry.header();
        let flags_ended = self.found.dashes.is_some()
            || (header.has(Mark::Posix) && !self.found.operands.is_empty());
        if flags_ended || header.has(Mark::Plain) {
            self.operand(word);
        } else if word.is("--") {
            self.found.dashes = Some(self.found.operands.len());
        } else {
            self.check_shape(word);
            if word.text.starts_with('-') && word.text != "-" {
                self.flag(word);
            } else {
                self.operand(word);
            }
        }
    }

    fn operand(&mut self, word: &Word) {
        self.found.operands.push(word.clone());
        self.found.operand_places.push(self.place);
    }

    /// For a word that stands where a flag may.
    fn check_shape(&mut self, word: &Word) {
        let header = self.found.entry.header();
        if word.may_inject() {
            self.report.opaque(Obstacle::ComputedWord);
        } else if word.dashed
            && !(header.has(Mark::Open)
                || header.has(Mark::Tame)
                || header.effects.contains(&Effect::Build))
            && !(header.has(Mark::Endings) && has_inert_ending(word))
            // A listing or a variable may hold names from any folder.
            && (word.written.is_some() || word.origin != Origin::Line || self.report.may_find("-*"))
        {
            self.report.opaque(Obstacle::NameAsFlag);
        }
    }

    fn flag(&mut self, word: &Word) {
        let entry = self.found.entry;
        let (name, value) = match word.text.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word.text.as_str(), None),
        };
        if word.glob && name.contains(['*', '?', '[']) {
            return self.report.opaque(Obstacle::GlobAsFlag);
        }
        if let Some(flag) = entry.flag(name).filter(|_| name.len() > 2 || entry.has(Mark::Words)) {
            self.take(flag, value.map(|value| word.with_text(value)));
        } else if name.starts_with("--") || entry.has(Mark::Words) {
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
        let is_meant = |flag: &Flag| {
            let listed = letters(flag.name);
            flag.name.len() > 2
                && (listed.starts_with(&short) || short.split('.').next() == Some(&listed))
        };
        if !entry.has(Mark::Open) || name.contains(is_reserved) {
            self.report.unknown(Lacking::Flag, name);
        }
        if let Some(flag) =
            entry.flags().filter(is_meant).find(|flag| !flag.spec.effects.is_empty())
        {
            flag.spec.effects.iter().for_each(|effect| self.report.effect(*effect));
        }
        let short_for = entry.flags().map(|flag| flag.name).find(|listed| listed.starts_with(name));
        self.take_unlisted(value, short_for);
    }

    fn take_unlisted(&mut self, value: Option<Word>, short_for: Option<&'static str>) {
        self.found.unlisted.push(Unlisted {
            place: self.place,
            short_for,
            is_open: value.is_none(),
        });
        self.take(Flag::UNLISTED, value);
    }

    fn bundle(&mut self, word: &Word) {
        let entry = self.found.entry;
        for (index, letter) in word.text.char_indices().skip(1) {
            let rest = &word.text[index + letter.len_utf8()..];
            let name = format!("-{letter}");
            match entry.flag(&name) {
                Some(flag) if !flag.spec.slots.is_empty() => {
                    if entry.has(Mark::Apart) && !word.with_text(rest).is_number() {
                        self.report.opaque(Obstacle::BundledValue);
                    }
                    // getopt keeps the `=` of `-o=x` and others drop it, which leaves the wider path.
                    let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
                    return self.take(flag, value.map(|value| word.with_text(value)));
                }
                Some(flag) => self.take(flag, None),
                // A count, as in `head -5`.
                None if letter.is_ascii_digit() || letter == NUMBER => {
                    self.found.count.get_or_insert_default().text.push(letter);
                }
                // The letters after one that is unknown still count.
                None => {
                    if !entry.has(Mark::Open) || is_reserved(letter) {
                        self.report.unknown(Lacking::Flag, &name);
                    }
                    let holds_path =
                        rest.contains(['/', '\\', '.', '=']) || rest.contains(is_reserved);
                    self.take_unlisted(holds_path.then(|| word.with_text(rest)), None);
                    if holds_path && !rest.starts_with(char::is_alphabetic) {
                        return;
                    }
                }
            }
            if index > MAX_BUNDLE {
                return self.report.opaque(Obstacle::TooManyFlags);
            }
        }
    }

    fn take(&mut self, flag: Flag, attached: Option<Word>) {
        let mut values: Vec<Word> = attached.into_iter().collect();
        let wanted = if flag.spec.has(Mark::Attached) { 0 } else { flag.spec.slots.len() };
        if flag.spec.has(Mark::Rest) {
            values.extend(self.rest.by_ref().take_while(|word| !word.is(";")).cloned());
        }
        while values.len() < wanted {
            let Some(value) = self.rest.next() else { break };
            // An empty expansion would hand the flag the next word instead.
            if value.splits && (value.text.contains(is_reserved) || value.spills()) {
                self.report.opaque(Obstacle::SeveralValues);
            } else if value.splits || value.origin != Origin::Line {
                self.check_shape(value);
                self.found.overflow.push(value.clone());
            } else if self.may_be_operand(value) {
                self.found.overflow.push(value.clone());
            }
            // Some parsers refuse such a value, and read it as the next flag.
            if is_like_flag(&value.text)
                && !flag.spec.has(Mark::Given)
                && !flag.spec.takes(WordRole::Own)
            {
                self.report.opaque(Obstacle::ValueAsFlag);
            }
            values.push(value.clone());
        }
        self.found.flags.push(Given { flag, values, is_global: self.found.entry.key == "git" });
    }

    /// Whether the program may not see a flag in the word before `value`.
    fn may_be_operand(&self, value: &Word) -> bool {
        let header = self.found.entry.header();
        let is_late = header.has(Mark::Bsd) && !self.found.operands.is_empty();
        // An unlisted flag of a reading program may have taken that word for its own value.
        let is_taken = header.effects.is_empty()
            && self.found.flags.last().is_some_and(|last| !last.flag.is_listed());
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
        && word.text.rsplit_once('.').is_some_and(|(_, end)| List::InertEndings.holds(end))
}
