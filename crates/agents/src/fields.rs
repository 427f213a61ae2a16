//! A JSON object whose members can be renamed while their values stay as they were written.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::event::part;

#[derive(Deserialize, Serialize)]
pub struct Fields(BTreeMap<String, Box<RawValue>>);

impl Fields {
    pub fn of_event(bytes: &[u8]) -> Result<Fields> {
        serde_json::from_slice(bytes).context("the event cannot be read")
    }

    /// None if it is missing, or has another type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        part(self.0.get(key)?)
    }

    /// None for an empty text too.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).filter(|text: &String| !text.is_empty())
    }

    pub fn set(&mut self, key: &str, value: &impl Serialize) -> Result<()> {
        self.0.insert(key.into(), to_raw_value(value)?);
        Ok(())
    }

    pub fn take(&mut self, key: &str) -> Option<Box<RawValue>> {
        self.0.remove(key)
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        if let Some(value) = self.0.remove(from) {
            self.0.insert(to.into(), value);
        }
    }

    /// Some agents send an object as a string that holds its JSON.
    pub fn unwrap_json(&mut self, key: &str) {
        let is_object = |text: &String| text.trim_start().starts_with('{');
        let inner = self.text(key).filter(is_object).map(RawValue::from_string);
        if let Some(Ok(object)) = inner {
            self.0.insert(key.into(), object);
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(self)?)
    }
}
