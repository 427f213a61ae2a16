//! What a door remembers of one conversation, for the gate, the judge and the records.
//!
//! A hook is a new process for each event, so it keeps this in a [`file`]. The MCP proxy keeps it in
//! memory. No text of a tool's output is kept: it may hold secrets, or words aimed at the judge.

mod answers;
mod created;
pub mod file;
mod goals;
mod streak;
mod tests_passed;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toolgate::Decision;
use toolgate_core::{Code, clip};

use self::answers::Answers;
use self::created::Created;
use self::goals::Goals;
use self::streak::Streaks;
pub use self::streak::Worker;
use self::tests_passed::TestsPassed;

const MOST_RESULTS: usize = 8;
const MOST_ADDED_FOLDERS: usize = 32;
const MOST_SCHEDULED: usize = 64;
const MOST_TOOL_ID_CHARS: usize = 120;
/// The proxy sees one server's calls, not the agent's other work, so calls far apart are not in a row.
const PAUSE: Duration = Duration::from_secs(60);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Conversation {
    #[serde(flatten)]
    goals: Goals,
    /// The folder that the user made the latest request in.
    root: Option<PathBuf>,
    /// Oldest first.
    results: Vec<ToolResult>,
    #[serde(flatten)]
    streaks: Streaks,
    #[serde(flatten)]
    pub answers: Answers,
    #[serde(default)]
    pub created: Created,
    #[serde(default)]
    pub tests: TestsPassed,
    /// The folders that the user has added since the conversation began.
    #[serde(default)]
    added_folders: Vec<PathBuf>,
    /// Texts that the agent has scheduled to come back to it as prompts, oldest first.
    #[serde(default)]
    scheduled: Vec<Fingerprint>,
    /// What was stored could not be read, and the user has not spoken since.
    #[serde(default)]
    was_lost: bool,
    #[serde(skip)]
    last_run_ended: Option<Instant>,
}

/// What the gate and the judge learn of the conversation before one call.
#[derive(Clone, Default)]
pub struct Evidence {
    pub(super) goals: Goals,
    pub(super) results: Vec<ToolResult>,
    pub(super) repeats: u64,
    pub(super) failures: u64,
    pub(super) remembered: Vec<String>,
    /// The door will not learn the answer to a question about this call.
    pub(super) is_answer_lost: bool,
    pub(super) tests_passed: Option<bool>,
    pub(super) created: Vec<PathBuf>,
    pub(super) added_folders: Vec<PathBuf>,
}

/// A finished call in one line.
#[derive(Clone, Serialize, Deserialize)]
pub struct ToolResult {
    tool_id: String,
    /// None where the agent does not tell.
    pub success: Option<bool>,
    summary: String,
}

/// Tells equal texts from others without keeping them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Conversation {
    fn after_loss() -> Conversation {
        Conversation { was_lost: true, ..Conversation::default() }
    }

    /// A person has spoken, so what went before is no loop, and no earlier question is open.
    pub fn hear_request(&mut self, request: &str, folder: Option<&Path>) {
        self.goals.hear(request);
        self.root = folder.map(PathBuf::from).or(self.root.take());
        self.was_lost = false;
        self.reset_counts();
        self.answers.close_all_questions();
    }

    pub fn add_folder(&mut self, folder: &Path) {
        self.added_folders.retain(|known| known != folder);
        push_recent(&mut self.added_folders, folder.into(), MOST_ADDED_FOLDERS);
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
    pub fn see_call(&mut self, worker: Worker<'_>, call: Fingerprint) {
        self.streaks.of(worker).see_call(call);
    }

    /// The evidence for the call of this worker that was counted last.
    pub fn evidence(&mut self, worker: Worker<'_>) -> Evidence {
        let streak = self.streaks.of(worker);
        Evidence {
            goals: self.goals.clone(),
            results: self.results.clone(),
            repeats: streak.repeats,
            failures: streak.failures,
            remembered: self.answers.remembered.clone(),
            is_answer_lost: false,
            tests_passed: self.tests.fact,
            created: self.created.paths(),
            added_folders: self.added_folders.clone(),
        }
    }

    pub fn see_result(
        &mut self,
        worker: Worker<'_>,
        call: &Fingerprint,
        output: Fingerprint,
        result: ToolResult,
    ) {
        let streak = self.streaks.of(worker);
        streak.see_output(call, output);
        streak.failures =
            if result.success == Some(false) { streak.failures.saturating_add(1) } else { 0 };
        push_recent(&mut self.results, result, MOST_RESULTS);
    }

    /// Ends the runs of identical calls and of failures.
    pub fn reset_counts(&mut self) {
        self.streaks = Streaks::default();
    }
}

impl Evidence {
    /// For a call whose answer the door will not learn. Earlier answers still hold.
    pub fn with_no_answer_to_come(self) -> Evidence {
        Evidence { is_answer_lost: true, ..self }
    }
}

/// For a door that runs the calls itself, and so sees their output but no prompt. It counts a call
/// when that has run.
impl Conversation {
    /// The evidence for a call that has yet to run.
    pub fn evidence_before(&mut self, call: &Fingerprint, now: Instant) -> Evidence {
        if self.last_run_ended.is_some_and(|ended| now.duration_since(ended) > PAUSE) {
            self.reset_counts();
        }
        Evidence {
            repeats: self.streaks.of(Worker::Main).run_of(call),
            ..self.evidence(Worker::Main)
        }
    }

    pub fn see_run(
        &mut self,
        call: Fingerprint,
        output: Fingerprint,
        result: ToolResult,
        now: Instant,
    ) {
        self.last_run_ended = Some(now);
        self.see_call(Worker::Main, call.clone());
        self.see_result(Worker::Main, &call, output, result);
    }

    pub fn see_refusal(&mut self, tool_id: &str, refusal: &Decision) {
        // Only a call that runs can end a run of failures, so the guard would otherwise never let go.
        if Code::of(refusal) == Some(Code::LoopGuard) {
            self.streaks.of(Worker::Main).failures = 0;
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
