//! `eval` and `doctor`: how well a policy and a judge do, and whether a set-up works.

mod doctor;
mod eval;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use toolgate_local::flags::Flags;

pub use self::doctor::print_finding;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Measure wrong approvals and needless stops on labelled requests. Exit 1 on a wrong approval
    Eval(eval::Args),
    /// Check the cache, the policy, the hooks and their state, the store and the judge. Exit 1 if any of them fails
    Doctor,
}

pub fn run(command: Command, flags: &Flags) -> Result<ExitCode> {
    match command {
        Command::Eval(args) => eval::run(args, flags),
        Command::Doctor => doctor::run(flags),
    }
}
