//! Calls that no agent has made, as a hook would see them at the start of a conversation here.

use anyhow::Result;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use toolgate_agents::Agent;
use toolgate_session::Asks;

use crate::{Call, Conversation, Request, Workspace};

pub fn of_command(agent: Agent, line: &str) -> Result<Request> {
    let tool = match agent {
        Agent::Gemini => "run_shell_command",
        Agent::ClaudeCode => "Bash",
        _ if cfg!(windows) => "PowerShell",
        _ => "Bash",
    };
    let mut request = of_tool(tool, &json!({"command": line}), Workspace::here()?.of_agent(agent))?;
    // Before a call, a Codex hook can ask nobody. Its sandbox is on unless the user turns it off.
    if agent == Agent::Codex {
        (request.host.asks, request.host.has_sandbox) = (Asks::Nobody, true);
    }
    Ok(request)
}

pub(crate) fn of_tool(tool_id: &str, params: &Value, workspace: Workspace) -> Result<Request> {
    let call = Call { tool_id: tool_id.into(), server: None, params: to_raw_value(params)? };
    Ok(Request::new(call, workspace, Conversation::in_memory()))
}
