//! Text to tree, refusing duplicate keys and deep nesting anywhere, in ignored fields too.

use std::collections::BTreeSet;
use std::fmt;

use bumpalo::Bump;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Json, Member};
use crate::text::{Quoted, is_same, without_bom};

/// Up to this many keys, a scan finds a duplicate faster than a set does.
const SCANNED_KEYS: usize = 24;

pub fn parse<'a>(text: &'a str, depth: usize, arena: &'a Bump) -> serde_json::Result<Json<'a>> {
    let mut reader = serde_json::Deserializer::from_str(without_bom(text));
    let members = Vec::with_capacity(SCANNED_KEYS);
    let mut builder = Builder { arena, members, key: "", depth: 0, most_depth: depth };
    builder.deserialize(&mut reader)?;
    reader.end()?;
    Ok(builder.members.pop().map_or(Json::Null, |(_, tree)| tree))
}

struct Builder<'a> {
    arena: &'a Bump,
    /// What the open lists and objects hold. That moves to the arena once its size is known.
    members: Vec<Member<'a>>,
    /// That of the next value.
    key: &'a str,
    depth: usize,
    most_depth: usize,
}

impl<'a> Builder<'a> {
    /// Gives the key of the list or object, and where its members will start.
    fn open<E: Error>(&mut self) -> Result<(&'a str, usize), E> {
        self.depth += 1;
        if self.depth > self.most_depth {
            let most = self.most_depth;
            return Err(E::custom(format_args!("nesting is deeper than the limit of {most}")));
        }
        Ok((self.key, self.members.len()))
    }

    fn close<E>(&mut self, (key, start): (&'a str, usize), whole: Json<'a>) -> Result<(), E> {
        self.members.truncate(start);
        (self.key, self.depth) = (key, self.depth - 1);
        self.add(whole)
    }

    fn since(&self, start: usize) -> &[Member<'a>] {
        self.members.get(start..).unwrap_or_default()
    }

    fn add<E>(&mut self, value: Json<'a>) -> Result<(), E> {
        self.members.push((self.key, value));
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.add(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.add(Json::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.add(Json::Unsigned(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.add(Json::Negative(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.add(Json::Float(value))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<(), E> {
        self.add(Json::Text(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.add(Json::Text(self.arena.alloc_str(text)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let opened @ (_, start) = self.open()?;
        while list.next_element_seed(&mut *self)?.is_some() {}
        let items = self.since(start).iter().map(|(_, item)| *item);
        self.close(opened, Json::List(self.arena.alloc_slice_fill_iter(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (opened @ (_, start), mut later_keys) = (self.open()?, BTreeSet::new());
        while object.next_key_seed(&mut *self)?.is_some() {
            let key = self.members.pop().and_then(|(_, key)| key.as_str()).unwrap_or_default();
            let earlier = self.since(start);
            let is_duplicate =
                earlier.iter().take(SCANNED_KEYS).any(|(seen, _)| is_same(seen, key))
                    || (earlier.len() >= SCANNED_KEYS && !later_keys.insert(key));
            if is_duplicate {
                return Err(A::Error::custom(format_args!("duplicate key {}", Quoted(key))));
            }
            self.key = key;
            object.next_value_seed(&mut *self)?;
        }
        self.close(opened, Json::Object(self.arena.alloc_slice_copy(self.since(start))))
    }
}
