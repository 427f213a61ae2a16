//! What outlives a process: the audit log with its approvals, and the service's tenants, keys and
//! policies. The same SQL runs on SQLite and on PostgreSQL.

pub mod approvals;
pub mod audit;
mod database;
pub mod entry;
mod fault;
pub mod keys;
pub mod local;
mod mask;
mod postgres;
pub mod reader;
pub mod record;
mod review;
mod sql;
mod sqlite;
pub mod tenants;
pub mod time;
mod watch;

pub use database::Store;

/// The tenant of the command line's flags, of hooks and of the MCP gate.
pub const DEFAULT_TENANT: &str = "default";
/// The door of the service's own records.
pub const HTTP_DOOR: &str = "http";
/// Ends the door of a hook that only watches, so that the call went on whatever the decision was.
pub const WATCH_SUFFIX: &str = "-watch";
pub const DEFAULT_RETENTION_DAYS: u32 = 30;
pub const RETENTION_VARIABLE: &str = "TOOLGATE_RETENTION_DAYS";

/// A store's version is the number of these that it has run. Never edit a released one.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];

/// The migrations that a store at `version` has yet to run.
fn migrations_after(version: i64) -> anyhow::Result<&'static [&'static str]> {
    usize::try_from(version).ok().and_then(|done| MIGRATIONS.get(done..)).ok_or_else(|| {
        anyhow::anyhow!(
            "its format is version {version}, and this toolgate reads up to {}: upgrade",
            MIGRATIONS.len()
        )
    })
}
