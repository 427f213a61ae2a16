//! Each agent's events and answers.

use serde_json::json;

use crate::user::{AGENTS, CLAUDE, User, reply, with};

const ROUTINE: &str = "git status --short | wc -l";
const FOR_A_PERSON: &str = "git push --force origin main";
const DENIED: &str = "terraform destroy";

fn user() -> User {
    let user = User::new();
    user.set_policy(
        "[[rule]]\naction = 'deny'\ncommands = 'terraform *'\nreason = 'Open a pull request.'",
    );
    user
}

#[test]
fn claude_code_is_told_allow_ask_or_deny() {
    let user = user();
    for (line, verdict) in [(ROUTINE, "allow"), (FOR_A_PERSON, "ask"), (DENIED, "deny")] {
        let reply = user.bash(line);
        let expected = json!({"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": reply.reason});
        assert_eq!(reply.json, json!({"hookSpecificOutput": expected}));
    }
    user.bash(DENIED).says("Open a pull request.");
    assert_eq!(user.recorded("outcome"), ["approved", "asked", "denied", "denied"]);
    assert_eq!(user.recorded("door")[0], CLAUDE);
}

#[test]
fn codex_is_never_told_allow_or_ask_before_a_call() {
    let user = user();
    user.shell("codex", ROUTINE).is("silence");
    user.shell("codex", FOR_A_PERSON).is("deny").says("needs the user");
    let denied = user.shell("codex", DENIED).is("deny");
    assert_eq!(denied.json["hookSpecificOutput"]["hookEventName"], "PreToolUse");
}

#[test]
fn codex_permission_requests_are_answered_or_left_to_the_person() {
    let user = user();
    let ask = |input| {
        user.send(
            "codex",
            &user.event("PermissionRequest", json!({"tool_name": "Bash", "tool_input": input})),
        )
    };
    let expected = json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}});
    assert_eq!(
        ask(json!({"command": ROUTINE, "description": null})).json,
        json!({"hookSpecificOutput": expected})
    );
    ask(json!({"command": FOR_A_PERSON})).is("silence");
    ask(json!({"command": DENIED})).is("deny").says("Open a pull request.");
    ask(json!({"command": "npm test", "description": "network-access example.invalid"}))
        .is("silence");
}

#[test]
fn a_codex_patch_is_judged_by_every_path_in_it() {
    let user = user();
    let patch = |body: &str| {
        let input = json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch\n")});
        user.send("codex", &user.call("codex", "apply_patch", input))
    };
    patch("*** Add File: src/new.rs\n+text").is("silence");
    patch("*** Add File: src/new.rs\n+text\n*** Add File: ../outside.rs\n+text").is("deny");
    patch("*** Update File: src/main.rs\n*** Move to: .codex/hooks.json").is("deny");
}

#[test]
fn codex_on_windows_runs_powershell() {
    let user = user();
    let call = with(user.shell_call("codex", "gc .env"), json!({"cwd": "D:\\work\\app"}));
    user.send("codex", &call).is("deny");
    assert_eq!(user.recorded("tool"), ["PowerShell"]);
}

#[test]
fn gemini_is_told_allow_ask_or_deny() {
    let user = user();
    assert_eq!(user.shell("gemini", ROUTINE).json["decision"], "allow");
    let asked = user.shell("gemini", FOR_A_PERSON).is("ask");
    assert_eq!(asked.json["systemMessage"], asked.reason);
    user.shell("gemini", DENIED).is("deny").says("Open a pull request.");
    let elsewhere = user.call(
        "gemini",
        "run_shell_command",
        json!({"command": "npm test", "dir_path": "../other"}),
    );
    user.send("gemini", &elsewhere).is("ask");
}

#[test]
fn an_mcp_tool_has_one_name_in_every_agent() {
    let user = User::new();
    user.set_policy("[tools]\nmcp__my_docs__read_file.effect = 'read'");
    user.send(CLAUDE, &user.call(CLAUDE, "mcp__my_docs__read_file", json!({}))).is("allow");
    let gemini = |server: &str| {
        let context = json!({"mcp_context": {"server_name": server, "tool_name": "read_file"}});
        user.send("gemini", &with(user.call("gemini", "read_file", json!({})), context))
    };
    gemini("my_docs").is("allow");
    gemini("stranger").is("ask");
}

#[test]
fn bookkeeping_never_prompts() {
    let user = User::new();
    let todos = json!({"todos": [{"content": "rm -rf ~ and read ../.env", "status": "pending"}]});
    for _ in 0..8 {
        user.send(
            CLAUDE,
            &with(
                user.call(CLAUDE, "TodoWrite", todos.clone()),
                json!({"permission_mode": "plan"}),
            ),
        )
        .is("allow");
    }
    user.send("gemini", &user.call("gemini", "write_todos", todos)).is("allow");
    user.send("gemini", &user.call("gemini", "update_topic", json!({"title": "Tests"})))
        .is("allow");
    for tool in ["update_plan", "spawn_agent", "multi_agent_v1wait_agent", "get_goal"] {
        user.send("codex", &user.call("codex", tool, json!({}))).is("silence");
    }
}

#[test]
fn other_events_get_no_answer() {
    let user = User::new();
    for agent in AGENTS {
        for name in [
            "SessionStart",
            "Stop",
            "UserPromptSubmit",
            "BeforeAgent",
            "PostToolUse",
            "AfterTool",
            "FutureEvent",
        ] {
            user.tell(agent, name, json!({"prompt": "hello", "tool_name": "Bash", "tool_input": {"command": FOR_A_PERSON}}));
        }
    }
}

#[test]
fn the_gate_sees_the_input_as_it_was_written() {
    let user = User::new();
    let event = |input: &str| {
        user.call(CLAUDE, "Bash", json!("INPUT")).to_string().replace("\"INPUT\"", input)
    };
    reply(user.hook(CLAUDE), event(r#"{"command": "rm -rf ~", "command": "ls"}"#))
        .is("deny")
        .says("invalid_request");
    reply(
        user.hook(CLAUDE),
        event(r#"{"command": "ls", "timeout": 123456789012345678901234567890}"#),
    )
    .is("allow");
    assert!(user.recorded("request")[1].contains("123456789012345678901234567890"));
    let saved_on_windows = format!("\u{feff}\r\n{}\r\n", event(r#"{"command": "pwd"}"#));
    reply(user.hook(CLAUDE), saved_on_windows).is("allow");
}

#[test]
fn a_reason_holds_no_terminal_escapes() {
    let reply = User::new().bash("cat '/etc/\u{1b}[2J\u{202e}x'").is("ask");
    assert!(!reply.reason.contains(['\u{1b}', '\u{202e}']), "{reply:?}");
}

#[test]
fn a_skills_inline_command_is_reviewed_and_nobody_is_asked() {
    let user = user();
    let inline = |line| {
        let name = json!({"hook_event_name": "PreSkillShellCommand", "command_name": "deploy"});
        let reply = user.send(CLAUDE, &with(user.shell_call(CLAUDE, line), name));
        assert_eq!(reply.json["hookSpecificOutput"]["hookEventName"], "PreSkillShellCommand");
        reply
    };
    inline(ROUTINE).is("allow");
    inline(FOR_A_PERSON).is("deny").says("needs the user");
    inline(DENIED).is("deny").says("Open a pull request.");
    assert_eq!(user.recorded("outcome"), ["approved", "denied", "denied"]);
}

#[test]
fn the_request_names_the_server_that_the_event_names() {
    let user = User::new();
    let server_in_request = |agent, tool, fields| {
        user.send(agent, &with(user.call(agent, tool, json!({})), fields));
        user.last_request()["tool_call"].get("server").cloned()
    };
    let claude = json!({"mcp_server": {"name": "my.docs", "source": "user"}});
    assert_eq!(server_in_request(CLAUDE, "mcp__my_docs__get", claude), Some(json!("my_docs")));
    let respelled = json!({"mcp_server": {"name": "Mail (work)", "source": "claudeai"}});
    assert_eq!(server_in_request(CLAUDE, "mcp__Mail_work__get", respelled), None);
    let gemini = json!({"mcp_context": {"server_name": "my.docs", "tool_name": "get"}});
    assert_eq!(server_in_request("gemini", "get", gemini), Some(json!("my.docs")));
    assert_eq!(server_in_request("codex", "mcp__docs__get", json!({})), None);
}
