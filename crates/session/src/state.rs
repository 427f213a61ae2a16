//! A conversation as the host keeps it: its history, and the calls that are under way.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use toolgate_core::{Review, Stance, without_bom};

use crate::history::{Counts, Fingerprint, History, ToolResult};
use crate::host::{Host, Keeps, is_default};

const VERSION: u32 = 2;
/// Nothing tells of a question that is never answered, or of a call that the agent drops.
const MOST_HELD: usize = 1000;
/// A hook reads the state for every event, and keeps only what its agent is doing at the moment.
const MOST_OF_HOOK: usize = 64;

#[derive(Default)]
pub struct State {
    pub history: History,
    /// Oldest first.
    calls: Vec<OpenCall>,
}

/// A call between its first event and its last.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub tool_id: String,
    /// What identical calls have in common.
    pub identity: Fingerprint,
    #[serde(skip_serializing_if = "is_default")]
    pub params: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub tighten_only: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub shows_secret: bool,
    /// As they were when it came. A call cannot become a loop while it waits.
    #[serde(skip_serializing_if = "is_default")]
    pub counts: Counts,
    #[serde(skip_serializing_if = "Stage::is_gone")]
    pub stage: Stage,
}

/// A review stays text until it is needed, since each step reads and writes all of them.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The judge is shown this prompt, which tells of these results.
    Judging { prompt: Fingerprint, results: Vec<ToolResult> },
    /// The host shows this review to a person.
    Asked(Box<RawValue>),
    /// The rules or the judge have approved it, and it may yet wait for the agent's library.
    Cleared(Box<RawValue>),
    /// It has used up its answer.
    Running(Box<RawValue>),
    /// The agent asks its user.
    AskedByAgent { decision_id: String, remembers: Vec<String> },
    /// The agent has it, and no question is open.
    #[default]
    Gone,
}

#[derive(Serialize)]
struct Written<'a> {
    version: u32,
    history: &'a History,
    calls: &'a [OpenCall],
}

#[derive(Deserialize)]
struct Stored<'a> {
    version: u32,
    #[serde(borrow)]
    history: Option<&'a RawValue>,
    #[serde(default)]
    calls: Vec<OpenCall>,
    /// Format 1 has each waiting call as its id and its review.
    #[serde(default)]
    held: Vec<(String, Review)>,
}

impl State {
    /// No text stands for a conversation that has just begun.
    pub fn read(text: &str) -> serde_json::Result<State> {
        if text.is_empty() {
            return Ok(State::default());
        }
        let text = without_bom(text);
        let Stored { version, history, mut calls, held } = serde_json::from_str(text)?;
        let history = match (version, history.map(RawValue::get)) {
            (VERSION, Some(history)) => serde_json::from_str(history)?,
            // The npm package saved the history as a string, and a hook among its own keys.
            (1, Some(quoted)) => serde_json::from_str(&serde_json::from_str::<String>(quoted)?)?,
            (1, None) => serde_json::from_str(text)?,
            _ => return Err(serde::de::Error::custom("it is not of format 1 or 2")),
        };
        for (id, review) in held {
            let stage = match Stance::of(&review.decision) {
                Stance::Approve => Stage::Cleared(to_raw_value(&review)?),
                Stance::Ask => Stage::Asked(to_raw_value(&review)?),
                Stance::Deny => continue,
            };
            calls.push(OpenCall { id, stage, ..OpenCall::default() });
        }
        Ok(State { history, calls })
    }

    pub fn write(&self, host: &Host) -> serde_json::Result<String> {
        if host.keeps == Keeps::Nothing && self.calls.is_empty() {
            return Ok(String::new());
        }
        let State { history, calls } = self;
        serde_json::to_string(&Written { version: VERSION, history, calls })
    }

    pub fn call(&self, id: &str) -> Option<&OpenCall> {
        self.calls.iter().find(|call| call.id == id)
    }

    pub fn close(&mut self, id: &str) -> Option<OpenCall> {
        let index = self.calls.iter().position(|call| call.id == id)?;
        Some(self.calls.remove(index))
    }

    /// Past the limit, the oldest call that waits for nobody makes room, or else the oldest of all.
    pub fn open(&mut self, call: OpenCall, host: &Host) {
        if self.calls.len() >= if host.is_hook { MOST_OF_HOOK } else { MOST_HELD } {
            let is_settled = |call: &OpenCall| {
                matches!(call.stage, Stage::Gone | Stage::Running(_) | Stage::Cleared(_))
            };
            self.calls.remove(self.calls.iter().position(is_settled).unwrap_or(0));
        }
        self.calls.push(call);
    }

    /// The user has gone on without answering, so a call that runs after this is no yes.
    pub fn withdraw_agents_questions(&mut self) {
        self.calls.retain(|call| !matches!(call.stage, Stage::AskedByAgent { .. }));
    }
}

impl Stage {
    fn is_gone(&self) -> bool {
        matches!(self, Stage::Gone)
    }
}
