//! The commands that read the audit log straight from the store.

mod gates;
pub mod log;
pub mod replay;
mod rule;
pub mod suggest;

use anyhow::{Result, ensure};
use comfy_table::{Cell, Color, ContentArrangement, Table, presets};

use super::service::Database;
use crate::store::audit::Filter;
use crate::store::record::{Detail, Outcome, Record};
use crate::store::{DEFAULT_TENANT, Store};
use crate::terminal::printable;

const PAGE: u32 = 200;

// Which records a command reads. As a doc comment, this would replace the description of each.
#[derive(clap::Args)]
struct Selection {
    #[command(flatten)]
    database: Database,
    /// Whose records to read; hooks and the MCP gate write to the default
    #[arg(long, default_value = DEFAULT_TENANT, value_name = "ID")]
    tenant: String,
    #[command(flatten)]
    filter: Filter,
}

/// The selected records, newest first, a page at a time.
struct Reader {
    store: Store,
    tenant: String,
    filter: Filter,
    page: std::vec::IntoIter<Record>,
}

impl Selection {
    async fn open(self) -> Result<Reader> {
        let Selection { database, tenant, filter } = self;
        // A mistyped path would otherwise read as an empty log.
        if let Some(path) =
            database.database.as_ref().filter(|path| !path.to_string_lossy().contains("://"))
        {
            ensure!(path.exists(), "there is no store at {}", path.display());
        }
        let store = Store::open(&database.location()?).await?;
        ensure!(
            tenant == DEFAULT_TENANT || store.tenant(&tenant).await?.is_some(),
            "there is no tenant `{tenant}`"
        );
        Ok(Reader { store, tenant, filter, page: Default::default() })
    }
}

impl Reader {
    async fn next(&mut self, detail: Detail) -> Result<Option<Record>> {
        if self.page.as_slice().is_empty() {
            self.page =
                self.store.records(&self.tenant, &self.filter, PAGE, detail).await?.into_iter();
        }
        Ok(self.page.next().inspect(|record| self.filter.before = Some(record.id.clone())))
    }
}

fn table<const COLUMNS: usize>(header: [&str; COLUMNS]) -> Table {
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(header);
    table
}

fn outcome_cell(outcome: Outcome) -> Cell {
    let cell = Cell::new(outcome.as_str());
    match outcome {
        _ if std::env::var_os("NO_COLOR").is_some() => cell,
        Outcome::Approved => cell.fg(Color::Green),
        Outcome::Asked => cell.fg(Color::Yellow),
        Outcome::Denied => cell.fg(Color::Red),
    }
}

fn text_cell(text: &str) -> Cell {
    Cell::new(printable(text))
}

/// "1 call", "2 calls".
fn calls(count: usize) -> String {
    format!("{count} call{}", if count == 1 { "" } else { "s" })
}
