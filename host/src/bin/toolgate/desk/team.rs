//! The allow rules that a team shares in its repository's policy. They count once the user trusts the file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};
use toolgate::{Gate, Source};

use super::policies::{DEFAULT_POLICY, repository_files, user_sources};
use super::{Shared, trust};

/// A repository's policy that has allow rules.
pub struct TeamPolicy {
    pub file: PathBuf,
    /// The TOML of the allow rules alone.
    pub allow_rules: String,
    pub is_trusted: bool,
    text: String,
}

/// Those that hold at `root`.
pub fn policies(root: &Path) -> Result<Vec<TeamPolicy>> {
    let read = |(file, Source { text, .. }): (PathBuf, Source)| {
        let (allow_rules, _) = split(&text)?;
        Some(TeamPolicy { is_trusted: trust::holds(&file, &text), file, allow_rules, text })
    };
    Ok(repository_files(root)?.into_iter().filter_map(read).collect())
}

impl TeamPolicy {
    /// Fails if the file has errors, alone or with its allow rules in force.
    pub fn check(&self, shared: &Shared) -> Result<()> {
        let mut sources = user_sources(shared, DEFAULT_POLICY, self.file.parent())?;
        let (name, text) = (self.file.display().to_string(), self.allow_rules.clone());
        sources.push(Source { kind: "policy".into(), name, text });
        Ok(Gate::load(&shared.sandbox()?, sources).map(drop)?)
    }

    /// This trusts the text that was read, which is what the user saw, even if the file has changed since.
    pub fn trust(&self) -> Result<()> {
        trust::give(&self.file, &self.text)
    }
}

/// A repository's policy as the gate gets it. If the user trusts it, its allow rules become a policy
/// of the user's own, and the rest can still only tighten.
pub fn sources(file: &Path, source: Source) -> Vec<Source> {
    match trust::holds(file, &source.text).then(|| split(&source.text)).flatten() {
        None => vec![source],
        Some((allow_rules, rest)) => {
            let name = format!("the allow rules of {}", source.name);
            vec![
                Source { kind: "policy".into(), name, text: allow_rules },
                Source { text: rest, ..source },
            ]
        }
    }
}

/// The allow rules, and all else. None if there are no such rules.
fn split(text: &str) -> Option<(String, String)> {
    let is_allow = |rule: &Table| rule.get("action").and_then(Item::as_str) == Some("allow");
    let mut rest: DocumentMut = text.parse().ok()?;
    let mut rules = rest.remove("rule")?.into_array_of_tables().ok()?;
    let allows: ArrayOfTables = rules.iter().filter(|rule| is_allow(rule)).cloned().collect();
    rules.retain(|rule| !is_allow(rule));
    rest["rule"] = rules.into();
    let mut own = DocumentMut::new();
    own["rule"] = Some(allows).filter(|allows| !allows.is_empty())?.into();
    Some((own.to_string(), rest.to_string()))
}
