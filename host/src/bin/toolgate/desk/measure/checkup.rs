//! The cache, the policy, the store and the conversations, as a hook in this folder would find them.

use std::env;

use anyhow::{Context, Result};
use toolgate::{CacheFault, Sandbox};

use crate::desk::policies::{DEFAULT_POLICY, user_sources};
use crate::desk::record::STORE_WAIT;
use crate::desk::{Shared, conversation, team};
use crate::folders;
use crate::store::local::LocalStore;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Ok,
    Warning,
    Failure,
}

pub struct Finding {
    pub level: Level,
    pub summary: String,
    pub details: Vec<String>,
}

impl Finding {
    pub fn new(level: Level, summary: impl Into<String>) -> Self {
        Finding { level, summary: summary.into(), details: Vec::new() }
    }

    pub fn with(mut self, details: impl IntoIterator<Item = impl ToString>) -> Self {
        self.details.extend(details.into_iter().map(|detail| detail.to_string()));
        self
    }
}

impl From<anyhow::Error> for Finding {
    fn from(error: anyhow::Error) -> Self {
        Finding::new(Level::Failure, format!("{error:#}"))
    }
}

/// This must be the first check to make a sandbox, since making one mends what it can.
pub fn cache(shared: &Shared) -> Result<Finding> {
    let folder = folders::cache()?;
    Ok(match Sandbox::new(shared.sandbox_options()?)?.cache_fault() {
        None => Finding::new(Level::Ok, folder.display().to_string()),
        Some(fault @ CacheFault::Replaced { .. }) => Finding::new(Level::Failure, fault.to_string())
            .with(["Run `toolgate doctor` again. If this comes back, check the disk and who can write to it."]),
        Some(fault) => Finding::new(Level::Failure, fault.to_string()),
    })
}

pub fn policy(shared: &Shared) -> Result<Finding> {
    let sources = user_sources(shared, DEFAULT_POLICY, Some(&env::current_dir()?))?;
    let problems = shared.sandbox()?.check(&sources)?;
    let files = sources.iter().filter(|source| source.kind != "limits");
    let names = files.map(|source| source.name.as_str()).collect::<Vec<_>>().join(", ");
    let finding = if problems.iter().any(|problem| problem.is_error) {
        Finding::new(Level::Failure, "not valid, so no call is approved")
    } else {
        Finding::new(if problems.is_empty() { Level::Ok } else { Level::Warning }, names)
    };
    let untrusted =
        team::policies(&env::current_dir()?)?.into_iter().filter(|team| !team.is_trusted);
    let advice = untrusted.map(|team| {
        format!(
            "To read the allow rules of {} and let them count: toolgate trust",
            team.file.display()
        )
    });
    Ok(finding.with(problems).with(advice))
}

pub fn store(_: &Shared) -> Result<Finding> {
    let file = folders::store_file()?;
    let checked = LocalStore::open(&file, STORE_WAIT).and_then(LocalStore::check);
    checked.context("hooks approve nothing that they cannot record")?;
    Ok(Finding::new(Level::Ok, file.display().to_string()))
}

/// The folder in which hooks keep what they know of each conversation.
pub fn state(_: &Shared) -> Result<Finding> {
    Ok(Finding::new(Level::Ok, conversation::file::check_folder()?.display().to_string()))
}
