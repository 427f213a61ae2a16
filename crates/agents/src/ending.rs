//! How a call ended.

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use toolgate_core::clip;
use toolgate_session::Ran;

use crate::event::{Event, Prose, part};
use crate::protocol::{Moment, Protocol};

const MOST_SUBJECT_CHARS: usize = 120;

pub enum Ending {
    Finished,
    Failed,
    /// A command failed with this code.
    ExitCode(i64),
    /// A command ended, and the agent does not say how.
    NotKnown,
}

/// The fields by which a `tool_response` tells of a failure.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    error: Option<IgnoredAny>,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
struct Plan {
    #[serde(alias = "summary")]
    plan: Value,
}

/// An agent's report of a call, as the gate is told of it.
pub fn of(protocol: &dyn Protocol, moment: Moment, event: &Event<'_>) -> Result<Ran> {
    let ending = event.telling_params().is_in_background().then_some(Ending::NotKnown);
    let ending = ending.or(protocol.ending(event)).unwrap_or_else(|| usual(moment, event));
    let (success, words) = match ending {
        Ending::Finished => (Some(true), "finished".into()),
        Ending::Failed => (Some(false), "failed".into()),
        Ending::ExitCode(code) => (Some(false), format!("exit code {code}")),
        Ending::NotKnown => (None, "exit code not known".into()),
    };
    Ok(Ran {
        tool_id: protocol.tool_id(event)?,
        success,
        summary: Some(first_line(event).map_or(words.clone(), |line| format!("{line}: {words}"))),
        plan: plan_in(event),
        output: protocol.output(event).into(),
        subagent: event.agent_id.clone(),
        params: Some(event.input_key().into()),
        was_allowed: event.permission_mode().has_a_person() && protocol.has_run(event),
        is_interrupted: event.is_interrupt == Some(true),
    })
}

fn usual(moment: Moment, event: &Event<'_>) -> Ending {
    let is_error = |response: Response| response.error.is_some() || response.is_error == Some(true);
    if moment == Moment::AfterFailure || event.tool_response.and_then(part).is_some_and(is_error) {
        Ending::Failed
    } else {
        Ending::Finished
    }
}

/// The text that the agent has put to its user as a plan, or the steps that it has listed.
fn plan_in(event: &Event<'_>) -> Option<String> {
    let planners = ["ExitPlanMode", "exit_plan_mode", "update_plan"];
    event.tool_name().ok().filter(|tool| planners.contains(tool))?;
    let mut stated = [event.tool_response, event.tool_input].into_iter().flatten().filter_map(part);
    stated.find_map(|Plan { plan }| match plan {
        Value::String(text) => Some(text),
        Value::Array(steps) => {
            let steps: Vec<_> = steps.iter().filter_map(|one| one["step"].as_str()).collect();
            Some(steps.join("\n"))
        }
        _ => None,
    })
}

/// Only one line is kept, since the rest of a command is often a file's content.
fn first_line(event: &Event<'_>) -> Option<String> {
    let params = event.telling_params();
    let Prose(text) =
        params.command.or(params.file_path).or(params.pattern).or(params.url).or(params.query)?;
    let line =
        text.lines().map(str::trim).find(|line| !line.is_empty() && *line != "*** Begin Patch")?;
    Some(clip(line, MOST_SUBJECT_CHARS).into())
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
