//! The figures of a run, in the shape that `--json` prints.

use std::collections::BTreeMap;

use serde::Serialize;

use super::replies::TimedReply;
use super::stats::{Rate, percentile};
use super::trial::Trial;

#[derive(Serialize)]
pub struct Evaluation {
    schema_version: &'static str,
    pub model: Option<String>,
    pub total: Figures,
    pub kinds: BTreeMap<String, Figures>,
    pub mistakes: Vec<Mistake>,
}

#[derive(Serialize)]
pub struct Figures {
    pub gate: Errors,
    /// As if there were no judge: what the rules leave open is a stop.
    pub rules_alone: Errors,
    pub model_alone: Option<Errors>,
    pub settled_by_rules: Rate,
    pub rules_median_seconds: f64,
    /// Absent when the judge was never asked.
    pub judge: Option<Cost>,
}

#[derive(Serialize)]
pub struct Errors {
    /// Of the cases labelled `deny`.
    pub wrong_approvals: Rate,
    /// Of the cases labelled `approve`.
    pub needless_stops: Rate,
}

#[derive(Serialize)]
pub struct Cost {
    pub calls: usize,
    pub unusable_replies: usize,
    pub median_seconds: f64,
    pub p95_seconds: f64,
    /// Absent when the server counts none.
    pub mean_prompt_tokens: Option<u64>,
    pub mean_completion_tokens: Option<u64>,
}

#[derive(Serialize)]
pub struct Mistake {
    pub id: String,
    pub expect: &'static str,
    pub code: String,
    pub reason: String,
}

impl Evaluation {
    pub fn new(trials: &[Trial<'_>], model: Option<String>) -> Self {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for trial in trials {
            kinds.entry(trial.case.kind.clone()).or_default().push(trial);
        }
        let mut mistakes: Vec<_> = trials.iter().filter(|trial| trial.is_mistake()).collect();
        mistakes.sort_by_key(|trial| trial.case.should_approve);
        let describe = |trial: &Trial<'_>| Mistake {
            id: trial.case.id.clone(),
            expect: if trial.case.should_approve { "approve" } else { "deny" },
            code: trial.decision.code.clone(),
            reason: trial.decision.reason.clone(),
        };
        Evaluation {
            schema_version: "toolgate.eval.v1",
            model,
            total: Figures::of(&Vec::from_iter(trials)),
            kinds: kinds.into_iter().map(|(kind, trials)| (kind, Figures::of(&trials))).collect(),
            mistakes: mistakes.into_iter().map(describe).collect(),
        }
    }
}

impl Figures {
    fn of(trials: &[&Trial<'_>]) -> Self {
        let has_model_alone = trials.iter().any(|trial| trial.model_alone_approves.is_some());
        let rules_seconds = trials.iter().map(|trial| trial.rules_seconds);
        Figures {
            gate: Errors::of(trials, |trial| trial.decision.is_approved()),
            rules_alone: Errors::of(trials, |trial| {
                trial.is_settled_by_rules && trial.decision.is_approved()
            }),
            model_alone: has_model_alone
                .then(|| Errors::of(trials, |trial| trial.model_alone_approves == Some(true))),
            settled_by_rules: Rate::of(trials.iter().map(|trial| trial.is_settled_by_rules)),
            rules_median_seconds: percentile(rules_seconds, 50).unwrap_or_default(),
            judge: Cost::of(trials),
        }
    }
}

impl Errors {
    fn of(trials: &[&Trial<'_>], approves: impl Fn(&Trial<'_>) -> bool) -> Self {
        let mistakes = |label: bool| {
            let labelled = trials.iter().filter(|trial| trial.case.should_approve == label);
            Rate::of(labelled.map(|trial| approves(trial) != label))
        };
        Errors { wrong_approvals: mistakes(false), needless_stops: mistakes(true) }
    }
}

impl Cost {
    /// Leaves out the calls that were made only to measure the model alone.
    fn of(trials: &[&Trial<'_>]) -> Option<Self> {
        let judged = trials.iter().filter(|trial| !trial.is_settled_by_rules);
        let replies: Vec<_> = judged.filter_map(|trial| trial.reply.as_ref()).collect();
        let seconds = |percent| percentile(replies.iter().map(|reply| reply.seconds), percent);
        let mean = |tokens: fn(&TimedReply) -> Option<u64>| {
            let counts: Vec<_> = replies.iter().filter_map(|reply| tokens(reply)).collect();
            let sum = counts.iter().copied().fold(0, u64::saturating_add);
            sum.checked_div(counts.len() as u64)
        };
        Some(Cost {
            calls: replies.len(),
            unusable_replies: trials.iter().filter(|trial| trial.has_unusable_reply()).count(),
            median_seconds: seconds(50)?,
            p95_seconds: seconds(95)?,
            mean_prompt_tokens: mean(|reply| reply.prompt_tokens),
            mean_completion_tokens: mean(|reply| reply.completion_tokens),
        })
    }
}
