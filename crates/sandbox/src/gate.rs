//! A policy, loaded and ready to decide.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::UNIX_EPOCH;

use toolgate_core::draft::{Draft, Wish};
use toolgate_core::{Decision, Known, Listing, ModelError, Prompt, Review, Source};
use toolgate_session::{Action, Asks, Called, Event, Host, Input, Stepped};

use crate::bindings::{each, wit};
use crate::model::complete_unwinding;
use crate::pool::Pool;
use crate::{AsyncModel, Error, Model, Sandbox, new_decision_id};

/// Decides from any number of threads or tasks. Each call at a time gets an instance of its own, and
/// no instance is shared with a gate that was loaded separately. Clones share the instances, and
/// follow each change of the policy.
#[derive(Clone)]
pub struct Gate {
    pool: Arc<Mutex<Arc<Pool>>>,
    tighten_only: bool,
    resolves_links: bool,
}

/// How far the rules alone get with a request. [`Gate::begin`] settles it with a [`Decision`], and
/// [`Gate::review`] with a [`Review`].
pub enum Step<Settled = Decision> {
    /// The rules settle it.
    Decided(Settled),
    /// The rules leave it open: ask the model, and finish it.
    Judge(Pending),
}

/// A request that waits for the judge. It holds no instance.
pub struct Pending {
    gate: Gate,
    request: String,
    state: String,
    prompt: Prompt,
}

pub(crate) fn failure(request: &str, error: &Error) -> Decision {
    Decision::internal_error(request.as_bytes(), &error.to_string(), new_decision_id())
}

impl Gate {
    /// With no sources, each request brings all its own settings.
    pub fn load(sandbox: &Sandbox, sources: Vec<Source>) -> Result<Self, Error> {
        let pool = Arc::new(Pool::load(sandbox, each(sources), Vec::new())?);
        Ok(Gate { pool: Arc::new(Mutex::new(pool)), tighten_only: false, resolves_links: false })
    }

    /// For requests that the agent itself wrote: all but `tool_call` can only make a decision stricter.
    #[must_use]
    pub fn tighten_only(&self) -> Self {
        Gate { tighten_only: true, ..self.clone() }
    }

    /// For calls that run on this machine: follows links, expands globs and reads git's branch on its
    /// disk, so that a path is judged by where it really leads.
    #[must_use]
    pub fn resolving_links(&self) -> Self {
        Gate { resolves_links: true, ..self.clone() }
    }

    /// Replaces the sources, for calls that wait too. After an error, the gate is as it was.
    pub fn update(&self, sources: Vec<Source>) -> Result<(), Error> {
        let mut pool = self.lock();
        *pool = Arc::new(Pool::load(&pool.sandbox, each(sources), pool.switched_off.clone())?);
        Ok(())
    }

    /// A tool that the policy or a profile disables stays disabled.
    pub fn switch_tool(&self, name: &str, is_on: bool) -> Result<(), Error> {
        let mut pool = self.lock();
        let others = pool.switched_off.iter().filter(|other| *other != name).cloned();
        let switched_off = others.chain((!is_on).then(|| name.into())).collect();
        *pool = Arc::new(Pool::load(&pool.sandbox, pool.sources.clone(), switched_off)?);
        Ok(())
    }

    /// The tools that [`Gate::switch_tool`] has switched off.
    pub fn switched_off(&self) -> Vec<String> {
        self.lock().switched_off.clone()
    }

    /// Decides the JSON of a request, and asks `model` if the rules leave the call open.
    pub fn decide(&self, request: &str, model: impl Model) -> Decision {
        self.review_with(request, |prompt| complete_unwinding(&model, prompt)).decision
    }

    /// The same for async code. No instance is held while the model thinks. The rules run on the
    /// calling thread: microseconds as a rule, and the sandbox's time limit at worst.
    pub async fn decide_async(&self, request: &str, model: &impl AsyncModel) -> Decision {
        match self.begin(request) {
            Step::Decided(decision) => decision,
            Step::Judge(pending) => {
                let reply = model.complete_async(pending.prompt()).await;
                pending.finish(reply)
            }
        }
    }

    /// Runs the rules alone.
    pub fn begin(&self, request: &str) -> Step {
        match self.review(request) {
            Step::Decided(review) => Step::Decided(review.decision),
            Step::Judge(pending) => Step::Judge(pending),
        }
    }

    /// The same, with every objection to the call. Use it where a person may be asked: show them the
    /// review, review the request again after their yes, and let [`Review::covers`] say whether it holds.
    pub fn review(&self, request: &str) -> Step<Review> {
        self.step_alone("", true, Event::Call(Called::default()), request)
    }

    /// A review, for which `judge` is called only if the rules leave the call open.
    #[doc(hidden)]
    pub fn review_with(
        &self,
        request: &str,
        judge: impl FnOnce(&Prompt) -> Result<String, ModelError>,
    ) -> Review {
        match self.review(request) {
            Step::Decided(review) => review,
            Step::Judge(pending) => {
                let reply = judge(pending.prompt());
                pending.finish_review(reply)
            }
        }
    }

    /// A review without the judge, so a call that the rules leave open needs a person.
    #[doc(hidden)]
    pub fn review_by_rules(&self, request: &str) -> Review {
        self.review_after("", Event::Call(Called::default()), request)
    }

    /// The review that follows an event in the life of a request with no conversation.
    #[doc(hidden)]
    pub fn review_after(&self, state: &str, event: Event, request: &str) -> Review {
        match self.step_alone(state, false, event, request) {
            Step::Decided(review) => review,
            Step::Judge(_) => failure(request, &Error::guest("it asks an absent judge")).into(),
        }
    }

    fn step_alone(
        &self,
        state: &str,
        has_judge: bool,
        event: Event,
        request: &str,
    ) -> Step<Review> {
        let host = Host { has_judge, asks: Asks::Person, ..Host::default() };
        let error = match self.step(state, host, "", event, request) {
            Ok(Stepped { state, action, .. }) => match action {
                Action::Run(review) | Action::AskPerson(review) | Action::Refuse(review) => {
                    return Step::Decided(review);
                }
                Action::AskJudge(prompt) => {
                    let (gate, request) = (self.clone(), request.into());
                    return Step::Judge(Pending { gate, request, state, prompt });
                }
                _ => Error::guest("it asks for what this host cannot do"),
            },
            Err(error) => error,
        };
        Step::Decided(failure(request, &error).into())
    }

    /// One step in the life of a call, as `wit/session/session.wit` describes it. Every decision goes this way.
    #[doc(hidden)]
    pub fn step(
        &self,
        state: &str,
        host: Host,
        call_id: &str,
        event: Event,
        request: &str,
    ) -> Result<Stepped, Error> {
        let input = Input {
            event,
            call_id: call_id.into(),
            now: now(),
            host: Host { sees_disk: self.resolves_links, ..host },
            tighten_only: self.tighten_only,
        };
        self.pool().with_instance(|instance| instance.step(state, &input, request))?
    }

    /// The rules that make a yes last.
    #[doc(hidden)]
    pub fn draft(&self, wish: &Wish, request: &str) -> Result<Draft, Error> {
        let trust = if self.tighten_only { wit::Trust::TightenOnly } else { wit::Trust::Full };
        let known =
            Known { disk: self.resolves_links.then(Vec::new), reply: None, now: Some(now()) };
        self.pool().with_instance(|instance| instance.draft(wish, request, trust, known))?
    }

    /// What the judge would be shown, even where the rules settle the call. The error is the
    /// decision for a request that is invalid or too large to show.
    pub fn prompt(&self, request: &str) -> Result<Prompt, Box<Decision>> {
        let rendered = self
            .pool()
            .call(|guest, store, policy| guest.call_render_prompt(store, policy, request));
        rendered
            .map_err(|error| failure(request, &error))?
            .map(Into::into)
            .map_err(|decision| Box::new(decision.into()))
    }

    /// What the gate makes of a call: its commands, paths, branches, remotes and URLs.
    pub fn facts(&self, request: &str) -> Result<serde_json::Value, Error> {
        parse(self.pool().call(|guest, store, policy| guest.call_facts(store, policy, request))?)
    }

    /// Every tool, with whether the caller may use it. `caller` is the JSON of a request's `caller` block.
    pub fn tools(&self, caller: &str) -> Result<Listing, Error> {
        parse(self.pool().call(|guest, store, policy| guest.call_tools(store, policy, caller))?)
    }

    fn pool(&self) -> Arc<Pool> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Arc<Pool>> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn now() -> i64 {
    UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs().cast_signed())
}

fn parse<T: serde::de::DeserializeOwned>(answer: Result<String, String>) -> Result<T, Error> {
    let json = answer.map_err(Error::Input)?;
    serde_json::from_str(&json).map_err(Error::guest)
}

impl Pending {
    /// The question for the model.
    pub fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    /// Turns the model's reply, or its failure, into the decision.
    pub fn finish(self, reply: Result<String, ModelError>) -> Decision {
        self.finish_review(reply).decision
    }

    /// The same, with every objection to the call.
    pub fn finish_review(self, reply: Result<String, ModelError>) -> Review {
        self.gate.review_after(&self.state, Event::Verdict(reply.into()), &self.request)
    }

    /// The prompt and the state, for a host that lets go of the gate while the judge thinks.
    #[doc(hidden)]
    pub fn into_parts(self) -> (Prompt, String) {
        (self.prompt, self.state)
    }
}
