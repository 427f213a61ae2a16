//! A parsed TOML text as a tree, with the lines of its keys. The build script shares this file.

use bumpalo::Bump;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::json::Json;

#[derive(Clone, Copy, Debug)]
pub struct Outline<'a> {
    pub tree: Json<'a>,
    /// The line of each key of the first two levels, or of each table in its list.
    pub lines: &'a [(&'a str, u32)],
}

impl<'a> Outline<'a> {
    pub fn of(top: DeTable<'a>, text: &str, arena: &'a Bump) -> Self {
        let (ends, mut lines) = (line_ends(text), Vec::new());
        let mut note =
            |key: &str, offset| lines.push((&*arena.alloc_str(key), line_at(&ends, offset)));
        for (key, value) in &top {
            let name = key.get_ref();
            match value.get_ref() {
                // No objection points at a tool's entry, and there may be thousands.
                DeValue::Table(_) if name == "tools" => {}
                DeValue::Table(table) => {
                    for inner in table.keys() {
                        note(&format!("{name}.{}", inner.get_ref()), inner.span().start);
                    }
                }
                DeValue::Array(items) if items.iter().any(|item| item.get_ref().is_table()) => {
                    items.iter().for_each(|item| note(name, item.span().start));
                }
                _ => note(name, key.span().start),
            }
        }
        let lines = arena.alloc_slice_copy(&lines);
        Outline { tree: tree_of(&DeValue::Table(top), arena), lines }
    }
}

pub fn line_ends(text: &str) -> Vec<usize> {
    text.match_indices('\n').map(|(offset, _)| offset).collect()
}

pub fn line_at(line_ends: &[usize], offset: usize) -> u32 {
    u32::try_from(line_ends.partition_point(|end| *end < offset) + 1).unwrap_or(u32::MAX)
}

fn tree_of<'a>(value: &DeValue<'_>, arena: &'a Bump) -> Json<'a> {
    /// It fits no key, so that it is an error.
    const OUT_OF_RANGE: Json<'_> = Json::List(&[Json::Null]);
    let kept = |text: &str| &*arena.alloc_str(text);
    let inner = |value: &Spanned<DeValue<'_>>| tree_of(value.get_ref(), arena);
    match value {
        DeValue::String(text) => Json::Text(kept(text)),
        DeValue::Boolean(value) => Json::Bool(*value),
        DeValue::Integer(whole) => match i64::from_str_radix(whole.as_str(), whole.radix()) {
            Ok(whole) => u64::try_from(whole).map_or(Json::Negative(whole), Json::Unsigned),
            Err(_) => OUT_OF_RANGE,
        },
        DeValue::Float(float) => {
            let finite = float.as_str().parse().ok().filter(|float: &f64| float.is_finite());
            finite.map_or(OUT_OF_RANGE, Json::Float)
        }
        DeValue::Datetime(when) => Json::Text(kept(&when.to_string())),
        DeValue::Array(items) => Json::List(arena.alloc_slice_fill_iter(items.iter().map(inner))),
        DeValue::Table(table) => {
            let members = table.iter().map(|(key, value)| (kept(key.get_ref()), inner(value)));
            Json::Object(arena.alloc_slice_fill_iter(members))
        }
    }
}
