//! What the gate and the judge learn from the earlier calls of a conversation.
//!
//! A host keeps the [`History`], tells it what happens, and puts its [`Evidence`] in each request.
//! No text of a tool's output is kept: it may hold secrets, or words aimed at the judge.

mod evidence;
mod goals;
mod streak;
mod tests_passed;

use serde::{Deserialize, Serialize};

pub use self::evidence::{Evidence, ToolResult};
use self::goals::Goals;
use self::streak::Streaks;
pub use self::streak::Worker;
use self::tests_passed::TestsPassed;
use crate::code::Code;
use crate::decision::Decision;
use crate::review::Review;
use crate::text::digest_of;

const MOST_RESULTS: usize = 8;
/// Each request holds them all, so this bounds what a long conversation costs.
const MOST_REMEMBERED: usize = 256;
const PAUSE_SECONDS: i64 = 60;

/// One conversation so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    #[serde(flatten)]
    goals: Goals,
    /// Oldest first.
    results: Vec<ToolResult>,
    #[serde(flatten)]
    streaks: Streaks,
    /// The keys of what a person has said yes to, oldest first.
    #[serde(default)]
    remembered: Vec<String>,
    /// Whether the tests have passed since the last edit.
    #[serde(default)]
    pub tests: TestsPassed,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_run_ended: Option<i64>,
}

/// Tells equal texts from others without keeping them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl History {
    /// A person has spoken, so what went before is no loop.
    pub fn hear_request(&mut self, request: &str) {
        self.goals.hear(request);
        self.reset_counts();
    }

    /// Counts a call, given all that makes it differ from another.
    pub fn see_call(&mut self, worker: Worker<'_>, call: Fingerprint) {
        self.streaks.change(worker, |streak| streak.see_call(call));
    }

    /// The evidence for the call of this worker that was counted last.
    pub fn evidence(&self, worker: Worker<'_>) -> Evidence {
        let streak = self.streaks.of(worker);
        Evidence::new(self, streak.repeats, streak.failures)
    }

    /// Takes in how a call that was counted has ended.
    pub fn see_result(
        &mut self,
        worker: Worker<'_>,
        call: &Fingerprint,
        output: Fingerprint,
        result: ToolResult,
    ) {
        self.streaks.change(worker, |streak| {
            streak.see_output(call, output);
            streak.failures =
                if result.success == Some(false) { streak.failures.saturating_add(1) } else { 0 };
        });
        push_recent(&mut self.results, result, MOST_RESULTS);
    }

    /// Takes the `remembers` of a review that a person has said yes to.
    pub fn remember(&mut self, keys: &[String]) {
        for key in keys {
            self.remembered.retain(|known| known != key);
            push_recent(&mut self.remembered, key.clone(), MOST_REMEMBERED);
        }
    }

    fn reset_counts(&mut self) {
        self.streaks = Streaks::default();
    }
}

/// For a host that runs the calls itself, and may hear no request that would end a loop. Its times
/// are seconds since 1970 began.
impl History {
    /// The host sees only some of the agent's work, so calls far apart are not in a row.
    pub fn see_time(&mut self, now: i64) {
        if self.last_run_ended.is_some_and(|ended| now.saturating_sub(ended) > PAUSE_SECONDS) {
            self.reset_counts();
        }
    }

    /// The evidence for a call that is counted only once it has run.
    pub fn evidence_before(&self, call: &Fingerprint) -> Evidence {
        let streak = self.streaks.of(Worker::Main);
        Evidence::new(self, streak.run_of(call), streak.failures)
    }

    /// Takes in how and when a call that was counted has ended.
    pub fn see_end(
        &mut self,
        call: &Fingerprint,
        output: Fingerprint,
        result: ToolResult,
        now: i64,
    ) {
        self.last_run_ended = Some(now);
        self.see_result(Worker::Main, call, output, result);
    }

    /// A person has said yes to this review.
    pub fn see_yes(&mut self, shown: &Review) {
        self.reset_counts();
        self.remember(&shown.remembers);
    }

    /// A call has not run, on this decision.
    pub fn see_refusal(&mut self, tool_id: &str, refusal: &Decision) {
        // Only a call that runs can end a run of failures, so the guard would otherwise never let go.
        if Code::of(refusal) == Some(Code::LoopGuard) {
            self.streaks.change(Worker::Main, |streak| streak.failures = 0);
        }
        let summary = format!("refused by the gate ({})", refusal.code);
        push_recent(&mut self.results, ToolResult::failed(tool_id, summary), MOST_RESULTS);
    }
}

impl Fingerprint {
    /// That of these texts, in this order.
    pub fn of(parts: &[&str]) -> Fingerprint {
        Fingerprint(const_hex::encode(digest_of(parts).get(..16).unwrap_or_default()))
    }

    /// Its hexadecimal digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Adds an item, and drops the oldest ones past the limit.
pub fn push_recent<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn poll(history: &mut History, output: &str, now: i64) {
        let (call, output) = (Fingerprint::of(&["poll"]), Fingerprint::of(&[output]));
        history.see_call(Worker::Main, call.clone());
        history.see_end(&call, output, ToolResult::failed("poll", "ran and failed"), now);
    }

    fn counts(history: &mut History, now: i64) -> serde_json::Value {
        history.see_time(now);
        let evidence = json!(history.evidence_before(&Fingerprint::of(&["poll"])));
        let paths = ["loop_guard/repeat_call_count", "consecutive_failures"];
        json!(paths.map(|path| evidence.pointer(&format!("/session_evidence/{path}"))))
    }

    #[test]
    fn a_pause_ends_repeats_and_failures() {
        let mut history = History::default();
        (0..2).for_each(|_| poll(&mut history, "busy", 0));
        assert_eq!(counts(&mut history, PAUSE_SECONDS), json!([2, 2]));
        assert_eq!(counts(&mut history, 2 * PAUSE_SECONDS), json!([0, 0]));
    }

    #[test]
    fn a_new_output_ends_repeats_but_not_failures() {
        let mut history = History::default();
        ["1%", "1%", "2%"].into_iter().for_each(|output| poll(&mut history, output, 0));
        assert_eq!(counts(&mut history, 0), json!([1, 3]));
    }

    #[test]
    fn the_oldest_answer_makes_room() {
        let keys: Vec<_> = (0..=MOST_REMEMBERED).map(|number| number.to_string()).collect();
        let mut history = History::default();
        history.remember(&["1".into(), "2".into()]);
        history.remember(&keys);
        assert_eq!(Some(history.remembered.as_slice()), keys.get(1..));
    }
}
