//! The cache, the policy, the store and the conversations, as a hook in this folder would find them.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::Url;
use toolgate_sandbox::{CacheFault, Sandbox, is_loopback};
use toolgate_store::LaptopPolicy;
use toolgate_store::local::LocalStore;

use crate::flags::Flags;
use crate::laptop::Link;
use crate::policies::{DEFAULT_POLICY, user_sources};
use crate::record::STORE_WAIT;
use crate::{conversation, folders, team};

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
pub fn cache(flags: &Flags) -> Result<Finding> {
    let folder = folders::cache()?;
    Ok(match Sandbox::new(flags.sandbox_options()?)?.cache_fault() {
        None => Finding::new(Level::Ok, folder.display().to_string()),
        Some(fault @ CacheFault::Replaced { .. }) => Finding::new(Level::Failure, fault.to_string())
            .with(["Run `toolgate doctor` again. If this comes back, check the disk and who can write to it."]),
        Some(fault) => Finding::new(Level::Failure, fault.to_string()),
    })
}

/// Fetches the service's policy, and sends it all the records that it lacks.
pub fn server(flags: &Flags) -> Result<Finding> {
    let address = flags.server.as_deref().context("no --server is given")?;
    let link = Link::open(address)?;
    link.forget_hang();
    let terms = link.terms().context("hooks approve nothing")?;
    if let Some(outage) = terms.outage {
        return Ok(Finding::new(Level::Failure, outage));
    }
    link.send_records(&link.destination(&terms.policy), Duration::MAX)
        .context("cannot send the records")?;
    Ok(membership(address, &terms.policy))
}

pub fn membership(address: &str, policy: &LaptopPolicy) -> Finding {
    let LaptopPolicy { tenant, key_name, version, has_judge, .. } = policy;
    let judge = if *has_judge { "its judge" } else { "no judge" };
    let summary = format!(
        "{address}, as `{key_name}` in the tenant `{tenant}`, with policy version {version} and {judge}"
    );
    let is_exposed =
        Url::parse(address).is_ok_and(|url| url.scheme() == "http" && !is_loopback(&url));
    let warnings = [
        is_exposed.then_some(
            "Over plain HTTP, the network can read the key and forge the policy. Use https://.",
        ),
        policy
            .sources
            .is_empty()
            .then_some("The tenant has no policy yet, so every call needs a person."),
    ];
    let level = if warnings.iter().any(Option::is_some) { Level::Warning } else { Level::Ok };
    Finding::new(level, summary).with(warnings.into_iter().flatten())
}

pub fn policy(flags: &Flags) -> Result<Finding> {
    let sources = user_sources(flags, DEFAULT_POLICY, Some(&env::current_dir()?))?;
    let problems = flags.sandbox()?.check(&sources)?;
    let files = sources.iter().filter(|source| source.kind != "limits");
    let names = files.map(|source| source.name.as_str()).collect::<Vec<_>>().join(", ");
    let finding = if problems.iter().any(|problem| problem.is_error) {
        Finding::new(Level::Failure, "not valid, so no call is approved")
    } else {
        Finding::new(if problems.is_empty() { Level::Ok } else { Level::Warning }, names)
    };
    let untrusted = team::policies(&env::current_dir()?)?
        .into_iter()
        .filter(|team| !team.is_trusted && flags.server.is_none());
    let advice = untrusted.map(|team| {
        format!(
            "To read the allow rules of {} and let them count: toolgate trust",
            team.file.display()
        )
    });
    Ok(finding.with(problems).with(advice))
}

pub fn store(_: &Flags) -> Result<Finding> {
    let file = folders::store_file()?;
    let checked = LocalStore::open(&file, STORE_WAIT).and_then(LocalStore::check);
    checked.context("hooks approve nothing that they cannot record")?;
    let notice = folders::unheeded_database();
    let level = if notice.is_some() { Level::Warning } else { Level::Ok };
    Ok(Finding::new(level, file.display().to_string()).with(notice))
}

/// The folder in which hooks keep what they know of each conversation.
pub fn state(_: &Flags) -> Result<Finding> {
    Ok(Finding::new(Level::Ok, conversation::file::check_folder()?.display().to_string()))
}
