//! A loaded policy: everything that the checks need and a request does not bring.

mod built_in;
mod document;
pub mod file;
mod grant;
mod hermes;
mod last_read;
pub mod layer;
pub mod manifest;
mod merge;
mod notes;
mod origin;
mod outline;
mod restrictions;
mod routine;
mod rules;
mod sources;
mod tools;
pub mod when;

use std::sync::Arc;

use serde::Deserialize;

pub use grant::{Cover, Grant, Lasting};
pub use merge::merge;
pub use notes::{Calls, Form, Keeper, Needs, Note};
pub use origin::Origin;
pub use restrictions::readings_of_name;
pub use routine::{Group, Groups};
pub use rules::{ParamGlobs, Rule};
pub use sources::Inputs;
pub use tools::{ParamRole, Rater, ToolInfo};

use self::file::{FolderFile, Inbox, PromptForm};
use self::manifest::Manifest;
use crate::matching::{Areas, GlobSet, PathGlobSet};
use crate::rating::Risk;
use crate::request::{Levels, Limits};
use crate::wording::Language;

/// A file that goes into a policy. `wit/gate.wit` lists the kinds.
#[derive(Clone, Debug, serde::Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// `policy`, `tightening-policy`, `repository-policy`, `trusted-repository-policy`, `manifest`,
    /// `server-manifest`, `profile` or `limits`.
    pub kind: String,
    /// What errors and warnings call this source, such as its path.
    pub name: String,
    /// The file's content.
    pub text: String,
}

/// A policy, a manifest and a profile, merged and ready to decide calls.
pub struct Policy {
    /// A draft is checked on top of these.
    pub(crate) sources: Vec<Source>,
    /// The digests of its sources: without those that only allow, and with them. A yes is kept under
    /// the first, so that a new allow rule forgets none, and is heeded under either.
    pub(crate) fingerprints: [[u8; 32]; 2],
    pub(crate) limits: Limits,
    pub(crate) settings: Settings,
    /// A repository's ceiling. It lowers the one that applies, and never stands in for a missing one.
    pub(crate) repository_ceiling: Option<Risk>,
    pub(crate) origins: origin::Origins,
    /// With each entry as it is written.
    pub(crate) never_auto: GlobSet<(String, Option<Origin>)>,
    /// An entry with no origin is a profile's.
    pub(crate) disabled: GlobSet<Option<Origin>>,
    pub(crate) hints: Vec<String>,
    pub(crate) notes: Vec<Arc<Note>>,
    pub(crate) last_read: last_read::LastRead,
    pub(crate) root: Option<String>,
    /// A call must keep to each of them.
    pub(crate) scopes: Vec<ScopeLists>,
    pub(crate) secrets: Vec<Secrets>,
    pub(crate) protected: Vec<Protected>,
    /// Something forbids some path, so an unclear one could be it.
    pub(crate) guards_paths: bool,
    /// The files and folders that anchored globs forbid or guard. A link may lead to one of them.
    pub(crate) guarded_places: Vec<String>,
    /// A file in the work tree is part of the policy.
    pub(crate) has_repository_file: bool,
    pub(crate) tools: tools::Tools,
    pub(crate) rules: rules::Rules,
    /// The rules that state a grant, which are not among `rules`.
    pub(crate) lasting: Vec<Lasting>,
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
    pub open_calls: bool,
    pub prompt: PromptForm,
    pub context_tokens: usize,
    pub trust_project_code: bool,
    pub trust_server_annotations: bool,
    pub write_protocol: bool,
    pub levels: Levels,
    pub remember_answers: bool,
    pub inbox: Inbox,
    pub routine: Groups,
    pub language: Option<Language>,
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
            open_calls: false,
            prompt: PromptForm::Digest,
            context_tokens: 4096,
            trust_project_code: true,
            trust_server_annotations: false,
            write_protocol: false,
            levels: Levels::default(),
            remember_answers: true,
            inbox: Inbox::default(),
            routine: Groups::default(),
            language: None,
        }
    }
}

#[derive(Default)]
pub struct ScopeLists {
    pub paths: Option<Vec<String>>,
    /// A preset wrote `paths`. Routine places and remembered answers widen no other list.
    pub are_paths_preset: bool,
    /// What `paths` holds, where no request can change that.
    pub fixed_areas: Option<Areas>,
    /// These widen `paths`.
    pub folders: Vec<FolderFile>,
    pub branches: Option<Vec<String>>,
    pub remotes: Option<Vec<String>>,
    pub paths_origin: Option<Origin>,
    pub branches_origin: Option<Origin>,
    pub remotes_origin: Option<Origin>,
}

/// One file's secrets. Its exceptions reach no later file's.
pub struct Secrets {
    pub globs: PathGlobSet,
    pub key_files: PathGlobSet,
    pub exceptions: PathGlobSet,
    pub origin: Option<Origin>,
}

/// The paths that one file protects.
pub struct Protected {
    pub globs: PathGlobSet,
    pub is_preset: bool,
    pub origin: Option<Origin>,
}
