//! The top of an event, which tells who sent it.

use std::collections::HashSet;
use std::{env, fmt};

use anyhow::{Result, bail};
use serde::de::{IgnoredAny, MapAccess, Visitor};

use crate::Agent;

/// What stands at the top of an event. How to reply to a broken or oversized one depends on it.
#[derive(Default)]
pub struct Heading {
    name: Option<String>,
    keys: HashSet<String>,
}

impl Heading {
    pub fn has(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    /// An unknown name gets no reply, so a garbled one must not pass for it.
    pub(crate) fn valid_name(&self) -> Option<&str> {
        let is_word =
            |name: &&str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric());
        self.name.as_deref().filter(is_word)
    }

    pub fn sender(&self, installed_for: Agent) -> Result<Agent> {
        let is_cursor = self.has("cursor_version");
        // The variable alone would also be set for a Claude Code that Copilot CLI has started.
        let is_copilot = self.has("timestamp") && env::var_os("COPILOT_CLI").is_some();
        Ok(match installed_for {
            Agent::ClaudeCode if is_cursor => Agent::Cursor,
            Agent::ClaudeCode if is_copilot => Agent::Copilot,
            // No other agent would understand the reply.
            Agent::Cursor if !is_cursor && self.name.is_some() => {
                bail!("the hook is set up for Cursor, but the event has no `cursor_version`")
            }
            agent => agent,
        })
    }
}

impl<'de> Visitor<'de> for &mut Heading {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            let is_name = key == "hook_event_name" && self.name.is_none();
            self.keys.insert(key);
            if is_name {
                self.name = fields.next_value()?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
