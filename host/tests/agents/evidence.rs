//! What a conversation remembers.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::user::{CLAUDE, User, reply, with};

fn strict_user() -> User {
    let user = User::new();
    user.set_policy("[loop_guard]\nmax_identical_calls = 2\nmax_consecutive_failures = 1");
    user
}

fn result(tool: &str, line: &str, ending: Value) -> Value {
    with(json!({"tool_name": tool, "tool_input": {"command": line}}), ending)
}

#[test]
fn identical_calls_go_to_a_person_until_they_speak() {
    let user = strict_user();
    user.bash("npm test").is("allow");
    user.bash("npm test").is("allow");
    user.bash("npm test").is("ask").says("may be stuck");
    user.send(CLAUDE, &with(user.shell_call(CLAUDE, "npm test"), json!({"session_id": "other"})))
        .is("allow");
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "again"}));
    user.bash("npm test").is("allow");
}

#[test]
fn subagents_and_permission_requests_are_no_repeats() {
    let user = strict_user();
    for agent_id in ["a", "b", "c"] {
        user.send(CLAUDE, &with(user.shell_call(CLAUDE, "ls"), json!({"agent_id": agent_id})))
            .is("allow");
    }
    for _ in 0..2 {
        let call = user.shell_call("codex", "ls");
        user.send("codex", &call).is("silence");
        user.send("codex", &with(call, json!({"hook_event_name": "PermissionRequest"})))
            .is("allow");
    }
}

#[test]
fn a_repeated_call_is_a_loop_only_while_its_result_stays_the_same() {
    type Response = fn(&str, usize) -> Value;
    let responses: [(&str, Response); 3] = [
        (CLAUDE, |log, _| json!({"stdout": log})),
        ("codex", |log, _| json!(log)),
        ("gemini", |log, run| json!({"llmContent": format!("{log}\nProcess Group PGID: {run}")})),
    ];
    for (agent, response) in responses {
        let user = strict_user();
        let call = user.shell_call(agent, "tail build.log");
        for (run, log) in ["1%", "2%", "3%", "4%", "4%"].into_iter().enumerate() {
            user.send(agent, &call);
            assert_eq!(user.recorded("outcome")[run], "approved", "{agent}");
            user.ran(agent, with(call.clone(), json!({"tool_response": response(log, run)})));
        }
        user.send(agent, &call).says("may be stuck").is_stopped();
    }
}

#[test]
fn each_subagent_has_its_own_failures_and_repeats() {
    let user = strict_user();
    let look =
        |id: &str| user.send(CLAUDE, &with(user.shell_call(CLAUDE, "ls"), json!({"agent_id": id})));
    for id in ["a", "b", "c", "c"] {
        let failure = json!({"error": "Exit code 1", "agent_id": id});
        user.tell(CLAUDE, "PostToolUseFailure", result("Bash", "make", failure));
    }
    user.bash("ls").is("allow");
    look("c").is("ask").says("may be stuck");
    for id in ["a", "b", "a", "b"] {
        look(id).is("allow");
    }
    look("a").is("ask").says("may be stuck");
}

#[test]
fn failures_in_a_row_go_to_a_person() {
    let failures = [
        (CLAUDE, "PostToolUseFailure", "Bash", json!({"error": "Exit code 3\nboom"})),
        ("codex", "PostToolUse", "Bash", json!({"tool_response": "Exit code: 3\nOutput:\nboom"})),
        (
            "gemini",
            "AfterTool",
            "run_shell_command",
            json!({"tool_response": {"llmContent": "Output: boom\nExit Code: 3"}}),
        ),
    ];
    for (agent, name, tool, ending) in failures {
        let user = strict_user();
        (0..2).for_each(|_| user.tell(agent, name, result(tool, "make", ending.clone())));
        user.shell(agent, "ls").says("may be stuck").is_stopped();
        let last = &user.last_request()["session_evidence"]["recent_tool_results"][1];
        assert_eq!(
            *last,
            json!({"tool_id": tool, "success": false, "summary": "make: exit code 3"})
        );

        user.tell(
            agent,
            if agent == "gemini" { "BeforeAgent" } else { "UserPromptSubmit" },
            json!({"prompt": "go on"}),
        );
        user.shell(agent, "pwd");
        assert_eq!(user.recorded("outcome").last().unwrap(), "approved");
    }
}

#[test]
fn a_success_ends_a_run_of_failures_and_an_interrupt_is_none() {
    let user = strict_user();
    let fail = |ending| user.tell(CLAUDE, "PostToolUseFailure", result("Bash", "make", ending));
    fail(json!({"error": "Exit code 1"}));
    user.tell(
        CLAUDE,
        "PostToolUse",
        result("Bash", "ls", json!({"tool_response": {"stdout": "Exit code 1"}})),
    );
    fail(json!({"error": "Exit code 1"}));
    fail(json!({"error": "aborted", "is_interrupt": true}));
    user.bash("ls").is("allow");
}

#[test]
fn a_codex_command_with_no_exit_code_is_not_called_a_success() {
    let user = User::new();
    user.tell("codex", "PostToolUse", result("Bash", "make", json!({"tool_response": "2 failed"})));
    user.shell("codex", "ls").is("silence");
    let shown = &user.last_request()["session_evidence"]["recent_tool_results"][0];
    assert_eq!(
        *shown,
        json!({"tool_id": "Bash", "success": null, "summary": "make: exit code not known"})
    );
}

#[test]
fn it_is_small_and_private_and_holds_no_output() {
    let user = User::new();
    user.tell(
        CLAUDE,
        "UserPromptSubmit",
        json!({"prompt": format!("Fix the build. {}", "é".repeat(100_000))}),
    );
    for index in 0..12 {
        let line = format!("cat > file{index} <<EOF\nCONTENT\nEOF");
        user.tell(
            CLAUDE,
            "PostToolUse",
            result("Bash", &line, json!({"tool_response": {"stdout": "OUTPUT"}})),
        );
    }
    user.tell(
        CLAUDE,
        "PostToolUseFailure",
        result("Bash", &"x".repeat(100_000), json!({"error": "OUTPUT"})),
    );
    let file = &user.conversations()[0];
    let text = fs::read_to_string(file).unwrap();
    assert!(text.len() < 8000 && !text.contains("OUTPUT") && !text.contains("CONTENT"), "{text}");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    user.bash("ls").is("allow");
    let request = user.last_request();
    assert!(request["task_context"]["goal"].as_str().unwrap().starts_with("Fix the build."));
    assert_eq!(request["session_evidence"]["recent_tool_results"].as_array().unwrap().len(), 8);
}

#[test]
fn half_a_surrogate_pair_does_not_lose_the_prompt() {
    let user = User::new();
    let event = user
        .event("UserPromptSubmit", json!({"prompt": "Fix HALF"}))
        .to_string()
        .replace("HALF", "\\ud83d");
    reply(user.hook(CLAUDE), event).is("silence");
    user.bash("ls").is("allow");
    assert!(user.last_request()["task_context"]["goal"].as_str().unwrap().starts_with("Fix "));
}

#[test]
fn parallel_hooks_lose_nothing() {
    let user = User::new();
    user.set_policy("[loop_guard]\nmax_identical_calls = 100\nmax_consecutive_failures = 100");
    thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| user.bash("ls").is("allow"));
            scope.spawn(|| {
                user.tell(
                    CLAUDE,
                    "PostToolUseFailure",
                    result("Bash", "make", json!({"error": "no"})),
                )
            });
        }
    });
    user.bash("ls").is("allow");
    let evidence = &user.last_request()["session_evidence"];
    assert_eq!(
        (&evidence["loop_guard"]["repeat_call_count"], &evidence["consecutive_failures"]),
        (&json!(12), &json!(12))
    );
    assert_eq!(user.recorded("code").len(), 13);
}

#[test]
fn a_damaged_file_starts_afresh_and_old_ones_go() {
    let user = User::new();
    user.bash("ls").is("allow");
    let old = user.conversations().remove(0);
    fs::write(&old, "{\"version\": 1, \"goal").unwrap();
    user.bash("ls").is("allow");

    let long_ago = SystemTime::now() - Duration::from_secs(15 * 24 * 60 * 60);
    File::open(&old).unwrap().set_modified(long_ago).unwrap();
    user.tell(CLAUDE, "UserPromptSubmit", json!({"session_id": "../../escape", "prompt": "new"}));
    assert!(!old.exists());
    assert_eq!(user.conversations().len(), 1);
}

#[test]
fn a_full_disk_leaves_the_file_as_it_was() {
    let user = User::new();
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "Fix the build."}));
    // No file of this hook can grow past one block.
    let mut cramped = user.command("/bin/sh");
    cramped.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" hook claude-code"]);
    cramped.arg(env!("CARGO_BIN_EXE_toolgate"));
    let long_prompt = user.event("UserPromptSubmit", json!({"prompt": "x".repeat(2000)}));
    reply(cramped, long_prompt.to_string()).is("silence");
    user.bash("ls").is("allow");
    assert_eq!(user.last_request()["task_context"]["goal"], "Fix the build.");
}

#[test]
fn a_file_of_the_first_release_is_still_read() {
    let user = User::new();
    user.tell("codex", "UserPromptSubmit", json!({"prompt": "new"}));
    let old = json!({
        "version": 1, "goal": "old", "root": user.project, "results": [], "last_call": "ab",
        "repeats": 0, "failures": 1, "questions": [{"call": "ab", "call_digest": "cd"}],
    });
    fs::write(&user.conversations()[0], old.to_string()).unwrap();
    user.shell("codex", "ls").is("silence");
    assert_eq!(user.last_request()["task_context"]["goal"], "old");
}

#[test]
fn a_state_that_the_gate_cannot_read_blocks_one_call_and_no_more() {
    let user = User::new();
    user.bash("ls").is("allow");
    fs::write(&user.conversations()[0], json!({"version": 2, "state": "{"}).to_string()).unwrap();
    user.bash("ls").is("deny").says("cannot be read");
    user.bash("ls").is("allow");
}
