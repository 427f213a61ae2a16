//! The scripts of a `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toolgate_shell::Invocation;

use super::steps::{Steps, quoted};
use crate::text::without_bom;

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
    for name in &invocation.names {
        let Some(main) = script(name) else {
            steps.is_partial = true;
            continue;
        };
        let lines = [
            script(&format!("pre{name}")),
            Some(main + &arguments),
            script(&format!("post{name}")),
        ];
        lines.iter().flatten().for_each(|line| steps.push(line));
    }
    Some(steps)
}
