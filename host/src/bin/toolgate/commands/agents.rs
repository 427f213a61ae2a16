//! Coding agents: their hooks, putting toolgate in front of them, and the user's notes.

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use toolgate_agents::{Agent, Mode};
use toolgate_local::flags::{Flags, usage_cause};
use toolgate_local::hook;

use super::{allow, notes, setup, trust, trying};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Put toolgate in front of a coding agent
    Install(setup::InstallArgs),
    /// Take toolgate's hooks out of a coding agent's settings
    Uninstall(setup::Target),
    /// Show what the hook would reply to a shell command here. Nothing is run or recorded
    Try(trying::TryArgs),
    /// Stop asking about the last question's call, or about a command, a tool or a host
    Allow(allow::AllowArgs),
    /// Let the allow rules in this project's .toolgate.toml count, until the file changes
    Trust(trust::TrustArgs),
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

pub fn run(command: Command, flags: &Flags) -> Result<ExitCode> {
    match command {
        Command::Install(args) => setup::install(&args, flags)?,
        Command::Uninstall(target) => setup::uninstall(&target)?,
        Command::Try(args) => return trying::run(&args, flags),
        Command::Allow(args) => allow::run(&args, flags)?,
        Command::Trust(args) => trust::run(&args, flags)?,
        Command::Note(args) => notes::run(&args, flags)?,
        Command::Hook { agent, watch } => {
            return Ok(hook::run(agent, if watch { Mode::Watch } else { Mode::Guard }, flags));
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
    let mode = if words.iter().any(|word| word == "--watch") { Mode::Watch } else { Mode::Guard };
    let cause = format!("the hook's command line is wrong: {}", usage_cause(error));
    Some(hook::refuse_usage(agent, mode, cause))
}
