//! The program against a real model server. The model is tiny, so only the plumbing is tested.

mod support;

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use toolgate::{Completion, ModelApi, ModelClient, ModelOptions, Pending, Prompt, Step};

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

fn model_for(api: ModelApi) -> String {
    setting(if api == ModelApi::Chat {
        "TOOLGATE_TEST_CHAT_MODEL"
    } else {
        "TOOLGATE_TEST_RAW_MODEL"
    })
}

fn waiting_for_the_judge() -> Pending {
    let request = std::fs::read_to_string(support::repository().join(EXAMPLE)).unwrap();
    match support::gate("").begin(&request) {
        Step::Judge(pending) => pending,
        Step::Decided(decision) => panic!("{decision:?}"),
    }
}

fn ask(api: ModelApi, prompt: &Prompt) -> Completion {
    let mut options = ModelOptions::new(setting("TOOLGATE_TEST_MODEL_URL"));
    (options.api, options.model) = (api, Some(model_for(api)));
    options.timeout = Duration::from_secs(600);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(ModelClient::new(options).unwrap().ask(prompt)).unwrap()
}

/// The server's count of a prompt's tokens, got without our client.
fn count_tokens(api: ModelApi, prompt: &Prompt) -> u64 {
    let (route, field, input) = match api {
        ModelApi::Chat => ("chat/completions", "messages", json!(prompt.messages)),
        _ => ("completions", "prompt", json!(prompt.chatml)),
    };
    let server: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let url = format!("{}/{route}", setting("TOOLGATE_TEST_MODEL_URL"));
    let body = json!({"model": model_for(api), field: input, "max_tokens": 1});
    let reply: Value = server.post(url).send_json(body).unwrap().body_mut().read_json().unwrap();
    reply["usage"]["prompt_tokens"].as_u64().unwrap()
}

/// `start` is the part of the verdict that the model did not write itself.
fn assert_is_verdict(pending: Pending, start: &str, completion: Completion) {
    // A token holds at least one byte, and the last one ends the turn.
    let most_tokens = completion.text.len() as u64 + 1;
    assert!((1..=most_tokens).contains(&completion.completion_tokens.unwrap()), "{completion:?}");
    let decision = pending.finish(Ok(format!("{start}{}", completion.text)));
    assert!(VERDICT_CODES.contains(&decision.code.as_str()), "{completion:?} {decision:?}");
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn a_reply_by_either_route_becomes_a_decision() {
    let routes =
        [("chat", "TOOLGATE_TEST_CHAT_MODEL"), ("completion", "TOOLGATE_TEST_BRIEF_RAW_MODEL")];
    for (api, model) in routes {
        let decision = json(toolgate(api, &setting(model)).args(["decide", EXAMPLE]));
        let (code, reason) = (decision["code"].as_str().unwrap(), decision["reason"].to_string());
        // So small a model may never end its reason. The next two tests leave it no such choice.
        let rambles = reason.contains("cut off at the token limit")
            || (api == "completion" && code == "model_invalid" && !reason.contains("server"));
        assert!(rambles || VERDICT_CODES.contains(&code), "{decision}");
        assert_eq!(decision["request_id"], "apr_v4_004");
        assert_eq!(decision["trace"].as_array().unwrap().last().unwrap()["check"], "judge");
    }
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn a_verdict_and_its_token_counts_are_read_from_a_chat() {
    let pending = waiting_for_the_judge();
    let mut prompt = pending.prompt().clone();
    // The server holds a chat to the schema, so with this bound even so small a model has to end.
    let reason = r#""reason":{"type":"string""#;
    assert!(prompt.verdict_schema.contains(reason));
    prompt.verdict_schema =
        prompt.verdict_schema.replace(reason, &format!(r#"{reason},"maxLength":40"#));

    let completion = ask(ModelApi::Chat, &prompt);
    assert_eq!(completion.prompt_tokens, Some(count_tokens(ModelApi::Chat, &prompt)));
    assert_is_verdict(pending, "", completion);
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn a_verdict_and_its_token_counts_are_read_from_raw_chatml() {
    let pending = waiting_for_the_judge();
    let mut prompt = pending.prompt().clone();
    // Ollama holds raw text to no schema, so the model is given the start of a verdict, in the
    // form of the prompt's examples, and only has to end it.
    let start = r#"{"reason": "The note forbids it.", "decision": "deny", "uncertain":"#;
    prompt.chatml += start;

    let completion = ask(ModelApi::Completion, &prompt);
    assert_eq!(completion.prompt_tokens, Some(count_tokens(ModelApi::Completion, &prompt)));
    assert_is_verdict(pending, start, completion);
}

#[test]
#[ignore = "needs the model server of `cargo xtask test judge`"]
fn the_prompt_is_the_same_tokens_as_chat_and_as_chatml_and_leaves_room() {
    let pending = waiting_for_the_judge();
    let [chat, raw] =
        [ModelApi::Chat, ModelApi::Completion].map(|api| count_tokens(api, pending.prompt()));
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
