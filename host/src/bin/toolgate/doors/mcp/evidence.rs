//! What the loop guard and the judge learn of earlier calls. No text of a result is kept.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const RECENT_RESULTS: usize = 8;
/// The gate sees one server's calls, not the agent's other work, so calls far apart are not in a row.
const PAUSE: Duration = Duration::from_secs(60);

pub type Fingerprint = [u8; 32];

pub fn fingerprint(value: &Value) -> Fingerprint {
    Sha256::digest(value.to_string()).into()
}

#[derive(Default)]
pub struct Evidence {
    recent: VecDeque<Value>,
    streak: Option<Streak>,
    failures: u64,
}

/// One call, made again and again with the same result.
struct Streak {
    call: Fingerprint,
    result: Fingerprint,
    length: u64,
    last_at: Instant,
}

impl Evidence {
    /// The request's `session_evidence` for this call.
    pub fn before(&mut self, call: Fingerprint, now: Instant) -> Value {
        if self.streak.as_ref().is_some_and(|streak| now.duration_since(streak.last_at) > PAUSE) {
            self.start_afresh();
        }
        let repeats = self
            .streak
            .as_ref()
            .filter(|streak| streak.call == call)
            .map_or(0, |streak| streak.length);
        json!({
            "recent_tool_results": self.recent,
            "loop_guard": { "repeat_call_count": repeats },
            "consecutive_failures": self.failures,
        })
    }

    pub fn ran(
        &mut self,
        tool: &str,
        call: Fingerprint,
        result: &Value,
        success: bool,
        now: Instant,
    ) {
        let result = fingerprint(result);
        let same =
            self.streak.take().filter(|streak| streak.call == call && streak.result == result);
        self.streak = Some(Streak {
            call,
            result,
            length: same.map_or(0, |streak| streak.length) + 1,
            last_at: now,
        });
        self.failures = if success { 0 } else { self.failures + 1 };
        self.remember(tool, success, if success { "ran" } else { "ran and failed" });
    }

    pub fn refused(&mut self, tool: &str, code: &str) {
        // Only a call that runs can end a run of failures, so the guard would otherwise never let go.
        if code == "loop_guard" {
            self.failures = 0;
        }
        self.remember(tool, false, &format!("refused by the gate ({code})"));
    }

    pub fn start_afresh(&mut self) {
        (self.streak, self.failures) = (None, 0);
    }

    fn remember(&mut self, tool: &str, success: bool, summary: &str) {
        if self.recent.len() == RECENT_RESULTS {
            self.recent.pop_front();
        }
        self.recent.push_back(json!({ "tool_id": tool, "success": success, "summary": summary }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_ends_repeats_and_failures() {
        let (mut evidence, call, start) = (Evidence::default(), [1; 32], Instant::now());
        evidence.ran("poll", call, &json!("busy"), false, start);
        evidence.ran("poll", call, &json!("busy"), false, start);
        for (now, count) in [(start + PAUSE, 2), (start + 2 * PAUSE, 0)] {
            let seen = evidence.before(call, now);
            assert_eq!(seen["loop_guard"]["repeat_call_count"], count);
            assert_eq!(seen["consecutive_failures"], count);
        }
    }
}
