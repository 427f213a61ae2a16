//! One note in the notes file.

use anyhow::Result;
use jiff::ZonedDateTime;
use serde_json::Value;
use toml_edit::{Item, Table};
use toolgate_core::NoteFile;

/// A time as a note holds it. "Today" ends at the midnight of this offset.
pub fn stamp(time: &ZonedDateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// A note with a slip in it can still be listed and lifted, by its text.
pub(super) fn read(table: &Table) -> NoteFile {
    let keys = table.iter().filter_map(|(key, item)| Some((key, plain(item.as_value()?))));
    let text = table.get("text").and_then(Item::as_str).unwrap_or_default();
    serde_json::from_value(keys.collect()).unwrap_or_else(|_| NoteFile::saying(text))
}

fn plain(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Boolean(truth) => (*truth.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(plain).collect(),
        _ => Value::Null,
    }
}

pub(super) fn to_table(note: &NoteFile) -> Result<Table> {
    Ok(toml_edit::ser::to_document(note)?.into_table())
}
