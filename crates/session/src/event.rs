//! What a host tells the gate.

use serde::{Deserialize, Serialize};
use toolgate_core::{AgentRule, ModelReply};

use crate::answer::{Answer, Answered};
use crate::host::{Host, is_default};

/// One event, with what the host knows as it happens.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// What has happened.
    pub event: Event,
    /// The host's own name for the call. No two calls that are under way may share one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub call_id: String,
    /// The seconds since 1970 began.
    pub now: i64,
    /// What the host can do at this moment.
    #[serde(default)]
    pub host: Host,
    /// The agent wrote the request, so all but `tool_call` can only make the decision stricter.
    /// Once it is said of a call, it holds for the rest of that call's life.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tighten_only: bool,
}

/// What has happened. `call`, `verdict`, `answer` and `resume` come with the request as it stands now.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The user has said this. Never send the agent's words.
    Prompt(String),
    /// The agent wants to make a call.
    Call(Called),
    /// The judge has replied, or has failed to.
    Verdict(ModelReply),
    /// A call has waited for a person. The rules run again, and an answer is good for one run.
    Answer(Box<Answered>),
    /// A call that was told to run has been held up, and is about to go on. The rules run again.
    Resume,
    /// The host wants to see the call's question again. Nothing changes.
    Recall,
    /// The call has ended.
    Ran(Ran),
    /// The host gives the call up, for this cause.
    Failure(String),
}

impl From<Answer> for Event {
    fn from(says: Answer) -> Self {
        Event::Answer(Box::new(Answered { says, ..Answered::default() }))
    }
}

/// A new call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Called {
    /// The subagent that makes it. Each has counts of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    /// For an agent whose user may edit a call: any short text that changes with its params.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<String>,
    /// The agent has told of this call before, so the loop guard does not count it again.
    #[serde(skip_serializing_if = "is_default")]
    pub is_counted: bool,
    /// What the user has told the agent itself not to ask about. An open call that it covers is left to the agent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow_list: Vec<AgentRule>,
}

/// How a call ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Ran {
    /// The tool that ran.
    pub tool_id: String,
    /// Null where the host cannot tell.
    pub success: Option<bool>,
    /// One line for the judge. Put none of the output in it.
    pub summary: Option<String>,
    /// The plan that the agent stated in this call. The judge is shown it as the agent's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// The output, or a digest of it. The loop guard compares it with the last, and keeps no text.
    pub output: String,
    /// As for the call.
    pub subagent: Option<String>,
    /// As for the call, from the params that it ran with.
    pub params: Option<String>,
    /// If the agent asked about the call, this report shows that its user let it run.
    pub was_allowed: bool,
    /// The user stopped it.
    pub is_interrupted: bool,
}
