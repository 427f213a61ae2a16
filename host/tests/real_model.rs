//! The program against a real model server. The model is tiny, so only the plumbing is tested.

mod support;

use std::process::Command;

use serde_json::{Value, json};

const EXAMPLE: &str = "examples/merge-request.json";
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
fn a_reply_by_either_route_becomes_a_decision() {
    let routes = [("chat", "TOOLGATE_TEST_CHAT_MODEL"), ("completion", "TOOLGATE_TEST_RAW_MODEL")];
    for (api, model) in routes {
        let decision = json(toolgate(api, &setting(model)).args(["decide", EXAMPLE]));
        let (code, reason) = (decision["code"].as_str().unwrap(), decision["reason"].to_string());
        // So small a model may never end its reason. Ollama holds only a chat to the schema.
        let rambles = reason.contains("cut off at the token limit")
            || (api == "completion" && code == "model_invalid" && !reason.contains("server"));
        assert!(rambles || VERDICT_CODES.contains(&code), "{decision}");
        assert_eq!(decision["request_id"], "apr_v4_004");
        assert_eq!(decision["trace"].as_array().unwrap().last().unwrap()["check"], "judge");
    }
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn the_prompt_is_the_same_tokens_as_chat_and_as_chatml_and_leaves_room() {
    let request = std::fs::read_to_string(support::repository().join(EXAMPLE)).unwrap();
    let prompt = support::gate("").prompt(&request).unwrap();
    let server: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let routes = [
        ("chat/completions", "TOOLGATE_TEST_CHAT_MODEL", "messages", json!(prompt.messages)),
        ("completions", "TOOLGATE_TEST_RAW_MODEL", "prompt", json!(prompt.chatml)),
    ];
    let [chat, raw] = routes.map(|(route, model, field, input)| {
        let url = format!("{}/{route}", setting("TOOLGATE_TEST_MODEL_URL"));
        let body = json!({"model": setting(model), field: input, "max_tokens": 1});
        let answer: Value =
            server.post(url).send_json(body).unwrap().body_mut().read_json().unwrap();
        answer["usage"]["prompt_tokens"].as_u64().unwrap()
    });
    assert_eq!(chat, raw);
    assert!((1000..2048).contains(&chat), "{chat}");
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn a_model_that_the_server_lacks_is_named_and_never_approves() {
    let decision = json(toolgate("chat", "missing").args(["decide", EXAMPLE]));
    assert_eq!(decision["code"], "model_unavailable", "{decision}");
    assert_eq!(decision["needs_human"], true);
    assert!(decision["reason"].as_str().unwrap().contains("missing"), "{decision}");
}
