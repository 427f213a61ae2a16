//! A policy, tried on the calls of the past.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolgate::{AsyncModel, Decision, Gate, ModelError};

use super::gates::{Gates, Loaded};
use super::{next_call, request_of};
use crate::desk::deciding::{self, Begun, ModelReply};
use crate::desk::service::is_by_approval;
use crate::desk::{Answer, Door, Shared};
use crate::models::AnyModel;
use crate::store::reader::Reader;
use crate::store::record::{Record, StoredStance};

/// Why a real call could be decided otherwise than its record is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    Masked,
    NoReply,
    OldReply,
    NoToolList,
}

#[derive(Serialize, Deserialize)]
pub struct Side {
    #[serde(rename = "outcome")]
    pub stance: StoredStance,
    pub code: String,
    pub reason: String,
}

impl From<Decision> for Side {
    fn from(decision: Decision) -> Self {
        Side { stance: StoredStance::of(&decision), code: decision.code, reason: decision.reason }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub id: String,
    pub tool: String,
    pub summary: String,
    pub was: Side,
    pub now: Side,
    pub denied_by_person: bool,
    pub unsure: Vec<Doubt>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub replayed: usize,
    /// How many calls each doubt concerns, changed or not.
    pub unsure: BTreeMap<Doubt, usize>,
    pub changes: Vec<Change>,
}

/// With a `judge`, the calls that the rules leave open go to it. Otherwise they get their recorded replies.
pub async fn replay(
    reader: &mut Reader,
    shared: &Shared,
    judge: Option<&AnyModel>,
) -> Result<Report> {
    let mut gates = Gates::new(reader, shared).await?;
    let mut report = Report::default();
    while let Some(record) = next_call(reader).await? {
        let (now, judge_doubt) = decide_again(&record, &mut gates, judge).await?;
        let lacks_tools = Door::named(&record.door) == Some(Door::Mcp) && shared.manifest.is_none();
        let unsure = [
            record.masked.then_some(Doubt::Masked),
            judge_doubt,
            lacks_tools.then_some(Doubt::NoToolList),
        ];
        let was = record.review.decision.clone();
        report.add(record, was, now, unsure.into_iter().flatten().collect());
    }
    Ok(report)
}

async fn decide_again(
    record: &Record,
    gates: &mut Gates,
    judge: Option<&AnyModel>,
) -> Result<(Decision, Option<Doubt>)> {
    let (Loaded { gate, policy_digest }, request) = (gates.of(record)?, request_of(record));
    let prompt = match deciding::begin(&gate, request) {
        Begun::Settled(reviewed) => return Ok((reviewed.review.decision, None)),
        Begun::Open(prompt) => prompt,
    };
    let reply = match judge {
        Some(judge) => judge.complete_async(&prompt).await,
        None => recorded_reply(record),
    };
    let is_old = judge.is_none() && policy_digest != record.policy_digest;
    let doubt =
        if reply.is_err() { Some(Doubt::NoReply) } else { is_old.then_some(Doubt::OldReply) };
    Ok((deciding::finish(&gate, request, &prompt, reply).review.decision, doubt))
}

fn recorded_reply(record: &Record) -> ModelReply {
    record.model_reply.clone().ok_or_else(|| ModelError::Unavailable("no reply is recorded".into()))
}

impl Report {
    /// Decides a call under both gates. What else has changed since it was recorded then cancels out,
    /// such as the disk of the laptop that made it.
    pub fn compare(&mut self, record: Record, old: &Gate, new: &Gate, has_judge: bool) {
        if is_by_approval(&record.review.decision) {
            return;
        }
        let decide = |gate: &Gate| {
            let gate = if record.tighten_only { gate.tighten_only() } else { gate.clone() };
            let mut doubt = None;
            let reviewed = deciding::review(&gate, request_of(&record), |_| {
                let reply = recorded_reply(&record);
                doubt = has_judge.then_some(if reply.is_ok() {
                    Doubt::OldReply
                } else {
                    Doubt::NoReply
                });
                reply
            });
            (reviewed.review.decision, doubt)
        };
        let ((was, _), (now, doubt)) = (decide(old), decide(new));
        let unsure = [record.masked.then_some(Doubt::Masked), doubt];
        self.add(record, was, now, unsure.into_iter().flatten().collect());
    }

    fn add(&mut self, record: Record, was: Decision, now: Decision, unsure: Vec<Doubt>) {
        self.replayed += 1;
        unsure.iter().for_each(|doubt| *self.unsure.entry(*doubt).or_default() += 1);
        if StoredStance::of(&now) != StoredStance::of(&was) {
            let denied_by_person = record.answer() == Some(Answer::No);
            let Record { id, tool, summary, .. } = record;
            let (was, now) = (was.into(), now.into());
            self.changes.push(Change { id, tool, summary, was, now, denied_by_person, unsure });
        }
    }
}
