//! What the user has asked for in a conversation. The latest request is often only "continue".

use serde::{Deserialize, Serialize};
use toolgate_core::clip;

const MOST_CHARS: usize = 2000;
const MOST_EARLIER: usize = 6;
const MOST_EARLIER_CHARS: usize = 590;

/// It has the form of a request's `task_context`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Goals {
    goal: Option<String>,
    /// The first request, and then the latest that differ from each other, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_goals: Vec<String>,
    /// The agent's latest, to which a "yes" may refer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    agent_plan: Option<String>,
}

impl Goals {
    pub fn see_plan(&mut self, plan: &str) {
        self.agent_plan = Some(clip(plan.trim(), MOST_CHARS).into());
    }

    pub fn hear(&mut self, request: &str) {
        let latest = clip(request.trim(), MOST_CHARS).into_owned();
        let before = self.goal.take().filter(|before| !before.is_empty() && *before != latest);
        self.goal = Some(latest);
        let Some(before) = before else { return };
        let before = clip(&before, MOST_EARLIER_CHARS).into_owned();
        // Words that are said again count from then, since they may take back what lies between.
        self.earlier_goals.retain(|earlier| *earlier != before);
        self.earlier_goals.push(before);
        if self.earlier_goals.len() > MOST_EARLIER {
            self.earlier_goals.remove(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earlier_after(requests: &[&str]) -> Vec<String> {
        let mut goals = Goals::default();
        requests.iter().for_each(|request| goals.hear(request));
        goals.earlier_goals
    }

    #[test]
    fn repeats_push_nothing_out() {
        let requests =
            [["fix it", "keep the API"].as_slice(), &["go on", "yes"].repeat(9)].concat();
        assert_eq!(earlier_after(&requests), ["fix it", "keep the API", "yes", "go on"]);
    }

    #[test]
    fn the_first_request_outlasts_the_others() {
        let requests = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];
        assert_eq!(earlier_after(&requests), ["1", "4", "5", "6", "7", "8"]);
    }
}
