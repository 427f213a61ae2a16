//! `toolgate try`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use toolgate_agents::{Agent, Mode};
use toolgate_local::flags::Flags;
use toolgate_local::{Door, LocalGate, trial};
use toolgate_sandbox::printable;
use toolgate_session::Action;

use super::hooks::Hooks;
use super::{decide, report};
use crate::terminal::FAINT;

#[derive(Args)]
pub struct TryArgs {
    /// A shell line, in quotes. It is not run
    command: String,
    /// Whose hook to try [default: the first that is installed]
    #[arg(long)]
    agent: Option<Agent>,
    /// Print the review as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &TryArgs, flags: &Flags) -> Result<ExitCode> {
    ensure!(!args.command.trim().is_empty(), "the command is blank");
    let hooks = Hooks::here(args.agent, flags)?;
    let request = trial::of_command(hooks.agent, &args.command)?;
    let action = LocalGate::open(Door::Hook(hooks.agent), &hooks.flags)?.preview(&request)?;
    let review = action.review().context("the gate gave no review")?;
    if args.json {
        writeln!(io::stdout(), "{}", serde_json::to_string(&review)?)?;
    } else {
        let out = &mut anstream::stdout();
        let headline = match &action {
            Action::Run(_) => "WOULD APPROVE",
            Action::AskInbox(_) => "WOULD ASK IN THE SERVICE'S INBOX",
            Action::AskPerson(_) => "WOULD ASK YOU",
            Action::LeaveToAgent(_) if hooks.agent == Agent::Codex => {
                "WOULD LEAVE IT TO CODEX'S SANDBOX, and block it where that is off"
            }
            Action::LeaveToAgent(_) => {
                "WOULD LEAVE IT TO THE AGENT, whose own allow list covers it"
            }
            _ if review.unasked.is_some() => "WOULD BLOCK, since a Codex hook cannot ask you",
            _ => "WOULD DENY",
        };
        report::write_grounds(out, headline, review)?;
        writeln!(out, "\n{FAINT}{}{FAINT:#}", printable(&whose_reply(&hooks)))?;
    }
    Ok(decide::exit_code(&review.decision).into())
}

fn whose_reply(Hooks { agent, installation, .. }: &Hooks) -> String {
    let title = agent.title();
    match installation {
        None => format!("{title} has no hook yet. To add it: toolgate install {}", agent.id()),
        Some(hook) if hook.mode == Mode::Watch => {
            format!(
                "The hook in {} only watches, so it would just record this.",
                hook.file.display()
            )
        }
        Some(hook) => format!("This is the reply of {title}'s hook in {}.", hook.file.display()),
    }
}
