//! An agent goes ahead when its hook fails, so every failure must be a blocking answer.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::user::{AGENTS, CLAUDE, Reply, User, reply, with};

#[track_caller]
fn blocks_calls_and_nothing_else(user: &User, cause: &str) {
    for agent in AGENTS {
        user.shell(agent, "ls").is("deny").says(cause);
        let [prompt, after] = if agent == "gemini" {
            ["BeforeAgent", "AfterTool"]
        } else {
            ["UserPromptSubmit", "PostToolUse"]
        };
        user.tell(agent, prompt, json!({"prompt": "hello"}));
        user.tell(
            agent,
            after,
            json!({"tool_name": "Bash", "tool_input": {}, "tool_response": ""}),
        );
    }
}

#[track_caller]
fn left_a_record(user: &User, cause: &str) {
    let review = user.last_review();
    assert_eq!(
        (&review["code"], &review["needs_human"]),
        (&json!("internal_error"), &json!(false))
    );
    assert!(review["reason"].as_str().unwrap().contains(cause), "{review}");
}

#[test]
fn input_that_is_no_event_blocks() {
    let user = User::new();
    let inputs: [&[u8]; 7] = [
        b"",
        b"not json",
        b"[]",
        b"{}",
        b"{\"hook_event_name\": 7}",
        b"{\"hook_event_name\": \"PreToolUse \"}",
        b"\xff\xfe{\0}\0",
    ];
    for agent in AGENTS {
        for input in inputs {
            reply(user.hook(agent), input).is("deny").says("the event");
            left_a_record(&user, "the event");
        }
    }
    assert_eq!(user.recorded("code").len(), AGENTS.len() * inputs.len());
}

#[test]
fn a_broken_call_event_blocks() {
    let user = User::new();
    for agent in AGENTS {
        let call = user.shell_call(agent, "ls");
        let text = call.to_string();
        reply(user.hook(agent), &text[..text.len() - 5]).is("deny").says("EOF");
        reply(user.hook(agent), format!("{text}{text}")).is("deny").says("trailing");
        for field in ["tool_name", "tool_input", "cwd"] {
            user.send(agent, &with(call.clone(), json!({field: null}))).is("deny").says(field);
            user.send(agent, &with(call.clone(), json!({field: 7}))).is("deny");
        }
    }
}

#[test]
fn a_broken_prompt_event_is_let_through() {
    let user = User::new();
    reply(user.hook(CLAUDE), r#"{"hook_event_name": "UserPromptSubmit", "prompt": "cut o"#)
        .is("silence");
}

#[test]
fn a_hook_set_up_for_the_wrong_agent_blocks() {
    let user = User::new();
    user.send("gemini", &user.shell_call(CLAUDE, "ls")).is("deny").says("Claude Code");
    user.send("codex", &user.shell_call("gemini", "ls")).is("deny").says("Gemini");
}

#[test]
fn oversized_and_deep_input_blocks_a_call_but_not_a_result() {
    let user = User::new();
    let big = |name: &str, bytes: usize| {
        let fields =
            json!({"tool_name": "Write", "tool_input": {"file_path": "a", "content": "BIG"}});
        reply(
            user.hook(CLAUDE),
            user.event(name, fields).to_string().replace("BIG", &"x".repeat(bytes)),
        )
    };
    big("PreToolUse", 5 << 20).is("deny").says("limit");
    big("PreToolUse", 65 << 20).is("deny").says("limit");
    left_a_record(&user, "the event is larger");
    big("PostToolUse", 65 << 20).is("silence");
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    reply(
        user.hook(CLAUDE),
        user.shell_call(CLAUDE, "DEEP").to_string().replace("\"DEEP\"", &deep),
    )
    .is("deny");
}

#[cfg(target_os = "linux")]
#[test]
fn a_hook_needs_little_address_space_and_less_to_refuse_an_oversized_event() {
    let user = User::new();
    let within = |megabytes: u32| {
        let mut shell = user.command("/bin/sh");
        let script = format!("ulimit -v {}; exec \"$0\" hook claude-code", megabytes * 1024);
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_toolgate")]);
        shell
    };
    let call = user.shell_call(CLAUDE, "BIG").to_string();
    reply(within(2000), call.replace("BIG", "ls")).is("allow");
    let numbers = format!("[{}0]", "0,".repeat(20 << 20));
    reply(within(700), call.replace("\"BIG\"", &numbers)).is("deny").says("the event is larger");
}

#[test]
fn a_stalled_stdin_blocks() {
    let user = User::new();
    let mut hook = user.hook("gemini");
    let mut child =
        hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut held_open = child.stdin.take().unwrap();
    held_open.write_all(b"{\"session_id\":").unwrap();
    Reply::of(child.wait_with_output().unwrap())
        .is("deny")
        .says("reading the event took more than");
    left_a_record(&user, "reading the event took more than");
}

#[test]
fn a_hook_that_hangs_blocks_and_leaves_a_record_of_the_call() {
    let mut user = User::new();
    let pipe = user.home.join("nobody-writes-here.toml");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    user.flags = vec!["--policy".into(), pipe.display().to_string()];
    user.shell("gemini", "ls").is("deny").says("the hook took more than");
    left_a_record(&user, "the hook took more than");
    assert_eq!(user.recorded("summary"), ["ls"]);
}

#[test]
fn a_bad_policy_blocks_and_names_its_line() {
    let user = User::new();
    user.set_policy("never_auto = [\"git_pu");
    blocks_calls_and_nothing_else(&user, "policy.toml:2");
    user.set_policy("never_atuo = ['git_push']");
    blocks_calls_and_nothing_else(&user, "never_atuo");
    assert!(user.recorded("code").iter().all(|code| code == "internal_error"));
}

#[test]
fn a_policy_that_is_gone_is_not_replaced_by_the_default() {
    let mut user = User::new();
    fs::create_dir_all(user.home.join("gate/config")).unwrap();
    std::os::unix::fs::symlink("moved.toml", user.home.join("gate/config/policy.toml")).unwrap();
    blocks_calls_and_nothing_else(&user, "cannot read");
    user.flags = vec!["--policy".into(), "missing.toml".into()];
    blocks_calls_and_nothing_else(&user, "missing.toml");
}

#[test]
fn bad_flags_block_calls_but_drop_no_prompt() {
    let mut user = User::new();
    user.flags = vec!["--polcy".into()];
    blocks_calls_and_nothing_else(&user, "--polcy");
    user.flags = vec!["--model-timeout".into(), "soon".into()];
    blocks_calls_and_nothing_else(&user, "soon");
}

#[test]
fn a_broken_component_blocks() {
    let mut user = User::new();
    user.flags =
        vec!["--component".into(), user.write("gate.wasm", "no component").display().to_string()];
    blocks_calls_and_nothing_else(&user, "toolgate failed");
}

#[test]
fn a_call_that_cannot_be_recorded_is_not_approved() {
    let user = User::new();
    user.bash("ls").is("allow");
    let store = rusqlite::Connection::open(user.home.join("gate/data/store.db")).unwrap();
    store.execute_batch("BEGIN EXCLUSIVE").unwrap();
    user.bash("ls").is("deny").says("cannot be recorded");
    store.execute_batch("ROLLBACK").unwrap();
    user.bash("ls").is("allow");

    let user = User::new();
    user.write("gate/data/store.db", &"not a database ".repeat(100));
    blocks_calls_and_nothing_else(&user, "cannot be recorded");
}

#[test]
fn a_locked_conversation_blocks() {
    let user = User::new();
    user.bash("ls").is("allow");
    let held = File::open(&user.conversations()[0]).unwrap();
    held.lock().unwrap();
    user.bash("ls").is("deny").says("locked");
    left_a_record(&user, "locked");
    assert_eq!(user.recorded("summary"), ["ls", "ls"]);
}
