//! What the gate and the judge learn from the earlier calls of a conversation.
//!
//! No text of a tool's output is kept: it may hold secrets, or words aimed at the judge.

mod evidence;
mod goals;
mod proven;
mod streak;
mod tests_passed;

use serde::{Deserialize, Serialize};
use toolgate_core::{Code, Decision, NoteFile, digest_of};

pub use self::evidence::{Evidence, ToolResult};
use self::goals::Goals;
use self::proven::Proven;
use self::streak::Streaks;
use self::tests_passed::TestsPassed;
use crate::host::is_default;

const MOST_RESULTS: usize = 8;
/// Each request holds them all, so this bounds what a long conversation costs.
const MOST_REMEMBERED: usize = 256;
const PAUSE_SECONDS: i64 = 60;

/// One conversation so far.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    #[serde(flatten)]
    goals: Goals,
    /// Oldest first.
    results: Vec<ToolResult>,
    #[serde(flatten)]
    streaks: Streaks,
    /// The keys of what a person has said yes to, oldest first.
    remembered: Vec<String>,
    /// Whether the tests have passed since the last edit.
    pub tests: TestsPassed,
    #[serde(skip_serializing_if = "is_default")]
    pub proven: Proven,
    /// What the user has told the agent not to do, and has not asked for since.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bans: Vec<NoteFile>,
    /// Whether a call that shows a secret has run.
    #[serde(skip_serializing_if = "is_default")]
    pub has_seen_secret: bool,
    /// In seconds since 1970 began.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_run_ended: Option<i64>,
}

/// What the loop guard looks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    repeats: u64,
    failures: u64,
}

/// Tells equal texts from others without keeping them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl History {
    /// A person has spoken, so what went before is no loop.
    pub fn hear(&mut self, prompt: &str) {
        self.goals.hear(prompt);
        let renewed = toolgate_core::hear(prompt, &mut self.bans);
        self.remembered.retain(|key| !renewed.contains(key));
        self.streaks = Streaks::default();
    }

    pub fn see_plan(&mut self, plan: &str) {
        self.goals.see_plan(plan);
    }

    /// Calls that are far apart are not in a row. One pause ends one loop.
    pub fn see_time(&mut self, now: i64) {
        let has_paused = |ended: &mut i64| now.saturating_sub(*ended) > PAUSE_SECONDS;
        if self.last_run_ended.take_if(has_paused).is_some() {
            self.streaks = Streaks::default();
        }
    }

    pub fn see_call(&mut self, subagent: Option<&str>, call: Fingerprint) {
        self.streaks.change(subagent, |streak| streak.see_call(call));
    }

    /// Those of the call that was counted last.
    pub fn counts(&self, subagent: Option<&str>) -> Counts {
        let streak = self.streaks.of(subagent);
        Counts { repeats: streak.repeats, failures: streak.failures }
    }

    pub fn results(&self) -> &[ToolResult] {
        &self.results
    }

    /// `ended` is None where a pause ends no loop.
    pub fn see_result(
        &mut self,
        subagent: Option<&str>,
        call: &Fingerprint,
        output: Fingerprint,
        result: ToolResult,
        ended: Option<i64>,
    ) {
        self.streaks.change(subagent, |streak| {
            streak.see_output(call, output);
            streak.failures =
                if result.success == Some(false) { streak.failures.saturating_add(1) } else { 0 };
        });
        self.last_run_ended = ended;
        push_recent(&mut self.results, result, MOST_RESULTS);
    }

    pub fn see_refusal(&mut self, tool_id: &str, refusal: &Decision, hears_prompts: bool) {
        // Only a call that runs can end a run of failures, so the guard would otherwise never let go.
        if !hears_prompts && Code::of(refusal) == Some(Code::LoopGuard) {
            self.streaks.change(None, |streak| streak.failures = 0);
        }
        let summary = format!("refused by the gate ({})", refusal.code);
        let result = ToolResult::new(tool_id, Some(false), &summary);
        push_recent(&mut self.results, result, MOST_RESULTS);
    }

    /// Takes a review's `page`, in place of that browser's last one.
    pub fn see_page(&mut self, page: &str) {
        let browser = |key: &str| key.rsplit_once(' ').map(|(browser, _)| browser.to_owned());
        self.remembered.retain(|key| browser(key) != browser(page));
        push_recent(&mut self.remembered, page.into(), MOST_REMEMBERED);
    }

    /// Takes the `remembers` of a review that a person has said yes to.
    pub fn remember(&mut self, keys: &[String]) {
        for key in keys {
            self.remembered.retain(|known| known != key);
            push_recent(&mut self.remembered, key.clone(), MOST_REMEMBERED);
        }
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

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> String {
        fingerprint.0
    }
}

/// Adds an item, and drops the oldest ones past the limit.
pub fn push_recent<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poll(history: &mut History, now: i64) -> Counts {
        history.see_time(now);
        history.see_call(None, Fingerprint::of(&["poll"]));
        history.counts(None)
    }

    fn fail(history: &mut History, output: &str) {
        poll(history, 0);
        let (call, output) = (Fingerprint::of(&["poll"]), Fingerprint::of(&[output]));
        history.see_result(None, &call, output, ToolResult::new("poll", Some(false), ""), Some(0));
    }

    #[test]
    fn a_pause_ends_repeats_and_failures_once() {
        let mut history = History::default();
        (0..2).for_each(|_| fail(&mut history, "busy"));
        assert_eq!(poll(&mut history, PAUSE_SECONDS), Counts { repeats: 2, failures: 2 });
        assert_eq!(poll(&mut history, 2 * PAUSE_SECONDS), Counts::default());
        assert_eq!(poll(&mut history, 2 * PAUSE_SECONDS), Counts { repeats: 1, failures: 0 });
    }

    #[test]
    fn a_new_output_ends_repeats_but_not_failures() {
        let mut history = History::default();
        ["1%", "1%", "2%"].into_iter().for_each(|output| fail(&mut history, output));
        assert_eq!(poll(&mut history, 0), Counts { repeats: 1, failures: 3 });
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
