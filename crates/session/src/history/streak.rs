//! The runs of identical calls and of failures, which the loop guard looks at.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, push_recent};

const MOST_SUBAGENTS: usize = 32;

/// Subagents work side by side, so each has runs of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Streaks {
    #[serde(flatten)]
    main: Streak,
    /// The one that worked last comes last.
    subagents: Vec<(Fingerprint, Streak)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Streak {
    last_call: Option<Fingerprint>,
    /// What that call gave when it last ended.
    last_output: Option<Fingerprint>,
    /// How many calls in a row before the last one were identical to it, in their output too.
    pub repeats: u64,
    pub failures: u64,
}

impl Streaks {
    pub fn of(&self, subagent: Option<&str>) -> Streak {
        let Some(id) = subagent else { return self.main.clone() };
        let id = Fingerprint::of(&[id]);
        let known = self.subagents.iter().find(|(other, _)| *other == id);
        known.map(|(_, streak)| streak.clone()).unwrap_or_default()
    }

    pub fn change(&mut self, subagent: Option<&str>, change: impl FnOnce(&mut Streak)) {
        let Some(id) = subagent else { return change(&mut self.main) };
        let (id, mut streak) = (Fingerprint::of(&[id]), self.of(subagent));
        change(&mut streak);
        self.subagents.retain(|(other, _)| *other != id);
        push_recent(&mut self.subagents, (id, streak), MOST_SUBAGENTS);
    }
}

impl Streak {
    pub fn see_call(&mut self, call: Fingerprint) {
        let is_repeat = self.last_call.as_ref() == Some(&call);
        self.repeats = if is_repeat { self.repeats.saturating_add(1) } else { 0 };
        if self.repeats == 0 {
            self.last_output = None;
        }
        self.last_call = Some(call);
    }

    /// A call that gives something new, such as a look at a growing log, starts its run afresh.
    pub fn see_output(&mut self, call: &Fingerprint, output: Fingerprint) {
        if self.last_call.as_ref() != Some(call) {
            return;
        }
        if self.last_output.as_ref().is_some_and(|earlier| *earlier != output) {
            self.repeats = 0;
        }
        self.last_output = Some(output);
    }
}
