//! The components of earlier releases, which users may have stored. They decide nothing any more.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use toolgate::{Error, Sandbox};

use crate::support::{repository, run_with_input, sandbox_options, toolgate};

const UPGRADE_STEP: &str = "Build it again from this release";

fn released() -> [PathBuf; 2] {
    ["0.1.0", "0.2.0"]
        .map(|version| repository().join(format!("tests/released/{version}/component.wasm")))
}

#[test]
fn the_library_refuses_them_and_names_the_upgrade_step() {
    for file in released() {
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
    for file in released() {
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
