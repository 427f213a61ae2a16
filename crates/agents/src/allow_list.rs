//! Claude Code's `permissions.allow`, in the gate's terms. Claude Code applies the list itself, so an
//! entry that is misread here costs a question and lets nothing through.

use std::path::{Path, PathBuf};

use serde_json::Value;
use toolgate_core::AgentRule;

use crate::Agent;
use crate::folders::settings_in;

/// The tools that a rule for the first of each list holds for.
const FAMILIES: [&[&str]; 3] = [
    &["Bash", "Monitor"],
    &["Read", "Grep", "Glob", "LSP"],
    &["Edit", "Write", "MultiEdit", "NotebookEdit"],
];

/// The user's own entries, as they are now. Those that a team shares in a repository do not count.
pub fn read(agent: Agent, projects: impl FnOnce() -> Vec<PathBuf>) -> Vec<AgentRule> {
    if agent != Agent::ClaudeCode {
        return Vec::new();
    }
    let of_project = |top: PathBuf| (agent.project_settings(&top).swap_remove(0), top);
    let files = agent.user_settings().zip(agent.user_folder()).into_iter();
    let mut rules = Vec::new();
    for (file, base) in files.chain(projects().into_iter().map(of_project)) {
        let settings = settings_in(&file).unwrap_or_default();
        let entries = settings["permissions"]["allow"].as_array().into_iter().flatten();
        rules.extend(entries.filter_map(Value::as_str).flat_map(|entry| rules_of(entry, &base)));
    }
    rules
}

/// `base` is where a path with one slash in front starts.
fn rules_of(entry: &str, base: &Path) -> Vec<AgentRule> {
    let entry = entry.trim();
    let halves = entry.strip_suffix(')').and_then(|entry| entry.split_once('('));
    let (tool, detail) = halves.unwrap_or((entry, "*"));
    let mut rule = AgentRule::default();
    match (tool, detail) {
        (_, "*") => {}
        ("Bash" | "PowerShell", line) => {
            let line = line.replace("\\(", "(").replace("\\)", ")");
            rule.command = Some(line.strip_suffix(":*").map_or(line.clone(), |s| format!("{s} *")));
        }
        ("WebFetch", _) if let Some(host) = detail.strip_prefix("domain:") => {
            rule.host = Some(host.into());
        }
        ("Read" | "Edit", path) => rule.path = Some(path_glob(path, base)),
        _ => return Vec::new(),
    }
    tools_named(tool).into_iter().map(|tool| AgentRule { tool, ..rule.clone() }).collect()
}

/// Claude Code takes a glob only after the name of an MCP server.
fn tools_named(name: &str) -> Vec<String> {
    match name.splitn(3, "__").collect::<Vec<_>>()[..] {
        ["mcp", server, ..] if server.contains('*') => Vec::new(),
        ["mcp", _] => vec![format!("{name}__*")],
        ["mcp", ..] => vec![name.into()],
        _ if name.contains('*') => Vec::new(),
        _ => {
            let family = FAMILIES.into_iter().find(|family| family[0] == name);
            family.unwrap_or(&[name]).iter().map(ToString::to_string).collect()
        }
    }
}

fn path_glob(path: &str, base: &Path) -> String {
    match path.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.into(),
        Some(below) => base.join(below).to_string_lossy().into(),
        None => path.into(),
    }
}
