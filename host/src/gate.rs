//! A policy, loaded and ready to decide.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wasmtime::Store;
use wasmtime::component::ResourceAny;

use crate::bindings::{Guest, wit};
use crate::instance::{Instance, State};
use crate::{
    AsyncModel, Decision, Error, Listing, Model, ModelError, Prompt, Review, Sandbox, Source,
    links, new_decision_id,
};

const MOST_IDLE_INSTANCES: usize = 32;

/// Decides from any number of threads or tasks. Each call at a time gets an instance of its own, and
/// no instance is shared with a gate that was loaded separately. Clones share the instances.
#[derive(Clone)]
pub struct Gate {
    pool: Arc<Pool>,
    trust: wit::Trust,
    resolves_links: bool,
}

struct Pool {
    sandbox: Sandbox,
    sources: Vec<wit::Source>,
    idle: Mutex<Vec<Instance>>,
}

/// What the rules make of a request.
pub enum Step<Settled = Decision> {
    Decided(Settled),
    Judge(Pending),
}

/// A request that waits for the judge. It holds no instance.
pub struct Pending {
    gate: Gate,
    request: String,
    prompt: Prompt,
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Instance>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_instance(&self) -> Result<Instance, Error> {
        let loaded = Instance::load(&self.sandbox.0, &self.sources).map_err(Error::sandbox)?;
        loaded.map_err(|problems| Error::Policy(problems.into_iter().map(Into::into).collect()))
    }

    fn call<T>(
        &self,
        call: impl FnOnce(&Guest, &mut Store<State>, ResourceAny) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let warm = self.idle().pop();
        let mut instance = warm.map_or_else(|| self.start_instance(), Ok)?;
        let answer = instance.call(call).map_err(Error::sandbox)?;
        let mut idle = self.idle();
        if idle.len() < MOST_IDLE_INSTANCES && instance.is_worth_keeping() {
            idle.push(instance);
        }
        Ok(answer)
    }
}

fn failure(request: &str, error: &Error) -> Decision {
    Decision::internal_error(request.as_bytes(), &error.to_string(), new_decision_id())
}

impl Gate {
    /// With no sources, each request brings all its own settings.
    pub fn load(sandbox: &Sandbox, sources: Vec<Source>) -> Result<Self, Error> {
        let sources = sources.into_iter().map(Into::into).collect();
        let pool = Pool { sandbox: sandbox.clone(), sources, idle: Mutex::default() };
        let first = pool.start_instance()?;
        pool.idle().push(first);
        Ok(Gate { pool: Arc::new(pool), trust: wit::Trust::Full, resolves_links: false })
    }

    /// For requests that the agent itself wrote: all but `tool_call` can only make a decision stricter.
    #[must_use]
    pub fn tighten_only(&self) -> Self {
        Gate { trust: wit::Trust::TightenOnly, ..self.clone() }
    }

    /// For calls that run on this machine: follows links and expands shell globs on its disk, so that
    /// a path is judged by where it really leads.
    #[must_use]
    pub fn resolving_links(&self) -> Self {
        Gate { resolves_links: true, ..self.clone() }
    }

    /// Decides the JSON of a request. The guest calls `model` if the rules leave the call open.
    pub fn decide(&self, request: &str, model: impl Model) -> Decision {
        let decided = self.prepare(request).and_then(|request| {
            self.pool.call(|guest, store, policy| {
                store.data_mut().model = Some(Box::new(model));
                guest.policy().call_decide(store, policy, &request, self.trust)
            })
        });
        decided.map_or_else(|error| failure(request, &error), Into::into)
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
        let step = self.prepare(request).and_then(|request| {
            Ok(
                match self.pool.call(|guest, store, policy| {
                    guest.policy().call_begin(store, policy, &request, self.trust)
                })? {
                    wit::Step::Decided(decision) => Step::Decided(decision.into()),
                    wit::Step::Judge(prompt) => Step::Judge(Pending {
                        gate: self.clone(),
                        request: request.into(),
                        prompt: prompt.into(),
                    }),
                },
            )
        });
        step.unwrap_or_else(|error| Step::Decided(failure(request, &error)))
    }

    /// The same, with every objection to the call.
    pub fn review(&self, request: &str) -> Step<Review> {
        match self.begin(request) {
            Step::Decided(decision) => Step::Decided(decision.into()),
            Step::Judge(pending) => Step::Judge(pending),
        }
    }

    /// What the judge would be shown, even where the rules settle the call. The error is the
    /// decision for a request that is invalid or too large to show.
    pub fn prompt(&self, request: &str) -> Result<Prompt, Box<Decision>> {
        let rendered = self
            .pool
            .call(|guest, store, policy| guest.policy().call_render_prompt(store, policy, request));
        rendered
            .map_err(|error| failure(request, &error))?
            .map(Into::into)
            .map_err(|decision| Box::new(decision.into()))
    }

    /// What the gate makes of a call: its commands, paths, branches, remotes and URLs.
    pub fn facts(&self, request: &str) -> Result<serde_json::Value, Error> {
        parse(
            self.pool
                .call(|guest, store, policy| guest.policy().call_facts(store, policy, request))?,
        )
    }

    /// Every tool, with whether the caller may use it. `caller` is the JSON of a request's `caller` block.
    pub fn tools(&self, caller: &str) -> Result<Listing, Error> {
        parse(
            self.pool
                .call(|guest, store, policy| guest.policy().call_tools(store, policy, caller))?,
        )
    }

    fn prepare<'r>(&self, request: &'r str) -> Result<Cow<'r, str>, Error> {
        if !self.resolves_links {
            return Ok(request.into());
        }
        let paths = self
            .pool
            .call(|guest, store, policy| guest.policy().call_paths(store, policy, request))?;
        links::with_resolved(request, &paths)
            .map_err(|error| Error::Input(format!("cannot add the resolved paths: {error}")))
    }
}

fn parse<T: serde::de::DeserializeOwned>(answer: Result<String, String>) -> Result<T, Error> {
    let json = answer.map_err(Error::Input)?;
    serde_json::from_str(&json)
        .map_err(|error| Error::Sandbox(format!("the guest's answer is not valid: {error}")))
}

impl Pending {
    pub fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    /// As [`Pending::finish`], with every objection to the call.
    pub fn finish_review(self, reply: Result<String, ModelError>) -> Review {
        self.finish(reply).into()
    }

    /// Turns the model's reply, or its failure, into the decision.
    pub fn finish(self, reply: Result<String, ModelError>) -> Decision {
        let Pending { gate, request, .. } = self;
        let reply = reply.map_err(wit::ModelError::from);
        let decided = gate.pool.call(|guest, store, policy| {
            guest.policy().call_finish(store, policy, &request, gate.trust, reply.as_deref())
        });
        decided.map_or_else(|error| failure(&request, &error), Into::into)
    }
}
