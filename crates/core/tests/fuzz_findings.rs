//! What the targets in `fuzz/` found, with the other cases of each kind.

use serde_json::{Value, json};
use toolgate_core::{Decision, ModelError, Policy, Source, Trust};

fn decide(tool: &str, params: &Value) -> Decision {
    let text = "extends = 'coding'".into();
    let policy =
        Policy::load(&[Source { kind: "policy".into(), name: "test".into(), text }]).unwrap();
    let request = json!({
        "tool_call": { "tool_id": tool, "params": params },
        "caller": { "workspace_root": "/home/dev/project" },
    });
    let outage = Err(ModelError::Unavailable("no model".into()));
    policy.finish(&request.to_string(), Trust::Full, outage, [0; 16])
}

/// On POSIX `a\b\c` is one folder, so two steps up from it leave the project.
#[test]
fn backslashes_do_not_make_a_posix_path_deeper() {
    for (tool, params) in [
        ("Write", json!({ "file_path": r"a\b\c/../../outside.txt" })),
        ("Write", json!({ "file_path": r"a\b\c:/../../outside.txt" })),
        ("Write", json!({ "file_path": r"%a\b\c%/../../outside.txt" })),
        ("Bash", json!({ "command": r"cat 'a\b\c:/../../outside.txt'" })),
        ("run_shell_command", json!({ "dir_path": r"a\b\c", "command": "cat ../../outside.txt" })),
        ("Glob", json!({ "path": r"a\b\c", "pattern": "../../*.txt" })),
    ] {
        assert_eq!(decide(tool, &params).code, "out_of_scope", "{tool} {params}");
    }
    assert!(decide("Write", &json!({ "file_path": "a/b/c/../../inside.txt" })).is_approved());
}
