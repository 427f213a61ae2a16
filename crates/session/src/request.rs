//! A request, read no deeper than it takes to count its call and to add a conversation's evidence.
//! All else stays as it was written, so the gate still sees duplicate keys and big numbers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use toolgate_core::{clip, without_bom};

use crate::history::{Evidence, Fingerprint};

/// The state keeps it while the call is under way. The judge is shown less of it.
const MOST_TOOL_ID_CHARS: usize = 200;
const GROWING: [(&str, &str); 2] = [("session_evidence", "remembered"), ("workspace", "created")];

/// The members of a JSON object, in their order.
#[derive(Default)]
pub struct Members<'a>(Vec<(String, Cow<'a, RawValue>)>);

impl<'a> Members<'a> {
    /// None for what is no object, of which the gate will say what is wrong.
    pub fn of(text: &'a str) -> Option<Self> {
        serde_json::from_str(without_bom(text)).ok()
    }

    fn text(&self, key: &str) -> &str {
        self.0.iter().find(|(name, _)| name == key).map_or("null", |(_, value)| value.get())
    }

    fn inner_text(&self, block: &str, key: &str) -> String {
        let block = Members::of(self.text(block)).unwrap_or_default();
        serde_json::from_str(block.text(key)).unwrap_or_default()
    }

    pub fn tool_id(&self) -> String {
        clip(&self.inner_text("tool_call", "tool_id"), MOST_TOOL_ID_CHARS).into()
    }

    /// What identical calls have in common.
    pub fn identity(&self) -> Fingerprint {
        Fingerprint::of(&[self.text("tool_call"), &self.inner_text("caller", "cwd")])
    }

    /// A key that the request has stands in for the conversation's, unless the agent wrote it.
    pub fn with(mut self, evidence: &Evidence<'_>, is_agents: bool) -> serde_json::Result<String> {
        let evidence = serde_json::to_string(evidence)?;
        for (name, known) in serde_json::from_str::<Members<'_>>(&evidence)?.0 {
            let Some((_, stated)) = self.0.iter_mut().find(|(other, _)| *other == name) else {
                self.0.push((name, Cow::Owned(known.into_owned())));
                continue;
            };
            let Ok(own) = serde_json::from_str::<Option<Members<'_>>>(stated.get()) else {
                continue;
            };
            let (own, known) = (own.unwrap_or_default(), serde_json::from_str(known.get())?);
            let joined = if is_agents { Members::over(known, own) } else { own.over(known) };
            *stated = Cow::Owned(to_raw_value(&joined)?);
        }
        serde_json::to_string(&self)
    }

    /// The request with only these entries in the lists that grow with a conversation. None if it has no others.
    pub fn with_only(mut self, relied_on: &BTreeSet<String>) -> Option<String> {
        let mut is_shorter = false;
        for (block, list) in GROWING {
            let shortened = || {
                let members = Members::of(self.text(block))?;
                let mut entries: Vec<String> = serde_json::from_str(members.text(list)).ok()?;
                entries.extract_if(.., |entry| !relied_on.contains(entry)).last()?;
                to_raw_value(&members.replacing(list, to_raw_value(&entries).ok()?)).ok()
            };
            if let Some(shortened) = shortened() {
                (self, is_shorter) = (self.replacing(block, shortened), true);
            }
        }
        is_shorter.then(|| serde_json::to_string(&self).ok())?
    }

    fn replacing(mut self, key: &str, new: Box<RawValue>) -> Self {
        if let Some((_, value)) = self.0.iter_mut().find(|(name, _)| name == key) {
            *value = Cow::Owned(new);
        }
        self
    }

    fn over(mut self, mut under: Self) -> Self {
        under.0.retain(|(name, _)| self.0.iter().all(|(other, _)| other != name));
        self.0.append(&mut under.0);
        self
    }
}

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Members::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = object.next_entry()? {
            self.0.push((name, Cow::Borrowed(value)));
        }
        Ok(self)
    }
}
