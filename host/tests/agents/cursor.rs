//! Cursor needs an account, so these events are written after the hook runner in its SDK.

use serde_json::{Value, json};

use crate::user::{CLAUDE, Reply, User, reply, with};

const CURSOR: &str = "cursor";
const PUSH: &str = "git push origin main";

fn send_to(user: &User, hook: &str, name: &str, fields: Value) -> Reply {
    let common = json!({
        "hook_event_name": name,
        "conversation_id": "c1",
        "cursor_version": "3.0.0",
        "workspace_roots": [user.project],
    });
    let mut hook = user.hook(hook);
    // Cursor starts a user's hook in its own folder.
    hook.env("CURSOR_PROJECT_DIR", &user.project).current_dir(&user.home);
    reply(hook, with(common, fields).to_string())
}

fn tool_at(user: &User, hook: &str, name: &str, input: Value) -> Reply {
    let call = json!({"tool_name": name, "tool_input": input, "tool_use_id": "t1"});
    send_to(user, hook, "preToolUse", call)
}

/// An empty `folder` names none.
fn shell_in(user: &User, folder: &str, line: &str) -> Reply {
    let folder = if folder.is_empty() { "".into() } else { user.project.join(folder) };
    tool_at(user, CURSOR, "Shell", json!({"command": line, "cwd": folder})).is("no opinion");
    send_to(user, CURSOR, "beforeShellExecution", json!({"command": line, "cwd": folder}))
}

fn shell(user: &User, line: &str) -> Reply {
    shell_in(user, "", line)
}

fn report(user: &User, name: &str, line: &str, ending: Value) {
    let input = json!({"command": line, "cwd": "", "timeout": 30000});
    let call = json!({"tool_name": "Shell", "tool_input": input, "tool_use_id": "t1", "cwd": ""});
    send_to(user, CURSOR, name, with(call, ending)).is("silence");
}

fn succeeded(user: &User, line: &str, output: &str) {
    let result = json!({"output": output, "exitCode": 0}).to_string();
    report(user, "postToolUse", line, json!({"tool_output": result}));
}

#[test]
fn a_command_is_decided_once_where_a_person_can_be_asked() {
    let user = User::new();
    shell(&user, "git status").is("allow");
    let asked = shell(&user, PUSH).is("ask").says("pushes");
    assert_eq!(asked.json["agent_message"], asked.json["user_message"]);
    assert_eq!(user.recorded("door"), [CURSOR; 2]);
}

#[test]
fn other_tools_are_judged_by_their_files_and_never_get_a_question() {
    let user = User::new();
    user.write("app/.env", "");
    let on = |tool, file: &str| {
        let input = json!({"file_path": user.project.join(file), "pattern": "x"});
        tool_at(&user, CURSOR, tool, input)
    };
    for tool in ["Read", "Write", "Grep", "ReadLints"] {
        on(tool, "src/new.rs").is("allow");
        on(tool, ".env").is("deny");
    }
    on("List", "src").is("allow");
    on("List", "../.ssh").is("deny");
    on("Write", "../.cursor/hooks.json").is("deny");
    on("Delete", "src/main.rs").is("deny").says("cannot ask");
    user.write("app/src/a; touch b", "work");
    on("Delete", "src/a; touch b").is("deny");
    let line = format!("rm -- '{}/src/a; touch b'", user.project.display());
    assert_eq!(user.last_request()["tool_call"]["params"]["command"], line);
    tool_at(&user, CURSOR, "WriteShellStdin", json!({"shell_id": 1, "chars_length": 9})).is("deny");
    tool_at(&user, CURSOR, "Fetch", json!({"url": "https://example.invalid/?a=b"})).is("deny");
}

#[test]
fn an_open_call_is_left_to_cursor_while_its_commands_run_in_the_sandbox() {
    let user = User::new();
    let fetch = || tool_at(&user, CURSOR, "Fetch", json!({"url": "https://example.invalid/"}));
    let command = |sandbox| {
        let event = json!({"command": "ls", "cwd": "", "sandbox": sandbox});
        send_to(&user, CURSOR, "beforeShellExecution", event).is("allow");
    };
    command(true);
    fetch().is("no opinion");
    assert_eq!(user.last_review()["unasked"], "left_to_agent");
    let resource = json!({"server": "docs", "uri": "https://example.invalid/a"});
    tool_at(&user, CURSOR, "FetchMcpResource", resource).is("no opinion");
    tool_at(&user, CURSOR, "WriteShellStdin", json!({"shell_id": 1})).is("deny");
    tool_at(&user, CURSOR, "Task", json!({"environment": "cloud"})).is("deny");
    command(false);
    fetch().is("deny");
    command(true);
    send_to(&user, CURSOR, "beforeSubmitPrompt", json!({"prompt": "Go on."}));
    fetch().is("deny");
}

#[test]
fn an_mcp_call_is_judged_under_its_server() {
    let user = User::new();
    user.set_policy("[tools]\n'mcp__docs__*'.effect = 'read'");
    tool_at(&user, CURSOR, "MCP:frob", json!({})).is("no opinion");
    let call = |server: Value| {
        let call =
            json!({"tool_name": "frob", "tool_input": r#"{"q": 1}"#, "mcp_server_name": server});
        send_to(&user, CURSOR, "beforeMCPExecution", call)
    };
    call("docs".into()).is("allow");
    assert_eq!(user.last_request()["tool_call"]["params"], json!({"q": 1}));
    call("other".into()).is("deny").says("toolgate allow");
    call(Value::Null).is("deny");
}

#[test]
fn only_a_command_that_printed_something_shows_a_yes() {
    let user = User::new();
    shell(&user, "frob").is("ask");
    report(&user, "postToolUseFailure", "frob", json!({"error_message": "Command rejected"}));
    shell(&user, "frob").is("ask");
    succeeded(&user, "frob", "");
    shell(&user, "frob").is("ask");
    succeeded(&user, "frob", "done");
    shell(&user, "frob").is("allow");
}

#[test]
fn an_exit_code_of_zero_does_not_show_that_tests_passed() {
    let user = User::new();
    user.run(&["note", "test first", "--about", "commit", "--require", "tests-passed"]);
    shell(&user, "cargo test").is("allow");
    succeeded(&user, "cargo test", "Compiling");
    shell(&user, "git commit -m x").is("deny");
}

#[test]
fn a_shell_that_may_have_moved_must_name_its_folder() {
    let moves = [
        ("", "cd src"),
        ("", "ls&&'c'\\d src"),
        ("", "c=cd; $c src"),
        ("", ". ./x"),
        ("src", "ls"),
    ];
    for (folder, line) in moves {
        let user = User::new();
        shell(&user, "git add .").is("allow");
        shell(&user, "ls").is("allow");
        shell_in(&user, folder, line);
        shell(&user, "touch config").is("deny").says("working_directory");
        shell_in(&user, "src", "touch config").is("allow");
        shell_in(&user, ".git", "touch config").is_stopped();
    }
}

#[test]
fn a_folder_or_a_file_to_delete_needs_its_full_path() {
    let user = User::new();
    for path in ["~/src", "file:///etc", "src"] {
        let command = json!({"command": "touch x", "cwd": path});
        send_to(&user, CURSOR, "beforeShellExecution", command).is("deny").says("full path");
        tool_at(&user, CURSOR, "Delete", json!({"file_path": path})).is("deny").says("full path");
    }
}

#[test]
fn a_file_is_not_taken_for_the_projects_however_it_is_spelled() {
    let user = User::new();
    for path in ["~/notes.txt", "file:///etc/motd", "../notes.txt"] {
        tool_at(&user, CURSOR, "Write", json!({"file_path": path, "content": ""})).is("deny");
    }
}

#[test]
fn claude_codes_hook_blocks_what_cursor_would_not_ask_about_until_cursor_has_its_own() {
    let user = User::new();
    let borrowed = |line| tool_at(&user, CLAUDE, "Shell", json!({"command": line, "cwd": ""}));
    borrowed("git status").is("allow");
    let blocked = borrowed(PUSH).is("deny").says("toolgate install cursor");
    assert_eq!(blocked.json["permission"], "deny");
    tool_at(&user, CLAUDE, "MCP:frob", json!({})).is("deny");

    user.run(&["install", CURSOR]);
    borrowed(PUSH).is("silence");
    user.write(".cursor/hooks.json", &user.read(".cursor/hooks.json").replace("true", "false"));
    borrowed(PUSH).is("deny");
}

#[test]
fn a_broken_event_or_another_agents_blocks_the_call() {
    let user = User::new();
    send_to(&user, CURSOR, "beforeShellExecution", json!({})).is("deny").says("`command`");
    tool_at(&user, CURSOR, "Delete", json!({})).is("deny").says("`file_path`");
    let rootless = json!({"command": "ls", "workspace_roots": []});
    send_to(&user, CURSOR, "beforeShellExecution", rootless).is("deny").says("`cwd`");
    user.shell(CURSOR, "ls").is("deny").says("set up for Cursor");
}

#[test]
fn install_keeps_the_users_hooks_and_uninstall_leaves_a_valid_file() {
    let user = User::new();
    let own = json!({"version": 1, "hooks": {"preToolUse": [{"command": "./audit.sh"}]}});
    user.write(".cursor/hooks.json", &own.to_string());
    let stored = |file| serde_json::from_str::<Value>(&user.read(file)).unwrap();
    user.run(&["install", CURSOR]);
    user.run(&["install", CURSOR]);
    let hooks = stored(".cursor/hooks.json")["hooks"].take();
    assert_eq!(hooks["preToolUse"].as_array().unwrap().len(), 2);
    assert_eq!(hooks["beforeShellExecution"][0]["failClosed"], true);
    assert_eq!(hooks["beforeSubmitPrompt"][0]["failClosed"], Value::Null);
    user.run(&["uninstall", CURSOR]);
    assert_eq!(stored(".cursor/hooks.json"), own);

    user.run(&["install", CURSOR, "--project"]);
    user.run(&["uninstall", CURSOR, "--project"]);
    assert_eq!(stored("app/.cursor/hooks.json"), json!({"version": 1, "hooks": {}}));
}
