//! What a door hands to the gate, and the `tinadec.approval_request.v1` that is made of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolgate_session::{Asks, Host, Keeps};

use crate::{Conversation, Workspace};

/// One use of one tool.
#[derive(Clone, Serialize)]
pub struct Call {
    /// The tool's name as policies spell it.
    pub tool_id: String,
    /// The MCP server that has the tool, where the agent names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// These stay raw, so that the gate sees duplicate keys and big numbers as they were written.
    pub params: Box<RawValue>,
}

/// A call, with all that its door knows about it.
#[derive(Clone)]
pub struct Request {
    /// The agent's own id for the call.
    pub id: Option<String>,
    /// What all the events of this call have in common.
    pub key: String,
    pub call: Call,
    pub workspace: Workspace,
    pub conversation: Conversation,
    /// The `tools/list` result of the MCP server that the door stands in front of.
    pub server_tools: Option<Arc<str>>,
    /// What the door can do about this call. The judge and the inbox are added from the flags.
    pub host: Host,
}

#[derive(Serialize)]
struct Blocks<'a> {
    request_id: Option<&'a str>,
    tool_call: &'a Call,
    user_policy: Value,
    caller: Value,
    workspace: Value,
}

impl Call {
    /// A request with nothing but the call in it, for the record of a door that got no further.
    pub(crate) fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&BTreeMap::from([("tool_call", self)]))?)
    }
}

impl Request {
    /// For a door that holds the call, and so can ask a person itself.
    pub fn new(call: Call, workspace: Workspace, conversation: Conversation) -> Request {
        let host = Host { asks: Asks::Person, keeps: Keeps::Answers, ..Host::default() };
        let key = hex::encode(toolgate_sandbox::new_decision_id());
        Request { id: None, key, call, workspace, conversation, server_tools: None, host }
    }

    /// The request as the gate reads it, with the branch that is checked out at this moment.
    pub(crate) fn to_json(&self, gate_paths: &[String]) -> Result<String> {
        Ok(serde_json::to_string(&Blocks {
            request_id: self.id.as_deref(),
            tool_call: &self.call,
            user_policy: json!({"language": sys_locale::get_locale()}),
            caller: self.workspace.caller(gate_paths),
            workspace: self.workspace.surroundings(),
        })?)
    }
}
