//! Where a call takes place.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toolgate::repository_of;

use super::Agent;

#[derive(Clone)]
pub struct Workspace {
    /// The folder that the user works in.
    root: PathBuf,
    /// Where the call's relative paths start.
    cwd: PathBuf,
    access: Access,
}

#[derive(Clone, PartialEq)]
enum Access {
    ReadWrite,
    ReadOnly,
    /// The call writes the agent's plan, so this folder stands in for the root.
    Plans(PathBuf),
}

impl Workspace {
    /// The folder that this program was started in.
    pub fn here() -> Result<Workspace> {
        let root = env::current_dir().context("cannot find the current folder")?;
        ensure!(root.to_str().is_some(), "the current folder's name is not UTF-8");
        Ok(Workspace { cwd: root.clone(), root, access: Access::ReadWrite })
    }

    /// For a call that an agent makes in `cwd`, while the user works in `project`.
    pub fn of_call(project: &Path, cwd: &Path) -> Workspace {
        let root = own_worktree(project, cwd).unwrap_or(project);
        Workspace { root: root.into(), cwd: cwd.into(), access: Access::ReadWrite }
    }

    /// For an agent in plan mode, which may write nothing.
    pub fn read_only(self) -> Workspace {
        Workspace { access: Access::ReadOnly, ..self }
    }

    /// For a call that writes `file` and nothing else. Writing a plan is how plan mode ends, so if that
    /// is a Markdown file directly in the agent's plans folder, the call works in that folder.
    pub fn writing(self, agent: Agent, file: &Path) -> Workspace {
        let holds_it = |plans: &PathBuf| {
            file.parent() == Some(plans) && file.extension().is_some_and(|ending| ending == "md")
        };
        match agent.plans_folder().filter(holds_it) {
            Some(plans) => Workspace { access: Access::Plans(plans), ..self },
            None => self,
        }
    }

    /// The folder whose `.toolgate.toml` holds.
    pub(super) fn project(&self) -> &Path {
        &self.root
    }

    /// The request's `caller` block.
    pub(super) fn caller(&self, gate_paths: &[String]) -> Value {
        let (root, cwd) = match &self.access {
            Access::Plans(plans) => (plans, plans),
            Access::ReadWrite | Access::ReadOnly => (&self.root, &self.cwd),
        };
        json!({
            "workspace_root": root.to_string_lossy(),
            "cwd": cwd.to_string_lossy(),
            "home": env::home_dir().as_deref().map(Path::to_string_lossy),
            "current_branch": repository_of(&self.cwd).and_then(|repository| repository.branch),
            "permission_level": (self.access == Access::ReadOnly).then_some("read_only"),
            "gate_paths": gate_paths,
        })
    }
}

/// The folder that the user works in. A call's `cwd` is the agent's choice, so it counts only where
/// nothing better is known.
pub fn project(agent: Agent, cwd: &Path, earlier: Option<&Path>) -> PathBuf {
    // Codex has no project variable, and may run any one call in any folder.
    let still_holds = |earlier: &&Path| {
        agent == Agent::Codex || cwd.starts_with(earlier) || earlier.starts_with(cwd)
    };
    agent.project_folder().unwrap_or_else(|| earlier.filter(still_holds).unwrap_or(cwd).into())
}

/// The worktree that Claude Code has made inside the project and moved to.
fn own_worktree<'a>(project: &Path, cwd: &'a Path) -> Option<&'a Path> {
    let worktrees = project.join(".claude").join("worktrees");
    cwd.ancestors().find(|folder| {
        folder.parent() == Some(&worktrees)
            && folder.file_name().is_some()
            && folder.join(".git").is_file()
    })
}
