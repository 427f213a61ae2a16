//! A call that waits for its answer: event → request → decision → record → answer.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use toolgate::{Decision, Gate, Model, ModelError, Prompt, Source, Step};

use super::answer::Answer;
use super::conversation::Conversation;
use super::event::Event;
use super::{STORE_WAIT, open_store, request, watchdog, workspace};
use crate::desk::policies::{DEFAULT_POLICY, user_sources};
use crate::doors::hook::agent::{Agent, Moment};
use crate::options::Shared;
use crate::store::local::{LocalStore, Recorded};

/// Kept back from the judge, so that even a late one ends in a recorded decision.
const FINISHING_TIME: Duration = STORE_WAIT.saturating_mul(2);

/// What the record needs, as far as the work got.
#[derive(Default)]
struct Trail {
    request: String,
    sources: Vec<Source>,
    model_reply: Option<String>,
}

pub fn answer(
    agent: Agent,
    moment: Moment,
    bytes: &[u8],
    shared: &Shared,
    deadline: Instant,
) -> Result<Answer> {
    let mut trail = Trail::default();
    let event = Event::parse(bytes).inspect_err(|error| record_failure(agent, &trail, error))?;
    if moment == Moment::Permission && asks_for_network(&event) {
        return Ok(Answer::Silence);
    }
    // Opening the store takes about as long as deciding.
    let opening = thread::Builder::new().spawn(open_store).context("cannot start a thread")?;
    let decision = decide(agent, moment, &event, shared, deadline, &mut trail);
    let store = opening.join().unwrap_or_else(|_| bail!("opening the store crashed"));
    let decision = decision.inspect_err(|error| record_failure(agent, &trail, error))?;
    let record_id = store
        .and_then(|store| record(&store, agent, &trail, &decision))
        .context("the decision cannot be recorded")?;
    if decision.needs_human {
        let open = |conversation: &mut Conversation| {
            conversation.open_question(&event.call_key(), &record_id)
        };
        Conversation::update(agent, event.session_id.as_deref(), open)?;
    }
    Ok(Answer::to_decision(agent, moment, &decision))
}

/// Codex shows a running command's wish for the network as that command. To approve the command is
/// not to grant the network, so that question stays with the person.
fn asks_for_network(event: &Event<'_>) -> bool {
    event.gist().description.is_some_and(|description| description.0.starts_with("network-access"))
}

fn decide(
    agent: Agent,
    moment: Moment,
    event: &Event<'_>,
    shared: &Shared,
    deadline: Instant,
    trail: &mut Trail,
) -> Result<Decision> {
    let tool_id = event.tool_id(agent)?;
    let cwd = event
        .cwd
        .as_deref()
        .filter(|cwd| !cwd.trim().is_empty())
        .context("the event has no `cwd`")?;
    let conversation = Conversation::update(agent, event.session_id.as_deref(), |conversation| {
        conversation.root =
            Some(workspace::project(agent, Path::new(cwd), conversation.root.as_deref()));
        // A permission request is about a call that has been counted.
        if moment == Moment::BeforeCall {
            conversation.see_call(&[
                event.agent_id.as_deref().unwrap_or_default(),
                cwd,
                &tool_id,
                event.input_text(),
            ]);
        }
    })?;
    let root =
        workspace::checkout(conversation.root.as_deref().unwrap_or(Path::new(cwd)), Path::new(cwd));
    let call = request::Call { agent, event, tool_id: &tool_id, root: &root, cwd: Path::new(cwd) };
    trail.request = call.request(&conversation, shared)?;
    trail.sources = user_sources(shared, DEFAULT_POLICY, Some(&root))?;
    let gate = Gate::load(&shared.sandbox()?, trail.sources.clone())?.resolving_links();
    Ok(match gate.begin(&trail.request) {
        Step::Decided(decision) => decision,
        Step::Judge(pending) => {
            let reply = ask_judge(shared, pending.prompt(), deadline);
            trail.model_reply = reply.as_ref().ok().cloned();
            pending.finish(reply)
        }
    })
}

/// The client is set up only here: most calls never reach the judge.
fn ask_judge(shared: &Shared, prompt: &Prompt, deadline: Instant) -> Result<String, ModelError> {
    let (shared, prompt) = (shared.clone(), prompt.clone());
    let limit = deadline.saturating_duration_since(Instant::now() + FINISHING_TIME);
    let reply = watchdog::within(limit, "the model", move || Ok(shared.model()?.complete(&prompt)));
    reply.unwrap_or_else(|error| Err(ModelError::Unavailable(format!("{error:#}"))))
}

fn record(store: &LocalStore, agent: Agent, trail: &Trail, decision: &Decision) -> Result<String> {
    let Trail { request, sources, model_reply } = trail;
    store.record(&Recorded {
        door: agent.id(),
        request,
        review: &decision.clone().into(),
        sources,
        model_reply: model_reply.as_deref(),
    })
}

/// The call is blocked whether or not this works.
fn record_failure(agent: Agent, trail: &Trail, error: &anyhow::Error) {
    let failure = Decision::internal_error(
        trail.request.as_bytes(),
        &format!("{error:#}"),
        toolgate::new_decision_id(),
    );
    let failure = Decision { needs_human: false, ..failure };
    let _ = open_store().and_then(|store| record(&store, agent, trail, &failure));
}
