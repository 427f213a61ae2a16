//! The command that makes a yes permanent, for the end of a question.

use super::{Bench, Plan, Reach};
use crate::flags::Flags;
use crate::{Door, OnRecord, Project, history};

/// It takes the steps that `toolgate allow` would, so there is no advice that would not work.
pub fn advice(door: Door, flags: &Flags, asked: &OnRecord) -> Option<String> {
    let record = history::local_record(&asked.id).ok()?;
    let root = history::root_of(&record)?;
    let bench = Bench::open(door, flags, &Reach::Project(Project::around(&root)), &root).ok()?;
    let Plan::Works(_) = bench.plan_for(&record).ok()? else { return None };
    let facts = bench.gate("").ok()?.facts(history::request_of(&record)).ok()?;
    let command = format!("`toolgate allow --id {}`", record.short_id());
    Some(match facts["language"].as_str() {
        Some("zh") => format!("如需以后不再询问，请在终端运行 {command}。"),
        _ => format!("To allow it for good, run {command} in a terminal."),
    })
}
