//! The facts as hosts see them.

use serde::Serialize;
use toolgate_shell::Target;

use crate::assess::{Case, lifting};
use crate::checks;
use crate::facts::{Bases, Part, name_of};
use crate::policy::{Cover, Grant};
use crate::rating::Risk;
use crate::wording::Language;

/// A path for the host to resolve.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TouchedPath {
    /// It may hold `..`.
    pub path: String,
    /// Whether wildcards in it are expanded.
    pub glob: bool,
}

/// What the gate makes of a call.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FactsReport {
    /// The call itself, then each command in it and each tool that it calls in turn.
    parts: Vec<PartReport>,
    /// What a yes to the call covers, if all of it is subcommands in the root, hosts, folders and tools.
    subjects: Vec<GrantReport>,
    /// That of its reasons.
    language: Language,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct GrantReport {
    /// `command`, `host`, `folder` or `tool`.
    kind: String,
    name: String,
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

impl FactsReport {
    pub(crate) fn of(case: &Case<'_>) -> Self {
        let parts = case
            .parts()
            .map(|(part, rated)| PartReport::of(part, rated.rating.risk, &case.facts.bases));
        let objections = checks::run(case).objections;
        let root = case.facts.bases.root.to_string();
        let grants = lifting::lasting_grants(case, &objections).into_iter().flatten();
        let subjects: Option<Vec<_>> =
            grants.map(|grant| GrantReport::of(grant.clone().lasting(&root))).collect();
        let subjects = subjects.unwrap_or_default();
        FactsReport { parts: parts.collect(), subjects, language: case.language }
    }
}

impl GrantReport {
    fn of(grant: Grant) -> Option<Self> {
        let is_plain = grant.folders.is_empty()
            && matches!(
                grant.covers,
                Cover::Subcommand | Cover::Host | Cover::Folder | Cover::Tool
            );
        let kind = grant.identity().next().filter(|_| is_plain)?.into();
        Some(GrantReport { kind, name: grant.name })
    }
}

impl PartReport {
    fn of(part: &Part<'_>, risk: Risk, bases: &Bases) -> Self {
        let named =
            |targets: &[Target]| targets.iter().filter_map(name_of).map(String::from).collect();
        PartReport {
            tool_id: part.tool.id.into(),
            command: part.command_line(),
            doubt: part.doubt(),
            risk,
            kinds: part.kinds.names().collect(),
            paths: part.touched_paths().map(|path| path.shown(bases)).collect(),
            branches: named(&part.branches),
            remotes: named(&part.remotes),
            urls: part.urls.clone(),
        }
    }
}
