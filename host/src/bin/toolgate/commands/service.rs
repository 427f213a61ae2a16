//! `toolgate serve`, and the commands that work straight on its store.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use toolgate_local::flags::Flags;
use toolgate_local::folders;
use toolgate_sandbox::printable;
use toolgate_store::backup;

use super::{history, serve};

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
    Backup(BackupArgs),
    /// Make a new store from a backup
    Restore {
        #[command(flatten)]
        backup: BackupArgs,
        /// Let the backup's keys work. Say this only if none has been revoked since it was made
        #[arg(long)]
        keep_keys: bool,
    },
}

#[derive(clap::Args)]
pub struct BackupArgs {
    /// The backup: one SQLite file, whichever database the store is in
    file: PathBuf,
    #[command(flatten)]
    database: Database,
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
        Command::Backup(args) => runtime.block_on(back_up(args)),
        Command::Restore { backup, keep_keys } => runtime.block_on(restore(backup, keep_keys)),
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

async fn back_up(BackupArgs { file, database }: BackupArgs) -> Result<()> {
    let records = backup::back_up(&database.location()?, &file).await?;
    let file = printable(&file.to_string_lossy());
    anstream::println!("Wrote {file}, with every tenant, key and policy, and {records} records.");
    Ok(())
}

async fn restore(BackupArgs { file, database }: BackupArgs, keeps_keys: bool) -> Result<()> {
    let records = backup::restore(&file, &database.location()?, keeps_keys).await?;
    let keys = match keeps_keys {
        true => "Its keys work, also any that was revoked after it was made.",
        false => {
            "So have its keys, since any may have been revoked after it was made: start the service, and \
                  create new ones. To keep them, restore into another store with --keep-keys."
        }
    };
    anstream::println!(
        "Restored {records} records. The backup's open approvals have ended. {keys}"
    );
    Ok(())
}
