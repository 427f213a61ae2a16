//! `toolgate doctor`.

mod fitness;
mod setup;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use crate::options::Shared;
use crate::terminal::{BAD, CAUTION, GOOD, printable};

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Ok,
    Warning,
    Failure,
}

struct Finding {
    level: Level,
    summary: String,
    details: Vec<String>,
}

impl Finding {
    fn new(level: Level, summary: impl Into<String>) -> Self {
        Finding { level, summary: summary.into(), details: Vec::new() }
    }

    fn with(mut self, details: impl IntoIterator<Item = impl ToString>) -> Self {
        self.details.extend(details.into_iter().map(|detail| detail.to_string()));
        self
    }
}

type Check = fn(&Shared) -> Result<Finding>;

const CHECKS: [(&str, Check); 4] = [
    ("policy", setup::policy),
    ("hooks", setup::hooks),
    ("store", setup::store),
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
