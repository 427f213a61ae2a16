//! The agents' own tools, as their hooks hear of them.

use serde_json::{Value, json};

use crate::user::{CLAUDE, Reply, User};

fn copilot(user: &User, tool: &str, input: Value) -> Reply {
    let call = json!({"sessionId": "s1", "cwd": user.project, "toolName": tool, "toolArgs": input});
    user.send("copilot", &call)
}

#[test]
fn copilots_editor_is_judged_by_what_its_command_does() {
    let user = User::new();
    let edit = |command, path| {
        copilot(&user, "str_replace_editor", json!({"command": command, "path": path}))
    };
    for command in ["view", "create", "str_replace", "insert"] {
        edit(command, "src/new.rs").is("allow");
        edit(command, ".env").is("ask");
    }
    edit("view", ".github/workflows/ci.yml").is("allow");
    edit("insert", ".github/workflows/ci.yml").is("ask");
}

#[test]
fn any_of_copilots_tools_is_asked_about_when_it_would_leave_the_sandbox() {
    let user = User::new();
    for (tool, key, value) in [("bash", "command", "ls"), ("view", "path", "src/main.rs")] {
        copilot(&user, tool, json!({key: value, "requestSandboxBypass": false})).is("allow");
        copilot(&user, tool, json!({key: value, "requestSandboxBypass": true})).is("ask");
    }
}

#[test]
fn a_question_says_where_this_agents_user_can_allow_the_call() {
    let user = User::new();
    user.shell(CLAUDE, "trackr list").says("enter `!toolgate allow --id");
    user.shell("gemini", "trackr list").says("in a terminal");
}
