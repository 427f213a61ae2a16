//! A policy, loaded and ready to decide.

use std::sync::Arc;

use toolgate_core::{Decision, Listing, ModelError, Prompt, Review, Source};

use crate::bindings::wit;
use crate::model::complete_unwinding;
use crate::pool::Pool;
use crate::reviewer::{Halt, Reviewer};
use crate::{AsyncModel, Error, Model, Sandbox, new_decision_id};

/// Decides from any number of threads or tasks. Each call at a time gets an instance of its own, and
/// no instance is shared with a gate that was loaded separately. Clones share the instances.
#[derive(Clone)]
pub struct Gate {
    pool: Arc<Pool>,
    trust: wit::Trust,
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
    pool: Arc<Pool>,
    reviewer: Reviewer,
    prompt: Prompt,
}

fn failure(request: &str, error: &Error) -> Decision {
    Decision::internal_error(request.as_bytes(), &error.to_string(), new_decision_id())
}

impl Gate {
    /// With no sources, each request brings all its own settings.
    pub fn load(sandbox: &Sandbox, sources: Vec<Source>) -> Result<Self, Error> {
        let pool = Arc::new(Pool::load(sandbox, sources)?);
        Ok(Gate { pool, trust: wit::Trust::Full, resolves_links: false })
    }

    /// For requests that the agent itself wrote: all but `tool_call` can only make a decision stricter.
    #[must_use]
    pub fn tighten_only(&self) -> Self {
        Gate { trust: wit::Trust::TightenOnly, ..self.clone() }
    }

    /// For calls that run on this machine: follows links, expands globs and reads git's branch on its
    /// disk, so that a path is judged by where it really leads.
    #[must_use]
    pub fn resolving_links(&self) -> Self {
        Gate { resolves_links: true, ..self.clone() }
    }

    /// Decides the JSON of a request. The guest calls `model` if the rules leave the call open.
    pub fn decide(&self, request: &str, model: impl Model) -> Decision {
        if self.resolves_links {
            return match self.begin(request) {
                Step::Decided(decision) => decision,
                Step::Judge(pending) => {
                    let reply = complete_unwinding(&model, pending.prompt());
                    pending.finish(reply)
                }
            };
        }
        let decided = self.pool.call(|guest, store, policy| {
            store.data_mut().model = Some(Box::new(model));
            guest.policy().call_decide(store, policy, request, self.trust)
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
        match self.review(request) {
            Step::Decided(review) => Step::Decided(review.decision),
            Step::Judge(pending) => Step::Judge(pending),
        }
    }

    /// The same, with every objection to the call. Use it where a person may be asked: show them the
    /// review, review the request again after their yes, and let [`Review::covers`] say whether it holds.
    pub fn review(&self, request: &str) -> Step<Review> {
        let reviewer = Reviewer::new(request, self.trust);
        let mut reviewer = if self.resolves_links { reviewer.seeing_the_disk() } else { reviewer };
        match reviewer.advance(&self.pool) {
            Ok(Halt::Done(review)) => Step::Decided(*review),
            Ok(Halt::Judge(prompt)) => {
                Step::Judge(Pending { pool: self.pool.clone(), reviewer, prompt })
            }
            Err(error) => Step::Decided(failure(request, &error).into()),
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
        let Pending { pool, mut reviewer, .. } = self;
        reviewer.hear(reply);
        let error = match reviewer.advance(&pool) {
            Ok(Halt::Done(review)) => return *review,
            Ok(Halt::Judge(_)) => Error::guest("it asks the model twice"),
            Err(error) => error,
        };
        failure(reviewer.request(), &error).into()
    }
}
