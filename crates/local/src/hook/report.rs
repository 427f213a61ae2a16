//! The events that only report: the user's prompts and folders, and how calls ended.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toolgate_agents::Agent;
use toolgate_agents::ending::Ending;
use toolgate_agents::event::{Event, Prose, part};
use toolgate_agents::protocol::{self, Moment};
use toolgate_core::clip;
use toolgate_core::history::ToolResult;
use toolgate_store::approvals::Answer;

use crate::{conversation, record};

const MOST_SUBJECT_CHARS: usize = 120;

/// The fields by which a `tool_response` tells of a failure.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    error: Option<IgnoredAny>,
    is_error: Option<bool>,
}

pub fn hear_prompt(agent: Agent, event: &Event<'_>) -> Result<()> {
    if !protocol::of(agent).is_from_user(event) {
        return Ok(());
    }
    let text = event.prompt_text();
    conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
        // With no `source`, only its text tells a prompt that the agent has scheduled for itself.
        if event.source.is_some() || !conversation.was_scheduled(text) {
            conversation.hear_request(text, event.cwd.as_deref().map(Path::new));
        }
    })
}

pub fn see_added_folder(agent: Agent, event: &Event<'_>) -> Result<()> {
    let folder = event.directory.as_deref().context("the event has no `directory`")?;
    conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
        conversation.add_folder(Path::new(folder));
    })
}

pub fn see_result(agent: Agent, moment: Moment, event: &Event<'_>) -> Result<()> {
    let (result, output) = (result_of(agent, moment, event)?, protocol::of(agent).output(event));
    let (call, gist) = (event.call_key(), event.gist());
    let answered =
        conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
            conversation.created.after_call(&call, &gist.names());
            let success = result.success.filter(|_| event.is_interrupt != Some(true));
            conversation.history.tests.after_call(&call, success);
            let question = conversation.open_questions.close(&call);
            let is_yes =
                event.permission_mode().has_a_person() && protocol::of(agent).has_run(event);
            let answered = question.filter(|_| is_yes);
            // A person who stops a call has not said that they want more of the kind.
            if event.is_interrupt != Some(true) {
                conversation.history.see_result(event.worker(), &event.identity(), output, result);
                if let Some(question) = &answered {
                    conversation.history.remember(question.keys_after_run(&event.input_key()));
                }
            }
            answered
        })?;
    answered.map_or(Ok(()), |question| record::answer(&question.record_id, Answer::Yes))
}

fn result_of(agent: Agent, moment: Moment, event: &Event<'_>) -> Result<ToolResult> {
    let protocol = protocol::of(agent);
    let tool_id = protocol.tool_id(event)?;
    let summary = |ending: &str| match subject(event) {
        Some(subject) => format!("{subject}: {ending}"),
        None => ending.into(),
    };
    let ending = event.gist().is_in_background().then_some(Ending::NotKnown);
    Ok(match ending.or(protocol.ending(event)).unwrap_or_else(|| usual_ending(moment, event)) {
        Ending::Finished => ToolResult::succeeded(&tool_id, summary("finished")),
        Ending::Failed => ToolResult::failed(&tool_id, summary("failed")),
        Ending::ExitCode(code) => {
            ToolResult::failed(&tool_id, summary(&format!("exit code {code}")))
        }
        Ending::NotKnown => ToolResult::not_known(&tool_id, summary("exit code not known")),
    })
}

fn usual_ending(moment: Moment, event: &Event<'_>) -> Ending {
    let is_error = |response: Response| response.error.is_some() || response.is_error == Some(true);
    if moment == Moment::AfterFailure || event.tool_response.and_then(part).is_some_and(is_error) {
        Ending::Failed
    } else {
        Ending::Finished
    }
}

/// Only one line is kept, since the rest of a command is often a file's content.
fn subject(event: &Event<'_>) -> Option<String> {
    let gist = event.gist();
    let Prose(text) = gist.command.or(gist.file_path).or(gist.pattern)?;
    let line =
        text.lines().map(str::trim).find(|line| !line.is_empty() && *line != "*** Begin Patch")?;
    Some(clip(line, MOST_SUBJECT_CHARS).into())
}
