//! The commands that read the audit log straight from the store.

mod filters;
pub mod log;
pub mod replay;
pub mod suggest;
pub mod why;

use anyhow::{Result, ensure};
use comfy_table::{Cell, Color};
use toolgate_local::{history, print_error};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::reader::Reader;
use toolgate_store::record::{Record, StoredStance};

pub use self::filters::Filters;
use super::service::Database;

// Which records a command reads. As a doc comment, this would replace the description of each.
#[derive(clap::Args)]
struct Selection {
    #[command(flatten)]
    database: Database,
    /// Whose records to read; hooks and the MCP gate write to the default
    #[arg(long, default_value = DEFAULT_TENANT, value_name = "ID")]
    tenant: String,
    #[command(flatten)]
    filters: Filters,
}

impl Selection {
    async fn open(self) -> Result<Reader> {
        let Selection { database, tenant, filters } = self;
        // A mistyped path would otherwise read as an empty log.
        if let Some(path) =
            database.database.as_ref().filter(|path| !path.to_string_lossy().contains("://"))
        {
            ensure!(path.exists(), "there is no store at {}", path.display());
        }
        history::open(&database.location()?, tenant, filters.into()).await
    }
}

fn warn_of_damage(reader: Reader) {
    if let Some(damage) = reader.into_damage() {
        print_error(
            &damage.context("a part of the store cannot be read, so some records may be missing"),
        );
    }
}

/// A hook that only watches has approved, asked and denied nothing.
fn outcome_in_words(record: &Record) -> &'static str {
    match record.stance {
        StoredStance::LeftToAgent => "left to agent",
        StoredStance::Denied if record.review.unasked.is_some() => "blocked",
        stance if !record.is_watched() => stance.as_str(),
        StoredStance::Approved => "would approve",
        StoredStance::Asked => "would ask",
        StoredStance::Denied => "would deny",
    }
}

fn coloured(cell: Cell, stance: StoredStance) -> Cell {
    match stance {
        _ if std::env::var_os("NO_COLOR").is_some() => cell,
        StoredStance::Approved => cell.fg(Color::Green),
        StoredStance::Asked | StoredStance::LeftToAgent => cell.fg(Color::Yellow),
        StoredStance::Denied => cell.fg(Color::Red),
    }
}

/// "1 call", "2 calls".
fn calls(count: usize) -> String {
    format!("{count} call{}", if count == 1 { "" } else { "s" })
}
