//! Puts shell lines to the real core, for a project in `/home/dev/app`. The lines are data:
//! nothing here starts a shell.
#![allow(dead_code, reason = "each test program uses a part of this module")]

use serde_json::json;
use toolgate_core::{Policy, Source, Stance, Step, Trust};

const SHELL_CRATE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shell");

/// Who settles a line, from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Settled {
    Approved,
    ByJudge,
    ByPerson,
    Denied,
}

/// The `coding` preset, with these further settings. Its routine groups are off, so that any path
/// outside the project and any use of the network shows as a stop.
pub fn coding(settings: &str) -> Policy {
    with_routine_groups(&format!("routine.all = false\n{settings}"))
}

/// The same with the groups on, as users have it.
pub fn with_routine_groups(settings: &str) -> Policy {
    let text = format!("extends = 'coding'\n{settings}");
    Policy::load(&[Source { kind: "policy".into(), name: "test".into(), text }]).unwrap()
}

pub fn settle(policy: &Policy, line: &str) -> Settled {
    let request = json!({
        "tool_call": { "tool_id": "Bash", "params": { "command": line } },
        "caller": { "workspace_root": "/home/dev/app", "home": "/home/dev" },
    });
    match policy.begin(&request.to_string(), Trust::Full, [0; 16]) {
        Step::Judge(_) => Settled::ByJudge,
        Step::Decided(decision) => match Stance::of(&decision) {
            Stance::Approve => Settled::Approved,
            Stance::Ask => Settled::ByPerson,
            Stance::Deny => Settled::Denied,
        },
    }
}

/// The text of all the tables.
pub fn tables() -> String {
    let files = std::fs::read_dir(format!("{SHELL_CRATE}/tables")).unwrap();
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect()
}

/// The examples in the tables that start with `ok` or with `no`.
pub fn examples(verdict: &str) -> Vec<String> {
    let start = format!("  {verdict} ");
    tables().lines().filter_map(|line| line.strip_prefix(&start)).map(String::from).collect()
}

/// A file of `tests/lines/` has one command line a line, with `⏎` for a line break.
pub fn lines(name: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{SHELL_CRATE}/tests/lines/{name}.txt")).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.replace('⏎', "\n")).collect()
}
