//! One linear pass before parsing. It caps nesting, and lifts substitutions and here-documents
//! out of the text, leaving `$(N)` for part N.
//!
//! brush-parser backtracks exponentially on nested substitutions, ends one at a `)` inside a
//! here-document, and loses one that follows `<<TAG` on its line. So it gets one flat script at a
//! time. Spellings that it reads differently from bash are refused here.

use super::Quoting;
use super::cursor::{Cursor, ends_word};
use super::heredoc::Pending;
use crate::Obstacle;
use crate::word::is_reserved;

const MAX_LINE_BYTES: usize = 512 * 1024;
const MAX_DEPTH: usize = 6;
const MAX_OPEN_BRACKETS: usize = 3;
const MAX_PARTS: usize = 512;
/// The parser panics on a descriptor that overflows an `i32`.
const MAX_DESCRIPTOR_DIGITS: usize = 9;

#[derive(Default)]
pub struct Script {
    pub text: String,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub written: String,
    pub kind: PartKind,
}

pub enum PartKind {
    Commands(Script),
    Arithmetic(String),
    /// A here-document in which `$` and backquotes expand.
    Document(Script),
    Literal(String),
}

pub fn lift(line: &str) -> Result<Script, Obstacle> {
    if line.len() > MAX_LINE_BYTES {
        return Err(Obstacle::TooLong);
    }
    if line.contains(is_reserved) {
        return Err(Obstacle::ControlCharacter);
    }
    let mut lifter = Lifter::new(line, 0)?;
    lifter.commands(End::Text)?;
    Ok(lifter.script)
}

/// Where a run of commands ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Text,
    /// At the `)` of the substitution that it is.
    Parenthesis,
}

pub(super) struct Lifter<'a> {
    pub cursor: Cursor<'a>,
    pub script: Script,
    pub depth: usize,
    pub pending: Vec<Pending>,
    parens: usize,
    brackets: usize,
    in_word: bool,
    saw_regex: bool,
    saw_pipe_file: bool,
}

impl<'a> Lifter<'a> {
    pub fn new(text: &'a str, depth: usize) -> Result<Self, Obstacle> {
        if depth > MAX_DEPTH {
            return Err(Obstacle::TooDeep);
        }
        Ok(Self {
            cursor: Cursor { rest: text },
            script: Script::default(),
            depth,
            pending: Vec::new(),
            parens: 0,
            brackets: 0,
            in_word: false,
            saw_regex: false,
            saw_pipe_file: false,
        })
    }

    pub fn commands(&mut self, end: End) -> Result<(), Obstacle> {
        let substitution = end == End::Parenthesis;
        loop {
            let start = self.cursor;
            let next = self.cursor.take();
            if next.is_none() || (next == Some(')') && substitution && self.parens == 0) {
                let complete = next.is_some() == substitution && self.pending.is_empty();
                return if complete { Ok(()) } else { Err(Obstacle::NoParse) };
            }
            let c = next.unwrap_or_default();
            match c {
                '\\' if self.cursor.eat("\n") => {
                    self.check_continuation()?;
                    continue;
                }
                '#' if !self.in_word => {
                    self.check_outside_regex()?;
                    self.cursor.take_while(|c| c != '\n');
                    continue;
                }
                '\\' => {
                    let escaped = self.cursor.require()?;
                    self.push_quoted(escaped.encode_utf8(&mut [0; 4]));
                }
                '\'' => {
                    let text = self.cursor.until('\'')?;
                    self.push_quoted(text);
                }
                '"' => self.double_quotes()?,
                '$' => self.dollar(start, Quoting::Bare)?,
                '`' => self.backquotes(start)?,
                '\n' => {
                    self.script.text.push(c);
                    self.document_bodies(end)?;
                }
                '<' | '>' => self.redirect(c)?,
                '(' if self.cursor.eat("(") => {
                    let expression = self.arithmetic()?;
                    let in_for = self.script.text.trim_end().ends_with("for");
                    if expression.contains("<<") || (expression.contains(';') && !in_for) {
                        return Err(Obstacle::UnusualSyntax);
                    }
                    self.script.text.extend(["((", expression, "))"]);
                }
                _ => self.plain(c)?,
            }
            self.in_word = !ends_word(c);
            if !self.in_word {
                self.brackets = 0;
            }
        }
    }

    fn plain(&mut self, c: char) -> Result<(), Obstacle> {
        let next = self.cursor.peek();
        match c {
            // The parser takes `( (a) )` for arithmetic.
            '(' if self.script.text.trim_end_matches([' ', '\t']).ends_with('(') => {
                return Err(Obstacle::UnusualSyntax);
            }
            '(' => self.parens += 1,
            // In `<(ls)#x`, bash goes on with the word where the parser starts a comment.
            ')' if next == Some('#') || (self.saw_pipe_file && !self.cursor.at_word_end()) => {
                return Err(Obstacle::UnusualSyntax);
            }
            ')' => self.parens = self.parens.saturating_sub(1),
            '[' => self.brackets += 1,
            ']' => self.brackets = self.brackets.saturating_sub(1),
            // `{name}>file` assigns to `name`, and `!(…)` may be a glob.
            '}' if matches!(next, Some('<' | '>')) => return Err(Obstacle::UnusualSyntax),
            '!' if next == Some('(') => return Err(Obstacle::UnusualSyntax),
            '=' if next == Some('~') => self.saw_regex = true,
            _ => {}
        }
        if self.depth + self.parens > MAX_DEPTH || self.brackets > MAX_OPEN_BRACKETS {
            return Err(Obstacle::TooDeep);
        }
        self.script.text.push(c);
        Ok(())
    }

    fn redirect(&mut self, c: char) -> Result<(), Obstacle> {
        let digits = self.script.text.bytes().rev().take_while(u8::is_ascii_digit).count();
        if digits > MAX_DESCRIPTOR_DIGITS || (self.in_word && self.cursor.peek() == Some('(')) {
            return Err(Obstacle::UnusualSyntax);
        }
        // To zsh, `<1-9>` and `<->` are wildcards for a number.
        let mut ahead = self.cursor;
        let mut digits_then = |end| {
            ahead.take_while(|c| c.is_ascii_digit());
            ahead.eat(end)
        };
        if c == '<' && digits_then("-") && digits_then(">") {
            return Err(Obstacle::ZshSyntax);
        }
        self.saw_pipe_file |= self.cursor.peek() == Some('(');
        if c == '<' && self.cursor.eat("<<") {
            // A further `<` would start a here-document that only the parser sees.
            if self.cursor.peek() == Some('<') {
                return Err(Obstacle::NoParse);
            }
            self.script.text += "<<<";
        } else if c == '<' && self.cursor.eat("<") {
            self.check_outside_regex()?;
            self.document_tag()?;
        } else {
            self.script.text.push(c);
        }
        Ok(())
    }

    /// Inside the parentheses of `[[ a =~ (…) ]]`, bash takes `#` and `<<` as text.
    fn check_outside_regex(&self) -> Result<(), Obstacle> {
        if self.saw_regex && self.parens > 0 { Err(Obstacle::UnusualSyntax) } else { Ok(()) }
    }

    /// A continued line must not join the halves of an operator such as `$(` or `<<`.
    fn check_continuation(&self) -> Result<(), Obstacle> {
        let text = &self.script.text;
        let open = text.is_empty() || text.ends_with(['$', '<', '>', '(', ')', '}', '=', '!']);
        let joins = open && !self.cursor.rest.starts_with([' ', '\t']);
        if joins { Err(Obstacle::UnusualSyntax) } else { Ok(()) }
    }

    pub fn double_quotes(&mut self) -> Result<(), Obstacle> {
        self.script.text.push('"');
        self.expanding_text(Some('"'))?;
        self.script.text.push('"');
        Ok(())
    }

    /// Reads the inside of double quotes, or with no `end` a here-document.
    pub fn expanding_text(&mut self, end: Option<char>) -> Result<(), Obstacle> {
        loop {
            let start = self.cursor;
            match self.cursor.take() {
                next if next == end => return Ok(()),
                None => return Err(Obstacle::NoParse),
                Some('\\') if self.cursor.eat("\n") => {}
                Some('\\') => self.script.text.extend(['\\', self.cursor.require()?]),
                Some('$') => self.dollar(start, Quoting::Quoted)?,
                Some('`') => self.backquotes(start)?,
                Some(c) => self.script.text.push(c),
            }
        }
    }

    pub fn push_quoted(&mut self, text: &str) {
        self.script.text.extend(["'", &text.replace('\'', r"'\''"), "'"]);
    }

    pub fn push_part(&mut self, written: &str, kind: PartKind) -> Result<(), Obstacle> {
        // Bash versions differ on where a waiting here-document would then start.
        if written.contains('\n') && !self.pending.is_empty() {
            return Err(Obstacle::UnusualSyntax);
        }
        if self.script.parts.len() >= MAX_PARTS {
            return Err(Obstacle::TooLong);
        }
        self.script.text += &format!("$({})", self.script.parts.len());
        self.script.parts.push(Part { written: written.into(), kind });
        Ok(())
    }
}
