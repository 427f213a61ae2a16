//! Lifts what starts with `$` or a backquote.

use super::Quoting;
use super::cursor::Cursor;
use super::lift::{End, Lifter, PartKind};
use crate::Obstacle;
use crate::word::is_reserved;

const MAX_PARAMETER_BYTES: usize = 200;
/// The letters that zsh applies to a value in `$name:r`.
const ZSH_MODIFIERS: &str = "acefghlqrstuwAFPQW&";
const SPECIAL_NAMES: [char; 6] = ['@', '*', '#', '?', '-', '!'];
const MAX_ARITHMETIC_PARENS: usize = 4;

impl<'a> Lifter<'a> {
    pub fn dollar(&mut self, start: Cursor<'a>, quoting: Quoting) -> Result<(), Obstacle> {
        if self.cursor.eat("((") {
            let expression = self.arithmetic()?.into();
            self.push_part(self.cursor.since(start), PartKind::Arithmetic(expression))?;
        } else if self.cursor.eat("(") {
            let mut inner = Lifter::new(self.cursor.rest, self.depth + 1)?;
            inner.commands(End::Parenthesis)?;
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
                return Err(Obstacle::IntricateParameter);
            }
            self.script.text += self.cursor.since(start);
        } else if self.cursor.eat("$") {
            if self.cursor.peek() == Some('[') {
                return Err(Obstacle::ZshSyntax);
            }
            self.script.text += "${$}";
        } else if quoting == Quoting::Bare && self.cursor.eat("'") {
            let text = self.ansi_c_text()?;
            self.push_quoted(&text);
        } else if quoting == Quoting::Bare && self.cursor.eat("\"") {
            self.double_quotes()?;
        } else {
            self.name_or_dollar(start, quoting)?;
        }
        Ok(())
    }

    fn name_or_dollar(&mut self, start: Cursor<'a>, quoting: Quoting) -> Result<(), Obstacle> {
        let name = self.cursor.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
        if self.cursor.rest.starts_with("\\\n") || (name.is_empty() && self.cursor.eat("[")) {
            return Err(Obstacle::UnusualSyntax);
        }
        let rest = self.cursor.rest;
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        // zsh has flags before a name (`$=x`, `$~x`), and takes `$x[…]` for arithmetic.
        let has_flags =
            name.is_empty() && rest.trim_start_matches(['=', '~', '^', '+']).starts_with(is_name);
        let special = rest.strip_prefix(SPECIAL_NAMES).filter(|_| name.is_empty());
        let subscript = special
            .map_or(rest, |rest| rest.trim_start_matches(is_name))
            .strip_prefix('[')
            .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || ",-".contains(c)));
        if has_flags || subscript.is_some_and(|rest| !rest.starts_with(']')) {
            return Err(Obstacle::ZshSyntax);
        }
        let has_modifier = rest
            .strip_prefix(':')
            .is_some_and(|rest| rest.starts_with(|c| ZSH_MODIFIERS.contains(c)));
        if !name.is_empty() && (has_modifier || subscript.is_some()) {
            // zsh changes the value. This spelling stands for one that is not known.
            self.script.text.extend(["${", name, ":-}"]);
        } else if !name.is_empty() || special.is_some() {
            self.script.text += self.cursor.since(start);
        } else {
            self.script.text += if quoting == Quoting::Quoted { r"\$" } else { "'$'" };
        }
        Ok(())
    }

    pub fn backquotes(&mut self, start: Cursor<'a>) -> Result<(), Obstacle> {
        let inside = self.cursor.until('`')?;
        // These escapes mean different things inside and outside double quotes.
        if inside.ends_with('\\')
            || [r"\\", r"\$", "\\\"", "\\\n"].iter().any(|e| inside.contains(e))
        {
            return Err(Obstacle::UnusualSyntax);
        }
        let mut inner = Lifter::new(inside, self.depth + 1)?;
        inner.commands(End::Text)?;
        self.push_part(self.cursor.since(start), PartKind::Commands(inner.script))
    }

    /// Reads from after `((` to after `))`. Only names, numbers and operators may stand there.
    pub fn arithmetic(&mut self) -> Result<&'a str, Obstacle> {
        let start = self.cursor;
        let mut open = 0;
        loop {
            let expression = self.cursor.since(start);
            match self.cursor.require()? {
                ')' if open == 0 && self.cursor.eat(")") => return Ok(expression),
                ')' if open > 0 => open -= 1,
                '(' if open == MAX_ARITHMETIC_PARENS => return Err(Obstacle::TooDeep),
                '(' => open += 1,
                '$' if self.cursor.peek().is_some_and(|c| c.is_ascii_alphabetic()) => {}
                '<' | '>'
                    if expression.bytes().rev().take_while(u8::is_ascii_digit).count() > 9 =>
                {
                    return Err(Obstacle::UnusualSyntax);
                }
                c if c.is_ascii_alphanumeric() || "_ \t+-*/%<>=!&|^?:,;".contains(c) => {}
                _ => return Err(Obstacle::IntricateArithmetic),
            }
        }
    }

    fn ansi_c_text(&mut self) -> Result<String, Obstacle> {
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
                    _ => return Err(Obstacle::UnusualSyntax),
                },
                c => c,
            });
        }
    }

    fn character_code(&mut self, radix: u32, max_digits: usize) -> Result<char, Obstacle> {
        let mut code = 0;
        for _ in 0..max_digits {
            let Some(digit) = self.cursor.peek().and_then(|c| c.to_digit(radix)) else { break };
            code = code * radix + digit;
            self.cursor.take();
        }
        char::from_u32(code)
            .filter(|&c| c.is_ascii() && !is_reserved(c))
            .ok_or(Obstacle::UnusualSyntax)
    }
}
