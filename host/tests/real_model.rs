//! The program against a real model server. The model is tiny, so only the plumbing is tested.

mod support;

use std::process::Command;

use serde_json::Value;

const VERDICT_CODES: [&str; 3] = ["model_approved", "model_denied", "model_uncertain"];

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is set by `cargo xtask test judge`"))
}

fn toolgate(api: &str, model: &str) -> Command {
    let mut command = support::toolgate();
    command.args(["--model-url", &setting("TOOLGATE_TEST_MODEL_URL"), "--model", model]);
    command.args(["--model-api", api, "--model-timeout", "600", "--guest-timeout", "60"]);
    command
}

fn json(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn a_chat_reply_follows_the_schema_and_becomes_a_decision() {
    let mut command = toolgate("chat", &setting("TOOLGATE_TEST_CHAT_MODEL"));
    let decision = json(command.args(["decide", "examples/merge-request.json"]));
    // The schema does not bound the reason, and so small a model may never end it.
    let rambles = decision["reason"].as_str().unwrap().contains("cut off at the token limit");
    assert!(rambles || VERDICT_CODES.contains(&decision["code"].as_str().unwrap()), "{decision}");
    assert_eq!(decision["request_id"], "apr_v4_004");
    assert_eq!(decision["trace"].as_array().unwrap().last().unwrap()["check"], "judge");
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn raw_chatml_reaches_the_model_as_the_same_tokens_as_chat() {
    let folder = tempfile::tempdir().unwrap();
    let cases = folder.path().join("cases.jsonl");
    let all = std::fs::read_to_string(support::repository().join("tests/judge/tuning.jsonl"));
    std::fs::write(&cases, all.unwrap().lines().next().unwrap()).unwrap();
    let routes = [("chat", "TOOLGATE_TEST_CHAT_MODEL"), ("completion", "TOOLGATE_TEST_RAW_MODEL")];
    let [chat, raw] = routes.map(|(api, model)| {
        let mut command = toolgate(api, &setting(model));
        let report = json(command.env("TOOLGATE_HOME", folder.path()).arg("eval").arg(&cases));
        let cost = &report["total"]["judge"];
        assert!(cost["mean_completion_tokens"].as_u64() > Some(0), "{report}");
        cost["mean_prompt_tokens"].as_u64().unwrap()
    });
    assert_eq!(chat, raw);
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn a_model_that_the_server_lacks_is_named_and_never_approves() {
    let decision =
        json(toolgate("chat", "missing").args(["decide", "examples/merge-request.json"]));
    assert_eq!(decision["code"], "model_unavailable", "{decision}");
    assert_eq!(decision["needs_human"], true);
    assert!(decision["reason"].as_str().unwrap().contains("missing"), "{decision}");
}
