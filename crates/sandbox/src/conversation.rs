//! One user's conversation with an agent.

use std::fmt::Debug;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use toolgate_core::{Prompt, Review};
use toolgate_session::{Action, Answer, Asks, Called, Event, Fingerprint, Host, Keeps, Ran};

use crate::gate::failure;
use crate::model::complete_unwinding;
use crate::{AsyncModel, Error, Gate, Model, new_decision_id};

/// One user's conversation with an agent. It keeps their prompts and the latest results for the judge,
/// the loop guard's counts, and each yes to an open call. Threads and tasks may share it.
pub struct Conversation {
    gate: Gate,
    state: Mutex<String>,
}

impl Gate {
    /// Starts a conversation.
    pub fn conversation(&self) -> Conversation {
        Conversation { gate: self.clone(), state: Mutex::default() }
    }

    /// Goes on with a conversation that [`Conversation::save`] gave, or that another package saved.
    pub fn saved_conversation(&self, saved: &str) -> Result<Conversation, Error> {
        let conversation = Conversation { gate: self.clone(), state: Mutex::new(saved.into()) };
        conversation.step("", Event::Recall, "").map(|_| conversation)
    }
}

impl Conversation {
    /// Takes in what the user has just said. It becomes the judge's task, and ends a loop.
    pub fn hear(&self, prompt: &str) -> Result<(), Error> {
        self.step("", Event::Prompt(prompt.into()), "").map(drop)
    }

    /// It holds the user's prompts and answers, so keep it where the agent cannot write.
    pub fn save(&self) -> String {
        self.state().clone()
    }

    /// Runs `tool` only after an approval of the request, or a yes from `confirm`, and otherwise gives
    /// the refusal. The loop guard compares what tools give, and counts an `Err` as a failure.
    pub fn guard<T: Debug, E: Debug>(
        &self,
        request: &str,
        model: impl Model,
        mut confirm: impl FnMut(&Review) -> bool,
        tool: impl FnOnce() -> Result<T, E>,
    ) -> Result<Result<T, E>, Box<Review>> {
        let model = |prompt: Prompt| std::future::ready(complete_unwinding(&model, &prompt));
        let confirm = |shown: Review| std::future::ready(confirm(&shown));
        let guarded = pin!(self.guard_async(request, &model, confirm, async { tool() }));
        match guarded.poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => unreachable!("each of its futures is ready at once"),
        }
    }

    /// The same for async code. `tool` is not polled unless the call may run.
    pub async fn guard_async<T: Debug, E: Debug, Answering: Future<Output = bool>>(
        &self,
        request: &str,
        model: &impl AsyncModel,
        mut confirm: impl FnMut(Review) -> Answering,
        tool: impl Future<Output = Result<T, E>>,
    ) -> Result<Result<T, E>, Box<Review>> {
        let (id, mut event) = (hex::encode(new_decision_id()), Event::Call(Called::default()));
        let refusal = |error| Box::new(failure(request, &error).into());
        loop {
            event = match self.step(&id, event, request).map_err(refusal)? {
                Action::Run(_) => break,
                Action::Refuse(review) => return Err(review.into()),
                Action::AskJudge(prompt) => {
                    Event::Verdict(model.complete_async(&prompt).await.into())
                }
                Action::AskPerson(shown) => {
                    if confirm(shown).await { Answer::Yes } else { Answer::No }.into()
                }
                _ => return Err(refusal(Error::guest("it asks for what this host cannot do"))),
            };
        }
        let result = tool.await;
        let output = Fingerprint::of(&[&format!("{result:?}")]).into();
        let ran = Ran { success: Some(result.is_ok()), output, ..Ran::default() };
        // The tool has run, so its result goes to the caller even if the gate fails to note it.
        self.step(&id, Event::Ran(ran), "").ok();
        Ok(result)
    }

    fn step(&self, call_id: &str, event: Event, request: &str) -> Result<Action, Error> {
        let host =
            Host { has_judge: true, asks: Asks::Person, keeps: Keeps::Answers, ..Host::default() };
        let mut state = self.state();
        let stepped = self.gate.step(&state, host, call_id, event, request)?;
        *state = stepped.state;
        Ok(stepped.action)
    }

    fn state(&self) -> MutexGuard<'_, String> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
