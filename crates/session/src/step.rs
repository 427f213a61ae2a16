//! One step: an event meets the state. Those events that need the rules become a [`Turn`].

use toolgate_core::{Decision, DecisionId, Lookup, Policy};

use crate::action::Action;
use crate::answer::Answered;
use crate::event::{Event, Input, Ran};
use crate::history::{Fingerprint, ToolResult};
use crate::host::{Host, Keeps};
use crate::state::{Stage, State};
use crate::turn::{Cause, Turn};

/// Where a step has got to.
pub enum Next {
    /// Make the lookups of this step, and resume it.
    LookUp(Box<Paused>),
    /// The step is taken.
    Done(Box<Stepped>),
}

/// A step that waits for the disk. It keeps all that it has parsed.
pub struct Paused {
    pub(crate) turn: Turn,
    pub(crate) lookups: Vec<Lookup>,
}

/// What comes of a step.
#[derive(Debug)]
pub struct Stepped {
    /// What the host keeps for the next step.
    pub state: String,
    /// What it must do.
    pub action: Action,
    /// The request for the record: as it was judged, with the conversation's evidence that bears on the call.
    pub request: Option<String>,
}

/// `state` is empty for a new conversation. After an error the state is as it was, and the call must not run.
pub fn step(
    policy: &Policy,
    state: &str,
    mut input: Input,
    request: String,
    id: DecisionId,
) -> Result<Next, String> {
    let mut state = State::read(state)
        .map_err(|error| format!("the saved conversation cannot be read: {error}"))?;
    let event = std::mem::replace(&mut input.event, Event::Recall);
    let turn = |state, cause| Turn::begin(policy, state, &input, cause, request, id)?.take(policy);
    let action = match event {
        Event::Call(called) => return turn(state, Cause::Call(called)),
        Event::Verdict(reply) => return turn(state, Cause::Verdict(reply)),
        Event::Answer(answered) => return turn(state, Cause::Answer(answered)),
        Event::Resume => return turn(state, Cause::Resume(Box::<Answered>::default())),
        Event::Prompt(text) => {
            state.history.hear(&text);
            state.withdraw_agents_questions();
            Action::None
        }
        Event::Recall => match state.call(&input.call_id).map(|call| &call.stage) {
            Some(Stage::Asked(shown)) => {
                Action::AskPerson(serde_json::from_str(shown.get()).map_err(fault)?)
            }
            _ => Action::None,
        },
        Event::Ran(ran) => see_end(&mut state, &input, ran),
        Event::Failure(cause) => {
            state.close(&input.call_id);
            Action::Refuse(Decision::internal_error(&[], &cause, id).into())
        }
    };
    Stepped::of(&state, &input.host, action, None)
}

fn see_end(state: &mut State, Input { call_id, host, now, .. }: &Input, ran: Ran) -> Action {
    let call = state.close(call_id).unwrap_or_default();
    state.history.has_seen_secret |= call.shows_secret;
    // A person may change a call before they let it run, and that is no yes to what they were shown.
    let is_as_judged = call.params == ran.params;
    let success = ran.success.filter(|_| is_as_judged && !ran.is_interrupted);
    let was_cut = (!is_as_judged || ran.is_interrupted).then_some(false);
    state.history.tests.after_call(&Fingerprint::of(&[call_id]), success);
    state.history.proven.after_call(&Fingerprint::of(&[call_id]), success.or(was_cut));
    if let (Some(plan), None, Some(true)) = (&ran.plan, &ran.subagent, ran.success) {
        state.history.see_plan(plan);
    }
    if !ran.is_interrupted {
        let usual = if ran.success == Some(false) { "ran and failed" } else { "ran" };
        // A host that has not read the request does not know the tool.
        let tool_id = if ran.tool_id.is_empty() { &call.tool_id } else { &ran.tool_id };
        let result = ToolResult::new(tool_id, ran.success, ran.summary.as_deref().unwrap_or(usual));
        let (output, end) = (Fingerprint::of(&[&ran.output]), (!host.is_hook).then_some(*now));
        state.history.see_result(ran.subagent.as_deref(), &call.identity, output, result, end);
    }
    match call.stage {
        Stage::AskedByAgent { decision_id, remembers } if ran.was_allowed && is_as_judged => {
            // A person who stops a call has not said that they want more of the kind.
            if !ran.is_interrupted && host.keeps == Keeps::Answers {
                state.history.remember(&remembers);
            }
            Action::RecordYes(decision_id)
        }
        _ => Action::None,
    }
}

impl Paused {
    /// What the host must look up.
    pub fn lookups(&self) -> &[Lookup] {
        &self.lookups
    }

    /// Goes on with what was found for each lookup, or with fewer results if the host gave up.
    pub fn resume(self, policy: &Policy, found: Vec<Option<Vec<String>>>) -> Result<Next, String> {
        let Paused { mut turn, lookups } = self;
        turn.request.add_findings(lookups, found);
        turn.take(policy)
    }
}

impl Stepped {
    pub(crate) fn of(
        state: &State,
        host: &Host,
        action: Action,
        request: Option<String>,
    ) -> Result<Next, String> {
        let state = state.write(host).map_err(fault)?;
        Ok(Next::Done(Box::new(Stepped { state, action, request })))
    }
}

pub(crate) fn fault(error: serde_json::Error) -> String {
    error.to_string()
}
