//! `toolgate backup` and `toolgate restore`.

use std::path::PathBuf;

use anyhow::Result;
use toolgate_sandbox::printable;
use toolgate_store::backup;

use super::service::Database;

#[derive(clap::Args)]
pub struct Args {
    /// The backup: one SQLite file, whichever database the store is in
    file: PathBuf,
    #[command(flatten)]
    database: Database,
}

pub async fn back_up(Args { file, database }: Args) -> Result<()> {
    let records = backup::back_up(&database.location()?, &file).await?;
    let file = printable(&file.to_string_lossy());
    anstream::println!("Wrote {file}, with every tenant, key and policy, and {records} records.");
    Ok(())
}

pub async fn restore(Args { file, database }: Args) -> Result<()> {
    let records = backup::restore(&file, &database.location()?).await?;
    anstream::println!(
        "Restored {records} records. A key that was revoked after the backup works again, so check the keys."
    );
    Ok(())
}
