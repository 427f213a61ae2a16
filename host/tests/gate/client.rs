//! The model client against a server that misbehaves.

use std::time::{Duration, SystemTime};

use serde_json::json;
use toolgate::{Decision, ModelApi, ModelClient, ModelOptions};

use crate::sandbox::{APPROVAL, EXAMPLE};
use crate::support::gate;
use crate::support::model_server::{ModelServer, Reply, closed_url};

const KEY: &str = "sk-test-0123456789";

fn decide_at(url: &str, change: impl FnOnce(&mut ModelOptions)) -> Decision {
    let mut options = ModelOptions::new(url);
    options.api_key = Some(KEY.into());
    change(&mut options);
    assert!(!format!("{options:?}").contains(KEY));
    let decision = gate("").decide(EXAMPLE, ModelClient::new(options).unwrap());
    assert!(!decision.reason.contains(KEY), "{}", decision.reason);
    decision
}

fn assert_fails(reply: Reply, code: &str, cause: &str, attempts: usize) {
    let server = ModelServer::start([reply]);
    let decision = decide_at(&server.url, |_| {});
    assert_eq!((decision.code.as_str(), decision.needs_human), (code, true), "{}", decision.reason);
    assert!(decision.reason.contains(cause), "{}", decision.reason);
    assert_eq!(server.received().len(), attempts);
}

fn body(value: serde_json::Value) -> Reply {
    Reply::Raw(200, String::new(), value.to_string())
}

#[test]
fn a_server_that_is_down() {
    let decision = decide_at(&format!("{}?key={KEY}", closed_url()), |_| {});
    assert_eq!(decision.code, "model_unavailable");
    assert!(decision.reason.contains("cannot reach"), "{}", decision.reason);
}

#[test]
fn one_deadline_covers_a_silent_server_and_a_dripping_one() {
    for reply in [Reply::Hang, Reply::Endless(Duration::from_millis(50))] {
        let decision = decide_at(&ModelServer::start([reply]).url, |options| {
            options.timeout = Duration::from_millis(400)
        });
        assert_eq!(decision.code, "model_unavailable");
        assert!(decision.reason.contains("no reply within 400ms"), "{}", decision.reason);
    }
}

#[test]
fn retries_are_bounded_and_only_for_what_may_pass() {
    assert_fails(Reply::status(500), "model_unavailable", "500", 3);
    assert_fails(Reply::status(404), "model_unavailable", "404 Not Found: scripted", 1);
    assert_fails(
        Reply::Raw(429, "Retry-After: 3600\r\n".into(), String::new()),
        "model_unavailable",
        "429",
        1,
    );
    let next_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    assert_fails(
        Reply::Raw(503, format!("Retry-After: {next_hour}\r\n"), String::new()),
        "model_unavailable",
        "503",
        1,
    );
}

#[test]
fn retry_after_is_honoured() {
    let server = ModelServer::start([
        Reply::Raw(429, "Retry-After: 1\r\n".into(), String::new()),
        Reply::verdict("approve"),
    ]);
    assert_eq!(decide_at(&server.url, |_| {}).code, "model_approved");
    let received = server.received();
    assert!(received[1].at - received[0].at >= Duration::from_secs(1));
}

#[test]
fn unusable_answers_never_approve() {
    assert_fails(Reply::Raw(200, String::new(), "<html>".into()), "model_invalid", "not JSON", 1);
    assert_fails(Reply::CutOff, "model_invalid", "cut off", 1);
    assert_fails(Reply::Endless(Duration::ZERO), "model_invalid", "longer than the limit", 1);
    let at_limit =
        json!({ "choices": [{ "message": { "content": APPROVAL }, "finish_reason": "length" }] });
    assert_fails(body(at_limit), "model_invalid", "token limit", 1);
    let only_reasoning =
        json!({ "choices": [{ "message": { "content": null, "reasoning_content": APPROVAL } }] });
    assert_fails(body(only_reasoning), "model_invalid", "no completion", 1);
}

#[test]
fn the_key_goes_in_a_header_and_nowhere_else() {
    let echo = |status| {
        Reply::Raw(status, String::new(), json!({ "error": format!("bad key {KEY}") }).to_string())
    };
    assert_fails(echo(401), "model_unavailable", "401", 1);
    assert_fails(echo(404), "model_unavailable", "bad key [key]", 1);
    let elsewhere = ModelServer::start([Reply::verdict("approve")]);
    assert_fails(
        Reply::Raw(307, format!("Location: {}\r\n", elsewhere.url), String::new()),
        "model_unavailable",
        "307",
        1,
    );
    assert!(elsewhere.received().is_empty());
}

#[test]
fn a_refused_request_is_sent_again_in_a_plainer_form_but_always_with_the_schema() {
    let server =
        ModelServer::start([Reply::status(400), Reply::status(400), Reply::verdict("deny")]);
    assert_eq!(
        decide_at(&format!("{}/", server.url), |options| options.model = Some("m".into())).code,
        "model_denied"
    );
    let received = server.received();
    assert!(
        received[0].head.starts_with("POST /v1/chat/completions ")
            && received[0].head.contains(KEY)
    );
    let has =
        |key: &str| received.iter().map(|one| one.json().get(key).is_some()).collect::<Vec<_>>();
    assert_eq!(has("reasoning_effort"), [true, false, false]);
    assert_eq!(has("temperature"), [true, true, false]);
    assert!(received.iter().all(|one| one.body.contains(r#""properties":{"reason""#) && one.json()["model"] == "m"));
}

#[test]
fn raw_completion_sends_the_exact_chatml() {
    let server = ModelServer::start([Reply::status(503), Reply::verdict("deny")]);
    assert_eq!(
        decide_at(&server.url, |options| options.api = ModelApi::Completion).code,
        "model_denied"
    );
    let received = &server.received()[1];
    assert!(received.head.starts_with("POST /v1/completions "));
    assert_eq!(received.json()["prompt"], gate("").prompt(EXAMPLE).unwrap().chatml);
    assert_eq!(received.json()["stop"], json!(["<|im_end|>"]));
}
