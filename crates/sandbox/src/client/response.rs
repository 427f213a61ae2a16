//! What a server's answer means. Only a reply that ended by itself, with no error beside it, counts.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;
use toolgate_core::ModelError;

use super::{Completion, ModelApi};

/// The words by which servers say that the model came to its own end.
const ENDINGS: [&str; 5] = ["stop", "stop_sequence", "end_turn", "eos", "eos_token"];
const THOUGHTS: [&str; 3] = ["thinking", "redacted_thinking", "reasoning"];

/// Why one attempt failed.
pub enum Failure {
    Final(ModelError),
    /// The server may do better in a moment, and may have said when.
    Passing(String, Option<Duration>),
    /// The server refuses something in the request's form.
    Rejected(String),
    OutOfTokens,
}

pub fn invalid(cause: impl Into<String>) -> Failure {
    Failure::Final(ModelError::Invalid(cause.into()))
}

/// Reads the body that came with a status of success.
pub fn completion(body: &[u8], api: ModelApi) -> Result<Completion, Failure> {
    let response = parse(body).ok_or_else(|| invalid("the server's answer is not JSON"))?;
    let choice = &response["choices"][0];
    // A router sends its status before the model behind it fails.
    if let Some(holder) = [&response, choice].into_iter().find(|part| !part["error"].is_null()) {
        let code = holder["error"]["code"].as_u64().and_then(|code| code.try_into().ok());
        let status = code.and_then(|code| StatusCode::from_u16(code).ok());
        return Err(failure(status.unwrap_or(StatusCode::BAD_GATEWAY), Some(holder), None));
    }
    let (content, ending) = match api {
        ModelApi::Chat => (&choice["message"]["content"], &choice["finish_reason"]),
        ModelApi::Completion => (&choice["text"], &choice["finish_reason"]),
        ModelApi::Anthropic => (&response["content"], &response["stop_reason"]),
    };
    // Some local servers of OpenAI's kind name no ending.
    if !ending.is_null() || api == ModelApi::Anthropic {
        check_ending(ending)?;
    }
    let has = |key| choice["message"][key].as_array().is_some_and(|list| !list.is_empty());
    let says = |key| choice["message"][key].as_str().is_some_and(|text| !text.is_empty());
    if has("tool_calls") || says("refusal") {
        return Err(invalid("the model called a tool, or refused"));
    }
    let count = |keys: [&str; 2]| keys.into_iter().find_map(|key| response["usage"][key].as_u64());
    Ok(Completion {
        text: text_of(content).ok_or_else(|| invalid("the server's answer holds no completion"))?,
        prompt_tokens: count(["prompt_tokens", "input_tokens"]),
        completion_tokens: count(["completion_tokens", "output_tokens"]),
    })
}

fn check_ending(ending: &Value) -> Result<(), Failure> {
    match ending.as_str().unwrap_or_default().to_ascii_lowercase().as_str() {
        word if ENDINGS.contains(&word) => Ok(()),
        "length" | "max_tokens" => Err(Failure::OutOfTokens),
        "error" => Err(Failure::Passing("the model failed while it wrote".into(), None)),
        _ => Err(invalid(format!("the server ended it with {ending}"))),
    }
}

/// Reasoning comes in other fields or parts, and is never the verdict.
fn text_of(content: &Value) -> Option<String> {
    let Some(parts) = content.as_array() else { return content.as_str().map(String::from) };
    let said = parts.iter().filter(|part| !THOUGHTS.iter().any(|kind| part["type"] == *kind));
    said.map(|part| part["text"].as_str().filter(|_| part["type"] == "text")).collect()
}

/// Google wraps its errors in a list.
pub fn parse(body: &[u8]) -> Option<Value> {
    match serde_json::from_slice(body).ok()? {
        Value::Array(list) => list.into_iter().find(|item| !item["error"].is_null()),
        other => Some(other),
    }
}

pub fn failure(status: StatusCode, body: Option<&Value>, pause: Option<Duration>) -> Failure {
    // A refusal of the key often quotes part of it.
    let is_about_key = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
    let message = body.filter(|_| !is_about_key).and_then(|body| {
        let places = [&body["error"]["message"], &body["error"], &body["message"]];
        places.into_iter().find_map(Value::as_str)
    });
    let cause = format!(
        "the server answered {}{}{}",
        status.as_u16(),
        status.canonical_reason().map(|name| format!(" {name}")).unwrap_or_default(),
        message.map(|text| format!(": {text}")).unwrap_or_default()
    );
    match status.as_u16() {
        400 | 422 => Failure::Rejected(cause),
        408 | 409 | 429 | 500 | 502..=599 => Failure::Passing(cause, pause),
        _ => Failure::Final(ModelError::Unavailable(cause)),
    }
}

/// `retry-after-ms`, or else `Retry-After` in seconds or as a date.
pub fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let in_milliseconds = header("retry-after-ms").and_then(|value| value.parse::<f64>().ok());
    in_milliseconds.and_then(|count| Duration::try_from_secs_f64(count / 1000.0).ok()).or_else(
        || {
            let value = header(RETRY_AFTER.as_str())?;
            let until =
                |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
            let date = || httpdate::parse_http_date(value).ok().map(until);
            value.parse().ok().map(Duration::from_secs).or_else(date)
        },
    )
}
