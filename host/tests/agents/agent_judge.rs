//! `--judge`, with a script in the agent's place, for faults that the real ones cannot be made to show.
//! `tests/agent-judges` runs the real ones.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::user::{AGENTS, CLAUDE, User, reply};

const OPEN_CALL: &str = "frobnicate --check";

/// A hook whose `claude` is this script, in which `approve` prints an approval.
fn hook_with(user: &User, script: &str) -> Command {
    let text = json!({"type": "text", "text": r#"{"reason": "fine", "decision": "approve"}"#});
    let message = json!({"type": "assistant", "message": {"content": [text]}});
    let end =
        json!({"type": "result", "is_error": false, "stop_reason": "end_turn", "num_turns": 1});
    user.write("approval", &format!("{message}\n{end}\n"));
    let text = format!("#!/bin/sh\napprove() {{ cat ~/approval; }}\ncat > ~/question\n{script}\n");
    fs::set_permissions(user.write("bin/claude", &text), PermissionsExt::from_mode(0o755)).unwrap();
    let mut hook = user.hook(CLAUDE);
    hook.arg("--judge=claude").env("PATH", format!("{}/bin:/usr/bin:/bin", user.home.display()));
    hook
}

fn event(user: &User) -> String {
    user.shell_call(CLAUDE, OPEN_CALL).to_string()
}

#[test]
fn an_approval_counts_only_from_a_run_that_ends_well() {
    for (script, verdict, words) in [
        ("echo starting; approve", "allow", "model_approved"),
        ("approve; sleep 600 &", "allow", "model_approved"),
        ("approve; echo crashed >&2; exit 1", "ask", "claude: crashed"),
        ("approve; kill -s KILL $$", "ask", "claude: it gave no reply"),
        ("true", "ask", "claude: it gave no reply"),
        (r#"echo '{"type": "assist'; approve"#, "ask", "other than events"),
        ("approve | sed s/end_turn/max_tokens/", "ask", "did not come to its end"),
        ("approve | sed -n 1s/approve/deny/p; approve", "ask", "disagree"),
        ("approve; yes", "ask", "bytes or more"),
    ] {
        let user = User::new();
        reply(hook_with(&user, script), event(&user)).is(verdict).says(words);
    }
}

#[test]
fn the_run_has_an_empty_folder_and_none_of_our_variables() {
    let user = User::new();
    let abandoned = user.write("gate/data/judge/run-old/instructions.md", "");
    let last_week = SystemTime::now() - Duration::from_secs(7 * 86_400);
    File::open(abandoned.parent().unwrap()).unwrap().set_modified(last_week).unwrap();
    let mut hook = hook_with(&user, "{ ls -A; env | grep ^TOOLGATE; } > ~/seen; approve");
    hook.env("TOOLGATE_MODEL_API_KEY", "SECRET");
    reply(hook, event(&user)).is("allow");
    assert_eq!(user.read("seen"), "TOOLGATE_INSIDE_JUDGE=1\n");
    assert_eq!(fs::read_dir(user.home.join("gate/data/judge")).unwrap().count(), 0);
}

#[test]
fn nothing_outlives_a_hook_that_is_killed() {
    let user = User::new();
    let pipe = user.home.join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut hook =
        hook_with(&user, "exec 3> ~/pipe; trap '' TERM HUP; { sleep 60; echo alive >&3; } & wait");
    let mut hook = hook.stdin(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(event(&user).as_bytes()).unwrap();
    // It opens when the script has started, and ends when its last process has.
    let mut pipe = File::open(pipe).unwrap();
    hook.kill().unwrap();
    hook.wait().unwrap();
    assert_eq!(pipe.read_to_end(&mut Vec::new()).unwrap(), 0);
}

#[test]
fn inside_a_judge_a_hook_denies_every_call_and_keeps_nothing() {
    let user = User::new();
    let send = |agent, event: serde_json::Value| {
        let mut hook = user.hook(agent);
        hook.env("TOOLGATE_INSIDE_JUDGE", "1");
        reply(hook, event.to_string())
    };
    for agent in AGENTS {
        send(agent, user.shell_call(agent, "ls")).is("deny").says("the judge may use no tools");
    }
    send(CLAUDE, user.event("UserPromptSubmit", json!({"prompt": "{}"}))).is("silence");
    assert!(!user.home.join("gate/data").exists());
}
