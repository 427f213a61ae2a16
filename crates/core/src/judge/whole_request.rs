//! The question as Tinadec's own approval model takes it: the request itself, with nothing cut.

use super::escape::to_inert_json;
use super::{budget, findings};
use crate::assess::Case;
use crate::json::{EMPTY_OBJECT, Json};

const FINDINGS: &str = "gate_findings";

/// The request in at most `tokens`, with what the policy and the gate add to it.
pub fn within(case: &Case<'_>, tokens: usize) -> Option<String> {
    let request = case.request;
    let mut whole = request.tree.cloned().unwrap_or_else(|| {
        let id = with(&EMPTY_OBJECT, "tool_id", text(request.tool.id));
        with(&EMPTY_OBJECT, "tool_call", with(&id, "params", request.params().clone()))
    });
    let notes = (!case.notes.is_empty()).then(|| ("notes", text(&case.notes.join("\n"))));
    let hints = (!case.policy.hints.is_empty())
        .then(|| ("auto_approve_hints", Json::List(case.hints().map(text).collect())));
    for (key, value) in notes.into_iter().chain(hints) {
        let user_policy = with(whole.get("user_policy").unwrap_or(&EMPTY_OBJECT), key, value);
        whole = with(&whole, "user_policy", user_policy);
    }
    // Only the gate may speak under this key.
    let warnings = findings::warnings(case);
    if !warnings.is_empty() || whole.get(FINDINGS).is_some() {
        whole =
            with(&whole, FINDINGS, Json::List(warnings.iter().map(|line| text(line)).collect()));
    }
    to_inert_json(&whole).filter(|question| budget::fits(question, tokens))
}

fn text<'a>(text: &str) -> Json<'a> {
    Json::Text(text.to_owned().into())
}

/// The object with this member, which keeps its place if it was there.
fn with<'a>(object: &Json<'a>, key: &'a str, value: Json<'a>) -> Json<'a> {
    let mut members = object.members().to_vec();
    match members.iter_mut().find(|(name, _)| name == key) {
        Some((_, old)) => *old = value,
        None => members.push((key.into(), value)),
    }
    Json::Object(members)
}
