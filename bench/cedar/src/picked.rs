//! What a careful user of Cedar would do: skip every field that the policy does not name, and build
//! the context in the same pass.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;
use cedar_policy::{Context, RestrictedExpression};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

pub struct Picker<'p> {
    names: HashSet<&'p str>,
}

type Fields = Vec<(String, RestrictedExpression)>;

impl<'p> Picker<'p> {
    pub fn for_policy(policy: &'p str) -> Self {
        let words = policy.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'));
        let attributes =
            words.filter(|word| word.starts_with("context.")).flat_map(|path| path.split('.'));
        Picker { names: attributes.collect() }
    }

    pub fn context(&self, request: &str) -> Result<Context> {
        let fields = serde_json::Deserializer::from_str(request).deserialize_map(Record(self))?;
        Ok(Context::from_pairs(fields)?)
    }
}

struct Record<'a>(&'a Picker<'a>);

impl<'de> Visitor<'de> for Record<'_> {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let mut fields = Vec::new();
        while let Some(name) = map.next_key::<&str>()? {
            if self.0.names.contains(name) {
                fields.push((name.into(), map.next_value_seed(Field(self.0))?));
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(fields)
    }
}

#[derive(Clone, Copy)]
struct Field<'a>(&'a Picker<'a>);

impl<'de> DeserializeSeed<'de> for Field<'_> {
    type Value = RestrictedExpression;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Field<'_> {
    type Value = RestrictedExpression;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a boolean, a string, a list or an object")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(RestrictedExpression::new_bool(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Self::Value, E> {
        Ok(RestrictedExpression::new_string(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(RestrictedExpression::new_set(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        RestrictedExpression::new_record(Record(self.0).visit_map(map)?).map_err(de::Error::custom)
    }
}
