//! The store's formats. A store moves from its own to today's in one transaction, so a process that
//! is killed on the way leaves it as it was.

mod filling;

use anyhow::{Context, Result};

pub use self::filling::{Fill, Filling};

pub struct Migration {
    pub script: &'static str,
    /// What a [`Filling`] then works out for each record.
    pub fill: Option<Fill>,
}

/// A store's version is the number of these that it has run. Never edit a released one.
pub const ALL: [Migration; 3] = [
    Migration { script: include_str!("1.sql"), fill: None },
    Migration { script: include_str!("2.sql"), fill: Some(filling::for_format_2) },
    Migration { script: include_str!("3.sql"), fill: Some(filling::for_format_3) },
];

/// Those that a store at `version` has run, and those that it has yet to run.
pub fn split_at(version: i64) -> Result<(&'static [Migration], &'static [Migration])> {
    usize::try_from(version).ok().and_then(|done| ALL.split_at_checked(done)).with_context(|| {
        format!(
            "its format is version {version}, and this toolgate reads up to {}: upgrade",
            ALL.len()
        )
    })
}
