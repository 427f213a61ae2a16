//! A finished call in one line. Its output is never kept: it may hold secrets, or words aimed at the judge.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use toolgate_core::clip;

use super::event::{Event, Prose, part};
use crate::doors::hook::agent::{Agent, Moment};

const MOST_SUBJECT_CHARS: usize = 120;

#[derive(Clone, Serialize, Deserialize)]
pub struct ToolResult {
    tool_id: String,
    pub success: Option<bool>,
    summary: String,
}

/// The fields by which a `tool_response` tells of a failure.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    is_error: Option<bool>,
    #[serde(borrow)]
    llm_content: Option<&'a RawValue>,
}

impl ToolResult {
    pub fn of(agent: Agent, moment: Moment, event: &Event<'_>, tool_id: &str) -> ToolResult {
        let response: Response<'_> = event.tool_response.and_then(part).unwrap_or_default();
        let has_error = moment == Moment::AfterFailure
            || response.error.is_some()
            || response.is_error == Some(true);
        let (success, ending) = match exit_code(event, tool_id, &response) {
            Some(code) if code != 0 => (Some(false), format!("exit code {code}")),
            _ if has_error => (Some(false), "failed".into()),
            // Codex sends only a command's output. The judge must not take that for tests that passed.
            _ if agent == Agent::Codex && is_shell(tool_id) => (None, "exit code not known".into()),
            _ => (Some(true), "finished".into()),
        };
        let summary =
            subject(event).map_or(ending.clone(), |subject| format!("{subject}: {ending}"));
        ToolResult { tool_id: clip(tool_id, MOST_SUBJECT_CHARS).into(), success, summary }
    }
}

fn is_shell(tool_id: &str) -> bool {
    matches!(tool_id, "Bash" | "PowerShell")
}

/// Gemini CLI puts a shell's exit code after the output. The others put it first, if they send it.
fn exit_code(event: &Event<'_>, tool_id: &str, response: &Response<'_>) -> Option<i64> {
    let code_in = |line: &str| {
        let rest =
            ["Exit code", "Exit Code"].into_iter().find_map(|label| line.strip_prefix(label))?;
        rest.trim_start_matches(':').trim().parse().ok()
    };
    match tool_id {
        _ if is_shell(tool_id) => {
            code_in(part::<Prose>(event.error.or(event.tool_response)?)?.0.lines().next()?)
        }
        "run_shell_command" => {
            part::<Prose>(response.llm_content?)?.0.lines().rev().find_map(code_in)
        }
        _ => None,
    }
}

/// One line only: the rest of a command is often a file's content.
fn subject(event: &Event<'_>) -> Option<String> {
    let gist = event.gist();
    let Prose(text) = gist.command.or(gist.file_path).or(gist.pattern)?;
    let line =
        text.lines().map(str::trim).find(|line| !line.is_empty() && *line != "*** Begin Patch")?;
    Some(clip(line, MOST_SUBJECT_CHARS).into())
}
