//! `toolgate hook`: one event in, one answer out. Nothing here judges a call.

pub mod agent;
mod answer;
mod call;
mod conversation;
mod event;
mod outcome;
mod request;
mod watchdog;
mod workspace;

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::agent::{Agent, Moment};
use self::answer::Answer;
use self::conversation::Conversation;
use self::event::Event;
use self::outcome::ToolResult;
use crate::folders;
use crate::options::Shared;
use crate::store::local::LocalStore;

/// Far above the limit on a request, since an event may also hold a tool's whole output.
const MOST_EVENT_BYTES: usize = 64 << 20;
const STDIN_WAIT: Duration = Duration::from_secs(10);
const STORE_WAIT: Duration = Duration::from_secs(5);
/// With `STDIN_WAIT`, less than the 30 seconds that Claude Code gives a prompt's hook.
const REMEMBERING_TIME: Duration = Duration::from_secs(15);
/// The agent's clock starts before this process does.
const MARGIN: Duration = Duration::from_secs(5);

pub fn run(agent: Agent, shared: &Shared) -> ExitCode {
    respond(agent, Ok(shared.clone()))
}

/// The answer of a hook whose own flags are wrong. A plain usage error would drop the user's prompts.
pub fn refuse_usage(agent: Agent, cause: String) -> ExitCode {
    respond(agent, Err(anyhow!(cause)))
}

fn respond(agent: Agent, shared: Result<Shared>) -> ExitCode {
    let deadline = Instant::now() + agent.patience() - MARGIN;
    watchdog::silence_panics();
    let (moment, bytes) =
        match watchdog::within(STDIN_WAIT, "reading the event", move || read_event(agent)) {
            Ok(Some(event)) => event,
            Ok(None) => return ExitCode::SUCCESS,
            Err(error) => return Answer::to_unknown_event(&format!("{error:#}")).send(),
        };
    let limit = if moment.holds_a_call() {
        deadline.saturating_duration_since(Instant::now())
    } else {
        REMEMBERING_TIME
    };
    let answer = watchdog::within(limit, "the hook", move || {
        ensure!(
            bytes.len() <= MOST_EVENT_BYTES,
            "the event is larger than the limit of {MOST_EVENT_BYTES} bytes"
        );
        if moment.holds_a_call() {
            call::answer(agent, moment, &bytes, &shared?, deadline)
        } else {
            remember(agent, moment, &Event::parse(&bytes)?).map(|()| Answer::Silence)
        }
    });
    answer.unwrap_or_else(|error| Answer::to_failure(agent, moment, &format!("{error:#}"))).send()
}

/// None for an event that the hook has no part in.
fn read_event(agent: Agent) -> Result<Option<(Moment, Vec<u8>)>> {
    let mut stdin = io::stdin().lock();
    ensure!(
        !stdin.is_terminal(),
        "it reads an event from {} on stdin (see `toolgate install`)",
        agent.title()
    );
    let mut bytes = Vec::new();
    stdin
        .by_ref()
        .take(MOST_EVENT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .context("stdin cannot be read")?;
    if bytes.len() > MOST_EVENT_BYTES {
        // To Codex, a hook that stops reading has failed, whatever it answers.
        io::copy(&mut stdin, &mut io::sink()).context("stdin cannot be read")?;
    } else if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    let name = event::name_in(&bytes)?;
    let moment = agent.moment_of(&name);
    let is_its_call = |other: &Agent| other.moment_of(&name) == Some(Moment::BeforeCall);
    if let (None, Some(other)) = (moment, Agent::ALL.into_iter().find(is_its_call)) {
        bail!(
            "the hook is set up for {}, but `{name}` is an event of {}",
            agent.title(),
            other.title()
        );
    }
    Ok(moment.map(|moment| (moment, bytes)))
}

fn remember(agent: Agent, moment: Moment, event: &Event<'_>) -> Result<()> {
    let id = event.session_id.as_deref();
    if moment == Moment::Prompt {
        // A subagent's prompt is an agent's text, not the user's.
        if event.agent_id.is_none() {
            let request = event.prompt.as_ref().map_or("", |prompt| &prompt.0);
            Conversation::update(agent, id, |conversation| {
                conversation.hear_request(request, event.cwd.as_deref())
            })?;
        }
        return Ok(());
    }
    let result = ToolResult::of(agent, moment, event, &event.tool_id(agent)?);
    let mut allowed = None;
    Conversation::update(agent, id, |conversation| {
        allowed = conversation.close_question(&event.call_key());
        if event.is_interrupt != Some(true) {
            conversation.see_result(result);
        }
    })?;
    allowed.map_or(Ok(()), |id| open_store()?.answer(&id, crate::store::approvals::Answer::Yes))
}

fn open_store() -> Result<LocalStore> {
    LocalStore::open(&folders::store_file()?, STORE_WAIT)
}
