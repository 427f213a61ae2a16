//! Claude Code's hooks.

use std::time::Duration;

use super::event::Event;
use super::protocol::{Moment, Protocol};
use super::reply::Reply;
use super::report::{self, Ending};
use crate::desk::Stance;

pub struct ClaudeCode;

impl Protocol for ClaudeCode {
    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("PreToolUse", Moment::BeforeCall),
            ("PostToolUse", Moment::AfterCall),
            ("PostToolUseFailure", Moment::AfterFailure),
            ("UserPromptSubmit", Moment::Prompt),
        ]
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(600)
    }

    fn file_writers(&self) -> &'static [&'static str] {
        &["Write", "Edit"]
    }

    fn ending(&self, event: &Event<'_>) -> Option<Ending> {
        let is_shell = matches!(event.tool_name().ok()?, "Bash" | "PowerShell");
        is_shell.then(|| report::leading_exit_code(event.error?)).flatten()
    }

    fn reply(&self, _moment: Moment, stance: Stance, reason: &str) -> Reply {
        let word = match stance {
            Stance::Approve => "allow",
            Stance::Ask => "ask",
            Stance::Deny => "deny",
        };
        Reply::permission_decision("PreToolUse", word, reason)
    }
}
