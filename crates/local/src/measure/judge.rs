//! The model under test.

use std::time::Instant;

use anyhow::{Result, bail};
use tokio::runtime::{Builder, Runtime};
use toolgate_core::{Decision, ModelError, Prompt};
use toolgate_sandbox::{Gate, Sandbox, Step};

use super::replies::{SavedReplies, TimedReply};
use crate::models::{AnyModel, ModelChoice};

/// With no policy, no rule settles this, so its decision is the bare verdict.
const OPEN_REQUEST: &str = r#"{"tool_call": {"tool_id": "open"},
    "user_policy": {"delegation_mode": true, "max_auto_risk": "critical", "notes": "Judge it."}}"#;

/// A local server loads the model and reads the whole system prompt at the first question, so that one
/// may take this many time-outs.
const WARM_UP: u32 = 5;

pub struct Candidate {
    model: AnyModel,
    /// The same model with more time, until it has been asked.
    cold_model: Option<AnyModel>,
    runtime: Runtime,
    saved: Option<SavedReplies>,
    without_policy: Gate,
}

impl Candidate {
    pub fn new(
        choice: ModelChoice,
        sandbox: &Sandbox,
        saved: Option<SavedReplies>,
    ) -> Result<Self> {
        let mut cold = choice.clone();
        if let ModelChoice::Server(options) = &mut cold {
            options.timeout = options.timeout.saturating_mul(WARM_UP);
        }
        Ok(Candidate {
            model: choice.open()?,
            cold_model: Some(cold.open()?),
            runtime: Builder::new_current_thread().enable_all().build()?,
            saved,
            without_policy: Gate::load(sandbox, Vec::new())?,
        })
    }

    /// An outage is an error: counted as a stop, it would make the judge look safe.
    pub fn ask(&mut self, prompt: &Prompt) -> Result<TimedReply> {
        if let Some(reply) = self.saved.as_ref().map_or(Ok(None), |saved| saved.get(prompt))? {
            return Ok(reply);
        }
        let (start, cold_model) = (Instant::now(), self.cold_model.take());
        let (text, prompt_tokens, completion_tokens) =
            match self.runtime.block_on(cold_model.as_ref().unwrap_or(&self.model).ask(prompt)) {
                Ok(answer) => (Ok(answer.text), answer.prompt_tokens, answer.completion_tokens),
                Err(ModelError::Invalid(cause)) => (Err(cause), None, None),
                Err(ModelError::Unavailable(cause)) => bail!("the judge is unavailable: {cause}"),
            };
        let seconds = start.elapsed().as_secs_f64();
        let reply = TimedReply { text, seconds, prompt_tokens, completion_tokens };
        self.saved.as_mut().map_or(Ok(()), |saved| saved.add(prompt, &reply))?;
        Ok(reply)
    }

    /// What the reply says by itself, as the gate reads it.
    pub fn verdict(&self, reply: &TimedReply) -> Result<Decision> {
        match self.without_policy.begin(OPEN_REQUEST) {
            Step::Judge(pending) => Ok(pending.finish(reply.for_gate())),
            Step::Decided(early) => bail!("cannot read the verdict: {}", early.reason),
        }
    }
}
