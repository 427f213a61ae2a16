//! What the timing worker and the heap counter share.

use anyhow::{Result, anyhow};
use bench_worker::Job;
use toolgate::{ModelError, Prompt, Source};
use toolgate_core::{Policy, Trust};

pub fn sources(job: &Job) -> Vec<Source> {
    vec![Source { kind: "policy".into(), name: "policy.toml".into(), text: job.policy.clone() }]
}

/// Stands in for the judge, so that only the gate's own work is timed.
pub fn instant_judge(_: &Prompt) -> Result<String, ModelError> {
    Ok(r#"{"reason": "The call fits the task and the notes.", "decision": "approve"}"#.into())
}

pub fn load_natively(job: &Job) -> Result<Policy> {
    Policy::load(&sources(job)).map_err(|problems| anyhow!("{problems:?}"))
}

pub fn decide_natively(policy: &Policy, request: &str) -> Result<String> {
    let decision = policy.decide(request, Trust::Full, [0; 16], |prompt| instant_judge(&prompt));
    Ok(serde_json::to_string(&decision)?)
}
