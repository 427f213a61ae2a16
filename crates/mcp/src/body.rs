//! A message's params, result or error, kept as the text that its sender wrote.
//!
//! A tree of a large body takes fifty times its size, and some valid JSON has no tree in Rust, such
//! as half a surrogate pair. So the gate reads only the members that it needs.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

#[derive(Clone, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Body(Box<RawValue>);

impl Body {
    pub fn of(value: &impl Serialize) -> Self {
        Body(to_raw_value(value).expect("the gate's own values have only strings as keys"))
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    pub fn read<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.text())
    }

    /// The member of this name, if there is one and it is a `T`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let [member] = members(self.text(), [name]).ok()?;
        serde_json::from_str(member?.get()).ok()
    }

    /// A copy with this member in place of any of the same name.
    pub fn with(&self, name: &str, value: &impl Serialize) -> Self {
        let added = format!("{}:{}", Value::from(name), Body::of(value).text());
        let mut members = self.members_but(name);
        members.push(added);
        Body::joining(&members)
    }

    /// A copy with no member of this name.
    pub fn without(&self, name: &str) -> Self {
        Body::joining(&self.members_but(name))
    }

    /// A copy in which each object has each of its keys once, in order. Numbers stay as they were written.
    /// The text must have been found to have a tree, which bounds its depth.
    pub fn tidied(&self) -> serde_json::Result<Self> {
        Ok(match self.text().bytes().next() {
            Some(b'{') => {
                let members: BTreeMap<String, Body> = self.read()?;
                let tidied = members.into_iter().map(|(name, value)| Ok((name, value.tidied()?)));
                Body::of(&tidied.collect::<serde_json::Result<BTreeMap<_, _>>>()?)
            }
            Some(b'[') => {
                let items: Vec<Body> = self.read()?;
                Body::of(&items.iter().map(Body::tidied).collect::<serde_json::Result<Vec<_>>>()?)
            }
            Some(b'"') => Body::of(&self.read::<String>()?),
            _ => self.clone(),
        })
    }

    fn members_but(&self, name: &str) -> Vec<String> {
        let mut kept = Vec::new();
        let keep = |key: &RawValue, value: &RawValue| {
            if name_of(key).as_deref() != Some(name) {
                kept.push(format!("{key}:{value}"));
            }
        };
        // What is not an object has no members to keep.
        for_each_member(self.text(), keep).ok();
        kept
    }

    fn joining(members: &[String]) -> Self {
        let text = format!("{{{}}}", members.join(","));
        Body(RawValue::from_string(text).expect("whole members make a whole object"))
    }
}

impl From<&RawValue> for Body {
    fn from(raw: &RawValue) -> Self {
        Body(raw.to_owned())
    }
}

/// These members of a JSON object. Of two with one name the last counts, as in JavaScript and Python.
pub fn members<'a, const N: usize>(
    object: &'a str,
    names: [&str; N],
) -> serde_json::Result<[Option<&'a RawValue>; N]> {
    let mut found = [None; N];
    for_each_member(object, |key, value| {
        let name = name_of(key);
        if let Some(index) = names.iter().position(|wanted| name.as_deref() == Some(wanted)) {
            found[index] = Some(value);
        }
    })?;
    Ok(found)
}

fn name_of(key: &RawValue) -> Option<String> {
    serde_json::from_str(key.get()).ok()
}

fn for_each_member<'a>(
    object: &'a str,
    visit: impl FnMut(&'a RawValue, &'a RawValue),
) -> serde_json::Result<()> {
    struct Members<F>(F);

    impl<'a, F: FnMut(&'a RawValue, &'a RawValue)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<(), A::Error> {
            while let Some((key, value)) = map.next_entry()? {
                self.0(key, value);
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(object);
    reader.deserialize_map(Members(visit))?;
    reader.end()
}
