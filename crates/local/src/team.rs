//! The allow rules that a team shares in its repository's policy. They count once the user trusts the file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml_edit::{DocumentMut, Item, Table};
use toolgate_core::Source;
use toolgate_sandbox::Gate;

use crate::flags::Flags;
use crate::policies::{DEFAULT_POLICY, repository_files, user_sources};
use crate::trust;

const TRUSTED: &str = "trusted-repository-policy";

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
        let allow_rules = allow_rules_in(&text)?;
        Some(TeamPolicy { is_trusted: trust::holds(&file, &text), file, allow_rules, text })
    };
    Ok(repository_files(root)?.into_iter().filter_map(read).collect())
}

impl TeamPolicy {
    /// Fails if the file has errors, alone or with its allow rules in force.
    pub fn check(&self, flags: &Flags) -> Result<()> {
        let mut sources = user_sources(flags, DEFAULT_POLICY, self.file.parent())?;
        let (name, text) = (self.file.display().to_string(), self.text.clone());
        sources.push(Source { kind: TRUSTED.into(), name, text });
        Ok(Gate::load(&flags.sandbox()?, sources).map(drop)?)
    }

    /// This trusts the text that was read, which is what the user saw, even if the file has changed since.
    pub fn trust(&self) -> Result<()> {
        trust::give(&self.file, &self.text)
    }
}

/// A repository's policy as the gate gets it. Its allow rules count if the user trusts it.
pub fn as_trusted(file: &Path, source: Source) -> Source {
    if trust::holds(file, &source.text) {
        Source { kind: TRUSTED.into(), ..source }
    } else {
        source
    }
}

/// None if there are no such rules.
fn allow_rules_in(text: &str) -> Option<String> {
    let is_allow = |rule: &Table| rule.get("action").and_then(Item::as_str) == Some("allow");
    let mut rules =
        text.parse::<DocumentMut>().ok()?.remove("rule")?.into_array_of_tables().ok()?;
    rules.retain(is_allow);
    let mut own = DocumentMut::new();
    own["rule"] = Some(rules).filter(|rules| !rules.is_empty())?.into();
    Some(own.to_string())
}
