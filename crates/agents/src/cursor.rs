//! Cursor's hooks.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate_core::Stance;

use crate::ending::Ending;
use crate::event::{Event, Prose, part};
use crate::fields::Fields;
use crate::protocol::{Layout, Moment, Protocol, SHELL};
use crate::reply::{FolderUnknown, Reply, word_for};

const ANY_TOOL: &str = "preToolUse";
const SHELL_COMMAND: &str = "beforeShellExecution";
const MCP_CALL: &str = "beforeMCPExecution";
const MCP_PREFIX: &str = "MCP:";
const CANNOT_ASK: &str = "This needs the user, whom this hook of Cursor's cannot ask. Do not work \
                          around it: tell them, so that they can do it or allow it in their \
                          toolgate policy. After `toolgate install cursor`, they are asked about \
                          shell commands.";

/// Cursor's tools, by the names that policies know.
const TOOLS: [(&str, &str); 6] = [
    ("Shell", SHELL),
    ("Delete", SHELL),
    ("List", "LS"),
    ("ReadLints", "LSP"),
    ("Fetch", "WebFetch"),
    ("ListMcpResources", "ListMcpResourcesTool"),
];

pub struct Cursor;

#[derive(Serialize)]
struct ShellInput<T> {
    command: T,
}

#[derive(Deserialize)]
struct ShellOutput {
    output: Prose,
}

impl Protocol for Cursor {
    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            (ANY_TOOL, Moment::BeforeCall),
            (SHELL_COMMAND, Moment::BeforeShellCommand),
            (MCP_CALL, Moment::BeforeCall),
            ("postToolUse", Moment::AfterCall),
            ("postToolUseFailure", Moment::AfterFailure),
            ("beforeSubmitPrompt", Moment::Prompt),
        ]
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(60)
    }

    fn layout(&self) -> Layout {
        Layout::Flat
    }

    fn failure_setting(&self) -> Option<(&'static str, Value)> {
        Some(("failClosed", true.into()))
    }

    fn translate<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let mut event = Fields::of_event(bytes)?;
        event.rename("conversation_id", "session_id");
        event.rename("tool_output", "tool_response");
        event.rename("sandbox", "is_sandboxed");
        event.rename("error_message", "error");
        event.unwrap_json("tool_input");
        event.unwrap_json("tool_response");
        name_the_tool(&mut event)?;
        translate_the_call(&mut event)?;
        if event.text("cwd").is_none() {
            let roots: Vec<String> = event.get("workspace_roots").unwrap_or_default();
            event.set("cwd", &roots.first())?;
        }
        event.to_bytes().map(Cow::Owned)
    }

    /// Cursor sends a second event for these calls, which can ask or names the server. It sends
    /// none to a hook that it has borrowed.
    fn is_no_call(&self, _moment: Moment, event: &Event<'_>) -> bool {
        event.has_second_event && !event.is_borrowed
    }

    /// With `failClosed`, silence blocks the call.
    fn no_opinion(&self) -> Reply {
        Reply::Json(json!({}))
    }

    /// Before any other call, Cursor takes `ask` for `allow`.
    fn cannot_ask(&self, moment: Moment) -> Option<&'static str> {
        (moment != Moment::BeforeShellCommand).then_some(CANNOT_ASK)
    }

    /// Cursor has no sandbox where it runs everything unasked, so a command in one shows that its
    /// approvals are on.
    fn has_sandbox(&self, moment: Moment, event: &Event<'_>) -> bool {
        self.cannot_ask(moment).is_some()
            && event.is_sandboxed == Some(true)
            && event.tool_name().is_ok_and(|tool| tool != SHELL)
    }

    /// Cursor reports a command that the person has refused as a failure, or as a silent success.
    fn has_run(&self, event: &Event<'_>) -> bool {
        let output = event.tool_response.and_then(part::<ShellOutput>);
        output.is_some_and(|ShellOutput { output }| !output.0.is_empty())
    }

    /// A command that has not ended is reported with the exit code 0.
    fn ending(&self, event: &Event<'_>) -> Option<Ending> {
        (event.tool_name().ok()? == SHELL && event.error.is_none()).then_some(Ending::NotKnown)
    }

    fn notice_key(&self) -> &'static str {
        "user_message"
    }

    fn reply(&self, _: Moment, stance: Stance, reason: &str) -> Reply {
        let word = word_for(stance);
        if stance == Stance::Approve {
            return Reply::Json(json!({"permission": word}));
        }
        Reply::Json(json!({"permission": word, "user_message": reason, "agent_message": reason}))
    }
}

/// Gives the events of a shell command and of an MCP call the form of those around any tool.
fn name_the_tool(event: &mut Fields) -> Result<()> {
    let name = event.text("hook_event_name").unwrap_or_default();
    if name.eq_ignore_ascii_case(SHELL_COMMAND) {
        let command = event.take("command").context("the event has no `command`")?;
        event.set("tool_name", &"Shell")?;
        event.set("tool_input", &ShellInput { command })?;
    } else if name.eq_ignore_ascii_case(MCP_CALL) {
        let tool = event.text("tool_name").context("the event has no `tool_name`")?;
        event.set("tool_name", &format!("{MCP_PREFIX}{tool}"))?;
        if let Some(server) = event.text("mcp_server_name") {
            event.set("mcp_context", &json!({"server_name": server, "tool_name": tool}))?;
        }
    } else if let Some(tool) = event.text("tool_name") {
        event.set("has_second_event", &(tool == "Shell" || tool.starts_with(MCP_PREFIX)))?;
    }
    Ok(())
}

fn translate_the_call(event: &mut Fields) -> Result<()> {
    let (Some(tool), Some(mut input)) =
        (event.text("tool_name"), event.get::<Fields>("tool_input"))
    else {
        return Ok(());
    };
    if let Some((_, known_as)) = TOOLS.iter().find(|(own, _)| *own == tool) {
        event.set("tool_name", known_as)?;
    }
    match &*tool {
        // The events around one command must agree, and not all have its id or its time-out.
        "Shell" => {
            let folder = input.text("cwd").or_else(|| input.text("working_directory"));
            if let Some(folder) = folder {
                event.set("cwd", &folder)?;
            }
            let named = event.text("cwd").map(full_path).transpose()?;
            event.set("kept_shell", &json!({"is_folder_named": named.is_some()}))?;
            event.take("tool_use_id");
            event.set("tool_input", &ShellInput { command: input.take("command") })
        }
        "Delete" => {
            let file = input.text("file_path").context("the call has no `file_path`")?;
            let command = shlex::try_join(["rm", "--", &full_path(file)?])?;
            event.set("tool_input", &ShellInput { command })
        }
        // With that parameter it writes a file, so it keeps its name and is rated as no read.
        "FetchMcpResource" if input.text("download_path").is_none() => {
            event.set("tool_name", &"ReadMcpResourceTool")
        }
        "List" | "Grep" => {
            input.rename("file_path", "path");
            event.set("tool_input", &input)
        }
        _ => Ok(()),
    }
}

/// Cursor reads `~` and `file:` in a path, and does not start each relative one at the same folder.
fn full_path(path: String) -> Result<String, FolderUnknown> {
    if Path::new(&path).is_absolute() { Ok(path) } else { Err(FolderUnknown::PartialPath) }
}
