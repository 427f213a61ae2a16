//! Tree to typed values. Unlike serde_json's own reader it never takes a list for a struct, and
//! its errors carry the field's location and a suggestion.

use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Json, Member};
use crate::text::{Quoted, nearest, one_line};

#[derive(Clone, Debug)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// Where a value stands in its document.
#[derive(Clone, Debug, Default)]
pub struct Location(Vec<Segment>);

impl Location {
    /// From keys with dots between them.
    pub fn of(keys: &str) -> Self {
        Location(keys.split('.').map(|key| Segment::Key(key.into())).collect())
    }

    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Segment::Key(key.into()));
        self
    }

    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Segment::Index(index));
        self
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }
}

/// A value that does not fit its place.
#[derive(Debug)]
pub struct Misfit(Box<Details>);

#[derive(Debug)]
struct Details {
    location: Location,
    message: String,
    help: Option<String>,
}

impl Misfit {
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Misfit(Box::new(Details { location, message: message.into(), help: None }))
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// A name that is none of the `known` ones.
    pub fn unknown(location: Location, what: &str, name: &str, known: &[&str]) -> Self {
        let help = match nearest(name, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        Misfit::new(location, format!("unknown {what} {}", Quoted(name))).with_help(help)
    }

    pub fn location(&self) -> &Location {
        &self.0.location
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The same misfit, seen from the value that holds the one that it was about.
    pub fn inside(mut self, segment: Segment) -> Self {
        self.0.location.0.insert(0, segment);
        self
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments = self.0.location.segments();
        for (position, segment) in segments.iter().enumerate() {
            match segment {
                Segment::Key(key) if position == 0 => write!(f, "{}", one_line(key, 60))?,
                Segment::Key(key) => write!(f, ".{}", one_line(key, 60))?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        write!(f, "{}{}", if segments.is_empty() { "" } else { ": " }, self.0.message)
    }
}

impl std::error::Error for Misfit {}

impl de::Error for Misfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Misfit::new(Location::default(), one_line(&message.to_string(), 200))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Bool(_) => "a boolean",
            Unexpected::Str(_) => "a string",
            Unexpected::Seq => "a list",
            Unexpected::Map => "an object",
            Unexpected::Unit => "null",
            _ => "a number",
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "a borrowed string" => "a string",
            "a sequence" => "a list",
            "u32" | "u64" | "usize" => "a whole number",
            "a map" => "an object",
            other if other.starts_with("struct ") => "an object",
            other if other.starts_with("enum ") => "a string",
            other => other,
        };
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Misfit::unknown(Location::default(), "key", name, known)
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Misfit::unknown(Location::default(), "value", name, known)
    }
}

impl<'de> Deserializer<'de> for &'de Json<'de> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Json::Null => visitor.visit_unit(),
            Json::Bool(value) => visitor.visit_bool(*value),
            Json::Unsigned(whole) => visitor.visit_u64(*whole),
            Json::Negative(whole) => visitor.visit_i64(*whole),
            // Some writers give every number a point.
            Json::Float(float) if *float as u32 as f64 == *float => {
                visitor.visit_u64(*float as u64)
            }
            Json::Float(float) => visitor.visit_f64(*float),
            Json::Text(text) => visitor.visit_borrowed_str(text),
            Json::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Json::Object(members) => {
                visitor.visit_map(Members { rest: members.iter(), current: None })
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self {
            Json::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        _fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match self {
            Json::List(_) => Err(de::Error::invalid_type(Unexpected::Seq, &visitor)),
            _ => self.deserialize_any(visitor),
        }
    }

    /// Names of variants are read in any letter case.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        let Json::Text(text) = self else { return self.deserialize_any(visitor) };
        let known = variants.iter().copied().find(|name| name.eq_ignore_ascii_case(text.trim()));
        visitor.visit_enum(known.unwrap_or(text).into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier
    }
}

struct Items<'de>(std::iter::Enumerate<std::slice::Iter<'de, Json<'de>>>);

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Misfit;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Misfit> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(item).map(Some).map_err(|misfit| misfit.inside(Segment::Index(index)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Members<'de> {
    rest: std::slice::Iter<'de, Member<'de>>,
    current: Option<&'de Member<'de>>,
}

impl<'de> de::MapAccess<'de> for Members<'de> {
    type Error = Misfit;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Misfit> {
        self.current = self.rest.next();
        let Some((key, _)) = self.current else { return Ok(None) };
        let name = de::value::BorrowedStrDeserializer::<Misfit>::new(key);
        seed.deserialize(name)
            .map(Some)
            .map_err(|misfit| misfit.inside(Segment::Key(key.to_string())))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Misfit> {
        let (key, value) =
            self.current.ok_or_else(|| Misfit::new(Location::default(), "no key"))?;
        seed.deserialize(value).map_err(|misfit| misfit.inside(Segment::Key(key.to_string())))
    }
}

/// An object with any members.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, extend("additionalProperties" = true)))]
pub struct AnyObject {}
