//! The released components, which users may have stored. Those before 0.3.0 decide nothing any more.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use toolgate::{Error, Gate, ModelClient, Sandbox};

use crate::support::{repository, run_with_input, sandbox_options, source, toolgate};

const UPGRADE_STEP: &str = "Build it again from this release";

fn outdated() -> [PathBuf; 2] {
    ["0.1.0", "0.2.0"]
        .map(|version| repository().join(format!("tests/released/{version}/component.wasm")))
}

#[test]
fn the_component_of_0_3_0_still_decides() {
    let mut options = sandbox_options();
    options.component =
        Some(fs::read(repository().join("tests/released/0.3.0/component.wasm")).unwrap());
    let policy = source("policy", "extends = 'coding'\nnotes = \"don't push\"");
    let gate = Gate::load(&Sandbox::new(options).unwrap(), vec![policy]).unwrap();
    for (line, code) in [("git status", "no_approval_needed"), ("git push", "hard_deny")] {
        let request = json!({"tool_call": {"tool_id": "Bash", "params": {"command": line}}});
        assert_eq!(gate.decide(&request.to_string(), None::<ModelClient>).code, code, "{line}");
    }
}

#[test]
fn the_library_refuses_outdated_ones_and_names_the_upgrade_step() {
    for file in outdated() {
        let mut options = sandbox_options();
        options.component = Some(fs::read(file).unwrap());
        let Err(error @ Error::Outdated) = Sandbox::new(options) else { panic!("it loaded") };
        assert!(error.to_string().contains(UPGRADE_STEP), "{error}");
    }
}

#[test]
fn decide_and_the_hook_refuse_their_calls() {
    let home = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str], file: &PathBuf, input: Value| -> Value {
        let mut command = toolgate();
        command.env("TOOLGATE_HOME", home.path()).args(arguments).arg("--component").arg(file);
        serde_json::from_slice(&run_with_input(&mut command, input.to_string()).stdout).unwrap()
    };
    for file in outdated() {
        let review = run(&["decide", "-"], &file, json!({"tool_call": {"tool_id": "Read"}}));
        assert_eq!((&review["decision"], &review["needs_human"]), (&json!("deny"), &json!(false)));
        assert!(review["reason"].as_str().unwrap().contains(UPGRADE_STEP), "{review}");

        let event = json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "cwd": repository(),
            "tool_name": "Bash", "tool_input": {"command": "ls"},
        });
        let reply = run(&["hook", "claude-code"], &file, event)["hookSpecificOutput"].take();
        assert_eq!(reply["permissionDecision"], "deny");
        assert!(
            reply["permissionDecisionReason"].as_str().unwrap().contains(UPGRADE_STEP),
            "{reply}"
        );
    }
}
