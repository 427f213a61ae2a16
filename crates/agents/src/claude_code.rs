//! Claude Code's hooks.

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use toolgate_core::Stance;

use crate::ending::{self, Ending};
use crate::event::{Event, part};
use crate::protocol::{Moment, Protocol};
use crate::reply::{Reply, word_for};

const SKILL_CANNOT_ASK: &str = "This needs the user, who cannot be asked about a skill's inline command. \
                                Run it with the shell tool, where they can.";

/// What Claude Code wraps a prompt in that another session, an agent, a task or a channel has sent.
const TAGS_OF_OTHERS: [&str; 8] = [
    "task-notification",
    "cross-session-message",
    "teammate-message",
    "agent-message",
    "channel",
    "relay",
    "wake",
    "system-note",
];

pub struct ClaudeCode;

/// The fields by which a command that has not failed shows that it has not succeeded either.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShellResponse {
    interrupted: Option<bool>,
    background_task_id: Option<IgnoredAny>,
    /// An exit code other than 0 was taken for a result, as is that of a `grep` with no match.
    return_code_interpretation: Option<IgnoredAny>,
}

impl Protocol for ClaudeCode {
    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("PreToolUse", Moment::BeforeCall),
            ("PreSkillShellCommand", Moment::BeforeSkillCommand),
            ("PostToolUse", Moment::AfterCall),
            ("PostToolUseFailure", Moment::AfterFailure),
            ("UserPromptSubmit", Moment::Prompt),
            ("DirectoryAdded", Moment::FolderAdded),
        ]
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(600)
    }

    fn failure_setting(&self) -> Option<(&'static str, Value)> {
        Some(("onFailure", "block".into()))
    }

    /// Its `Bash` is bash on Windows too.
    fn tool_id(&self, event: &Event<'_>) -> Result<String> {
        event.tool_name().map(String::from)
    }

    /// The event has the server's name as it was configured. In a tool's name, and so in a policy,
    /// Claude Code writes `_` for what is no letter, digit or `-`. A name that it has respelled in
    /// some other way is left out, since the gate would take the tool for another server's.
    fn server(&self, event: &Event<'_>) -> Option<String> {
        let name = &event.mcp_server.as_ref()?.name.0;
        let spelled = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        event.tool_name().ok()?.starts_with(&format!("mcp__{spelled}__")).then_some(spelled)
    }

    fn cannot_ask(&self, moment: Moment) -> Option<&'static str> {
        (moment == Moment::BeforeSkillCommand).then_some(SKILL_CANNOT_ASK)
    }

    /// Claude Code does not always send a `source`. Another's text then shows by its tag.
    fn is_from_user(&self, event: &Event<'_>) -> bool {
        event.agent_id.is_none()
            && match event.source.as_deref() {
                Some(source) => matches!(source, "user" | "sdk"),
                None => !has_tag_of_others(event.prompt_text()),
            }
    }

    fn scheduled_prompt(&self, event: &Event<'_>) -> Option<String> {
        let schedules = matches!(event.tool_name().ok()?, "ScheduleWakeup" | "CronCreate");
        schedules.then(|| event.telling_params().prompt).flatten().map(|prompt| prompt.0)
    }

    fn ending(&self, event: &Event<'_>) -> Option<Ending> {
        let is_unsure = |response: ShellResponse| {
            response.interrupted == Some(true)
                || response.background_task_id.is_some()
                || response.return_code_interpretation.is_some()
        };
        match event.tool_name().ok()? {
            "Monitor" if event.error.is_none() => Some(Ending::NotKnown),
            "Bash" | "PowerShell" => {
                let is_unsure = event.tool_response.and_then(part).is_some_and(is_unsure);
                let failure = event.error.and_then(ending::leading_exit_code);
                failure.or(is_unsure.then_some(Ending::NotKnown))
            }
            _ => None,
        }
    }

    fn reply(&self, moment: Moment, stance: Stance, reason: &str) -> Reply {
        let is_skill = moment == Moment::BeforeSkillCommand;
        let name = if is_skill { "PreSkillShellCommand" } else { "PreToolUse" };
        Reply::permission_decision(name, word_for(stance), reason)
    }
}

/// A line of Claude Code's own may stand before the tag.
fn has_tag_of_others(prompt: &str) -> bool {
    let mut tags =
        prompt.split('<').skip(1).filter_map(|rest| rest.split(['>', ' ', '\t', '\n']).next());
    tags.any(|tag| TAGS_OF_OTHERS.contains(&tag))
}
