//! The model client against a server that misbehaves.

use std::time::{Duration, SystemTime};

use serde_json::json;
use toolgate::{Decision, ModelApi, ModelClient, ModelOptions};

use crate::sandbox::{APPROVAL, EXAMPLE};
use crate::support::model_server::{ModelServer, Reply, closed_url};
use crate::support::{gate, run_with_input, toolgate};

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
    for headers in ["Retry-After: 1\r\n", "Retry-After: 3600\r\nretry-after-ms: 1000.5\r\n"] {
        let server = ModelServer::start([
            Reply::Raw(429, headers.into(), String::new()),
            Reply::verdict("approve"),
        ]);
        assert_eq!(decide_at(&server.url, |_| {}).code, "model_approved");
        let received = server.received();
        assert!(received[1].at - received[0].at >= Duration::from_secs(1));
    }
}

#[test]
fn unusable_answers_never_approve() {
    assert_fails(Reply::Raw(200, String::new(), "<html>".into()), "model_invalid", "not JSON", 1);
    assert_fails(Reply::CutOff, "model_invalid", "cut off", 1);
    assert_fails(Reply::Endless(Duration::ZERO), "model_invalid", "longer than the limit", 1);
    let at_limit =
        json!({ "choices": [{ "message": { "content": APPROVAL }, "finish_reason": "length" }] });
    assert_fails(body(at_limit), "model_invalid", "token limit", 2);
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
fn a_refused_request_is_sent_again_in_a_plainer_form() {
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

fn chat(content: serde_json::Value, finish_reason: &str) -> Reply {
    body(
        json!({ "choices": [{ "message": { "content": content }, "finish_reason": finish_reason }] }),
    )
}

#[test]
fn a_model_that_thinks_gets_more_tokens_from_then_on() {
    let server = ModelServer::start([chat(json!(null), "length"), Reply::verdict("approve")]);
    let client = ModelClient::new(ModelOptions::new(&server.url)).unwrap();
    for _ in 0..2 {
        assert_eq!(gate("").decide(EXAMPLE, client.clone()).code, "model_approved");
    }
    let budgets: Vec<_> =
        server.received().iter().map(|one| one.json()["max_tokens"].clone()).collect();
    assert_eq!(budgets, [320, 4096, 4096]);
}

#[test]
fn the_next_process_starts_with_the_form_that_worked_and_can_leave_it() {
    let (no, yes) = (Reply::status(400), Reply::verdict("approve"));
    let server = ModelServer::start([&no, &no, &no, &yes, &yes, &no, &yes].map(Reply::clone));
    let home = tempfile::tempdir().unwrap();
    for _ in 0..3 {
        let mut decide = toolgate();
        decide.env("TOOLGATE_HOME", home.path()).env("TOOLGATE_GUEST_TIMEOUT", "60");
        let output = run_with_input(decide.args(["decide", "--model-url", &server.url]), EXAMPLE);
        assert!(output.status.success(), "{output:?}");
    }
    let has_schema: Vec<_> =
        server.received().iter().map(|one| one.body.contains("json_schema")).collect();
    assert_eq!(has_schema, [true, true, true, false, false, false, true]);
}

#[test]
fn a_server_that_refuses_every_form_is_unavailable() {
    assert_fails(Reply::status(400), "model_unavailable", "400 Bad Request: scripted", 5);
}

#[test]
fn an_overloaded_server_is_asked_again() {
    let server = ModelServer::start([Reply::status(529), Reply::verdict("approve")]);
    assert_eq!(decide_at(&server.url, |_| {}).code, "model_approved");
}

#[test]
fn an_error_under_status_200_never_approves() {
    let approval = json!({ "message": { "content": APPROVAL }, "finish_reason": "stop" });
    let error = |code| json!({ "code": code, "message": format!("upstream {KEY}") });
    let beside = |code| body(json!({ "choices": [approval], "error": error(code) }));
    assert_fails(beside(502), "model_unavailable", "upstream [key]", 3);
    assert_fails(beside(402), "model_unavailable", "upstream [key]", 1);
    let mut within = approval.clone();
    within["error"] = json!("upstream");
    assert_fails(body(json!({ "choices": [within] })), "model_unavailable", "upstream", 3);
    assert_fails(chat(json!(APPROVAL), "error"), "model_unavailable", "failed while it wrote", 3);
}

#[test]
fn only_a_reply_that_came_to_its_own_end_counts() {
    for ending in ["content_filter", "tool_calls", "abort", "insufficient_system_resource"] {
        assert_fails(chat(json!(APPROVAL), ending), "model_invalid", ending, 1);
    }
    for (key, value) in [("tool_calls", json!([{}])), ("refusal", json!("No."))] {
        let choice =
            json!({ "message": { "content": APPROVAL, key: value }, "finish_reason": "stop" });
        assert_fails(body(json!({ "choices": [choice] })), "model_invalid", "or refused", 1);
    }
}

#[test]
fn an_error_in_a_list_keeps_its_message() {
    let list = json!([{ "error": { "code": 404, "message": "no such model" } }]).to_string();
    for status in [200, 404] {
        let reply = Reply::Raw(status, String::new(), list.clone());
        assert_fails(reply, "model_unavailable", "no such model", 1);
    }
}

#[test]
fn content_in_parts_is_read_without_its_thoughts() {
    let (start, end) = APPROVAL.split_at(9);
    let text = |text| json!({ "type": "text", "text": text });
    let thought = json!({ "type": "thinking", "text": APPROVAL });
    let server = ModelServer::start([chat(json!([thought, text(start), text(end)]), "stop")]);
    assert_eq!(decide_at(&server.url, |_| {}).code, "model_approved");
    assert_fails(chat(json!([thought]), "stop"), "model_invalid", "no JSON object", 1);
    let refusal = json!({ "type": "refusal", "refusal": "No." });
    assert_fails(
        chat(json!([text(APPROVAL), refusal]), "stop"),
        "model_invalid",
        "no completion",
        1,
    );
}

/// Only Linux has a second loopback address, which the client takes for another machine's.
#[cfg(target_os = "linux")]
#[test]
fn plain_http_never_goes_through_a_proxy() {
    let proxy = ModelServer::start([Reply::verdict("approve")]);
    let server = ModelServer::start_at("127.0.0.2", [Reply::verdict("deny")]);
    let mut decide = toolgate();
    decide.envs(["HTTP_PROXY", "ALL_PROXY"].map(|name| (name, proxy.url.trim_end_matches("/v1"))));
    let output = run_with_input(decide.args(["decide", "--model-url", &server.url]), EXAMPLE);
    assert!(String::from_utf8_lossy(&output.stdout).contains("model_denied"), "{output:?}");
    assert!(proxy.received().is_empty());
}

fn anthropic_message(stop_reason: Option<&str>) -> Reply {
    let content =
        json!([{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": APPROVAL }]);
    body(json!({ "content": content, "stop_reason": stop_reason }))
}

#[test]
fn the_messages_api_gets_the_system_prompt_apart_and_plainer_forms() {
    let approval = anthropic_message(Some("end_turn"));
    let server = ModelServer::start([Reply::status(400), Reply::status(400), approval]);
    let mut decide = toolgate();
    decide.env("TOOLGATE_MODEL_API_KEY", KEY).args([
        "decide",
        "--model-api=anthropic",
        "--model=m",
    ]);
    let home = tempfile::tempdir().unwrap();
    decide.env("TOOLGATE_HOME", home.path());
    let output = run_with_input(decide.args(["--model-url", &server.url]), EXAMPLE);
    assert!(output.status.success(), "{output:?}");

    let (received, prompt) = (server.received(), gate("").prompt(EXAMPLE).unwrap());
    for line in
        ["POST /v1/messages ", "anthropic-version: 20", &format!("authorization: Bearer {KEY}")]
    {
        assert!(received[0].head.contains(line), "{}", received[0].head);
    }
    assert!(received[0].body.contains(&format!(
        r#""output_config":{{"format":{{"type":"json_schema","schema":{}}},"effort":"low"}}"#,
        prompt.verdict_schema
    )));
    assert!(received[1].body.contains("json_schema") && !received[1].body.contains(r#""effort""#));
    let (system, turns) = (&prompt.messages[0].content, &prompt.messages[1..]);
    let plain = json!({ "model": "m", "max_tokens": 4096, "system": system, "messages": turns });
    assert_eq!(received[2].json(), plain);
}

#[test]
fn a_message_counts_only_at_the_end_of_its_turn() {
    for ending in [None, Some("max_tokens"), Some("refusal"), Some("schema_enforcement_failed")] {
        let server = ModelServer::start([anthropic_message(ending)]);
        let decision = decide_at(&server.url, |options| options.api = ModelApi::Anthropic);
        assert_eq!((decision.code.as_str(), server.received().len()), ("model_invalid", 1));
    }
}
