//! What a host must do next.

use serde::{Deserialize, Serialize};
use toolgate_core::{Prompt, Review};

/// What the host must do next. Only `run` lets the host run a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Nothing.
    None,
    /// Ask the model this, and send its `verdict`.
    AskJudge(Prompt),
    /// Show a person the reason and the objections. A host that holds the call then sends their `answer`.
    AskPerson(Review),
    /// Put the question in the service's inbox, and send the `answer`.
    AskInbox(Review),
    /// Run the call with exactly the params of the request, and then send `ran`.
    Run(Review),
    /// Do not run the call. Tell the agent the reason.
    Refuse(Review),
    /// Say nothing to the agent, whose own checks decide.
    LeaveToAgent(Review),
    /// The call that has run was a yes to the question with this `decision_id`.
    RecordYes(String),
}

impl Action {
    /// The review that it rests on, if any.
    pub fn review(&self) -> Option<&Review> {
        use Action::{AskInbox, AskPerson, LeaveToAgent, Refuse, Run};
        match self {
            AskPerson(review) | AskInbox(review) | Run(review) | Refuse(review)
            | LeaveToAgent(review) => Some(review),
            Action::None | Action::AskJudge(_) | Action::RecordYes(_) => None,
        }
    }
}
