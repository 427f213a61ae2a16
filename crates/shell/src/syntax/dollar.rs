//! Lifts what starts with `$` or a backquote.

use super::TOO_DEEP;
use super::cursor::Cursor;
use super::lift::{Lifter, PartKind, UNUSUAL};
use crate::Doubt;
use crate::word::is_reserved;

const MAX_PARAMETER_BYTES: usize = 200;
const MAX_ARITHMETIC_PARENS: usize = 4;

impl<'a> Lifter<'a> {
    pub fn dollar(&mut self, start: Cursor<'a>, quoted: bool) -> Result<(), Doubt> {
        if self.cursor.eat("((") {
            let expression = self.arithmetic()?.into();
            self.push_part(self.cursor.since(start), PartKind::Arithmetic(expression))?;
        } else if self.cursor.eat("(") {
            let mut inner = Lifter::new(self.cursor.rest, self.depth + 1)?;
            inner.commands(true)?;
            self.cursor = inner.cursor;
            self.push_part(self.cursor.since(start), PartKind::Commands(inner.script))?;
        } else if self.cursor.eat("{") {
            let inside = self.cursor.until('}')?;
            if inside.len() > MAX_PARAMETER_BYTES
                || inside.contains(|c| "{()<>'\"`\\\n~".contains(c))
                || inside.contains("$[")
                || inside
                    .split_once('[')
                    .is_some_and(|(_, rest)| rest.contains('[') || !rest.contains(']'))
            {
                return Err("a parameter expansion is too intricate to follow");
            }
            self.script.text += self.cursor.since(start);
        } else if self.cursor.eat("$") {
            self.script.text += "${$}";
        } else if !quoted && self.cursor.eat("'") {
            let text = self.ansi_c_text()?;
            self.push_quoted(&text);
        } else if !quoted && self.cursor.eat("\"") {
            self.double_quotes()?;
        } else {
            self.name_or_dollar(start, quoted)?;
        }
        Ok(())
    }

    fn name_or_dollar(&mut self, start: Cursor<'a>, quoted: bool) -> Result<(), Doubt> {
        let name = self.cursor.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        if self.cursor.rest.starts_with("\\\n") || (name.is_empty() && self.cursor.eat("[")) {
            return Err(UNUSUAL);
        }
        if !name.is_empty() || self.cursor.rest.starts_with(['@', '*', '#', '?', '-', '!']) {
            self.script.text += self.cursor.since(start);
        } else {
            self.script.text += if quoted { r"\$" } else { "'$'" };
        }
        Ok(())
    }

    pub fn backquotes(&mut self, start: Cursor<'a>) -> Result<(), Doubt> {
        let inside = self.cursor.until('`')?;
        // These escapes mean different things inside and outside double quotes.
        if inside.ends_with('\\')
            || [r"\\", r"\$", "\\\"", "\\\n"].iter().any(|e| inside.contains(e))
        {
            return Err(UNUSUAL);
        }
        let mut inner = Lifter::new(inside, self.depth + 1)?;
        inner.commands(false)?;
        self.push_part(self.cursor.since(start), PartKind::Commands(inner.script))
    }

    /// Reads from after `((` to after `))`. Only names, numbers and operators may stand there.
    pub fn arithmetic(&mut self) -> Result<&'a str, Doubt> {
        let start = self.cursor;
        let mut open = 0;
        loop {
            let expression = self.cursor.since(start);
            match self.cursor.require()? {
                ')' if open == 0 && self.cursor.eat(")") => return Ok(expression),
                ')' if open > 0 => open -= 1,
                '(' if open == MAX_ARITHMETIC_PARENS => return Err(TOO_DEEP),
                '(' => open += 1,
                '$' if self.cursor.peek().is_some_and(|c| c.is_ascii_alphabetic()) => {}
                '<' | '>'
                    if expression.bytes().rev().take_while(u8::is_ascii_digit).count() > 9 =>
                {
                    return Err(UNUSUAL);
                }
                c if c.is_ascii_alphanumeric() || "_ \t+-*/%<>=!&|^?:,;".contains(c) => {}
                _ => return Err("arithmetic holds more than names and numbers"),
            }
        }
    }

    fn ansi_c_text(&mut self) -> Result<String, Doubt> {
        let mut text = String::new();
        loop {
            text.push(match self.cursor.require()? {
                '\'' => return Ok(text),
                '\\' if self.cursor.eat("x") => self.character_code(16, 2)?,
                '\\' if self.cursor.peek().is_some_and(|c| c.is_digit(8)) => {
                    self.character_code(8, 3)?
                }
                '\\' => match self.cursor.require()? {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'e' | 'E' => '\x1b',
                    c @ ('\\' | '\'' | '"') => c,
                    _ => return Err(UNUSUAL),
                },
                c => c,
            });
        }
    }

    fn character_code(&mut self, radix: u32, max_digits: usize) -> Result<char, Doubt> {
        let mut code = 0;
        for _ in 0..max_digits {
            let Some(digit) = self.cursor.peek().and_then(|c| c.to_digit(radix)) else { break };
            code = code * radix + digit;
            self.cursor.take();
        }
        char::from_u32(code).filter(|&c| c.is_ascii() && !is_reserved(c)).ok_or(UNUSUAL)
    }
}
