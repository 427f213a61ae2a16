//! `toolgate doctor`.

use std::env;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use crate::desk::Agent;
use crate::desk::measure::checkup::{self, Finding, Level};
use crate::desk::measure::fitness;
use crate::doors::hook::install::installations;
use crate::options::Shared;
use crate::terminal::{BAD, CAUTION, GOOD, printable};

type Check = fn(&Shared) -> Result<Finding>;

const CHECKS: [(&str, Check); 6] = [
    ("cache", checkup::cache),
    ("policy", checkup::policy),
    ("hooks", hooks),
    ("store", checkup::store),
    ("state", checkup::state),
    ("judge", fitness::check),
];

pub fn run(shared: &Shared) -> Result<ExitCode> {
    let mut out = anstream::stdout();
    let mut exit = ExitCode::SUCCESS;
    for (name, check) in CHECKS {
        let finding = check(shared)
            .unwrap_or_else(|error| Finding::new(Level::Failure, format!("{error:#}")));
        let (style, label) = match finding.level {
            Level::Ok => (GOOD, "ok  "),
            Level::Warning => (CAUTION, "warn"),
            Level::Failure => (BAD, "FAIL"),
        };
        writeln!(out, "{style}{label}{style:#}  {name:<6}  {}", printable(&finding.summary))?;
        for detail in &finding.details {
            writeln!(out, "{:14}{}", "", printable(detail))?;
        }
        if finding.level == Level::Failure {
            exit = ExitCode::FAILURE;
        }
    }
    Ok(exit)
}

fn hooks(_: &Shared) -> Result<Finding> {
    let project = env::current_dir()?;
    let (mut working, mut faults) = (Vec::new(), Vec::new());
    for agent in Agent::ALL {
        match installations(agent, &project) {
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
