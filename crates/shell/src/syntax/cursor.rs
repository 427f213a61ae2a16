//! A place in the text of a line.

use crate::Obstacle;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn take(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    pub fn require(&mut self) -> Result<char, Obstacle> {
        self.take().ok_or(Obstacle::NoParse)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The text up to `end`, which is skipped.
    pub fn until(&mut self, end: char) -> Result<&'a str, Obstacle> {
        let (taken, rest) = self.rest.split_once(end).ok_or(Obstacle::NoParse)?;
        self.rest = rest;
        Ok(taken)
    }

    pub fn since(&self, earlier: Self) -> &'a str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    pub fn at_word_end(&self) -> bool {
        self.peek().is_none_or(ends_word)
    }
}

pub fn ends_word(c: char) -> bool {
    " \t\n;&|()<>".contains(c)
}
