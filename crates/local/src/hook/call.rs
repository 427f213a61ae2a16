//! A call that waits for its reply: event → request → review → reply.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use toolgate_agents::event::{Event, Gist};
use toolgate_agents::protocol::{self, Moment};
use toolgate_agents::reply::Reply;
use toolgate_agents::{Agent, Mode, PermissionMode};
use toolgate_core::{Code, Stance};
use toolgate_sandbox::{deciding, printable};

use super::modes::{Handling, handling};
use super::watchdog;
use crate::flags::Flags;
use crate::folders::unheeded_database;
use crate::record::STORE_WAIT;
use crate::{
    Call, Conversation, Desk, Door, OnRecord, Request, Workspace, conversation, policies, root,
};

/// This is kept back from the judge, so that even a late one ends in a recorded decision.
const FINISHING_TIME: Duration = STORE_WAIT;
/// The same for the inbox, whose yes must be checked against the rules and used up.
const CONFIRMING_TIME: Duration = Duration::from_secs(15);
/// A question does not wait longer for the command that ends it.
const ADVICE_TIME: Duration = Duration::from_secs(3);

/// How far the work got, for the record of a failure.
#[derive(Default)]
pub struct Progress {
    call: OnceLock<Call>,
    request: OnceLock<Request>,
}

impl Progress {
    /// As much of the request as is known, which may be nothing.
    pub fn to_json(&self, flags: Option<&Flags>) -> String {
        let whole = || self.request.get()?.to_json(&policies::gate_paths(flags?).ok()?).ok();
        whole().or_else(|| self.call.get()?.to_json().ok()).unwrap_or_default()
    }
}

pub fn reply(
    agent: Agent,
    mode: Mode,
    moment: Moment,
    event: &Event<'_>,
    flags: Result<Flags>,
    deadline: Instant,
    progress: &Progress,
) -> Result<Reply> {
    let protocol = protocol::of(agent);
    if protocol.is_no_call(moment, event) {
        return Ok(protocol.no_opinion());
    }
    let call = Call {
        tool_id: protocol.tool_id(event)?,
        server: protocol.server(event),
        params: event.tool_input.context("the event has no `tool_input`")?.to_owned(),
    };
    let has_inbox = mode == Mode::Guard && flags.as_ref().is_ok_and(|flags| flags.server.is_some());
    // The inbox has answered this call, and what the agent asks now is a matter of its own sandbox.
    let take = |conversation: &mut Conversation| conversation.take_passed_by_inbox(&event.deed());
    if moment == Moment::Permission
        && conversation::file::update(agent, event.session_id.as_deref(), take)?
    {
        return Ok(protocol.no_opinion());
    }
    let request = request(agent, moment, event, progress.call.get_or_init(|| call), has_inbox)?;
    let request = progress.request.get_or_init(|| request);
    let desk = Desk::open(Door::of_hook(agent, mode), &flags?)?;
    let time_left = |kept_back| deadline.saturating_duration_since(Instant::now() + kept_back);
    let on_record = desk.decide(request, |judge, prompt| {
        watchdog::within(time_left(FINISHING_TIME), "the model", move || Ok(judge.ask(&prompt)))
            .unwrap_or_else(|error| deciding::no_judge(&format!("{error:#}")))
    })?;
    let on_record = desk.through_inbox(request, on_record, || time_left(CONFIRMING_TIME))?;
    note_outcome(agent, mode, event, &on_record)?;
    // Nobody is asked, so it is no yes if the call runs.
    if mode == Mode::Watch {
        return Ok(Reply::Silence);
    }
    let notice = on_record.notice.clone().or_else(unheeded_database).as_deref().map(printable);
    let reply = reply_to(agent, moment, event, desk, on_record)?;
    let Some(notice) = notice else { return Ok(reply) };
    let is_news = |conversation: &mut Conversation| conversation.is_news(&notice);
    let is_news = conversation::file::update(agent, event.session_id.as_deref(), is_news)?;
    Ok(if is_news { reply.with_notice(agent, &notice) } else { reply })
}

/// Keeps what the decision means for the calls that follow.
fn note_outcome(
    agent: Agent,
    mode: Mode,
    event: &Event<'_>,
    OnRecord { review, .. }: &OnRecord,
) -> Result<()> {
    let may_run = mode == Mode::Watch || Stance::of(&review.decision) != Stance::Deny;
    let news = review.tests.filter(|_| may_run);
    let is_passed_by_inbox = Code::of(&review.decision) == Some(Code::HumanApproved);
    if news.is_none() && !is_passed_by_inbox {
        return Ok(());
    }
    conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
        if let Some(news) = news {
            conversation.history.tests.before_call(event.call_key(), news);
        }
        if is_passed_by_inbox {
            conversation.history.remember(&review.remembers);
            conversation.see_passed_by_inbox(event.deed());
        }
    })
}

fn reply_to(
    agent: Agent,
    moment: Moment,
    event: &Event<'_>,
    desk: Desk,
    on_record: OnRecord,
) -> Result<Reply> {
    let decision = &on_record.review.decision;
    match handling(event.permission_mode(), &on_record) {
        Handling::LeftToAgent => return Ok(Reply::Silence),
        Handling::Blocked(why) => return Ok(Reply::to_unaskable(agent, moment, decision, why)),
        Handling::AsDecided => {}
    }
    let is_asked = Stance::of(decision) == Stance::Ask;
    if is_asked && can_ask(agent, moment, event) {
        conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
            conversation.open_questions.open(event.call_key(), event.input_key(), &on_record);
        })?;
    }
    let asked = on_record.clone();
    let advise = move || Ok(desk.advice(&asked));
    let advice = is_asked.then(|| watchdog::within(ADVICE_TIME, "the advice", advise).ok()?);
    let notice = on_record.notice.as_deref().map(printable);
    Ok(Reply::to_decision(agent, moment, decision, advice.flatten().into_iter().chain(notice)))
}

/// Whether it is a person's yes if this call runs after a question.
fn can_ask(agent: Agent, moment: Moment, event: &Event<'_>) -> bool {
    protocol::of(agent).can_ask(moment) && event.permission_mode().has_a_person()
}

fn request(
    agent: Agent,
    moment: Moment,
    event: &Event<'_>,
    call: &Call,
    has_inbox: bool,
) -> Result<Request> {
    let protocol = protocol::of(agent);
    let cwd = event.cwd.as_deref().filter(|cwd| !cwd.trim().is_empty());
    let cwd = Path::new(cwd.context("the event has no `cwd`")?);
    let (worker, gist) = (event.worker(), event.gist());
    let (root, mut evidence) =
        conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
            // A permission request is about a call that has been counted.
            if moment != Moment::Permission {
                conversation.history.see_call(worker, event.identity());
                conversation.created.before_call(event.call_key(), cwd, &gist.names());
            }
            // If the call runs now, that is no yes to an earlier question about it.
            conversation.open_questions.close(&event.call_key());
            if let Some(prompt) = protocol.scheduled_prompt(event) {
                conversation.see_scheduled(&prompt);
            }
            (root_of(agent, event, &gist, cwd, conversation), conversation.evidence(worker))
        })?;
    let can_ask = can_ask(agent, moment, event);
    // An answer must reach the hook, and there must be a place to keep it.
    if !(can_ask || has_inbox) || event.session_id.is_none() {
        evidence = evidence.with_no_answer_to_come();
    }

    let mut workspace = Workspace::of_call(&root?, cwd).of_agent(agent);
    if event.permission_mode() == PermissionMode::Plan {
        workspace = workspace.read_only();
    }
    let (id, call) = (event.tool_use_id.clone(), call.clone());
    Ok(Request { id, call, workspace, evidence, server_tools: None, can_ask })
}

/// Fails if it cannot be told where the call runs.
fn root_of(
    agent: Agent,
    event: &Event<'_>,
    gist: &Gist,
    cwd: &Path,
    conversation: &mut Conversation,
) -> Result<PathBuf> {
    let root = root::of_call(agent, cwd, conversation)?;
    if let (Some(shell), Some(line)) = (&event.kept_shell, &gist.command) {
        conversation.shell.before_command(&line.0, shell.is_folder_named.then(|| cwd == root))?;
    }
    Ok(root)
}
