//! What a door hands to the desk, and the `tinadec.approval_request.v1` that is made of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolgate_core::history;
use toolgate_sandbox::{Gate, deciding};

use crate::{Evidence, Workspace};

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
    pub call: Call,
    pub workspace: Workspace,
    pub evidence: Evidence,
    /// The `tools/list` result of the MCP server that the door stands in front of.
    pub server_tools: Option<Arc<str>>,
    /// The door can put a question about this call to a person.
    pub can_ask: bool,
}

#[derive(Serialize)]
struct Blocks<'a> {
    request_id: Option<&'a str>,
    tool_call: &'a Call,
    #[serde(flatten)]
    history: &'a history::Evidence,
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
    /// The request as the gate reads it, with the branch that is checked out at this moment.
    pub(crate) fn to_json(&self, gate_paths: &[String]) -> Result<String> {
        match &self.evidence {
            Evidence { history, is_answer_lost: true, .. } => {
                self.json_with(&history.clone().without_answers(), gate_paths)
            }
            Evidence { history, .. } => self.json_with(history, gate_paths),
        }
    }

    /// The same, for this gate. Its question promises a memory whenever a request lists earlier
    /// answers, so where no new one can be kept they are listed only if they spare the question.
    pub(crate) fn to_json_for(&self, gate: &Gate, gate_paths: &[String]) -> Result<String> {
        let Evidence { history, is_answer_lost, .. } = &self.evidence;
        if *is_answer_lost && history.has_answers() {
            let json = self.json_with(history, gate_paths)?;
            if deciding::by_rules(gate, &json).decision.is_approved() {
                return Ok(json);
            }
        }
        self.to_json(gate_paths)
    }

    fn json_with(&self, history: &history::Evidence, gate_paths: &[String]) -> Result<String> {
        Ok(serde_json::to_string(&Blocks {
            request_id: self.id.as_deref(),
            tool_call: &self.call,
            history,
            user_policy: json!({"language": sys_locale::get_locale()}),
            caller: self.workspace.caller(gate_paths),
            workspace: self.workspace.surroundings(&self.evidence),
        })?)
    }
}
