//! A loaded policy: everything that the checks need and a request does not bring.

mod document;
mod examples;
pub mod file;
mod layer;
mod lint;
mod load;
mod merge;
mod notes;
mod rules;
mod tools;

use serde::Deserialize;

pub use notes::Note;
pub use rules::Rule;
pub use tools::{Role, ToolInfo};

use crate::manifest::Manifest;
use crate::matching::{Areas, GlobSet, PathGlobSet};
use crate::risk::Risk;

/// A file that goes into a policy. `wit/gate.wit` lists the kinds.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Source {
    /// `policy`, `repository-policy`, `manifest`, `server-manifest`, `profile` or `limits`.
    pub kind: String,
    /// Stands in messages.
    pub name: String,
    pub text: String,
}

/// How much input the gate takes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub request_bytes: usize,
    /// How deep a request's objects and lists may nest: 120 at most.
    pub nesting: usize,
    pub reply_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { request_bytes: 4 << 20, nesting: 64, reply_bytes: 256 << 10 }
    }
}

pub struct Policy {
    pub(crate) limits: Limits,
    pub(crate) settings: Settings,
    /// A repository's ceiling. It lowers the one that applies, and never stands in for a missing one.
    pub(crate) repository_ceiling: Option<Risk>,
    pub(crate) never_auto: GlobSet,
    pub(crate) disabled: GlobSet,
    pub(crate) hints: Vec<String>,
    pub(crate) notes: Vec<Note>,
    pub(crate) root: Option<String>,
    /// A call must keep to each of them.
    pub(crate) scopes: Vec<ScopeLists>,
    pub(crate) secrets: Vec<Secrets>,
    pub(crate) protected: PathGlobSet,
    /// Something forbids some path, so an unclear one could be it.
    pub(crate) guards_paths: bool,
    pub(crate) tools: tools::Tools,
    pub(crate) rules: rules::Rules,
    pub(crate) manifest: Option<Manifest>,
}

pub struct Settings {
    pub delegation_mode: Option<bool>,
    pub max_auto_risk: Option<Risk>,
    pub deny_when_uncertain: Option<bool>,
    pub max_identical_calls: u64,
    pub max_consecutive_failures: u64,
    pub reversible_with_note: bool,
    pub unknown_commands: bool,
    pub context_tokens: usize,
    pub trust_project_code: bool,
    pub trust_server_annotations: bool,
    pub write_protocol: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            delegation_mode: None,
            max_auto_risk: None,
            deny_when_uncertain: None,
            max_identical_calls: 3,
            max_consecutive_failures: 3,
            reversible_with_note: false,
            unknown_commands: false,
            context_tokens: 4096,
            trust_project_code: true,
            trust_server_annotations: false,
            write_protocol: false,
        }
    }
}

#[derive(Default)]
pub struct ScopeLists {
    pub paths: Option<Vec<String>>,
    /// What `paths` holds, where no request can change that.
    pub fixed_areas: Option<Areas>,
    pub branches: Option<Vec<String>>,
    pub remotes: Option<Vec<String>>,
}

/// One file's secrets. Its exceptions reach no later file's.
pub struct Secrets {
    pub globs: PathGlobSet,
    pub exceptions: PathGlobSet,
}
