//! `toolgate serve`, and the commands that work straight on its store.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use toolgate_local::flags::Flags;
use toolgate_local::folders;

use super::{backup, history, serve};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Decide over HTTP for many tenants, with an inbox for the calls that need a person
    Serve(serve::Args),
    /// Search the audit log, or chart it
    Log(history::log::Args),
    /// Explain the last decision, or one by its id
    Why(history::why::Args),
    /// Decide the recorded calls again under --policy, and show what would change
    Replay(history::replay::Args),
    /// Propose allow rules for the calls that people keep approving
    Suggest(history::suggest::Args),
    /// Copy a store into one file, while it is in use
    Backup(backup::Args),
    /// Make a new store from a backup
    Restore(backup::Args),
}

#[derive(clap::Args)]
pub struct Database {
    /// A SQLite file or a postgres:// URL [default: the local store, which hooks write to]
    #[arg(long, env = folders::DATABASE_VARIABLE, hide_env_values = true, value_name = "PATH|URL")]
    pub database: Option<PathBuf>,
}

impl Database {
    pub fn location(&self) -> Result<PathBuf> {
        self.database.clone().map_or_else(folders::store_file, Ok)
    }
}

pub fn run(command: Command, flags: &Flags) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = match command {
        Command::Serve(args) => runtime.block_on(serve::run(args, flags)),
        Command::Log(args) => runtime.block_on(history::log::run(args)),
        Command::Why(args) => runtime.block_on(history::why::run(args)),
        Command::Replay(args) => runtime.block_on(history::replay::run(args, flags)),
        Command::Suggest(args) => runtime.block_on(history::suggest::run(args, flags)),
        Command::Backup(args) => runtime.block_on(backup::back_up(args)),
        Command::Restore(args) => runtime.block_on(backup::restore(args)),
    };
    // A search that nobody waits for any more must not hold up the exit.
    runtime.shutdown_background();
    match outcome {
        // As in `toolgate log | head`.
        Err(error)
            if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) => {}
        other => other?,
    }
    Ok(ExitCode::SUCCESS)
}
