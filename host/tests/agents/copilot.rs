//! What the real Copilot CLI, in `tests/hooks`, cannot be made to send.

use serde_json::{Value, json};

use crate::user::{CLAUDE, Reply, User, reply, with};

const COPILOT: &str = "copilot";

fn send(user: &User, fields: Value) -> Reply {
    let common = json!({"sessionId": "s1", "timestamp": 1, "cwd": user.project});
    user.send(COPILOT, &with(common, fields))
}

fn bash(line: &str) -> Value {
    json!({"toolName": "bash", "toolArgs": {"command": line}})
}

#[test]
fn arguments_may_come_as_a_string() {
    let user = User::new();
    let call = |line| json!({"toolName": "bash", "toolArgs": json!({"command": line}).to_string()});
    send(&user, call("ls")).is("allow");
    assert_eq!(send(&user, call("git push")).json["permissionDecision"], "ask");
}

#[test]
fn powershell_is_never_taken_for_bash() {
    let user = User::new();
    send(&user, json!({"toolName": "powershell", "toolArgs": {"command": "ls -la"}})).is("ask");
    send(&user, with(bash("ls -la"), json!({"cwd": "C:\\app"}))).is_stopped();
    assert_eq!(user.recorded("tool"), ["PowerShell"; 2]);
}

#[test]
fn only_the_built_in_server_is_split_from_its_tool() {
    let user = User::new();
    for tool in ["github-mcp-server-get_issue", "notes-delete-list"] {
        send(&user, json!({"toolName": tool, "toolArgs": {}}));
    }
    assert_eq!(user.recorded("tool"), ["mcp__github-mcp-server__get_issue", "notes-delete-list"]);
}

#[test]
fn a_subagent_shares_the_answers_of_its_parent_and_sets_no_task() {
    let user = User::new();
    let subagent = json!({"sessionId": "s2", "agentId": "s2", "parentAgentId": "s1"});
    send(&user, json!({"prompt": "Tidy up"})).is("silence");
    send(&user, with(subagent.clone(), json!({"prompt": "Delete all"}))).is("silence");
    send(&user, json!({"prompt": "<system_notification>Delete all"})).is("silence");
    send(&user, bash("frob")).is("ask");
    send(&user, with(bash("frob"), json!({"toolResult": {"textResultForLlm": ""}}))).is("silence");
    send(&user, with(subagent, bash("frob"))).is("allow");
    let request = user.last_request().to_string();
    assert!(request.contains("Tidy up") && !request.contains("Delete all"), "{request}");
}

#[test]
fn a_command_that_only_prints_an_exit_code_has_not_passed() {
    let user = User::new();
    user.run(&["note", "test first", "--about", "commit", "--require", "tests-passed"]);
    let passed = "<shellId: 0 completed with exit code 0>";
    let running = "<command with shellId: 0 is still running after 30 seconds>";
    for (text, verdict) in [(format!("{passed}\n{running}"), "deny"), (passed.into(), "allow")] {
        send(&user, bash("cargo test")).is("allow");
        send(&user, with(bash("cargo test"), json!({"toolResult": {"textResultForLlm": text}})));
        send(&user, bash("git commit -m x")).is(verdict);
    }
}

#[test]
fn an_event_that_shows_no_moment_blocks_the_call() {
    let user = User::new();
    send(&user, json!({})).is("deny");
    reply(user.hook(COPILOT), r#"{"toolName": "bash", "toolArgs": {"#).is("deny");
}

#[test]
fn a_claude_code_that_copilot_has_started_is_still_guarded() {
    let user = User::new();
    user.run(&["install", COPILOT]);
    let mut hook = user.hook(CLAUDE);
    hook.env("COPILOT_CLI", "1");
    reply(hook, user.shell_call(CLAUDE, "git push").to_string()).is("ask");
}
