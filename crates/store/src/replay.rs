//! How recorded calls fare when they are decided again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toolgate_core::{Decision, ModelError};

use crate::approvals::Answer;
use crate::record::{Record, StoredStance};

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
pub struct Replay {
    pub replayed: usize,
    /// How many calls each doubt concerns, changed or not.
    pub unsure: BTreeMap<Doubt, usize>,
    pub changes: Vec<Change>,
}

pub fn recorded_reply(record: &Record) -> Result<String, ModelError> {
    record.model_reply.clone().ok_or_else(|| ModelError::Unavailable("no reply is recorded".into()))
}

impl Replay {
    pub fn add(&mut self, record: Record, was: Decision, now: Decision, unsure: Vec<Doubt>) {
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
