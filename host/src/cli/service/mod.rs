//! `toolgate serve`, and the commands that read the audit log.

mod api;
mod history;
mod journal;
mod metrics;
mod overrule;
mod pages;
mod serve;
mod state;
mod tenant;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use crate::folders;
use crate::options::Shared;
use crate::terminal::print_error as log_failure;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Decide over HTTP for many tenants, with an inbox for the calls that need a person
    Serve(serve::Args),
    /// Search the audit log, or chart it
    Log(history::log::Args),
    /// Decide the recorded calls again under --policy, and show what would change
    Replay(history::replay::Args),
    /// Propose allow rules for the calls that people keep approving
    Suggest(history::suggest::Args),
}

#[derive(clap::Args)]
struct Database {
    /// A SQLite file or a postgres:// URL [default: the local store, which hooks write to]
    #[arg(long, env = "TOOLGATE_DATABASE", hide_env_values = true, value_name = "PATH|URL")]
    database: Option<PathBuf>,
}

impl Database {
    fn location(&self) -> Result<PathBuf> {
        self.database.clone().map_or_else(folders::store_file, Ok)
    }
}

/// No holder of these locks can panic halfway through a change.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn run(command: Command, shared: &Shared) -> Result<ExitCode> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = match command {
        Command::Serve(args) => runtime.block_on(serve::run(args, shared)),
        Command::Log(args) => runtime.block_on(history::log::run(args)),
        Command::Replay(args) => runtime.block_on(history::replay::run(args, shared)),
        Command::Suggest(args) => runtime.block_on(history::suggest::run(args, shared)),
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
