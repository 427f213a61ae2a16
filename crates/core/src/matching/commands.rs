//! Globs over a simple command.

use super::pattern::line_up;
use super::{Glob, has_wildcard};
use crate::place::{climbs, is_anchored};

/// In a rule that tightens, `*` is any text. In one that loosens, a `*` that stands alone is any
/// words, and a `*` inside a word stays in that word and below the folder that the word names.
pub struct CommandGlob {
    /// As written, and with its paths in their plain spelling if that differs.
    readings: Vec<Reading>,
}

struct Reading {
    line: Glob,
    words: Vec<Glob>,
}

/// How `./a/` is spelled once it is normalised. A program keeps its `./`, without which the shell
/// would look for it on the PATH.
fn plain_spelling(index: usize, word: &str) -> String {
    let names: Vec<_> = word.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    if !word.contains('/') || names.is_empty() || word.contains("://") {
        return word.into();
    }
    let start = if word.starts_with('/') {
        "/"
    } else if index == 0 && !is_anchored(word) && !word.starts_with('*') {
        "./"
    } else {
        ""
    };
    format!("{start}{}", names.join("/"))
}

impl CommandGlob {
    pub fn new(text: &str, glob: fn(&str) -> Glob) -> Self {
        let written: Vec<_> = text.split_whitespace().map(String::from).collect();
        let plain = written.iter().enumerate().map(|(at, word)| plain_spelling(at, word)).collect();
        let mut spellings = vec![plain, written];
        spellings.dedup();
        let reading = |words: &Vec<String>| Reading {
            line: glob(&words.join(" ")),
            words: words.iter().map(|word| glob(word)).collect(),
        };
        CommandGlob { readings: spellings.iter().map(reading).collect() }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().map(|reading| reading.line.as_str())
    }

    /// For rules that tighten. `git push *` matches a bare `git push` too.
    pub fn may_match(&self, line: &str) -> bool {
        let open_ended = [line, " "].concat();
        self.readings.iter().any(|glob| glob.line.matches(line) || glob.line.matches(&open_ended))
    }

    /// For rules that loosen. `stays` is asked about each word that a `*` inside a word has matched,
    /// and is given the glob's word and the command's.
    pub fn surely_matches(&self, line: &str, stays: impl Fn(&str, &str) -> bool) -> bool {
        let takes = |glob: &Glob, word: &str| {
            let own = glob.as_str();
            glob.matches(word)
                && (!has_wildcard(own) || (keeps_place(own, word) && stays(own, word)))
        };
        self.readings.iter().any(|reading| {
            let globs = reading.words.iter().map(|glob| (glob.as_str() != "*").then_some(glob));
            line_up(globs, line.split(' '), takes)
        })
    }
}

/// A wildcard must not turn a word into a way up, an absolute path or a flag.
fn keeps_place(glob: &str, word: &str) -> bool {
    let leads_away = |text: &str| is_anchored(text) || text.starts_with(['-', '~']);
    let steps_up = |text: &str| text.split(['/', '\\', '=']).filter(|name| *name == "..").count();
    (leads_away(glob) || !leads_away(word)) && (!climbs(word) || steps_up(word) == steps_up(glob))
}
