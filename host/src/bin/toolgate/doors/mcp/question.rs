//! The form that asks a person about a call.

use std::time::Duration;

use rmcp::model::{CustomRequest, ElicitResult, ElicitationAction};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::Decision;

use crate::terminal::printable;

pub const TIME_TO_ANSWER: Duration = Duration::from_secs(15 * 60);
/// Each argument is cut on its own, so that a long one cannot push another out of view.
const SHOWN_CHARS: usize = 2000;

pub fn about(tool: &str, arguments: &Value, decision: &Decision) -> CustomRequest {
    let mut lines = vec![format!("toolgate: may the agent call {}?", json!(tool)), String::new()];
    for (name, value) in arguments.as_object().into_iter().flatten() {
        lines.push(shortened(format!("{}: {value}", json!(name))));
    }
    lines.extend([String::new(), decision.reason.clone()]);
    let message =
        lines.iter().map(|line| printable(line).to_string()).collect::<Vec<_>>().join("\n");
    // A client may accept a form without fields on its own, so the person has to tick one.
    let approve = json!({ "type": "boolean", "title": "Run this call", "default": false });
    let schema =
        json!({ "type": "object", "properties": { "approve": approve }, "required": ["approve"] });
    CustomRequest::new(
        "elicitation/create",
        Some(json!({ "message": message, "requestedSchema": schema })),
    )
}

fn shortened(line: String) -> String {
    match line.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!(
            "{} [{} more characters are not shown]",
            &line[..end],
            line[end..].chars().count()
        ),
        None => line,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    /// The form was dismissed, failed or timed out.
    None,
}

impl Answer {
    pub fn read(result: &Value) -> Self {
        match ElicitResult::deserialize(result).map(|result| (result.action, result.content)) {
            Ok((ElicitationAction::Accept, Some(content))) if content["approve"] == true => {
                Answer::Yes
            }
            Ok((ElicitationAction::Accept | ElicitationAction::Decline, _)) => Answer::No,
            _ => Answer::None,
        }
    }
}
