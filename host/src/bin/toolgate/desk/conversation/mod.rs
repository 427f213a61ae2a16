//! What a door remembers of one conversation, for the loop guard, the judge and the records.
//!
//! A hook is a new process for each event, so it keeps this in a [`file`]. The MCP proxy keeps it in
//! memory. No text of a tool's output is kept: it may hold secrets, or words aimed at the judge.

pub mod file;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toolgate::Decision;
use toolgate_core::{Code, clip};

const MOST_RESULTS: usize = 8;
const MOST_QUESTIONS: usize = 16;
const MOST_SCHEDULED: usize = 64;
const MOST_GOAL_CHARS: usize = 2000;
const MOST_TOOL_ID_CHARS: usize = 120;
/// The proxy sees one server's calls, not the agent's other work, so calls far apart are not in a row.
const PAUSE: Duration = Duration::from_secs(60);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Conversation {
    /// The user's latest request.
    goal: Option<String>,
    /// The folder that the user made it in.
    root: Option<PathBuf>,
    /// Oldest first.
    results: Vec<ToolResult>,
    last_call: Option<Fingerprint>,
    /// How many calls in a row before the last one were identical to it.
    repeats: u64,
    failures: u64,
    /// Oldest first. An agent does not say what the person answered, but a call that runs was allowed.
    #[serde(default)]
    open_questions: Vec<Question>,
    /// Texts that the agent has scheduled to come back to it as prompts, oldest first.
    #[serde(default)]
    scheduled: Vec<Fingerprint>,
    /// What was stored could not be read, and the user has not spoken since.
    #[serde(default)]
    was_lost: bool,
    #[serde(skip)]
    last_run: Option<Run>,
}

/// What the loop guard and the judge learn of the conversation before one call.
#[derive(Clone, Default)]
pub struct Evidence {
    pub(super) goal: Option<String>,
    pub(super) results: Vec<ToolResult>,
    pub(super) repeats: u64,
    pub(super) failures: u64,
}

/// A finished call in one line.
#[derive(Clone, Serialize, Deserialize)]
pub struct ToolResult {
    tool_id: String,
    /// None where the agent does not tell.
    success: Option<bool>,
    summary: String,
}

/// Tells equal texts from others without keeping them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

#[derive(Clone, Serialize, Deserialize)]
struct Question {
    call: Fingerprint,
    record_id: String,
}

#[derive(Clone)]
struct Run {
    output: Fingerprint,
    ended: Instant,
}

impl Conversation {
    fn after_loss() -> Conversation {
        Conversation { was_lost: true, ..Conversation::default() }
    }

    /// A person has spoken, so what went before is no loop, and no earlier question is open.
    pub fn hear_request(&mut self, request: &str, folder: Option<&Path>) {
        *self = Conversation {
            goal: Some(clip(request.trim(), MOST_GOAL_CHARS).into()),
            root: folder.map(PathBuf::from).or(self.root.take()),
            results: std::mem::take(&mut self.results),
            scheduled: std::mem::take(&mut self.scheduled),
            ..Conversation::default()
        };
    }

    pub fn see_scheduled(&mut self, prompt: &str) {
        if !self.was_scheduled(prompt) {
            push_recent(&mut self.scheduled, Fingerprint::of(&[prompt.trim()]), MOST_SCHEDULED);
        }
    }

    /// Whether the agent itself has scheduled this text.
    pub fn was_scheduled(&self, prompt: &str) -> bool {
        self.scheduled.contains(&Fingerprint::of(&[prompt.trim()]))
    }

    pub(super) fn was_lost(&self) -> bool {
        self.was_lost
    }

    pub(super) fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub(super) fn set_root(&mut self, root: &Path) {
        self.root = Some(root.into());
    }

    /// Counts a call, given all that makes it differ from another.
    pub fn see_call(&mut self, call: Fingerprint) {
        self.repeats = self.run_of(&call);
        self.last_call = Some(call);
    }

    /// The evidence for the call that was counted last.
    pub fn evidence(&self) -> Evidence {
        Evidence {
            goal: self.goal.clone(),
            results: self.results.clone(),
            repeats: self.repeats,
            failures: self.failures,
        }
    }

    pub fn see_result(&mut self, result: ToolResult) {
        self.failures =
            if result.success == Some(false) { self.failures.saturating_add(1) } else { 0 };
        push_recent(&mut self.results, result, MOST_RESULTS);
    }

    /// Ends the runs of identical calls and of failures.
    pub fn reset_counts(&mut self) {
        (self.last_call, self.last_run, self.repeats, self.failures) = (None, None, 0, 0);
    }

    pub fn open_question(&mut self, call: Fingerprint, record_id: &str) {
        self.close_question(&call);
        let question = Question { call, record_id: record_id.into() };
        push_recent(&mut self.open_questions, question, MOST_QUESTIONS);
    }

    /// The id of the record that sent this call to the person, if one did.
    pub fn close_question(&mut self, call: &Fingerprint) -> Option<String> {
        let index = self.open_questions.iter().position(|question| question.call == *call)?;
        Some(self.open_questions.remove(index).record_id)
    }

    /// How many of the latest calls in a row were this one.
    fn run_of(&self, call: &Fingerprint) -> u64 {
        if self.last_call.as_ref() == Some(call) { self.repeats.saturating_add(1) } else { 0 }
    }
}

/// For a door that runs the calls itself, and so sees their output but no prompt. It counts a call
/// when that has run, and as a repeat only if its output was the same too.
impl Conversation {
    /// The evidence for a call that has yet to run.
    pub fn evidence_before(&mut self, call: &Fingerprint, now: Instant) -> Evidence {
        if self.last_run.as_ref().is_some_and(|run| now.duration_since(run.ended) > PAUSE) {
            self.reset_counts();
        }
        Evidence { repeats: self.run_of(call), ..self.evidence() }
    }

    pub fn see_run(
        &mut self,
        call: Fingerprint,
        output: Fingerprint,
        result: ToolResult,
        now: Instant,
    ) {
        if self.last_run.as_ref().is_none_or(|run| run.output != output) {
            self.last_call = None;
        }
        self.last_run = Some(Run { output, ended: now });
        self.see_call(call);
        self.see_result(result);
    }

    pub fn see_refusal(&mut self, tool_id: &str, refusal: &Decision) {
        // Only a call that runs can end a run of failures, so the guard would otherwise never let go.
        if Code::of(refusal) == Some(Code::LoopGuard) {
            self.failures = 0;
        }
        let summary = format!("refused by the gate ({})", refusal.code);
        push_recent(&mut self.results, ToolResult::failed(tool_id, summary), MOST_RESULTS);
    }
}

impl ToolResult {
    pub fn succeeded(tool_id: &str, summary: impl Into<String>) -> Self {
        ToolResult { success: Some(true), ..ToolResult::not_known(tool_id, summary) }
    }

    pub fn failed(tool_id: &str, summary: impl Into<String>) -> Self {
        ToolResult { success: Some(false), ..ToolResult::not_known(tool_id, summary) }
    }

    pub fn not_known(tool_id: &str, summary: impl Into<String>) -> Self {
        let tool_id = clip(tool_id, MOST_TOOL_ID_CHARS).into();
        ToolResult { tool_id, success: None, summary: summary.into() }
    }
}

impl Fingerprint {
    pub fn of(parts: &[&str]) -> Fingerprint {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        Fingerprint(hex::encode(&hash.finalize()[..16]))
    }
}

fn push_recent<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poll(conversation: &mut Conversation, output: &str, now: Instant) {
        let (call, output) = (Fingerprint::of(&["poll"]), Fingerprint::of(&[output]));
        conversation.see_run(call, output, ToolResult::failed("poll", "ran and failed"), now);
    }

    fn counts(conversation: &mut Conversation, now: Instant) -> (u64, u64) {
        let evidence = conversation.evidence_before(&Fingerprint::of(&["poll"]), now);
        (evidence.repeats, evidence.failures)
    }

    #[test]
    fn a_pause_ends_repeats_and_failures() {
        let (mut conversation, start) = (Conversation::default(), Instant::now());
        (0..2).for_each(|_| poll(&mut conversation, "busy", start));
        assert_eq!(counts(&mut conversation, start + PAUSE), (2, 2));
        assert_eq!(counts(&mut conversation, start + 2 * PAUSE), (0, 0));
    }

    #[test]
    fn a_new_output_ends_repeats_but_not_failures() {
        let (mut conversation, now) = (Conversation::default(), Instant::now());
        ["1%", "1%", "2%"].into_iter().for_each(|output| poll(&mut conversation, output, now));
        assert_eq!(counts(&mut conversation, now), (1, 3));
    }
}
