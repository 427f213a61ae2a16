//! Runs labelled cases through the gate and the judge.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use toolgate::{Decision, Gate, ModelError, Step};

use super::cases::Case;
use super::judge::Judge;
use super::replies::Reply;

/// How one case went.
pub struct Trial<'c> {
    pub case: &'c Case,
    pub decision: Decision,
    pub is_settled_by_rules: bool,
    pub rules_seconds: f64,
    /// Present where the judge was asked.
    pub reply: Option<Reply>,
    /// What the judge would do with no rules before it, where that was asked for.
    pub model_alone_approves: Option<bool>,
}

impl Trial<'_> {
    pub fn is_mistake(&self) -> bool {
        self.decision.is_approved() != self.case.should_approve
    }

    pub fn has_unusable_reply(&self) -> bool {
        self.decision.code == "model_invalid"
    }
}

/// Cases that the rules have seen, and the judge not yet.
pub struct Begun<'c> {
    gate: &'c Gate,
    steps: Vec<(&'c Case, Step, f64)>,
}

/// Finds a broken case before the slow part starts. Counted as a refusal, it would flatter the gate.
pub fn begin<'c>(gate: &'c Gate, cases: &'c [Case]) -> Result<Begun<'c>> {
    let begin_one = |case: &'c Case| {
        let start = Instant::now();
        let step = gate.begin(&case.request);
        if let Step::Decided(decision) = &step {
            let is_broken = matches!(decision.code.as_str(), "invalid_request" | "internal_error");
            ensure!(!is_broken, "line {}: {}", case.line, decision.reason);
        }
        Ok((case, step, start.elapsed().as_secs_f64()))
    };
    Ok(Begun { gate, steps: cases.iter().map(begin_one).collect::<Result<_>>()? })
}

impl<'c> Begun<'c> {
    /// With `model_alone`, the judge is also asked about the cases that rules settle.
    pub fn finish(self, mut judge: Option<Judge>, model_alone: bool) -> Result<Vec<Trial<'c>>> {
        let all = self.steps.len();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {eta} to go")?;
        let progress =
            ProgressBar::new(all as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        let mut trials = Vec::new();
        for (case, step, rules_seconds) in progress.wrap_iter(self.steps.into_iter()) {
            let prompt = match &step {
                Step::Judge(pending) => Some(pending.prompt().clone()),
                Step::Decided(_) if model_alone => self.gate.prompt(&case.request).ok(),
                Step::Decided(_) => None,
            };
            let reply = judge.as_mut().zip(prompt).map(|(judge, prompt)| judge.ask(&prompt));
            let reply = reply
                .transpose()
                .with_context(|| format!("stopped after {} of {all} cases", trials.len()))?;
            let verdict = judge.as_ref().zip(reply.as_ref()).filter(|_| model_alone);
            let verdict = verdict.map(|(judge, reply)| judge.verdict(reply)).transpose()?;
            let no_judge = || Err(ModelError::Unavailable("no model is set up".into()));
            trials.push(Trial {
                case,
                is_settled_by_rules: matches!(step, Step::Decided(_)),
                decision: match step {
                    Step::Decided(decision) => decision,
                    Step::Judge(pending) => {
                        pending.finish(reply.as_ref().map_or_else(no_judge, Reply::for_gate))
                    }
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
