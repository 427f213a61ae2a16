//! What the host knows of the folders around the project.

use serde::Deserialize;

/// The folders around the project. It is trusted as `caller` is. Each path is absolute, or starts with `~`.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Workspace<'a> {
    /// The agent's own home folder. The default is `~/.claude`.
    pub agent_folder: Option<&'a str>,
    /// Where the agent keeps its plans, if that is not `plans` in its own folder.
    pub plans_folder: Option<&'a str>,
    /// The system's temporary folder, if it has another besides `/tmp`.
    pub temporary_folder: Option<&'a str>,
    /// The folders that the user has added to the agent's work.
    pub added_folders: Option<Vec<&'a str>>,
    /// The top folder of the project's repository, and its other worktrees.
    pub checkouts: Option<Vec<&'a str>>,
    /// The paths that the agent itself has created in this conversation.
    pub created: Option<Vec<&'a str>>,
    /// The files that the agent has read or written in this conversation, and that nobody has changed since.
    pub known: Option<Vec<&'a str>>,
}
