//! The policy, the hooks and the store, as a hook in this folder would find them.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Finding, Level};
use crate::commands::setup;
use crate::desk::Agent;
use crate::desk::policies::{DEFAULT_POLICY, user_sources};
use crate::folders;
use crate::options::Shared;
use crate::store::approvals::Answer;
use crate::store::local::LocalStore;

const STORE_WAIT: Duration = Duration::from_secs(2);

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
    Ok(finding.with(problems))
}

pub fn hooks(_: &Shared) -> Result<Finding> {
    let project = env::current_dir()?;
    let (mut working, mut faults) = (Vec::new(), Vec::new());
    for agent in Agent::ALL {
        match setup::installations(agent, &project) {
            Err(error) => faults.push(format!("{}: {error:#}", agent.title())),
            Ok(installations) => {
                for installation in installations {
                    let place = format!("{}: {}", agent.title(), installation.file.display());
                    faults.extend(
                        installation.faults.iter().map(|fault| format!("{place}: {fault}")),
                    );
                    working.extend(installation.faults.is_empty().then_some(place));
                }
            }
        }
    }
    Ok(if !faults.is_empty() {
        Finding::new(Level::Failure, "an agent may run calls past the gate").with(faults)
    } else if working.is_empty() {
        Finding::new(
            Level::Warning,
            "none installed; for a coding agent, run `toolgate install AGENT`",
        )
    } else {
        Finding::new(Level::Ok, "installed").with(working)
    })
}

pub fn store(_: &Shared) -> Result<Finding> {
    let file = folders::store_file()?;
    // No record has this id, so the write takes the lock and changes nothing.
    let write = LocalStore::open(&file, STORE_WAIT).and_then(|store| store.answer("", Answer::No));
    write.context("hooks approve nothing that they cannot record")?;
    Ok(Finding::new(Level::Ok, file.display().to_string()))
}
