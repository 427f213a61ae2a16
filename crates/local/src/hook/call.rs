//! A call that waits for its reply: event → request → action → reply.

use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use toolgate_agents::event::Event;
use toolgate_agents::protocol::{self, Moment};
use toolgate_agents::reply::Reply;
use toolgate_agents::{Agent, Mode, PermissionMode};
use toolgate_core::{Code, ModelReply};
use toolgate_sandbox::printable;
use toolgate_session::{self as session, Action, Called};

use super::watchdog;
use crate::conversation::Memory;
use crate::flags::Flags;
use crate::folders::unheeded_database;
use crate::record::{Recorder, STORE_WAIT};
use crate::{Call, Conversation, Door, LocalGate, OnRecord, Request, Workspace, policies, root};

/// This is kept back from the judge, so that even a late one ends in a recorded decision.
const FINISHING_TIME: Duration = STORE_WAIT;
/// The same for the inbox, whose yes must be checked against the rules and used up.
const CONFIRMING_TIME: Duration = Duration::from_secs(15);

/// How far the work got, for the record of a failure.
#[derive(Default)]
pub struct Reached {
    call: OnceLock<Call>,
    request: OnceLock<Request>,
}

impl Reached {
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
    event: &mut Event<'_>,
    flags: Result<Flags>,
    deadline: Instant,
    reached: &Reached,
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
    let conversation = Conversation::of_agent(agent, event.session_id.as_deref());
    // A permission request is about a call that the agent has told of before. If the inbox has
    // answered that, what the agent asks now is a matter of its own sandbox.
    let is_counted = moment == Moment::Permission;
    if is_counted && conversation.update(|memory| memory.take_passed_by_inbox(&event.deed()))? {
        return Ok(protocol.no_opinion());
    }
    let recorder = Recorder::ahead();
    let call = reached.call.get_or_init(|| call).clone();
    let workspace = conversation.update(|memory| {
        // Only a command's event tells, and that holds for the calls that follow.
        memory.is_sandboxed = event.is_sandboxed.or(memory.is_sandboxed);
        event.is_sandboxed = memory.is_sandboxed;
        workspace_of(agent, event, memory)
    })??;
    let request = reached.request.get_or_init(|| Request {
        id: event.tool_use_id.clone(),
        key: event.call_key().into(),
        host: protocol.abilities(moment, event),
        ..Request::new(call, workspace, conversation)
    });

    // The process is about to end, which frees the sandbox sooner than dropping it would.
    let gate = &*Box::leak(Box::new(LocalGate::open(Door::of_hook(agent, mode), &flags?)?));
    let (subagent, params) = (event.agent_id.clone(), Some(event.input_key().into()));
    let allow_list = request.workspace.allow_list();
    let called = session::Event::Call(Called { subagent, params, is_counted, allow_list });
    let first = gate.step_into(recorder, request, called, None)?;
    let on_record = settle(gate, request, first, deadline)?;
    on_record.action.review().context("the gate gave no review")?;
    let notice = on_record.notice.clone().or_else(unheeded_database).as_deref().map(printable);
    let notice = request.conversation.update(|memory| {
        note_outcome(memory, event, request, &on_record);
        notice.filter(|notice| mode == Mode::Guard && memory.is_news(notice))
    })?;

    let advice = on_record.advice.clone().filter(|_| mode == Mode::Guard);
    let more = advice.into_iter().chain(on_record.notice.as_deref().map(printable));
    let reply = Reply::to_action(agent, moment, &on_record.action, more);
    Ok(notice.into_iter().fold(reply, |reply, notice| reply.with_notice(agent, &notice)))
}

/// Carries out the actions that need no agent: asking the judge, and asking the inbox.
fn settle(
    gate: &LocalGate,
    request: &Request,
    mut last: OnRecord,
    deadline: Instant,
) -> Result<OnRecord> {
    let time_left = |kept_back| deadline.saturating_duration_since(Instant::now() + kept_back);
    loop {
        last = match last.action {
            Action::AskJudge(prompt) => {
                let ask = move || Ok(last.judge.ask(&prompt));
                let reply = watchdog::within(time_left(FINISHING_TIME), "the model", ask)
                    .unwrap_or_else(|error| ModelReply::Unavailable(format!("{error:#}")));
                gate.step(request, session::Event::Verdict(reply), None)?
            }
            Action::AskInbox(_) => gate.ask_inbox(request, &last, || time_left(CONFIRMING_TIME))?,
            _ => return Ok(last),
        };
    }
}

/// Fails if it cannot be told where the call runs.
fn workspace_of(agent: Agent, event: &Event<'_>, memory: &mut Memory) -> Result<Workspace> {
    let cwd = event.cwd.as_deref().filter(|cwd| !cwd.trim().is_empty());
    let cwd = Path::new(cwd.context("the event has no `cwd`")?);
    if let Some(prompt) = protocol::of(agent).scheduled_prompt(event) {
        memory.see_scheduled(&prompt);
    }
    let root = root::of_call(agent, cwd, memory)?;
    if let Some(shell) = &event.kept_shell {
        memory.shell.before_command(shell.is_folder_named.then(|| cwd == root))?;
    }
    let workspace = Workspace::of_call(&root, cwd)
        .of_agent(agent)
        .in_conversation(memory, event.tool_input.map_or("", |params| params.get()));
    Ok(if event.permission_mode() == PermissionMode::Plan {
        workspace.read_only()
    } else {
        workspace
    })
}

/// Keeps what this machine needs to know of a call that may run.
fn note_outcome(memory: &mut Memory, event: &Event<'_>, request: &Request, on_record: &OnRecord) {
    let (Action::Run(review) | Action::AskPerson(review) | Action::LeaveToAgent(review)) =
        &on_record.action
    else {
        return;
    };
    let footprint = review.footprint.clone().unwrap_or_default();
    memory.created.before_writing(&request.key, &footprint.files);
    memory.known.before_writing(&request.key, &footprint.files);
    memory.known.before_reading(&request.key, &footprint.known);
    memory.shell.see_move(event.kept_shell.is_some() && footprint.may_move_shell);
    if let Action::AskPerson(_) = on_record.action {
        memory.see_question(&review.decision.decision_id, &on_record.id);
    } else if Code::of(&review.decision) == Some(Code::HumanApproved) {
        memory.see_passed_by_inbox(event.deed());
    }
}
