//! A call that waits for its reply: event → request → review → reply.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::event::{Event, Gist};
use super::modes::{Handling, PermissionMode};
use super::protocol::{self, Moment};
use super::reply::Reply;
use super::watchdog;
use crate::desk::record::STORE_WAIT;
use crate::desk::{
    Agent, Call, Conversation, Desk, Mode, Request, Shared, Stance, Workspace, allow, conversation,
    deciding, policies, root,
};

/// This is kept back from the judge, so that even a late one ends in a recorded decision.
const FINISHING_TIME: Duration = STORE_WAIT;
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
    pub fn to_json(&self, shared: Option<&Shared>) -> String {
        let whole = || self.request.get()?.to_json(&policies::gate_paths(shared?).ok()?).ok();
        whole().or_else(|| self.call.get()?.to_json().ok()).unwrap_or_default()
    }
}

pub fn reply(
    agent: Agent,
    mode: Mode,
    moment: Moment,
    event: &Event<'_>,
    shared: Result<Shared>,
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
    let request = request(agent, moment, event, progress.call.get_or_init(|| call))?;
    let request = progress.request.get_or_init(|| request);
    let shared = shared?;
    let on_record = Desk::open(mode.door(agent), &shared)?.decide(request, |judge, prompt| {
        let limit = deadline.saturating_duration_since(Instant::now() + FINISHING_TIME);
        watchdog::within(limit, "the model", move || Ok(judge.ask(&prompt)))
            .unwrap_or_else(|error| deciding::no_judge(&format!("{error:#}")))
    })?;
    let may_run = mode == Mode::Watch || Stance::of(&on_record.review.decision) != Stance::Deny;
    if let Some(news) = on_record.review.tests.filter(|_| may_run) {
        conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
            conversation.history.tests.before_call(event.call_key(), news);
        })?;
    }
    // Nobody is asked, so it is no yes if the call runs.
    if mode == Mode::Watch {
        return Ok(Reply::Silence);
    }
    let decision = &on_record.review.decision;
    match event.permission_mode().handling(&on_record.review, &shared) {
        Handling::LeftToAgent => return Ok(Reply::Silence),
        Handling::Blocked(why) => return Ok(Reply::to_unaskable(agent, moment, decision, why)),
        Handling::AsDecided => {}
    }
    if Stance::of(decision) == Stance::Ask && learns_the_answer(agent, moment, event) {
        conversation::file::update(agent, event.session_id.as_deref(), |conversation| {
            conversation.open_questions.open(event.call_key(), event.input_key(), &on_record);
        })?;
    }
    let (is_asked, asked) = (Stance::of(decision) == Stance::Ask, on_record.clone());
    let advise = move || Ok(allow::advice(mode.door(agent), &shared, &asked));
    let advice = is_asked.then(|| watchdog::within(ADVICE_TIME, "the advice", advise).ok()?);
    Ok(Reply::to_decision(agent, moment, decision, advice.flatten()))
}

/// Whether it is a person's yes if this call runs after a question, and there is a place to keep it.
fn learns_the_answer(agent: Agent, moment: Moment, event: &Event<'_>) -> bool {
    protocol::of(agent).can_ask(moment)
        && event.permission_mode().has_a_person()
        && event.session_id.is_some()
}

fn request(agent: Agent, moment: Moment, event: &Event<'_>, call: &Call) -> Result<Request> {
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
    if !learns_the_answer(agent, moment, event) {
        evidence = evidence.with_no_answer_to_come();
    }

    let mut workspace = Workspace::of_call(&root?, cwd).of_agent(agent);
    if event.permission_mode() == PermissionMode::Plan {
        workspace = workspace.read_only();
    }
    let (id, call) = (event.tool_use_id.clone(), call.clone());
    Ok(Request { id, call, workspace, evidence, server_tools: None })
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
