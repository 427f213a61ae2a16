//! Where a call takes place.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toolgate_agents::{Agent, AgentFolders, allow_list};
use toolgate_core::AgentRule;
use toolgate_sandbox::repository_of;

use crate::conversation::Memory;
use crate::worktrees::{checkouts_around, claude_project_of, main_checkout_of};

#[derive(Clone, Default)]
pub struct Workspace {
    /// The folder that the user works in.
    root: PathBuf,
    /// Where the call's relative paths start.
    cwd: PathBuf,
    is_read_only: bool,
    /// None where the door does not know who makes the call.
    agent: Option<Agent>,
    /// What the user has added in this conversation.
    added_folders: Vec<PathBuf>,
    /// What the agent has created in it.
    created: Vec<PathBuf>,
    known: Vec<PathBuf>,
}

impl Workspace {
    /// The folder that this program was started in.
    pub fn here() -> Result<Workspace> {
        let root = env::current_dir().context("cannot find the current folder")?;
        ensure!(root.to_str().is_some(), "the current folder's name is not UTF-8");
        Ok(Workspace::of_call(&root, &root))
    }

    /// For an MCP server. Claude Code may start one anywhere, and tells it the project's root.
    pub fn of_server() -> Result<Workspace> {
        let here = Workspace::here()?;
        let Some(root) = Agent::ClaudeCode.project_folder() else { return Ok(here) };
        ensure!(
            root.is_absolute() && root.to_str().is_some(),
            "CLAUDE_PROJECT_DIR must be a full path in UTF-8, but it is {}",
            root.display()
        );
        Ok(Workspace { root, ..here })
    }

    /// For a call that an agent makes in `cwd`, while the user works in `project`. A worktree that
    /// Claude Code has made inside the project and moved to is a root of its own.
    pub(crate) fn of_call(project: &Path, cwd: &Path) -> Workspace {
        let root =
            cwd.ancestors().find(|top| claude_project_of(top) == Some(project)).unwrap_or(project);
        Workspace { root: root.into(), cwd: cwd.into(), ..Workspace::default() }
    }

    /// With the folders that this agent's settings name.
    pub(crate) fn of_agent(self, agent: Agent) -> Workspace {
        Workspace { agent: Some(agent), ..self }
    }

    /// `params` is the text of the call. A file that it does not name would only lengthen its record.
    pub(crate) fn in_conversation(self, memory: &Memory, params: &str) -> Workspace {
        let is_named = |path: &Path| {
            path.file_name().is_some_and(|name| params.contains(&*name.to_string_lossy()))
        };
        let (created, known) = (memory.created.paths(|_| true), memory.known.paths(is_named));
        Workspace { added_folders: memory.added_folders.clone(), created, known, ..self }
    }

    /// For an agent in plan mode, which may write nothing but its plan.
    pub fn read_only(self) -> Workspace {
        Workspace { is_read_only: true, ..self }
    }

    /// The folder whose `.toolgate.toml` holds.
    pub(crate) fn project(&self) -> &Path {
        &self.root
    }

    /// What the user has told the agent not to ask about. Claude Code saves an answer in the main checkout.
    pub(crate) fn allow_list(&self) -> Vec<AgentRule> {
        let projects = || {
            let top = repository_of(&self.root).map(|repository| repository.top);
            let main = top.as_deref().and_then(main_checkout_of);
            let mut all: Vec<_> = [self.root.clone()].into_iter().chain(top).chain(main).collect();
            all.dedup();
            all
        };
        self.agent.map(|agent| allow_list::read(agent, projects)).unwrap_or_default()
    }

    /// The request's `caller` block.
    pub(crate) fn caller(&self, gate_paths: &[String]) -> Value {
        json!({
            "workspace_root": self.root.to_string_lossy(),
            "cwd": self.cwd.to_string_lossy(),
            "home": env::home_dir().as_deref().map(Path::to_string_lossy),
            "current_branch": repository_of(&self.cwd).and_then(|repository| repository.branch),
            "permission_level": self.is_read_only.then_some("planning"),
            "gate_paths": gate_paths,
        })
    }

    /// The request's `workspace` block.
    pub(crate) fn surroundings(&self) -> Value {
        let AgentFolders { own, plans, added } =
            self.agent.map(|agent| AgentFolders::read(agent, &self.root)).unwrap_or_default();
        json!({
            "agent_folder": texts_of(&own).pop(),
            "plans_folder": texts_of(&plans).pop(),
            "temporary_folder": texts_of([&env::temp_dir()]).pop(),
            "added_folders": texts_of(added.iter().chain(&self.added_folders)),
            "checkouts": texts_of(&checkouts_around(&self.root)),
            "created": texts_of(&self.created),
            "known": texts_of(&self.known),
        })
    }
}

/// A path that is relative, or not UTF-8, is left out, since the gate would take it for another.
fn texts_of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<&'a str> {
    paths.into_iter().filter(|path| path.is_absolute()).filter_map(|path| path.to_str()).collect()
}
