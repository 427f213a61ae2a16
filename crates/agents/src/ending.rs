//! How a call ended.

use serde_json::value::RawValue;

use crate::event::{Prose, part};

pub enum Ending {
    Finished,
    Failed,
    /// A command failed with this code.
    ExitCode(i64),
    /// A command ended, and the agent does not say how.
    NotKnown,
}

impl Ending {
    /// None for 0, which says too little: a command's own output can hold such a line.
    pub(crate) fn of_exit_code(code: i64) -> Option<Ending> {
        (code != 0).then_some(Ending::ExitCode(code))
    }
}

/// The failure that the first line of a command's report tells of.
pub(crate) fn leading_exit_code(report: &RawValue) -> Option<Ending> {
    Ending::of_exit_code(exit_code_in(part::<Prose>(report)?.0.lines().next()?)?)
}

pub(crate) fn exit_code_in(line: &str) -> Option<i64> {
    let rest = ["Exit code", "Exit Code"].into_iter().find_map(|label| line.strip_prefix(label))?;
    rest.trim_start_matches(':').trim().parse().ok()
}
