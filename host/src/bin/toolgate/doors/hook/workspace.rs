//! Where a call takes place.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::event::Event;
use crate::doors::hook::agent::Agent;

/// The folder that the user works in. A call's `cwd` is the agent's choice, so it counts only where
/// nothing better is known.
pub fn project(agent: Agent, cwd: &Path, earlier: Option<&Path>) -> PathBuf {
    // Codex has no project variable, and may run any one call in any folder.
    let still_holds = |earlier: &&Path| {
        agent == Agent::Codex || cwd.starts_with(earlier) || earlier.starts_with(cwd)
    };
    agent.project_folder().unwrap_or_else(|| earlier.filter(still_holds).unwrap_or(cwd).into())
}

/// The worktree that Claude Code has made inside the project and moved to, or else the project.
pub fn checkout(project: &Path, cwd: &Path) -> PathBuf {
    let worktrees = project.join(".claude").join("worktrees");
    let is_worktree = |folder: &&Path| {
        folder.parent() == Some(&worktrees)
            && folder.file_name().is_some()
            && folder.join(".git").is_file()
    };
    cwd.ancestors().find(is_worktree).unwrap_or(project).into()
}

/// The agent's plans folder, if the call writes a Markdown file directly in it. Writing a plan is
/// how plan mode ends, so for that call this folder is the workspace.
pub fn plans_folder(agent: Agent, tool_id: &str, event: &Event<'_>) -> Option<PathBuf> {
    if !["Write", "Edit", "write_file", "replace"].contains(&tool_id) {
        return None;
    }
    let (folder, file) = (agent.plans_folder()?, PathBuf::from(event.gist().file_path?.0));
    (file.parent() == Some(&folder) && file.extension()? == "md").then_some(folder)
}

/// The branch that is checked out at `cwd`. None on a detached head, or outside a repository.
pub fn current_branch(cwd: &Path) -> Option<String> {
    let top =
        cwd.ancestors().find(|folder| folder.is_absolute() && folder.join(".git").exists())?;
    let mut git = top.join(".git");
    if git.is_file() {
        git = top.join(first_line(&git)?.strip_prefix("gitdir: ")?);
    }
    let head = first_line(&git.join("HEAD"))?;
    // A repository in the reftable format keeps a dummy here.
    head.strip_prefix("ref: refs/heads/").filter(|branch| *branch != ".invalid").map(String::from)
}

fn first_line(path: &Path) -> Option<String> {
    let mut text = String::new();
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    File::open(path).ok()?.take(4096).read_to_string(&mut text).ok()?;
    text.lines().next().map(|line| line.trim_end().into())
}
