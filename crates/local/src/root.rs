//! Which folder the user works in. A call's own `cwd` is the agent's choice, and must not decide that.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use toolgate_agents::Agent;

use crate::conversation::Memory;

/// The project's root for a call in `cwd`. The conversation keeps it for the calls that follow.
pub(crate) fn of_call(agent: Agent, cwd: &Path, memory: &mut Memory) -> Result<PathBuf> {
    let root = match (agent.project_folder(), agent, memory.root.as_deref()) {
        (Some(named), ..) => named,
        (None, Agent::Codex, Some(earlier)) => earlier.into(),
        (None, Agent::Codex, None) => where_codex_started_the_hook(cwd, memory)?,
        // These agents send their session's folder, which moves with each `cd`.
        (None, _, Some(earlier)) if cwd.starts_with(earlier) || earlier.starts_with(cwd) => {
            earlier.into()
        }
        (None, ..) => cwd.into(),
    };
    memory.root = Some(root.clone());
    Ok(root)
}

/// Codex may run any one call in any folder, but it starts its hooks in the session's own.
fn where_codex_started_the_hook(cwd: &Path, memory: &Memory) -> Result<PathBuf> {
    let here = env::current_dir().context("cannot find the folder that Codex works in")?;
    if fs::canonicalize(cwd).ok() != Some(fs::canonicalize(&here)?) {
        return Ok(here);
    }
    // Codex does not promise where a hook starts, so a folder that agrees with the call proves too
    // little to replace a root that was lost.
    ensure!(
        !memory.was_lost,
        "the conversation's file was damaged, so the project's root is not known until the user's \
         next prompt"
    );
    Ok(cwd.into())
}
