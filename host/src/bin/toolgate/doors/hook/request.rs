//! An event as a `tinadec.approval_request.v1`.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::conversation::Conversation;
use super::event::Event;
use super::workspace;
use crate::desk::policies::gate_paths;
use crate::doors::hook::agent::Agent;
use crate::options::Shared;

pub struct Call<'a> {
    pub agent: Agent,
    pub event: &'a Event<'a>,
    pub tool_id: &'a str,
    pub root: &'a Path,
    pub cwd: &'a Path,
}

#[derive(Serialize)]
struct Request<'a> {
    request_id: Option<&'a str>,
    tool_call: ToolCall<'a>,
    task_context: Value,
    session_evidence: Value,
    caller: Value,
}

#[derive(Serialize)]
struct ToolCall<'a> {
    tool_id: &'a str,
    params: &'a RawValue,
}

impl Call<'_> {
    pub fn request(&self, conversation: &Conversation, shared: &Shared) -> Result<String> {
        let params = self.event.tool_input.context("the event has no `tool_input`")?;
        let request = Request {
            request_id: self.event.tool_use_id.as_deref(),
            tool_call: ToolCall { tool_id: self.tool_id, params },
            task_context: json!({"goal": conversation.goal}),
            session_evidence: json!({
                "recent_tool_results": conversation.results,
                "loop_guard": {"repeat_call_count": conversation.repeats},
                "consecutive_failures": conversation.failures,
            }),
            caller: self.caller(shared)?,
        };
        Ok(serde_json::to_string(&request)?)
    }

    fn caller(&self, shared: &Shared) -> Result<Value> {
        let plans = workspace::plans_folder(self.agent, self.tool_id, self.event);
        let is_planning = self
            .event
            .permission_mode
            .as_deref()
            .is_some_and(|mode| mode.eq_ignore_ascii_case("plan"));
        Ok(json!({
            "workspace_root": plans.as_deref().unwrap_or(self.root).to_string_lossy(),
            "cwd": plans.as_deref().unwrap_or(self.cwd).to_string_lossy(),
            "home": env::home_dir().as_deref().map(Path::to_string_lossy),
            "current_branch": workspace::current_branch(self.cwd),
            "permission_level": (is_planning && plans.is_none()).then_some("read_only"),
            "gate_paths": gate_paths(shared)?,
        }))
    }
}
