//! An agent's settings file. Edits keep every other value and comment as it was written.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::command::program_in;
use crate::files::{is_present, replace as replace_file};
use crate::protocol::{self, Layout, Moment};
use crate::{Agent, Mode};

const BOM: &str = "\u{feff}";

/// Comments and trailing commas, but none of the looser forms, which no agent reads.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Settings {
    agent: Agent,
    path: PathBuf,
    /// As on disk.
    stored: String,
    tree: CstRootNode,
}

/// One of toolgate's hooks that sees every tool.
pub struct Hook {
    pub command: String,
    pub fields: Value,
}

/// One of toolgate's hooks, and the matcher group that holds it, if the agent has those.
struct Entry {
    group: Option<CstObject>,
    hook: CstObject,
    command: String,
}

impl Settings {
    /// A missing file is an empty one.
    pub fn read(agent: Agent, path: &Path) -> Result<Settings> {
        let read = || -> Result<Settings> {
            let stored = if is_present(path) { fs::read_to_string(path)? } else { String::new() };
            let tree = CstRootNode::parse(stored.trim_start_matches(BOM), &SYNTAX)?;
            let settings = Settings { agent, path: path.into(), stored, tree };
            settings.check_shape()?;
            Ok(settings)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    fn check_shape(&self) -> Result<()> {
        let Some(top) = self.tree.value() else { return Ok(()) };
        let top = top.as_object().context("it is not a JSON object")?;
        let Some(hooks) = only_value(&top, "hooks")? else { return Ok(()) };
        let hooks = hooks.as_object().context("`hooks` is not an object")?;
        for (event, _) in protocol::of(self.agent).events() {
            let is_list =
                only_value(&hooks, event)?.is_none_or(|groups| groups.as_array().is_some());
            ensure!(is_list, "`hooks.{event}` is not a list");
        }
        Ok(())
    }

    pub fn hook_at(&self, event: &str) -> Option<Hook> {
        let Entry { command, hook, .. } =
            self.entries(event).into_iter().find(Entry::sees_every_tool)?;
        Some(Hook { command, fields: hook.to_serde_value()? })
    }

    pub fn hooks_of_ours(&self) -> impl Iterator<Item = Hook> {
        protocol::of(self.agent).events().iter().filter_map(|(event, _)| self.hook_at(event))
    }

    /// Whether a setting in this file turns all hooks off.
    pub fn disables_hooks(&self) -> bool {
        let settings = self.tree.to_serde_value().unwrap_or_default();
        settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false
    }

    /// Leaves exactly one toolgate hook at the event. One that is there keeps its place, as Codex
    /// trusts a hook by its position.
    pub fn set_hook(&self, event: &str, command: &str, mode: Mode, moment: Moment) {
        let mut entries = self.entries(event);
        let kept =
            entries.iter().position(Entry::sees_every_tool).map(|index| entries.remove(index));
        entries.into_iter().for_each(Entry::remove);
        let protocol = protocol::of(self.agent);
        let mut fields = vec![
            ("type", Value::from("command")),
            ("command", command.into()),
            ("timeout", protocol.timeout_setting().into()),
        ];
        // On any other event, it would let a failing hook drop the user's prompt.
        let must_block = mode == Mode::Guard && moment.holds_a_call();
        fields.extend(protocol.failure_setting().filter(|_| must_block));
        let written = fields.iter().map(|(key, value)| (key.to_string(), input_of(value)));
        let hook = CstInputValue::Object(written.collect());
        match kept {
            Some(entry) if entry.hook.to_serde_value() == Some(Value::from_iter(fields)) => {}
            Some(entry) => drop(entry.hook.replace_with(hook)),
            None => self.append(event, hook),
        }
    }

    fn append(&self, event: &str, hook: CstInputValue) {
        let top = self.tree.object_value_or_set();
        let entry = match self.layout() {
            Layout::Grouped => {
                CstInputValue::Object(vec![("hooks".into(), CstInputValue::Array(vec![hook]))])
            }
            Layout::Flat => {
                if top.get("version").is_none() {
                    top.append("version", 1_u64.into());
                }
                hook
            }
        };
        top.object_value_or_set("hooks").array_value_or_set(event).append(entry);
    }

    /// Removes toolgate's hooks, and the containers that this leaves empty.
    pub fn remove_hooks(&self) {
        let (Some(top), Some(hooks)) = (self.tree.object_value(), self.hooks()) else { return };
        for event in hooks.properties() {
            let entries = event.decoded_name().map(|name| self.entries(&name)).unwrap_or_default();
            if entries.is_empty() {
                continue;
            }
            entries.into_iter().for_each(Entry::remove);
            if event.value().is_some_and(|groups| is_empty(&groups)) {
                event.remove();
            }
            // A flat file is not valid without it.
            let all = top.get("hooks").filter(|_| self.layout() == Layout::Grouped);
            if let Some(emptied) = all.filter(|all| all.value().is_some_and(|all| is_empty(&all))) {
                emptied.remove();
            }
        }
    }

    /// Whether there was anything to save.
    pub fn save(&self) -> Result<bool> {
        let bom = if self.stored.starts_with(BOM) { BOM } else { "" };
        let text = format!("{bom}{}", self.tree);
        if text == self.stored {
            return Ok(false);
        }
        replace_file(&self.path, &text)?;
        Ok(true)
    }

    fn hooks(&self) -> Option<CstObject> {
        self.tree.object_value()?.object_value("hooks")
    }

    fn layout(&self) -> Layout {
        protocol::of(self.agent).layout()
    }

    fn entries(&self, event: &str) -> Vec<Entry> {
        let listed = objects_in(self.hooks().and_then(|hooks| hooks.array_value(event)));
        let hooks_in = |group: CstObject| {
            objects_in(group.array_value("hooks")).map(move |hook| (Some(group.clone()), hook))
        };
        let all: Vec<_> = match self.layout() {
            Layout::Grouped => listed.flat_map(hooks_in).collect(),
            Layout::Flat => listed.map(|hook| (None, hook)).collect(),
        };
        let ours = |(group, hook)| {
            let command = value_at(&hook, "command")?.as_str()?.to_owned();
            program_in(&command, self.agent).map(|_| Entry { group, hook, command })
        };
        all.into_iter().filter_map(ours).collect()
    }
}

impl Entry {
    fn sees_every_tool(&self) -> bool {
        value_at(self.group.as_ref().unwrap_or(&self.hook), "matcher")
            .is_none_or(|matcher| matches!(matcher.as_str(), Some("" | "*" | ".*")))
    }

    fn remove(self) {
        self.hook.remove();
        let is_emptied = |group: &CstObject| {
            group.array_value("hooks").is_some_and(|hooks| hooks.elements().is_empty())
        };
        if let Some(group) = self.group.filter(is_emptied) {
            group.remove();
        }
    }
}

/// A hook's settings are texts, numbers and switches.
fn input_of(value: &Value) -> CstInputValue {
    match value {
        Value::String(text) => text.as_str().into(),
        Value::Bool(switch) => (*switch).into(),
        number => CstInputValue::Number(number.to_string()),
    }
}

/// An agent would read the last of two equal keys, and an edit would go to the first.
fn only_value(object: &CstObject, key: &str) -> Result<Option<CstNode>> {
    let names = object.properties().into_iter().filter_map(|property| property.decoded_name());
    ensure!(
        names.filter(|name| name == key).count() <= 1,
        "the key `{key}` is there more than once"
    );
    Ok(object.get(key).and_then(|property| property.value()))
}

fn value_at(object: &CstObject, key: &str) -> Option<Value> {
    object.get(key)?.value()?.to_serde_value()
}

fn objects_in(list: Option<CstArray>) -> impl Iterator<Item = CstObject> {
    list.into_iter().flat_map(|list| list.elements()).filter_map(|element| element.as_object())
}

/// A container that still holds a comment is not.
fn is_empty(container: &CstNode) -> bool {
    let is_blank = |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
    container.children().iter().all(is_blank)
}
