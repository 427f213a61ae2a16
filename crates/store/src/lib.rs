//! What outlives a process: the audit log with its approvals, and the service's tenants, keys and
//! policies. The same SQL runs on SQLite and on PostgreSQL.
//!
//! It knows nothing of the sandbox, the command line or HTTP. This crate is an internal part of toolgate.

pub mod announcements;
pub mod approvals;
pub mod audit;
pub mod backup;
mod database;
pub mod entry;
mod fault;
pub mod filter;
mod gist;
pub mod keys;
pub mod local;
mod mask;
mod migrations;
pub mod outbox;
mod postgres;
pub mod questions;
pub mod reader;
pub mod record;
pub mod replay;
pub mod report;
mod review;
mod sql;
mod sqlite;
pub mod stats;
pub mod tenants;
pub mod time;
mod watch;

pub use database::Store;
pub use report::LaptopPolicy;

/// The tenant of the command line's flags, of hooks and of the MCP gate.
pub const DEFAULT_TENANT: &str = "default";
/// The door of the service's own records.
pub const HTTP_DOOR: &str = "http";
/// Ends the door of a hook that only watches, so that the call went on whatever the decision was.
pub const WATCH_SUFFIX: &str = "-watch";
pub const DEFAULT_RETENTION_DAYS: u32 = 30;
pub const RETENTION_VARIABLE: &str = "TOOLGATE_RETENTION_DAYS";
