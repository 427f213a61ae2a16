//! What a host says that it can do.

use serde::{Deserialize, Serialize};

/// What the host can do about a call. Whatever is left out, it cannot.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Host {
    /// It makes lookups on the disk on which the call works.
    #[serde(skip_serializing_if = "is_default")]
    pub sees_disk: bool,
    /// It has a model to ask.
    #[serde(skip_serializing_if = "is_default")]
    pub has_judge: bool,
    /// Who gets a question.
    #[serde(skip_serializing_if = "is_default")]
    pub asks: Asks,
    /// It can put a question in a service's inbox, and wait for the answer.
    #[serde(skip_serializing_if = "is_default")]
    pub has_inbox: bool,
    /// What its state keeps from one call to the next.
    #[serde(skip_serializing_if = "is_default")]
    pub keeps: Keeps,
    /// It is an agent's hook, which hears of each prompt and call, and cannot hold a call once it has
    /// replied. Any other host sees a part of the work, so a minute with no call ends a loop there.
    #[serde(skip_serializing_if = "is_default")]
    pub is_hook: bool,
    /// The agent has a check of its own that an approval would skip. Routine and open calls are left to it.
    #[serde(skip_serializing_if = "is_default")]
    pub has_classifier: bool,
    /// The agent's sandbox or its approvals are known to hold this call. An open call is left to them.
    #[serde(skip_serializing_if = "is_default")]
    pub has_sandbox: bool,
    /// It only records. Every call is left to the agent.
    #[serde(skip_serializing_if = "is_default")]
    pub only_watches: bool,
}

/// Who gets a question.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Asks {
    /// A call that needs a person is refused.
    #[default]
    Nobody,
    /// The host holds the call, asks a person, and sends their `answer`.
    Person,
    /// The agent asks its user and does not tell the answer, so it is a yes if the call runs.
    Agent,
    /// The agent asks, but a program may be what answers. It is no yes if the call runs.
    Unattended,
    /// The same, but the question may reach nobody at all, so only an open call is asked about.
    Unsure,
}

/// What the state keeps from one call to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Keeps {
    /// The request stands alone. The state lasts only while the judge thinks.
    #[default]
    Nothing,
    /// Prompts, results and the loop guard's counts. For calls of many users, whose yes is no other's.
    History,
    /// That, and what a person has said yes to.
    Answers,
}

impl Host {
    pub(crate) fn reaches_person(&self) -> bool {
        matches!(self.asks, Asks::Person | Asks::Agent)
    }

    /// Without a state, the request brings the earlier answers, and so its author keeps them.
    pub(crate) fn loses_answer(&self) -> bool {
        self.keeps != Keeps::Nothing && !self.reaches_person() && !self.has_inbox
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
