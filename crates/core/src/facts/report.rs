//! The facts as hosts see them.

use serde::Serialize;
use toolgate_shell::Target;

use super::{Facts, Part, name_of};
use crate::risk::Risk;

/// A path for the host to resolve.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TouchedPath {
    pub path: String,
    pub glob: bool,
}

/// What the gate makes of a call.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FactsReport {
    /// The call itself, then each command in it and each tool that it calls in turn.
    parts: Vec<PartReport>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct PartReport {
    tool_id: String,
    /// A simple command, without its wrappers.
    command: Option<String>,
    /// Why the gate cannot say all that the command does.
    doubt: Option<String>,
    risk: Risk,
    kinds: Vec<&'static str>,
    /// From the root, where they lie inside it.
    paths: Vec<String>,
    /// Those that it writes, where they are known.
    branches: Vec<String>,
    remotes: Vec<String>,
    urls: Vec<String>,
}

impl Facts<'_> {
    pub fn report(&self) -> FactsReport {
        FactsReport { parts: self.parts.iter().map(|part| self.part_report(part)).collect() }
    }

    fn part_report(&self, part: &Part<'_>) -> PartReport {
        let named =
            |targets: &[Target]| targets.iter().filter_map(name_of).map(String::from).collect();
        let paths = part.touched_paths().map(|path| match path.view(&self.bases) {
            Some(view) => view.in_root.map_or_else(
                || view.place.to_string(),
                |rest| if rest.is_empty() { "." } else { rest }.into(),
            ),
            None => path.written.clone(),
        });
        PartReport {
            tool_id: part.tool_id.into(),
            command: part.command_lines().next(),
            doubt: part.command.as_ref().and_then(|command| command.doubt.clone()),
            risk: part.profile.risk,
            kinds: part.kinds.names().collect(),
            paths: paths.collect(),
            branches: named(&part.branches),
            remotes: named(&part.remotes),
            urls: part.urls.clone(),
        }
    }

    pub fn touched_paths(&self) -> Vec<TouchedPath> {
        let lookups = self.paths().flat_map(|path| path.lookups.iter().cloned());
        let mut paths: Vec<_> = lookups.map(|(path, glob)| TouchedPath { path, glob }).collect();
        if !paths.is_empty() {
            paths.extend(self.bases.root_spelling().map(|path| TouchedPath { path, glob: false }));
        }
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}
