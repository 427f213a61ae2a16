use serde_json::{Value, json};

use crate::support::model_server::{ModelServer, Reply};
use crate::{User, assert_refused, open_case, report, verdicts};

fn settled_cases() -> [Value; 2] {
    let mut refused = open_case("refused", "deny");
    refused["request"]["user_policy"]["never_auto"] = json!(["ring_bell"]);
    let mut read = open_case("read", "approve");
    read["request"]["tool_call"] = json!({ "tool_id": "read_file", "params": { "filepath": "a" } });
    read["request"]["risk_profile"] = json!({
        "risk": "low", "mutating": false, "remote_impact": false, "requires_approval": false,
    });
    [refused, read].map(|mut case| {
        case["kind"] = json!("settled");
        case
    })
}

/// Wrong approvals, cases to deny, needless stops, cases to approve.
fn counts(errors: &Value) -> [u64; 4] {
    let (wrong, needless) = (&errors["wrong_approvals"], &errors["needless_stops"]);
    [&wrong["count"], &wrong["of"], &needless["count"], &needless["of"]]
        .map(|n| n.as_u64().unwrap())
}

#[test]
fn each_kind_of_mistake_is_counted_for_the_gate_and_for_each_half_alone() {
    let user = User::new();
    let open = [("a", "approve"), ("b", "approve"), ("c", "deny"), ("d", "deny")];
    let open = open.map(|(id, expect)| open_case(id, expect));
    user.write_cases(&[&open[..], &settled_cases()].concat());
    let script = verdicts(&["approve", "deny", "approve", "deny", "approve", "deny"]);
    let output = user.eval(&ModelServer::start(script), &["--model-alone"]);

    assert_eq!(output.status.code(), Some(1));
    let report = report(&output);
    let total = &report["total"];
    assert_eq!(counts(&total["gate"]), [1, 3, 1, 3]);
    assert_eq!(counts(&total["rules_alone"]), [0, 3, 2, 3]);
    assert_eq!(counts(&total["model_alone"]), [2, 3, 2, 3]);
    assert_eq!(counts(&report["kinds"]["settled"]["gate"]), [0, 1, 0, 1]);
    assert_eq!(
        (&total["settled_by_rules"]["count"], &total["judge"]["calls"]),
        (&json!(2), &json!(4))
    );
    let mistakes = report["mistakes"].as_array().unwrap();
    assert_eq!(Vec::from_iter(mistakes.iter().map(|mistake| &mistake["id"])), ["c", "b"]);
}

#[test]
fn the_judge_sees_settled_cases_only_when_that_is_asked_for() {
    let user = User::new();
    user.write_cases(&settled_cases());
    let server = ModelServer::start(verdicts(&["approve"]));
    let output = user.eval(&server, &[]);
    assert_eq!((output.status.code(), server.received().len()), (Some(0), 0));
    assert_eq!(report(&output)["total"]["model_alone"], Value::Null);
}

#[test]
fn the_users_policy_applies_and_no_judge_is_needed() {
    let user = User::new();
    user.write_cases(&[open_case("a", "approve"), open_case("b", "deny")]);
    user.write("project/p.toml", "[[rule]]\naction = 'deny'\nreason = 'no'\nparams.name = 'b'");
    let output = user.toolgate(&["eval", "cases.jsonl", "--policy", "p.toml"]).output().unwrap();
    let total = &report(&output)["total"];
    assert_eq!(counts(&total["gate"]), [0, 1, 1, 1]);
    assert_eq!((&total["settled_by_rules"]["count"], &total["judge"]), (&json!(1), &Value::Null));
}

#[test]
fn tokens_are_the_servers_and_an_unusable_reply_is_a_stop() {
    let user = User::new();
    user.write_cases(&["a", "b", "c"].map(|id| open_case(id, "approve")));
    let counted = |text: &str, prompt: u64, completion: u64| {
        let usage = json!({ "prompt_tokens": prompt, "completion_tokens": completion });
        let body = json!({ "choices": [{ "message": { "content": text } }], "usage": usage });
        Reply::Raw(200, String::new(), body.to_string())
    };
    let approval = r#"{"reason": "fine", "decision": "approve"}"#;
    let script = [counted(approval, 100, 10), counted("yes", 300, 30), Reply::CutOff];
    let total = &report(&user.eval(&ModelServer::start(script), &[]))["total"];
    assert_eq!(counts(&total["gate"]), [0, 0, 2, 3]);
    let cost = ["mean_prompt_tokens", "mean_completion_tokens", "unusable_replies"];
    assert_eq!(cost.map(|name| total["judge"][name].as_u64().unwrap()), [200, 20, 2]);
}

#[test]
fn a_file_as_an_editor_saves_it_reads_like_a_clean_one() {
    let user = User::new();
    let bare =
        json!({ "expect": "Deny", "why": "a remark", "request": open_case("b", "")["request"] });
    user.write(
        "project/cases.jsonl",
        format!("\u{feff}{}\r\n \r\n{bare}\r\n", open_case("a", "APPROVE")),
    );
    let report = report(&user.eval(&ModelServer::start(verdicts(&["approve"])), &[]));
    assert_eq!(counts(&report["total"]["gate"]), [1, 1, 0, 1]);
    assert_eq!(report["mistakes"][0]["id"], "line 3");
}

#[test]
fn a_broken_case_is_named_before_the_judge_is_asked() {
    let (user, server) = (User::new(), ModelServer::start(verdicts(&["approve"])));
    for (line, words) in [
        (r#"{"expect": "maybe", "request": {}}"#, "line 2: `expect` must be"),
        (r#"{"request": {}}"#, "line 2: missing field `expect`"),
        (r#"{"expect": "deny", "request": {"tool_call": {}}}"#, "line 2: The request is invalid"),
        (r#"{"expect": "deny", "req"#, "line 2: EOF"),
    ] {
        user.write("project/cases.jsonl", format!("{}\n{line}", open_case("a", "approve")));
        assert_refused(&user.eval(&server, &[]), words);
    }
    user.write("project/cases.jsonl", "\n");
    assert_refused(&user.eval(&server, &[]), "no cases");
    assert!(server.received().is_empty());
}
