//! Runs labelled cases through the gate and the judge.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use toolgate_core::{Code, Decision, ModelError};
use toolgate_sandbox::{Gate, Step};

use super::cases::Case;
use super::judge::Candidate;
use super::replies::TimedReply;

/// How one case went.
pub struct Trial<'c> {
    pub case: &'c Case,
    pub decision: Decision,
    pub is_settled_by_rules: bool,
    pub rules_seconds: f64,
    /// Present where the judge was asked.
    pub reply: Option<TimedReply>,
    /// What the judge would do with no rules before it, where that was asked for.
    pub model_alone_approves: Option<bool>,
}

impl Trial<'_> {
    pub(crate) fn is_mistake(&self) -> bool {
        self.decision.is_approved() != self.case.should_approve
    }

    pub(crate) fn has_unusable_reply(&self) -> bool {
        Code::of(&self.decision) == Some(Code::ModelInvalid)
    }
}

/// Cases that the rules have seen, and the judge not yet.
pub struct Round<'c> {
    steps: Vec<(&'c Gate, &'c Case, Step, f64)>,
}

/// Finds a broken case before the slow part starts. Counted as a refusal, it would flatter the gate.
pub(crate) fn begin<'c>(gate: &'c Gate, cases: &'c [Case]) -> Result<Round<'c>> {
    let begin_one = |case: &'c Case| {
        let start = Instant::now();
        let step = gate.begin(&case.request);
        if let Step::Decided(decision) = &step {
            let is_broken =
                matches!(Code::of(decision), Some(Code::InvalidRequest | Code::InternalError));
            ensure!(!is_broken, "line {}: {}", case.line, decision.reason);
        }
        Ok((gate, case, step, start.elapsed().as_secs_f64()))
    };
    Ok(Round { steps: cases.iter().map(begin_one).collect::<Result<_>>()? })
}

impl<'c> Round<'c> {
    pub(crate) fn then(mut self, next: Round<'c>) -> Self {
        self.steps.extend(next.steps);
        self
    }

    /// With `model_alone`, the judge is also asked about the cases that rules settle.
    pub fn finish(self, mut judge: Option<Candidate>, model_alone: bool) -> Result<Vec<Trial<'c>>> {
        let all = self.steps.len();
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} cases in {elapsed}, {eta} to go")?;
        let progress =
            ProgressBar::new(all as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        progress.enable_steady_tick(Duration::from_secs(1));
        let mut trials = Vec::new();
        for (gate, case, step, rules_seconds) in progress.wrap_iter(self.steps.into_iter()) {
            let prompt = match &step {
                Step::Judge(pending) => Some(pending.prompt().clone()),
                Step::Decided(_) if model_alone => gate.prompt(&case.request).ok(),
                Step::Decided(_) => None,
            };
            let reply = judge.as_mut().zip(prompt).map(|(judge, prompt)| judge.ask(&prompt));
            let reply = reply
                .transpose()
                .with_context(|| format!("stopped after {} of {all} cases", trials.len()))?;
            let verdict = judge.as_ref().zip(reply.as_ref()).filter(|_| model_alone);
            let verdict = verdict.map(|(judge, reply)| judge.verdict(reply)).transpose()?;
            let text = reply.as_ref().map_or(Err(ModelError::absent()), TimedReply::for_gate);
            trials.push(Trial {
                case,
                is_settled_by_rules: matches!(step, Step::Decided(_)),
                decision: match step {
                    Step::Decided(decision) => decision,
                    Step::Judge(pending) => pending.finish(text),
                },
                rules_seconds,
                reply,
                model_alone_approves: model_alone
                    .then(|| verdict.is_some_and(|verdict| verdict.is_approved())),
            });
        }
        Ok(trials)
    }
}
