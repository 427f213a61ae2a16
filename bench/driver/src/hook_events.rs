//! Claude Code's hook events, for one project.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use crate::bench::Bench;

pub const ALLOW: &str = r#""permissionDecision":"allow""#;
pub const ASK: &str = r#""permissionDecision":"ask""#;

pub struct Project(pub PathBuf);

impl Project {
    /// With as much of a repository as tells the branch.
    pub fn new(bench: &Bench) -> Result<Project> {
        let folder = bench.new_path("project");
        fs::create_dir_all(folder.join("src"))?;
        fs::create_dir_all(folder.join(".git"))?;
        fs::write(folder.join(".git/HEAD"), "ref: refs/heads/main\n")?;
        Ok(Project(folder))
    }

    /// The command, started as Claude Code would start it.
    pub fn hook(&self, mut command: Command) -> Command {
        command.current_dir(&self.0).env("CLAUDE_PROJECT_DIR", &self.0);
        command
    }

    /// The lines of one conversation must differ, as a repeated one would trip the loop guard.
    pub fn event(&self, name: &str, conversation: &str, line: &str) -> String {
        let event = json!({
            "session_id": conversation,
            "transcript_path": self.0.join("transcript.jsonl"),
            "cwd": self.0,
            "permission_mode": "default",
            "hook_event_name": name,
            "tool_name": "Bash",
            "tool_input": {"command": line, "description": "List what is left to do"},
            "tool_use_id": format!("toolu_{line}"),
        });
        event.to_string()
    }
}
