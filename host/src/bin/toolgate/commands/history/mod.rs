//! The commands that read the audit log straight from the store.

pub mod log;
pub mod replay;
pub mod suggest;
pub mod why;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use comfy_table::{Cell, Color};
use toolgate_local::{history, print_error};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::filter::Filter;
use toolgate_store::reader::Reader;
use toolgate_store::record::{Record, StoredStance};
use toolgate_store::time::Time;

use super::service::Database;

// Which records a command reads. As a doc comment, this would replace the description of each.
#[derive(clap::Args)]
struct Selection {
    #[command(flatten)]
    database: Database,
    /// Whose records to read; hooks and the MCP gate write to the default
    #[arg(long, default_value = DEFAULT_TENANT, value_name = "ID")]
    tenant: String,
    /// Only calls that hold this text, or whose code or reason does, in any letter case
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Only calls with this outcome, which a person may have chosen
    #[arg(long, value_parser = stance_parser())]
    outcome: Option<StoredStance>,
    /// Only calls of this tool
    #[arg(long, value_name = "ID")]
    tool: Option<String>,
    /// Only decisions with this code, such as never_auto
    #[arg(long)]
    code: Option<String>,
    /// Only calls through this door: http, mcp, an agent such as codex, or such as codex-watch
    #[arg(long)]
    door: Option<String>,
    /// From this time on: today, yesterday, a span such as 2h or 7d, a date, or an RFC 3339 time
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
}

fn stance_parser() -> impl TypedValueParser<Value = StoredStance> {
    PossibleValuesParser::new(StoredStance::WORDS)
        .try_map(|word| StoredStance::named(&word).ok_or("there is no such outcome"))
}

impl Selection {
    async fn open(self) -> Result<Reader> {
        let Selection { database, tenant, search, outcome, tool, code, door, since, until } = self;
        // A mistyped path would otherwise read as an empty log.
        if let Some(path) =
            database.database.as_ref().filter(|path| !path.to_string_lossy().contains("://"))
        {
            ensure!(path.exists(), "there is no store at {}", path.display());
        }
        let filter =
            Filter { search, stance: outcome, tool, code, door, since, until, ..Filter::default() };
        history::open(&database.location()?, tenant, filter).await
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
