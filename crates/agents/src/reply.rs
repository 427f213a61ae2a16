//! What a hook sends back to its agent.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::anyhow;
use serde_json::{Value, json};
use toolgate_core::{Review, Stance};
use toolgate_sandbox::printable;
use toolgate_session::Action;

use crate::protocol::{self, Moment};
use crate::{Agent, Mode};

/// With text on stderr, this stops a call in every agent. Other codes let it go on.
const BLOCK: u8 = 2;
const MAY_NOT_ASK: &str = "This needs the user, who may not be asked in this permission mode. Do not \
                           work around it: tell them, so that they can run it or change the mode.";

pub enum Reply {
    Silence,
    Json(Value),
    /// For input so broken that there is no telling which JSON the agent expects.
    Block(String),
}

/// The agent can mend this by itself.
#[derive(Debug, thiserror::Error)]
pub enum FolderUnknown {
    #[error(
        "An earlier command may have moved the shell, so this one's folder is not known. Run it \
         again with its `working_directory`, and give that with each command from now on."
    )]
    ShellMoved,
    #[error("It is not known where this path starts. Make the call again with a full path.")]
    PartialPath,
}

impl Reply {
    /// An action in the agent's terms, with `more` sentences after its reason.
    pub fn to_action(
        agent: Agent,
        moment: Moment,
        action: &Action,
        more: impl IntoIterator<Item = String>,
    ) -> Reply {
        let (stance, Review { decision, unasked, .. }) = match action {
            Action::Run(review) => (Stance::Approve, review),
            Action::AskPerson(review) => (Stance::Ask, review),
            Action::Refuse(review) => (Stance::Deny, review),
            Action::LeaveToAgent(_) => return protocol::of(agent).no_opinion(),
            _ => return Reply::to_failed_call(agent, moment, &anyhow!("the call is not settled")),
        };
        let protocol = protocol::of(agent);
        // A question is for a person, to whom a code is only noise.
        let is_question = stance == Stance::Ask || unasked.is_some();
        let code = if is_question { String::new() } else { format!(" ({})", decision.code) };
        let reason = printable(&format!("toolgate{code}: {}", decision.reason));
        let why = unasked.map(|_| protocol.cannot_ask(moment).unwrap_or(MAY_NOT_ASK).into());
        let words: Vec<_> = [reason].into_iter().chain(more).chain(why).collect();
        protocol.reply(moment, stance, &words.join(" "))
    }

    pub fn to_failed_call(agent: Agent, moment: Moment, error: &anyhow::Error) -> Reply {
        protocol::of(agent).reply(moment, Stance::Deny, &failure(error))
    }

    pub fn to_unreadable_event(error: &anyhow::Error) -> Reply {
        Reply::Block(failure(error))
    }

    /// The form that Claude Code made, and that Codex reads too.
    pub(crate) fn permission_decision(event_name: &str, word: &str, reason: &str) -> Reply {
        Reply::Json(json!({"hookSpecificOutput": {
            "hookEventName": event_name,
            "permissionDecision": word,
            "permissionDecisionReason": reason,
        }}))
    }

    /// With a line for the user, unless the reply has one.
    pub fn with_notice(self, agent: Agent, notice: &str) -> Reply {
        let mut reply = match self {
            Reply::Silence => json!({}),
            Reply::Json(reply) => reply,
            Reply::Block(_) => return self,
        };
        let line = &mut reply[protocol::of(agent).notice_key()];
        if line.is_null() {
            *line = format!("toolgate: {notice}").into();
        }
        Reply::Json(reply)
    }

    /// A watching hook says nothing, not even of its own failure.
    pub fn in_mode(self, mode: Mode) -> Reply {
        if mode == Mode::Watch { Reply::Silence } else { self }
    }

    pub fn send(self) -> ExitCode {
        match self {
            Reply::Silence => ExitCode::SUCCESS,
            Reply::Json(reply) => match writeln!(io::stdout(), "{reply}") {
                Ok(()) => ExitCode::SUCCESS,
                Err(error) => {
                    let error = anyhow::Error::new(error).context("the reply cannot be written");
                    Reply::Block(failure(&error)).send()
                }
            },
            Reply::Block(reason) => {
                // With stderr closed too, the exit code is all that is left.
                let _ = writeln!(io::stderr(), "{reason}");
                ExitCode::from(BLOCK)
            }
        }
    }
}

/// As Claude Code spells it, and those that have followed it.
pub(crate) fn word_for(stance: Stance) -> &'static str {
    match stance {
        Stance::Approve => "allow",
        Stance::Ask => "ask",
        Stance::Deny => "deny",
    }
}

fn failure(error: &anyhow::Error) -> String {
    if let Some(way_on) = error.downcast_ref::<FolderUnknown>() {
        return format!("toolgate: {way_on}");
    }
    let cause = format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = printable(cause.trim_end_matches('.'));
    format!(
        "toolgate failed, so the call is blocked: {cause}. Tell the user, who can run `toolgate doctor`."
    )
}
