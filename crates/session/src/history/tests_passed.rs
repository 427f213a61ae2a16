//! Whether the tests have passed since the last edit. The gate says what each call means for that.

use serde::{Deserialize, Serialize};
use toolgate_core::TestNews;

use super::{Fingerprint, push_recent};

const MOST_RUNNING: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TestsPassed {
    /// None while it is not known.
    pub(super) fact: Option<bool>,
    /// The calls that bear on it and have yet to end, oldest first.
    running: Vec<(Fingerprint, TestNews)>,
    /// Those of them that run only some of the tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    partial: Vec<Fingerprint>,
    /// The last run of all the tests failed, which no run of some of them makes up for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_suite_failed: bool,
}

impl TestsPassed {
    pub fn before_call(&mut self, call: Fingerprint, news: TestNews, is_partial: bool) {
        self.running.retain(|(other, _)| *other != call);
        self.partial.retain(|other| {
            *other != call && self.running.iter().any(|(running, _)| running == other)
        });
        self.partial.extend(is_partial.then(|| call.clone()));
        self.forget();
        push_recent(&mut self.running, (call, news), MOST_RUNNING);
    }

    /// `success` is None where the agent does not tell.
    pub fn after_call(&mut self, call: &Fingerprint, success: Option<bool>) {
        let Some(index) = self.running.iter().position(|(other, _)| other == call) else { return };
        match self.running.remove(index).1 {
            TestNews::AsCall => {
                if !self.partial.contains(call) {
                    self.has_suite_failed =
                        success.map_or(self.has_suite_failed, |success| !success);
                }
                self.fact = success.map(|success| success && !self.has_suite_failed);
            }
            TestNews::Unknown => self.forget(),
        }
    }

    /// A run that is under way may have missed what has just begun or ended.
    fn forget(&mut self) {
        self.fact = None;
        self.running.iter_mut().for_each(|(_, news)| *news = TestNews::Unknown);
    }
}
