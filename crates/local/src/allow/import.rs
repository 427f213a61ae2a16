//! The entries of Claude Code's `permissions.allow`, as rules. Such a list grows by hasty answers, so
//! only its narrow entries are taken, and none that the gate holds to be grave.

use toolgate_core::draft::{Caution, Named, Plan, Rules};

use super::Bench;

/// Why an entry is not imported.
#[derive(Clone, Copy, PartialEq)]
pub enum LeftOut {
    /// It lets a program or a tool do anything.
    TooWide,
    Grave,
    /// It is about files, or it has a form that no rule has.
    NoSuchRule,
    /// The gate would still ask under the rule.
    NoEffect,
}

impl Bench {
    /// The rules for one entry. None if the gate approves such calls already.
    pub fn import(&self, entry: &str) -> Result<Option<Rules>, LeftOut> {
        let draft = self.draft(&named_by(entry)?).map_err(|_| LeftOut::NoSuchRule)?;
        match (draft.plan, draft.caution) {
            (_, Some(Caution::TooWide)) => Err(LeftOut::TooWide),
            (_, Some(Caution::Grave)) => Err(LeftOut::Grave),
            (Plan::Needless, None) => Ok(None),
            (Plan::Works(rules), None) => Ok(Some(rules)),
            (Plan::Fails { .. }, None) => Err(LeftOut::NoEffect),
        }
    }
}

fn named_by(entry: &str) -> Result<Named, LeftOut> {
    let entry = entry.trim();
    let halves = entry.strip_suffix(')').and_then(|entry| entry.split_once('('));
    Ok(match halves.unwrap_or((entry, "*")) {
        (tool, "*") if tool.starts_with("mcp__") => {
            match tool.split("__").collect::<Vec<_>>()[..] {
                [_, server, ..] if server.contains('*') => return Err(LeftOut::TooWide),
                [_, _] => Named::Tool(format!("{tool}__*")),
                _ => Named::Tool(tool.into()),
            }
        }
        ("WebSearch", "*") => Named::Tool("WebSearch".into()),
        ("Bash" | "PowerShell" | "WebFetch", "*" | ":*" | "domain:*") => {
            return Err(LeftOut::TooWide);
        }
        ("Bash", line) => Named::Command(
            line.strip_suffix(":*").map_or(line.into(), |start| format!("{start} *")),
        ),
        ("WebFetch", place) => {
            let host = place.strip_prefix("domain:").ok_or(LeftOut::NoSuchRule)?;
            Named::Host { host: host.into(), read_only: true }
        }
        _ => return Err(LeftOut::NoSuchRule),
    })
}
