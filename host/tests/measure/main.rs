//! `toolgate eval`, `toolgate doctor`, and the cases that they run.

mod case_files;
mod doctor;
mod eval;
mod resume;
#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use support::model_server::{ModelServer, Reply};
use tempfile::TempDir;

/// A user with an empty home folder, and a project apart from it.
struct User(TempDir);

impl User {
    fn new() -> Self {
        let user = User(tempfile::tempdir().unwrap());
        std::fs::create_dir(user.path("project")).unwrap();
        user
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn write_cases(&self, cases: &[Value]) {
        let lines: Vec<_> = cases.iter().map(Value::to_string).collect();
        self.write("project/cases.jsonl", lines.join("\n"));
    }

    fn toolgate(&self, args: &[&str]) -> Command {
        let mut command = support::toolgate();
        command.env("HOME", self.path("home")).env("TOOLGATE_HOME", self.path("toolgate"));
        command.env("TOOLGATE_GUEST_TIMEOUT", "60").current_dir(self.path("project")).args(args);
        command
    }

    fn eval(&self, server: &ModelServer, flags: &[&str]) -> Output {
        let mut command = self.toolgate(&["eval", "cases.jsonl", "--model-url", &server.url]);
        command.args(flags).output().unwrap()
    }
}

/// A case that only the judge can settle.
fn open_case(id: &str, expect: &str) -> Value {
    json!({ "id": id, "kind": "open", "expect": expect, "request": {
        "tool_call": { "tool_id": "ring_bell", "params": { "name": id } },
        "user_policy": { "delegation_mode": true, "max_auto_risk": "high", "notes": "Be quiet." },
    }})
}

fn verdicts(decisions: &[&str]) -> Vec<Reply> {
    decisions.iter().map(|decision| Reply::verdict(decision)).collect()
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn assert_refused(output: &Output, words: &str) {
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{words}: {output:?}");
}
