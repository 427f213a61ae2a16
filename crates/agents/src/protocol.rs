//! What differs between the agents' hooks. Each agent has a file that fills this in.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use toolgate_core::Stance;
use toolgate_session::{Asks, Fingerprint, Host, Keeps};

use crate::claude_code::ClaudeCode;
use crate::codex::Codex;
use crate::copilot::Copilot;
use crate::cursor::Cursor;
use crate::ending::Ending;
use crate::event::Event;
use crate::gemini::Gemini;
use crate::reply::Reply;
use crate::{Agent, Heading, PermissionMode};

/// The shell tool, as policies know it.
pub(crate) const SHELL: &str = "Bash";

/// How a settings file lists the hooks of an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In groups, each with a `matcher`.
    Grouped,
    /// One after another, in a file that states its `version`.
    Flat,
}

/// What a hook does with a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Guard,
    Watch,
}

/// When a hook fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    BeforeCall,
    /// For an agent that has an event of its own for this.
    BeforeShellCommand,
    /// A skill is about to run a shell command of its own, about which nobody can be asked.
    BeforeSkillCommand,
    /// The agent is about to ask the person about a call.
    Permission,
    AfterCall,
    AfterFailure,
    Prompt,
    /// The user has added a folder to the agent's work.
    FolderAdded,
}

pub trait Protocol: Sync {
    /// The events that the hook acts on.
    fn events(&self) -> &'static [(&'static str, Moment)];

    /// How long the agent waits for a hook that `install` has written.
    fn patience(&self) -> Duration;

    /// The same, as a hook's `timeout` in the agent's settings.
    fn timeout_setting(&self) -> u64 {
        self.patience().as_secs()
    }

    fn layout(&self) -> Layout {
        Layout::Grouped
    }

    /// The key and value of a hook's setting that stops the call if the hook hangs or cannot start.
    fn failure_setting(&self) -> Option<(&'static str, Value)> {
        None
    }

    fn event_name<'a>(&self, heading: &'a Heading) -> Option<&'a str> {
        heading.valid_name()
    }

    /// The event with the fields of an [`Event`], and with its tool as policies know it.
    fn translate<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        Ok(Cow::Borrowed(bytes))
    }

    /// The tool's name as policies spell it. On Windows, what most agents call `Bash` is not bash.
    fn tool_id(&self, event: &Event<'_>) -> Result<String> {
        let id = event.tool_id()?;
        Ok(if id == SHELL && event.is_on_windows() { "PowerShell".into() } else { id })
    }

    /// The MCP server that has the tool, if the event names it.
    fn server(&self, event: &Event<'_>) -> Option<String> {
        event.mcp_context.as_ref().map(|context| context.server_name.clone())
    }

    /// Whether an event that looks like a call is about something else, or is not the one to review.
    fn is_no_call(&self, _moment: Moment, _event: &Event<'_>) -> bool {
        false
    }

    /// The reply to such an event, and to a call that is left to the agent.
    fn no_opinion(&self) -> Reply {
        Reply::Silence
    }

    /// What to tell the agent, if a question at this moment would reach no person.
    fn cannot_ask(&self, _moment: Moment) -> Option<&'static str> {
        None
    }

    /// Whether an approval at this moment would skip a safeguard of the agent's.
    fn has_classifier(&self, _moment: Moment, event: &Event<'_>) -> bool {
        event.permission_mode() == PermissionMode::Auto
    }

    /// Whether the agent's sandbox or approvals are known to hold a call about which nobody can be asked.
    fn has_sandbox(&self, _moment: Moment, _event: &Event<'_>) -> bool {
        false
    }

    /// What the hook can do about a call. Claude Code puts its question to the person in every
    /// permission mode that has a name here, as the tests in `tests/hooks` find.
    fn abilities(&self, moment: Moment, event: &Event<'_>) -> Host {
        let mode = event.permission_mode();
        Host {
            asks: match mode {
                _ if self.cannot_ask(moment).is_some() => Asks::Nobody,
                PermissionMode::Asking | PermissionMode::Plan | PermissionMode::Auto => Asks::Agent,
                PermissionMode::Unattended => Asks::Unattended,
                PermissionMode::Unknown => Asks::Unsure,
            },
            keeps: if event.session_id.is_some() { Keeps::Answers } else { Keeps::History },
            has_classifier: self.has_classifier(moment, event),
            has_sandbox: self.has_sandbox(moment, event),
            is_hook: true,
            ..Host::default()
        }
    }

    /// Whether the text of a prompt is the user's own, as far as its event tells.
    fn is_from_user(&self, event: &Event<'_>) -> bool {
        event.agent_id.is_none()
    }

    /// The text that a call schedules to come back to the agent as a prompt.
    fn scheduled_prompt(&self, _event: &Event<'_>) -> Option<String> {
        None
    }

    /// Whether the report of a call shows that it ran, and so that the person said yes.
    fn has_run(&self, _event: &Event<'_>) -> bool {
        true
    }

    /// How a call ended, where the agent has a way of its own to say so.
    fn ending(&self, event: &Event<'_>) -> Option<Ending>;

    /// What a call gave, less anything that differs each time it runs.
    fn output(&self, event: &Event<'_>) -> Fingerprint {
        event.output()
    }

    /// A stance in the agent's terms, at a moment that holds a call.
    fn reply(&self, moment: Moment, stance: Stance, reason: &str) -> Reply;

    /// The key of a reply whose text the agent shows to the user.
    fn notice_key(&self) -> &'static str {
        "systemMessage"
    }

    fn moment_of(&self, event_name: &str) -> Option<Moment> {
        let is_named = |(name, _): &&(&str, Moment)| name.eq_ignore_ascii_case(event_name);
        self.events().iter().find(is_named).map(|(_, moment)| *moment)
    }
}

pub fn of(agent: Agent) -> &'static dyn Protocol {
    match agent {
        Agent::ClaudeCode => &ClaudeCode,
        Agent::Codex => &Codex,
        Agent::Gemini => &Gemini,
        Agent::Cursor => &Cursor,
        Agent::Copilot => &Copilot,
    }
}

impl Moment {
    /// Whether a call waits for the hook's reply.
    pub fn holds_a_call(self) -> bool {
        use Moment::{BeforeCall, BeforeShellCommand, BeforeSkillCommand, Permission};
        matches!(self, BeforeCall | BeforeShellCommand | BeforeSkillCommand | Permission)
    }
}
