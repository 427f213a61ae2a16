//! The question as Tinadec's own approval model takes it: the request itself, with nothing cut.

use bumpalo::Bump;

use super::escape::to_inert_json;
use super::{budget, findings};
use crate::assess::Case;
use crate::json::{EMPTY_OBJECT, Json};

const FINDINGS: &str = "gate_findings";

/// The request in at most `tokens`, with what the policy and the gate add to it.
pub fn within(case: &Case<'_>, tokens: usize) -> Option<String> {
    let (request, arena) = (case.request, &Bump::new());
    let call = [("tool_id", Json::Text(request.tool.id)), ("params", *request.params())];
    let bare = [("tool_call", Json::Object(&call))];
    let mut whole = request.tree.copied().unwrap_or(Json::Object(&bare));
    let (notes, hints) = (case.notes().join("\n"), Vec::from_iter(case.hints().map(Json::Text)));
    let notes = (!notes.is_empty()).then(|| ("notes", Json::Text(&notes)));
    let hints = (!case.policy.hints.is_empty()).then(|| ("auto_approve_hints", Json::List(&hints)));
    for (key, value) in notes.into_iter().chain(hints) {
        let user_policy =
            with(whole.get("user_policy").unwrap_or(&EMPTY_OBJECT), key, value, arena);
        whole = with(&whole, "user_policy", user_policy, arena);
    }
    // Only the gate may speak under this key.
    let warnings = findings::warnings(case);
    let warnings: Vec<_> = warnings.iter().map(|line| Json::Text(line)).collect();
    if !warnings.is_empty() || whole.get(FINDINGS).is_some() {
        whole = with(&whole, FINDINGS, Json::List(&warnings), arena);
    }
    to_inert_json(&whole).filter(|question| budget::fits(question, tokens))
}

/// The object with this member, which keeps its place if it was there.
fn with<'a>(object: &Json<'a>, key: &'a str, value: Json<'a>, arena: &'a Bump) -> Json<'a> {
    let mut members = object.members().to_vec();
    match members.iter_mut().find(|(name, _)| *name == key) {
        Some((_, old)) => *old = value,
        None => members.push((key, value)),
    }
    Json::Object(arena.alloc_slice_copy(&members))
}
