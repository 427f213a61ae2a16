//! The events that only report: the user's prompts and folders, and how calls ended.

use std::path::Path;

use anyhow::{Context, Result};
use toolgate_agents::event::Event;
use toolgate_agents::protocol::{self, Moment};
use toolgate_agents::{Agent, ending};
use toolgate_sandbox::{Gate, Sandbox};
use toolgate_session::{self as session, Action};
use toolgate_store::approvals::Answer;

use crate::flags::Flags;
use crate::{Conversation, folders, record};

/// A report is heard even where the flags or the policy are wrong, so it needs neither.
pub fn take(agent: Agent, moment: Moment, event: &Event<'_>, flags: Option<Flags>) -> Result<()> {
    let (protocol, key) = (protocol::of(agent), event.call_key());
    let conversation = Conversation::of_agent(agent, event.session_id.as_deref());
    let news = match moment {
        Moment::FolderAdded => {
            let folder = event.directory.as_deref().context("the event has no `directory`")?;
            return conversation.update(|memory| memory.add_folder(Path::new(folder)));
        }
        Moment::Prompt => {
            let text = event.prompt_text();
            let is_users = conversation.update(|memory| {
                // With no `source`, only its text tells a prompt that the agent has scheduled for itself.
                let is_users = protocol.is_from_user(event)
                    && (event.source.is_some() || !memory.was_scheduled(text));
                is_users.then(|| memory.see_prompt_in(event.cwd.as_deref().map(Path::new)))
            })?;
            let Some(()) = is_users else { return Ok(()) };
            session::Event::Prompt(text.into())
        }
        _ => {
            let ran = ending::of(protocol, moment, event)?;
            conversation.update(|memory| {
                memory.created.after_call(key.as_str());
                if ran.success != Some(false) {
                    memory.known.after_call(key.as_str());
                }
            })?;
            session::Event::Ran(ran)
        }
    };
    let mut options = flags.and_then(|flags| flags.sandbox_options().ok()).unwrap_or_default();
    options.cache_dir = folders::cache().ok();
    let gate = Gate::load(&Sandbox::new(options)?, Vec::new())?;
    let host = protocol.abilities(moment, event);
    let Action::RecordYes(decision_id) =
        conversation.step(&gate, host, key.as_str(), news, "")?.action
    else {
        return Ok(());
    };
    let record_id = conversation.update(|memory| memory.take_record_of(&decision_id))?;
    record_id.map_or(Ok(()), |id| record::answer(&id, Answer::Yes))
}
