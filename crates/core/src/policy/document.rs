//! A TOML text as a tree, with the way back from a value to its line.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::json::{Json, Location, Misfit, Segment};
use crate::problem::Problem;
use crate::text::without_bom;

pub struct Document<'a> {
    pub name: &'a str,
    pub tree: Json<'a>,
    /// The line of each key of the first two levels, or of each table in its list.
    pub lines: BTreeMap<String, Vec<u32>>,
    text: &'a str,
    /// Only a problem needs these.
    positions: OnceCell<Option<(DeValue<'a>, Vec<usize>)>>,
}

impl<'a> Document<'a> {
    pub fn parse(name: &'a str, text: &'a str) -> Result<Self, Problem> {
        let text = without_bom(text);
        match DeTable::parse(text) {
            Ok(table) => {
                let lines = lines_of(table.get_ref(), &line_ends(text));
                let tree = tree_of(DeValue::Table(table.into_inner()));
                Ok(Document { name, tree, lines, text, positions: OnceCell::new() })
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
                let line = offset.and_then(|offset| line_at(&line_ends(text), offset));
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
        line_at(line_ends, found?.span().start)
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

fn lines_of(top: &DeTable<'_>, line_ends: &[usize]) -> BTreeMap<String, Vec<u32>> {
    let line = |offset| line_at(line_ends, offset);
    let mut lines = BTreeMap::new();
    for (key, value) in top {
        let name = key.get_ref();
        match value.get_ref() {
            // No objection points at a tool's entry, and there may be thousands.
            DeValue::Table(_) if name == "tools" => {}
            DeValue::Table(table) => lines.extend(table.keys().map(|inner| {
                (format!("{name}.{}", inner.get_ref()), Vec::from_iter(line(inner.span().start)))
            })),
            DeValue::Array(items) if items.iter().any(|item| item.get_ref().is_table()) => {
                let starts = items.iter().filter_map(|item| line(item.span().start));
                lines.insert(name.to_string(), starts.collect());
            }
            _ => drop(lines.insert(name.to_string(), Vec::from_iter(line(key.span().start)))),
        }
    }
    lines
}

fn line_ends(text: &str) -> Vec<usize> {
    text.match_indices('\n').map(|(offset, _)| offset).collect()
}

fn line_at(line_ends: &[usize], offset: usize) -> Option<u32> {
    u32::try_from(line_ends.partition_point(|end| *end < offset) + 1).ok()
}

fn tree_of(value: DeValue<'_>) -> Json<'_> {
    let number = |number: Option<serde_json::Number>| {
        number.map_or(Json::List(vec![Json::Null]), Json::Number)
    };
    match value {
        DeValue::String(text) => Json::Text(text),
        DeValue::Boolean(value) => Json::Bool(value),
        // A number out of range becomes a value that fits no key, so that it is an error.
        DeValue::Integer(whole) => {
            number(i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(Into::into))
        }
        DeValue::Float(float) => number(float.as_str().parse().ok()),
        DeValue::Datetime(when) => Json::Text(when.to_string().into()),
        DeValue::Array(items) => {
            Json::List(items.into_iter().map(|item| tree_of(item.into_inner())).collect())
        }
        DeValue::Table(table) => Json::Object(
            table
                .into_iter()
                .map(|(key, value)| (key.into_inner(), tree_of(value.into_inner())))
                .collect(),
        ),
    }
}
