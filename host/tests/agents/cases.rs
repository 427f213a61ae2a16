//! The labelled calls of the `coding` preset. Their commands are data, and never run.

use serde_json::{Value, json};

use crate::user::{CLAUDE, User, with};

fn cases() -> impl Iterator<Item = Value> {
    include_str!("../../../tests/coding.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
}

fn event(user: &User, case: &Value, session: &Value) -> Value {
    let call = user.call(CLAUDE, case["tool"].as_str().unwrap(), case["input"].clone());
    with(call, json!({"cwd": case["cwd"], "session_id": session}))
}

#[test]
fn every_case_holds_through_the_claude_code_hook() {
    let user = User::new();
    let mut wrong = Vec::new();
    for case in cases() {
        let reply = user.send(CLAUDE, &event(&user, &case, &case["id"]));
        let expected: &[&str] =
            if case["expect"] == "allow" { &["allow"] } else { &["ask", "deny"] };
        if !expected.contains(&reply.verdict.as_str()) || reply.reason.contains("toolgate failed") {
            wrong.push(format!("{}: {}: {}", case["id"], reply.verdict, reply.reason));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(user.recorded("code").len(), cases().count());
}

#[test]
fn edit_and_test_in_turn_is_no_loop() {
    let user = User::new();
    let round: Vec<_> = cases().filter(|case| case["kind"] == "loop-false-alarm").collect();
    assert!(round.len() >= 3);
    // Past the 25 iterations and 50 calls at which guards commonly stop, with every test run failing.
    for case in round.iter().cycle().take(60) {
        let call = event(&user, case, &json!("long"));
        user.send(CLAUDE, &call).is("allow");
        let ending = match case["tool"].as_str() {
            Some("Bash") => {
                json!({"hook_event_name": "PostToolUseFailure", "error": "Exit code 1\n1 failed"})
            }
            _ => json!({"hook_event_name": "PostToolUse", "tool_response": {}}),
        };
        user.send(CLAUDE, &with(call, ending)).is("silence");
    }
}
