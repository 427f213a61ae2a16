//! What is left to Codex's sandbox and approvals. The real Codex is driven in `tests/agent-judges`.

use serde_json::{Value, json};

use crate::user::{Reply, User, with};

const OPEN: &str = "trackr list";

fn turn(id: &str, sandbox: &str, approvals: &str) -> Value {
    let payload =
        json!({"turn_id": id, "approval_policy": approvals, "sandbox_policy": {"type": sandbox}});
    json!({"type": "turn_context", "payload": payload})
}

fn send(user: &User, transcript: &[Value], event: Value) -> Reply {
    let lines: String = transcript.iter().map(|line| format!("{line}\n")).collect();
    let file = user.write(".codex/sessions/rollout.jsonl", &lines);
    user.send("codex", &with(event, json!({"turn_id": "now", "transcript_path": file})))
}

#[test]
fn an_open_call_is_blocked_unless_this_turn_is_known_to_be_held() {
    let user = User::new();
    let (before, long) = (turn("before", "read-only", "never"), json!("x".repeat(1 << 20)));
    for (transcript, command, tool) in [
        (vec![turn("now", "workspace-write", "on-request"), long], "silence", "silence"),
        (vec![turn("now", "read-only", "never")], "silence", "deny"),
        (vec![before.clone(), turn("now", "danger-full-access", "on-request")], "deny", "deny"),
        (vec![before], "deny", "deny"),
        (vec![], "deny", "deny"),
    ] {
        send(&user, &transcript, user.shell_call("codex", OPEN)).is(command);
        send(&user, &transcript, user.call("codex", "mcp__docs__get_page", json!({}))).is(tool);
    }
    assert_eq!(user.recorded("outcome")[2..4], ["left_to_agent", "denied"]);
}

#[test]
fn a_sandbox_is_left_no_grave_call_and_none_that_a_note_covers() {
    let (user, held) = (User::new(), [turn("now", "workspace-write", "on-request")]);
    send(&user, &held, user.shell_call("codex", "cat .env")).is("deny");
    let patch = "*** Begin Patch\n*** Environment ID: box\n*** Add File: a.rs\n+a\n*** End Patch";
    send(&user, &held, user.call("codex", "apply_patch", json!({"command": patch}))).is("deny");
    user.set_policy("notes = 'Leave the tracker alone.'");
    send(&user, &held, user.shell_call("codex", OPEN)).is("deny");
}

#[test]
fn no_approval_lets_a_command_out_of_the_sandbox() {
    let user = User::new();
    let question =
        |input| user.event("PermissionRequest", json!({"tool_name": "Bash", "tool_input": input}));
    let tests = question(json!({"command": "cargo test"}));
    send(&user, &[turn("now", "workspace-write", "on-request")], tests.clone()).is("silence");
    send(&user, &[], question(json!({"command": "cargo test", "description": "x"}))).is("silence");
    let mut bare = turn("now", "danger-full-access", "untrusted");
    send(&user, &[bare.clone()], tests.clone()).is("allow");
    bare["payload"]["approvals_reviewer"] = "auto_review".into();
    send(&user, &[bare], tests).is("silence");
}
