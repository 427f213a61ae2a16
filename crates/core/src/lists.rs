//! Lists that may also be written as their one item.

use std::fmt;

use serde::de::{self, IntoDeserializer, Visitor};
use serde::{Deserialize, Serialize};

use crate::json::Json;

/// One name from a fixed set, or a list of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Names<T>(pub Vec<T>);

impl<T> Default for Names<T> {
    fn default() -> Self {
        Names(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Names<T> {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let read = |name: String| T::deserialize(name.trim().to_lowercase().into_deserializer());
        Texts::deserialize(from)?.0.into_iter().map(read).collect::<Result<_, _>>().map(Names)
    }
}

/// One string, or a list of them.
pub type Texts = OneOrMany<false>;
/// The same, where a number or a boolean stands for its text.
pub type Values = OneOrMany<true>;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct OneOrMany<const ANY_SCALAR: bool>(pub Vec<String>);

impl<'t> FromIterator<&'t str> for Texts {
    fn from_iter<I: IntoIterator<Item = &'t str>>(texts: I) -> Self {
        OneOrMany(texts.into_iter().map(String::from).collect())
    }
}

impl<'de, const ANY_SCALAR: bool> Deserialize<'de> for OneOrMany<ANY_SCALAR> {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

impl<const ANY_SCALAR: bool> OneOrMany<ANY_SCALAR> {
    fn scalar<E: de::Error>(
        value: impl ToString + IntoDeserializer<'static, E>,
    ) -> Result<Self, E> {
        let text = if ANY_SCALAR {
            value.to_string()
        } else {
            String::deserialize(value.into_deserializer())?
        };
        Ok(OneOrMany(vec![text]))
    }
}

impl<'de, const ANY_SCALAR: bool> Visitor<'de> for OneOrMany<ANY_SCALAR> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(OneOrMany(vec![text.into()]))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self, E> {
        Self::scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self, E> {
        Self::scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self, E> {
        Self::scalar(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self, E> {
        match ANY_SCALAR {
            true => self.visit_str(&Json::Float(value).scalar().unwrap_or_default()),
            false => Err(E::invalid_type(de::Unexpected::Other("a number"), &self)),
        }
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(OneOrMany::<ANY_SCALAR>(items)) = list.next_element()? {
            self.0.extend(items);
        }
        Ok(self)
    }
}
