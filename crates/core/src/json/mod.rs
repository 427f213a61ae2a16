//! A JSON tree that borrows from its text, keeps key order and has no duplicate keys.

mod parse;
mod surrogates;
mod tree;
mod typed;

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use crate::text::is_same;

pub use parse::parse;
pub use surrogates::without_lone_surrogates;
pub use tree::{Json, Member};
pub use typed::{AnyObject, Location, Misfit, Segment};

pub static EMPTY_OBJECT: Json<'static> = Json::Object(&[]);

impl Default for &Json<'_> {
    fn default() -> Self {
        &EMPTY_OBJECT
    }
}

impl<'a> Json<'a> {
    /// A member's value. Null counts as missing.
    pub fn get(&self, key: &str) -> Option<&'a Self> {
        let (_, value) = self.members().iter().find(|(name, _)| is_same(name, key))?;
        (!matches!(value, Json::Null)).then_some(value)
    }

    pub fn members(&self) -> &'a [Member<'a>] {
        match self {
            Json::Object(members) => members,
            _ => &[],
        }
    }

    pub fn as_str(&self) -> Option<&'a str> {
        match self {
            Json::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A string, number or boolean as text.
    pub fn scalar(&self) -> Option<Cow<'a, str>> {
        match self {
            Json::Text(text) => Some(Cow::Borrowed(text)),
            Json::Unsigned(_) | Json::Negative(_) | Json::Float(_) => {
                serde_json::to_string(self).ok().map(Cow::Owned)
            }
            Json::Bool(value) => Some(if *value { "true" } else { "false" }.into()),
            _ => None,
        }
    }

    /// Every scalar in it, at any depth.
    pub fn scalars(&self) -> Vec<Cow<'a, str>> {
        match self {
            Json::List(items) => items.iter().flat_map(Json::scalars).collect(),
            Json::Object(members) => {
                members.iter().flat_map(|(_, value)| value.scalars()).collect()
            }
            _ => self.scalar().into_iter().collect(),
        }
    }

    /// The line of `text`, which this tree was parsed from, that holds the last key of `location`.
    pub fn line_of(&self, location: &Location, text: &str) -> Option<u32> {
        let (mut node, mut offset) = (self, None);
        for segment in location.segments() {
            node = match (segment, node) {
                (Segment::Index(index), Json::List(items)) => items.get(*index)?,
                (Segment::Key(key), _) => {
                    let (name, value) = node.members().iter().find(|(name, _)| name == key)?;
                    // A key without escapes is a slice of the text, so its address is its position.
                    if text.as_bytes().as_ptr_range().contains(&name.as_ptr()) {
                        offset = name.as_ptr().addr().checked_sub(text.as_ptr().addr());
                    }
                    value
                }
                _ => return None,
            };
        }
        u32::try_from(text.get(..offset?)?.matches('\n').count() + 1).ok()
    }

    fn serialize_with<S: Serializer>(&self, to: S, sorted: bool) -> Result<S::Ok, S::Error> {
        match self {
            Json::Null => to.serialize_unit(),
            Json::Bool(value) => to.serialize_bool(*value),
            Json::Unsigned(number) => to.serialize_u64(*number),
            Json::Negative(number) => to.serialize_i64(*number),
            Json::Float(number) => to.serialize_f64(*number),
            Json::Text(text) => to.serialize_str(text),
            Json::List(items) if sorted => to.collect_seq(items.iter().map(Canonical)),
            Json::List(items) => to.collect_seq(*items),
            Json::Object(members) if sorted => {
                let mut members = Cow::Borrowed(*members);
                if !members.is_sorted_by_key(|(key, _)| key) {
                    members.to_mut().sort_unstable_by_key(|(key, _)| *key);
                }
                to.collect_map(members.iter().map(|(key, value)| (key, Canonical(value))))
            }
            Json::Object(members) => to.collect_map(members.iter().copied()),
        }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.serialize_with(to, false)
    }
}

/// Serialises with keys in code point order.
pub struct Canonical<'a>(pub &'a Json<'a>);

impl Serialize for Canonical<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize_with(to, true)
    }
}
