//! A conversation's history. JavaScript keeps it as text, so that it outlives an instance that traps.

use toolgate_core::Review;
use toolgate_core::history::{Fingerprint, History, ToolResult, Worker};
use wasm_bindgen::prelude::*;

use crate::seconds_now;

type Text = Result<String, JsError>;

fn changed(history: Option<String>, change: impl FnOnce(&mut History)) -> Text {
    let mut history = read(history)?;
    change(&mut history);
    Ok(serde_json::to_string(&history)?)
}

/// No text stands for a conversation that has just begun.
fn read(history: Option<String>) -> Result<History, JsError> {
    Ok(history.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
}

/// The JSON of a request's blocks, for the call that was counted last.
#[wasm_bindgen]
pub fn evidence(history: Option<String>, with_answers: bool) -> Text {
    let evidence = read(history)?.evidence(Worker::Main);
    Ok(serde_json::to_string(&if with_answers { evidence } else { evidence.without_answers() })?)
}

#[wasm_bindgen(js_name = afterRequest)]
pub fn after_request(history: Option<String>, request: &str) -> Text {
    changed(history, |history| history.hear_request(request))
}

/// `call` is the JSON of a request's `tool_call`, here and below.
#[wasm_bindgen(js_name = afterCall)]
pub fn after_call(history: Option<String>, call: &str) -> Text {
    changed(history, |history| {
        history.see_time(seconds_now());
        history.see_call(Worker::Main, Fingerprint::of(&[call]));
    })
}

#[wasm_bindgen(js_name = afterYes)]
pub fn after_yes(history: Option<String>, review: &str) -> Text {
    let shown: Review = serde_json::from_str(review)?;
    changed(history, |history| history.see_yes(&shown))
}

#[wasm_bindgen(js_name = afterRefusal)]
pub fn after_refusal(history: Option<String>, tool_id: &str, review: &str) -> Text {
    let refusal: Review = serde_json::from_str(review)?;
    changed(history, |history| history.see_refusal(tool_id, &refusal.decision))
}

#[wasm_bindgen(js_name = afterStart)]
pub fn after_start(history: Option<String>, call: &str, review: &str) -> Text {
    let Review { tests, .. } = serde_json::from_str(review)?;
    changed(history, |history| {
        if let Some(news) = tests {
            history.tests.before_call(Fingerprint::of(&[call]), news);
        }
    })
}

#[wasm_bindgen(js_name = afterEnd)]
pub fn after_end(
    history: Option<String>,
    tool_id: &str,
    call: &str,
    output: &str,
    success: Option<bool>,
) -> Text {
    let result = match success {
        Some(true) => ToolResult::succeeded(tool_id, "ran"),
        Some(false) => ToolResult::failed(tool_id, "ran and failed"),
        None => ToolResult::not_known(tool_id, "ran"),
    };
    let (call, output) = (Fingerprint::of(&[call]), Fingerprint::of(&[output]));
    changed(history, |history| {
        history.tests.after_call(&call, success);
        history.see_end(&call, output, result, seconds_now());
    })
}
