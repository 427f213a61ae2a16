//! The hooks of GitHub Copilot CLI.
//!
//! Its own events have no name, and spell their fields in camel case. To a hook that it has borrowed
//! it sends them much as Claude Code does, and so does VS Code, which reads Copilot's hooks.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;
use toolgate_core::Stance;
use toolgate_session::Fingerprint;

use crate::Heading;
use crate::ending::Ending;
use crate::event::{Event, Prose, part};
use crate::fields::Fields;
use crate::protocol::{Layout, Moment, Protocol, SHELL};
use crate::reply::{Reply, word_for};

const BEFORE: &str = "preToolUse";
const AFTER: &str = "postToolUse";
const FAILED: &str = "postToolUseFailure";
const PROMPT: &str = "userPromptSubmitted";
/// Other servers' tools keep their names, in which no mark shows where the server's name ends.
const BUILT_IN_SERVER: &str = "github-mcp-server";

/// A subagent has a session of its own, but belongs to the conversation of its parent.
const FIELDS: [(&str, &str); 7] = [
    ("sessionId", "session_id"),
    ("parentAgentId", "session_id"),
    ("agentId", "agent_id"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolResult", "tool_response"),
    ("tool_result", "tool_response"),
];

/// Copilot's tools, by the names that policies know.
const TOOLS: &[(&str, &str)] = &[
    ("bash", SHELL),
    ("powershell", "PowerShell"),
    ("read_bash", "BashOutput"),
    ("list_bash", "BashOutput"),
    ("stop_bash", "KillShell"),
    ("read_powershell", "BashOutput"),
    ("list_powershell", "BashOutput"),
    ("stop_powershell", "KillShell"),
    ("view", "Read"),
    ("create", "Write"),
    ("edit", "Edit"),
    ("grep", "Grep"),
    ("rg", "Grep"),
    ("glob", "Glob"),
    ("web_fetch", "WebFetch"),
    ("web_search", "WebSearch"),
    ("task", "Task"),
    ("read_agent", "TaskOutput"),
    ("list_agents", "ListAgents"),
    ("write_agent", "SendMessage"),
    ("skill", "Skill"),
    ("tool_search_tool", "ToolSearch"),
    ("report_intent", "TodoWrite"),
    ("update_todo", "TodoWrite"),
    // It keeps the session's to-do list, and Copilot lets it reach no file.
    ("sql", "TodoWrite"),
];

pub struct Copilot;

#[derive(Deserialize)]
struct ToolResult {
    #[serde(rename = "textResultForLlm", alias = "text_result_for_llm")]
    text: Prose,
}

/// For some models, one tool does the work of three, and its `command` says which.
fn tool_of(event: &Fields) -> String {
    let tool = event.text("tool_name").unwrap_or_default();
    if tool != "str_replace_editor" {
        return tool;
    }
    let command = event.get::<Fields>("tool_input").and_then(|input| input.text("command"));
    command.filter(|name| name == "view" || name == "create").unwrap_or_else(|| "edit".into())
}

/// A command's output, and its exit code if it has ended.
fn shell_report(event: &Event<'_>) -> Option<(String, i64)> {
    let response =
        event.tool_response.filter(|_| event.tool_name().is_ok_and(|name| name == SHELL));
    let ToolResult { text: Prose(text) } = part(response?)?;
    let (output, last_line) = text.rsplit_once("<shellId: ")?;
    let (_, code) = last_line.strip_suffix('>')?.split_once(" completed with exit code ")?;
    Some((output.into(), code.parse().ok()?))
}

impl Protocol for Copilot {
    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            (BEFORE, Moment::BeforeCall),
            (AFTER, Moment::AfterCall),
            (FAILED, Moment::AfterFailure),
            (PROMPT, Moment::Prompt),
        ]
    }

    /// Its default of 30 seconds would leave a judge too little.
    fn patience(&self) -> Duration {
        Duration::from_secs(120)
    }

    fn layout(&self) -> Layout {
        Layout::Flat
    }

    fn event_name<'a>(&self, heading: &'a Heading) -> Option<&'a str> {
        let by_key =
            [("toolResult", AFTER), ("error", FAILED), ("toolName", BEFORE), ("prompt", PROMPT)];
        match heading.valid_name() {
            Some("UserPromptSubmit") => Some(PROMPT),
            Some(name) => Some(name),
            None => by_key.into_iter().find(|(key, _)| heading.has(key)).map(|(_, name)| name),
        }
    }

    fn translate<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let mut event = Fields::of_event(bytes)?;
        FIELDS.into_iter().for_each(|(own, common)| event.rename(own, common));
        event.unwrap_json("tool_input");
        let tool = tool_of(&event);
        let of_github = tool.strip_prefix(BUILT_IN_SERVER).and_then(|rest| rest.strip_prefix('-'));
        if let ("apply_patch" | "Edit", Some(patch)) = (&*tool, event.text("tool_input")) {
            event.set("tool_name", &"apply_patch")?;
            event.set("tool_input", &json!({"command": patch}))?;
        } else if let Some((_, known_as)) = TOOLS.iter().find(|(own, _)| *own == tool) {
            event.set("tool_name", known_as)?;
        } else if let Some(name) = of_github {
            event
                .set("mcp_context", &json!({"server_name": BUILT_IN_SERVER, "tool_name": name}))?;
        }
        event.to_bytes().map(Cow::Owned)
    }

    fn is_from_user(&self, event: &Event<'_>) -> bool {
        event.agent_id.is_none()
            && !event.prompt_text().trim_start().starts_with("<system_notification>")
    }

    fn ending(&self, event: &Event<'_>) -> Option<Ending> {
        let is_command = event.tool_name().ok()? == SHELL && event.error.is_none();
        is_command.then(|| match shell_report(event) {
            Some((_, code)) => Ending::of_exit_code(code).unwrap_or(Ending::Finished),
            None => Ending::NotKnown,
        })
    }

    fn output(&self, event: &Event<'_>) -> Fingerprint {
        let Some((output, code)) = shell_report(event) else { return event.output() };
        Fingerprint::of(&[&output, &code.to_string()])
    }

    /// Copilot CLI reads the answer at the top, and VS Code the one inside.
    fn reply(&self, _moment: Moment, stance: Stance, reason: &str) -> Reply {
        let word = word_for(stance);
        let answer = json!({"permissionDecision": word, "permissionDecisionReason": reason});
        let (mut top, mut inside) = (answer.clone(), answer);
        inside["hookEventName"] = "PreToolUse".into();
        top["hookSpecificOutput"] = inside;
        Reply::Json(top)
    }
}
