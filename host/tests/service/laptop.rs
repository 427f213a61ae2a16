//! A laptop with a home of its own, which has joined a tenant. The commands are data, and never run.

use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::harness::{Client, Server, Site, text};
use crate::support;

pub const TEAM_POLICY: &str = r#"
extends = "coding"
rule = [
    { action = "deny", commands = "mkfs *", reason = "Never." },
    { action = "ask", commands = "npm publish*", inbox = true, reason = "A second pair of eyes." },
]
"#;

pub struct Laptop {
    pub site: Site,
    pub url: String,
    pub key: Value,
}

/// A service, the admin of its tenant `acme`, and a laptop on which `install` has saved the key.
pub fn team(site: &Site, settings: Value) -> (Server, Client, Laptop) {
    let server = site.serve();
    let admin = server.tenant("acme", settings);
    admin.put_policy(TEAM_POLICY).expect(200);
    let key = admin.post("/v1/keys", &json!({"role": "agent", "name": "laptop 7"})).expect(201);
    let laptop = Laptop { site: Site::sqlite(), url: server.url.clone(), key };
    let installed = laptop.install(&text(&laptop.key["secret"]));
    assert!(installed.status.success(), "{installed:?}");
    (server, admin, laptop)
}

impl Laptop {
    pub fn toolgate(&self, arguments: &[&str]) -> Command {
        let mut command = self.site.toolgate();
        command
            .env("HOME", self.site.path("home"))
            .current_dir(self.site.project())
            .args(arguments);
        command
    }

    pub fn install(&self, key: &str) -> Output {
        let mut command = self.toolgate(&["install", "claude-code", "--server", &self.url]);
        command.env("TOOLGATE_SERVER_KEY", key).output().unwrap()
    }

    pub fn hook(&self, agent: &str) -> Command {
        self.toolgate(&["hook", agent, "--server", &self.url])
    }

    pub fn event(&self, name: &str, line: &str) -> Value {
        json!({
            "hook_event_name": name, "session_id": "one", "cwd": self.site.project(),
            "tool_name": "Bash", "tool_input": {"command": line}, "tool_response": {},
        })
    }

    /// The reply of Claude Code's hook.
    pub fn call(&self, line: &str) -> Heard {
        Heard::from(&mut self.hook("claude-code"), &self.event("PreToolUse", line))
    }

    /// The hooks that only report have no flags.
    pub fn ran(&self, line: &str) {
        Heard::from(&mut self.toolgate(&["hook", "claude-code"]), &self.event("PostToolUse", line))
            .is("silence");
    }
}

#[derive(Debug)]
pub struct Heard(pub Value);

impl Heard {
    pub fn from(hook: &mut Command, event: &Value) -> Heard {
        let output = support::run_with_input(hook, event.to_string());
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        Heard(serde_json::from_slice(&output.stdout).unwrap_or_default())
    }

    #[track_caller]
    pub fn is(self, verdict: &str) -> Heard {
        let given = self.0["hookSpecificOutput"]["permissionDecision"].as_str();
        assert_eq!(given.unwrap_or("silence"), verdict, "{}", self.0);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Heard {
        let reason = text(&self.0["hookSpecificOutput"]["permissionDecisionReason"]);
        assert!(reason.contains(words), "`{words}` is not in: {reason}");
        self
    }
}
