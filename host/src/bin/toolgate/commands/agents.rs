//! Coding agents: their hooks, putting toolgate in front of them, and the user's notes.

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::{notes, setup};
use crate::desk::{Agent, Mode};
use crate::doors::hook::{self, install::Scope};
use crate::options::Shared;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Put toolgate in front of a coding agent
    Install(Target),
    /// Take toolgate's hooks out of a coding agent's settings
    Uninstall(Target),
    /// Set, list or lift a standing note, such as "don't push today"
    Note(notes::NoteArgs),
    /// Answer one hook event on stdin (the agent runs this)
    Hook {
        agent: Agent,
        /// Record the decision, and send no reply
        #[arg(long)]
        watch: bool,
    },
}

#[derive(Args)]
pub struct Target {
    agent: Agent,
    /// Edit the settings of the project in the current folder, not your own
    #[arg(long)]
    project: bool,
}

impl Target {
    fn scope(&self) -> Scope {
        if self.project { Scope::Project } else { Scope::User }
    }
}

pub fn run(command: Command, shared: &Shared) -> Result<ExitCode> {
    match command {
        Command::Install(target) => setup::install(target.agent, target.scope(), shared)?,
        Command::Uninstall(target) => setup::uninstall(target.agent, target.scope())?,
        Command::Note(args) => notes::run(&args, shared)?,
        Command::Hook { agent, watch } => {
            return Ok(hook::run(agent, if watch { Mode::Watch } else { Mode::Guard }, shared));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Replies to the agent if it is a hook's command line that is wrong.
pub fn reply_to_usage_error(error: &clap::Error) -> Option<ExitCode> {
    if !error.use_stderr() || io::stdin().is_terminal() {
        return None;
    }
    let words: Vec<_> = env::args_os().take_while(|word| word != "--").collect();
    let is_hooked = |agent: &Agent| words.windows(2).any(|pair| pair == ["hook", agent.id()]);
    let agent = Agent::ALL.into_iter().find(is_hooked)?;
    let message = error.to_string();
    let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
    let mode = if words.iter().any(|word| word == "--watch") { Mode::Watch } else { Mode::Guard };
    Some(hook::refuse_usage(agent, mode, format!("the hook's command line is wrong: {cause}")))
}
