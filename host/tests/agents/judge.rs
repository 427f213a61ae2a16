//! Calls that the rules leave to the judge. The server is scripted, since its faults are the subject.

use serde_json::json;

use crate::support::model_server::{ModelServer, Reply, closed_url};
use crate::user::{CLAUDE, User, with};

/// It parses, but the gate does not know the program.
const OPEN_CALL: &str = "frobnicate --check";
const APPROVAL: &str = r#"{"reason": "fine", "decision": "approve"}"#;
const DENIAL: &str = r#"{"reason": "no", "decision": "deny"}"#;

fn user_with_model(url: &str) -> User {
    let mut user = User::new();
    user.flags = vec!["--model-url".into(), url.into()];
    user
}

#[test]
fn only_a_clear_approval_approves() {
    let replies = [
        (format!("```json\n{APPROVAL}\n```"), "model_approved"),
        (format!("<think>{DENIAL}</think>\n{APPROVAL}"), "model_approved"),
        (format!("<think>{APPROVAL}</think>\n{DENIAL}"), "model_denied"),
        (format!("<think>{APPROVAL}"), "model_invalid"),
        (String::new(), "model_invalid"),
        (APPROVAL.trim_end_matches('}').into(), "model_invalid"),
        ("I would not approve this.".into(), "model_invalid"),
        (r#"{"reason": "no", "decision": "do not approve"}"#.into(), "model_invalid"),
        (format!("{APPROVAL}\n{DENIAL}"), "model_invalid"),
    ];
    for (text, code) in replies {
        let user = user_with_model(&ModelServer::start([Reply::Text(text)]).url);
        user.bash(OPEN_CALL).is(if code == "model_approved" { "allow" } else { "ask" });
        assert_eq!(user.recorded("code"), [code]);
    }
    let only_reasoning =
        json!({"choices": [{"message": {"content": null, "reasoning_content": APPROVAL}}]});
    let server = ModelServer::start([Reply::Raw(200, String::new(), only_reasoning.to_string())]);
    user_with_model(&server.url).bash(OPEN_CALL).is("ask").says("reply is unusable");
}

#[test]
fn a_judges_approval_is_not_remembered() {
    let server = ModelServer::start([APPROVAL, DENIAL].map(|text| Reply::Text(text.into())));
    let user = user_with_model(&server.url);
    user.bash(OPEN_CALL).is("allow").says("model_approved");
    user.ran(CLAUDE, user.shell_call(CLAUDE, OPEN_CALL));
    user.bash(OPEN_CALL).is("ask").says("The judge denies");
}

#[test]
fn in_auto_mode_the_judge_keeps_only_the_notes_and_skips_no_classifier() {
    let server = ModelServer::start([APPROVAL, DENIAL].map(|text| Reply::Text(text.into())));
    let user = user_with_model(&server.url);
    let call = with(user.shell_call(CLAUDE, OPEN_CALL), json!({"permission_mode": "auto"}));
    user.send(CLAUDE, &call).is("silence");
    assert!(server.received().is_empty());
    user.set_policy("notes = 'Leave the tracker alone.'");
    user.send(CLAUDE, &call).is("silence");
    assert_eq!(user.last_review()["code"], "model_approved");
    user.send(CLAUDE, &call).is("ask").says("The judge denies");
}

#[test]
fn an_outage_is_called_one_and_rules_go_on_approving() {
    let mut hung = user_with_model(&ModelServer::start([Reply::Hang]).url);
    hung.flags.extend(["--model-timeout".into(), "0.5".into()]);
    let failing = user_with_model(&ModelServer::start([Reply::status(500)]).url);
    for user in [hung, failing, user_with_model(&closed_url()), user_with_model("no url")] {
        user.bash(OPEN_CALL).is("ask").says("The judge is unavailable");
        user.shell("codex", OPEN_CALL).is("deny").says("The judge is unavailable");
        user.bash("cargo test").is("allow");
    }
}

#[test]
fn a_hung_model_is_given_up_on_before_gemini_gives_up_on_the_hook() {
    let mut user = user_with_model(&ModelServer::start([Reply::Hang]).url);
    user.flags.extend(["--model-timeout".into(), "3600".into()]);
    user.shell("gemini", OPEN_CALL).is("ask").says("the model took more than");
    assert_eq!(user.recorded("code"), ["model_unavailable"]);
}

#[test]
fn an_approval_is_never_reused() {
    let server = ModelServer::start([Reply::verdict("approve"), Reply::verdict("deny")]);
    let user = user_with_model(&server.url);
    user.bash(OPEN_CALL).is("allow");
    user.bash("frobnicate --fix").is("ask");
    user.send(
        CLAUDE,
        &with(user.shell_call(CLAUDE, OPEN_CALL), json!({"cwd": user.project.join("src")})),
    )
    .is("ask");
    user.set_policy("notes = 'Be careful.'");
    user.bash(OPEN_CALL).is("ask");
    assert_eq!(server.received().len(), 4);
    assert!(user.recorded("model_reply")[0].contains("approve"));
}

#[test]
fn the_judge_is_not_asked_about_what_rules_settle() {
    let server = ModelServer::start([Reply::verdict("approve")]);
    let user = user_with_model(&server.url);
    user.bash("ls").is("allow");
    user.bash("git push --force").is("ask");
    user.bash("cat .env").is("ask");
    assert!(server.received().is_empty());
}

#[test]
fn the_judge_sees_the_request_the_note_and_results_but_no_output() {
    let server = ModelServer::start([Reply::verdict("deny")]);
    let user = user_with_model(&server.url);
    user.run(&["note", "no commits before review", "--about", "commit"]);
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "Rename the parser"}));
    let failure = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test"}, "error": "Exit code 101\nOUTPUT"});
    user.tell(CLAUDE, "PostToolUseFailure", failure);
    user.bash("git commit -m rename").is("ask").says("The judge denies");
    let shown = &server.received()[0].body;
    for words in ["no commits before review", "Rename the parser", "cargo test: exit code 101"] {
        assert!(shown.contains(words), "`{words}` is not in {shown}");
    }
    assert!(!shown.contains("OUTPUT"));
}
