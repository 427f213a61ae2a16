//! The scripts of a `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toolgate_shell::Invocation;

use super::steps::{Steps, quoted};
use crate::matching::{Glob, has_wildcard};
use crate::text::without_bom;

const MOST_NAMES: usize = 32;

#[derive(Deserialize)]
struct Package {
    scripts: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Entry {
    Script(String),
    /// Some projects keep comments there, as lists.
    Other(IgnoredAny),
}

pub fn steps(text: &str, invocation: &Invocation) -> Option<Steps> {
    let Package { scripts } = serde_json::from_str(without_bom(text)).ok()?;
    let script = |name: &str| match scripts.get(name)? {
        Entry::Script(line) => Some(line.clone()),
        Entry::Other(_) => None,
    };
    let arguments: String =
        invocation.arguments.iter().map(|word| format!(" {}", quoted(word))).collect();
    let mut steps = Steps::default();
    let mut names = Vec::new();
    for name in invocation.names.iter().take(MOST_NAMES) {
        // To `run-s`, `build:*` stands for several scripts.
        let pattern = Glob::exact_case(name);
        names.extend(scripts.keys().filter(|known| pattern.matches(known)).take(MOST_NAMES));
        steps.is_partial |= has_wildcard(name) || script(name).is_none();
    }
    steps.is_partial |= invocation.names.len() > MOST_NAMES;
    for name in names.into_iter().take(MOST_NAMES) {
        let Some(main) = script(name) else { continue };
        let lines = [
            script(&format!("pre{name}")),
            Some(main + &arguments),
            script(&format!("post{name}")),
        ];
        lines.iter().flatten().for_each(|line| steps.push(line));
    }
    Some(steps)
}
