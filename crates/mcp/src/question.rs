//! The form that asks a person about a call.

use std::time::Duration;

use rmcp::model::{ElicitResult, ElicitationAction};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate_core::Review;
use toolgate_sandbox::printable;
use toolgate_store::approvals::Answer;

use crate::params::Arguments;

pub const METHOD: &str = "elicitation/create";
pub const TIME_TO_ANSWER: Duration = Duration::from_secs(15 * 60);
/// Each argument is cut on its own, so that a long one cannot push another out of view.
const SHOWN_CHARS: usize = 2000;

/// The params of the request for a form. A call that `has_waited` was allowed before, but not over all
/// that is held against it now.
pub fn form(
    tool: &str,
    arguments: &Arguments,
    review: &Review,
    has_waited: bool,
    advice: Option<String>,
) -> Value {
    let mut lines = vec![format!("toolgate: may the agent call {}?", json!(tool)), String::new()];
    for (name, value) in arguments {
        lines.push(shortened(format!("{}: {}", json!(name), value.text())));
    }
    lines.push(String::new());
    if has_waited {
        lines.push("A new objection came up while this call was waiting.".into());
    }
    // A yes covers every objection, so none may be missing, whatever the reason leaves out.
    let reason = &review.decision.reason;
    let objections = review.objections.iter().map(|objection| &objection.message);
    lines.push(reason.clone());
    lines.extend(objections.filter(|message| !reason.contains(*message)).cloned());
    lines.extend(advice);
    let message = lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
    // A client may accept a form without fields on its own, so the person has to tick one.
    let approve = json!({ "type": "boolean", "title": "Run this call", "default": false });
    let schema =
        json!({ "type": "object", "properties": { "approve": approve }, "required": ["approve"] });
    json!({ "message": message, "requestedSchema": schema })
}

fn shortened(line: String) -> String {
    let Some((end, _)) = line.char_indices().nth(SHOWN_CHARS) else { return line };
    format!("{} [{} more characters are not shown]", &line[..end], line[end..].chars().count())
}

/// A form that was dismissed, or whose result cannot be read, holds no answer.
pub fn answer_in(result: &Value) -> Option<Answer> {
    let result = ElicitResult::deserialize(result).ok()?;
    match (result.action, result.content) {
        (ElicitationAction::Accept, Some(content)) if content["approve"] == true => {
            Some(Answer::Yes)
        }
        (ElicitationAction::Accept | ElicitationAction::Decline, _) => Some(Answer::No),
        _ => None,
    }
}
