//! Gemini CLI's hooks.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use toolgate_core::Stance;
use toolgate_session::Fingerprint;

use crate::ending::{self, Ending};
use crate::event::{Event, Prose, part};
use crate::protocol::{Moment, Protocol};
use crate::reply::Reply;

/// How the lines start by which a command's report tells that it did not run to its end.
const CUT_SHORT: [&str; 4] =
    ["Signal: ", "Command was ", "Command moved to background", "Command is running in background"];

pub struct Gemini;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShellResponse {
    llm_content: Prose,
}

impl Gemini {
    /// What the model is told of a shell command's run.
    fn shell_report(&self, event: &Event<'_>) -> Option<String> {
        let response = event
            .tool_response
            .filter(|_| self.tool_id(event).is_ok_and(|tool_id| tool_id == "run_shell_command"))?;
        part(response).map(|ShellResponse { llm_content }| llm_content.0)
    }
}

impl Protocol for Gemini {
    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("BeforeTool", Moment::BeforeCall),
            ("AfterTool", Moment::AfterCall),
            ("BeforeAgent", Moment::Prompt),
        ]
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(60)
    }

    /// Gemini CLI counts in milliseconds.
    fn timeout_setting(&self) -> u64 {
        self.patience().as_secs() * 1000
    }

    /// A shell's exit code comes after its output.
    fn ending(&self, event: &Event<'_>) -> Option<Ending> {
        let report = self.shell_report(event)?;
        let is_cut_short = |line: &str| CUT_SHORT.iter().any(|start| line.starts_with(start));
        let failure =
            report.lines().rev().find_map(ending::exit_code_in).and_then(Ending::of_exit_code);
        failure.or_else(|| report.lines().any(is_cut_short).then_some(Ending::NotKnown))
    }

    fn output(&self, event: &Event<'_>) -> Fingerprint {
        let Some(report) = self.shell_report(event) else { return event.output() };
        let lines = report.lines().filter(|line| !line.starts_with("Process Group PGID: "));
        Fingerprint::of(&lines.collect::<Vec<_>>())
    }

    fn reply(&self, _moment: Moment, stance: Stance, reason: &str) -> Reply {
        Reply::Json(match stance {
            Stance::Approve => json!({"decision": "allow", "reason": reason}),
            Stance::Ask => json!({"decision": "ask", "reason": reason, "systemMessage": reason}),
            Stance::Deny => json!({"decision": "deny", "reason": reason}),
        })
    }
}
