//! `toolgate doctor`.

use std::collections::HashSet;
use std::env;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use toolgate_agents::{Agent, Mode};
use toolgate_local::flags::Flags;
use toolgate_local::hook::install::installations;
use toolgate_local::measure::checkup::{self, Finding, Level};
use toolgate_local::measure::fitness;
use toolgate_sandbox::printable;

use crate::commands::hooks::Hooks;
use crate::terminal::{BAD, CAUTION, GOOD};

type Check = fn(&Flags) -> Result<Finding>;

/// The flags that a check depends on. It runs once for each value that they have among the hooks, and
/// not at all for None.
type Subject = fn(&Flags) -> Option<String>;

const ONCE: Subject = |_| Some(String::new());

const CHECKS: [(&str, Check, Subject); 7] = [
    ("cache", checkup::cache, |flags| Some(format!("{:?}", flags.component))),
    ("server", checkup::server, |flags| flags.server.clone()),
    ("policy", checkup::policy, |flags| {
        Some(format!("{:?}", ([&flags.policy, &flags.manifest, &flags.profile], &flags.server)))
    }),
    ("hooks", hooks, ONCE),
    ("store", checkup::store, ONCE),
    ("state", checkup::state, ONCE),
    ("judge", fitness::check, |flags| {
        let digest = flags.model_choice().ok().flatten().map(|choice| choice.digest());
        flags.server.is_none().then(|| format!("{digest:?}"))
    }),
];

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let mut exit = ExitCode::SUCCESS;
    for (name, finding) in findings(flags) {
        let finding = finding.unwrap_or_else(Finding::from);
        print_finding(name, &finding)?;
        if finding.level == Level::Failure {
            exit = ExitCode::FAILURE;
        }
    }
    Ok(exit)
}

pub fn print_finding(name: &str, finding: &Finding) -> Result<()> {
    let mut out = anstream::stdout();
    let (style, label) = match finding.level {
        Level::Ok => (GOOD, "ok  "),
        Level::Warning => (CAUTION, "warn"),
        Level::Failure => (BAD, "FAIL"),
    };
    writeln!(out, "{style}{label}{style:#}  {name:<6}  {}", printable(&finding.summary))?;
    for detail in &finding.details {
        writeln!(out, "{:14}{}", "", printable(detail))?;
    }
    Ok(())
}

/// Each check, under the flags that the hooks were installed with.
fn findings(typed: &Flags) -> impl Iterator<Item = (&'static str, Result<Finding>)> {
    let hooks = Hooks::of_all(&env::current_dir().unwrap_or_default(), &Agent::ALL, typed);
    let mut set_ups: Vec<_> = hooks.iter().flatten().map(|hooks| hooks.flags.clone()).collect();
    let wrong_flags = hooks.err().map(|error| ("flags", Err(error)));
    if set_ups.is_empty() {
        set_ups.push(typed.clone());
    }
    wrong_flags.into_iter().chain(CHECKS.into_iter().flat_map(move |(name, check, subject)| {
        let mut seen = HashSet::new();
        let is_new = move |flags: &Flags| subject(flags).is_some_and(|flags| seen.insert(flags));
        set_ups.clone().into_iter().filter(is_new).map(move |flags| (name, check(&flags)))
    }))
}

fn hooks(_: &Flags) -> Result<Finding> {
    let project = env::current_dir()?;
    let (mut working, mut watching, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for agent in Agent::ALL {
        let found = installations(agent, &project);
        faults.extend(found.as_ref().err().map(|error| format!("{}: {error:#}", agent.title())));
        for hook in found.unwrap_or_default() {
            let place = format!("{}: {}", agent.title(), hook.file.display());
            let in_use = hook.faults.is_empty().then(|| hook.try_out()).flatten();
            faults
                .extend(hook.faults.iter().chain(&in_use).map(|fault| format!("{place}: {fault}")));
            match hook.mode {
                Mode::Guard => working.push(place),
                Mode::Watch => watching.push(format!(
                    "{place} only watches. To turn the gate on: {}",
                    hook.scope.command(agent, Mode::Guard)
                )),
            }
        }
    }
    Ok(if !faults.is_empty() {
        Finding::new(
            Level::Failure,
            "an agent may run calls past the gate, or have them all blocked",
        )
        .with(faults)
    } else if !watching.is_empty() {
        Finding::new(Level::Warning, "a watching hook stops no call").with(watching).with(working)
    } else if working.is_empty() {
        Finding::new(
            Level::Warning,
            "none installed; for a coding agent, run `toolgate install AGENT`",
        )
    } else {
        Finding::new(Level::Ok, "installed").with(working)
    })
}
