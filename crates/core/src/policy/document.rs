//! A TOML text as a tree, with the way back from a value to its line.

use std::cell::OnceCell;

use bumpalo::Bump;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::outline::{Outline, line_at, line_ends};
use crate::json::{Location, Misfit, Segment};
use crate::problem::Problem;
use crate::text::without_bom;

pub struct Document<'a> {
    pub name: &'a str,
    pub outline: Outline<'a>,
    text: &'a str,
    /// Only a problem needs these.
    positions: OnceCell<Option<(DeValue<'a>, Vec<usize>)>>,
}

impl<'a> Document<'a> {
    /// One that the build has parsed. It has no text, so its problems have no line.
    pub fn built_in(name: &'a str, outline: Outline<'a>) -> Self {
        Document { name, outline, text: "", positions: OnceCell::new() }
    }

    pub fn parse(name: &'a str, text: &'a str, arena: &'a Bump) -> Result<Self, Problem> {
        let text = without_bom(text);
        match DeTable::parse(text) {
            Ok(table) => {
                let outline = Outline::of(table.into_inner(), text, arena);
                Ok(Document { text, ..Document::built_in(name, outline) })
            }
            Err(error) => {
                let noticed = error.span().map(|span| span.start);
                let (offset, cause) = match unclosed_bracket(text) {
                    Some(opened)
                        if noticed.is_some_and(|noticed| is_later_line(text, opened, noticed)) =>
                    {
                        (Some(opened), "a bracket that opens here is never closed")
                    }
                    _ => (noticed, error.message().trim()),
                };
                let line = offset.map(|offset| line_at(&line_ends(text), offset));
                Err(Problem::error(name, line, format_args!("not valid TOML: {cause}")))
            }
        }
    }

    pub fn problem(&self, misfit: &Misfit) -> Problem {
        Problem::misfit(self.name, self.line_of(misfit.location()), misfit)
    }

    fn line_of(&self, location: &Location) -> Option<u32> {
        let reparse = || {
            Some((
                DeValue::Table(DeTable::parse(self.text).ok()?.into_inner()),
                line_ends(self.text),
            ))
        };
        let (root, line_ends) = self.positions.get_or_init(reparse).as_ref()?;
        let mut found: Option<&Spanned<DeValue<'_>>> = None;
        for segment in location.segments() {
            let parent = found.map_or(root, Spanned::get_ref);
            let child = match segment {
                Segment::Key(key) => parent.get(key.as_str()),
                Segment::Index(index) => parent.get(*index),
            };
            let Some(child) = child else { break };
            found = Some(child);
        }
        Some(line_at(line_ends, found?.span().start))
    }
}

/// The offset of the first one. A list may span lines, so the parser stumbles only further down.
fn unclosed_bracket(text: &str) -> Option<usize> {
    let mut open = Vec::new();
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                open.push(token.span().start())
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(open.pop()),
            _ => {}
        }
    }
    open.first().copied()
}

fn is_later_line(text: &str, earlier: usize, later: usize) -> bool {
    text.get(earlier..later).is_some_and(|between| between.contains('\n'))
}
