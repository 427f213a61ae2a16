//! The hooks that hold in the current folder, for the commands that speak for them.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use toolgate_agents::Agent;
use toolgate_local::flags::Flags;
use toolgate_local::hook::install::{HookFlags, Installation, installations};

use crate::terminal::warn;

/// One agent's hooks, and the flags that they run with.
pub struct Hooks {
    pub agent: Agent,
    /// None if they are not installed.
    pub installation: Option<Installation>,
    pub flags: Flags,
}

impl Hooks {
    pub fn here(agent: Option<Agent>, flags: &Flags) -> Result<Hooks> {
        Hooks::at(&env::current_dir()?, agent, flags)
    }

    /// The hooks of `agent`, or else of the first agent that has any. A project's come before the user's.
    pub fn at(project: &Path, agent: Option<Agent>, flags: &Flags) -> Result<Hooks> {
        let agents = agent.as_ref().map_or(&Agent::ALL[..], std::slice::from_ref);
        let first = Hooks::of_all(project, agents, flags)?.into_iter().next();
        Ok(first.unwrap_or_else(|| Hooks {
            agent: agents[0],
            installation: None,
            flags: flags.clone(),
        }))
    }

    /// Settings that cannot be read start no hook. `doctor` reports them.
    pub fn of_all(project: &Path, agents: &[Agent], flags: &Flags) -> Result<Vec<Hooks>> {
        let mut all = Vec::new();
        for &agent in agents {
            for installation in installations(agent, project).unwrap_or_default() {
                let flags = with_flags_of(&installation, flags)?;
                all.push(Hooks { agent, installation: Some(installation), flags });
            }
        }
        Ok(all)
    }
}

/// The flags of an installed hook, under those that were typed now.
pub fn with_flags_of(installation: &Installation, flags: &Flags) -> Result<Flags> {
    let file = installation.file.display();
    match &installation.flags {
        HookFlags::Own(words) => flags.over(words).with_context(|| {
            let command = installation.scope.command(installation.agent, installation.mode);
            format!("the hook in {file} has wrong flags, which `{command} --reset` drops")
        }),
        HookFlags::Foreign => {
            warn(&format!(
                "the hook's flags in {file} are left out, since they may have come with the \
                 repository. If they are yours, type them after this command."
            ));
            Ok(flags.clone())
        }
    }
}
