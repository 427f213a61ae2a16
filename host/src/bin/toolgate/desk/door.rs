//! The doors that work on the user's own machine.

use super::Agent;
use super::policies::DEFAULT_POLICY;
use crate::store::WATCH_SUFFIX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    Hook(Agent),
    /// A hook that records each decision and tells the agent nothing.
    Watch(Agent),
    Mcp,
}

/// What a hook does with a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Guard,
    Watch,
}

impl Mode {
    pub fn door(self, agent: Agent) -> Door {
        match self {
            Mode::Guard => Door::Hook(agent),
            Mode::Watch => Door::Watch(agent),
        }
    }
}

impl Door {
    /// Its name in a record.
    pub fn name(self) -> String {
        match self {
            Door::Hook(agent) => agent.id().into(),
            Door::Watch(agent) => format!("{}{WATCH_SUFFIX}", agent.id()),
            Door::Mcp => "mcp".into(),
        }
    }

    /// The door that made a record, unless that was the service.
    pub fn named(name: &str) -> Option<Door> {
        let hooks =
            Agent::ALL.into_iter().flat_map(|agent| [Door::Hook(agent), Door::Watch(agent)]);
        hooks.chain([Door::Mcp]).find(|door| door.name() == name)
    }

    /// What holds for a user who has no policy file.
    pub fn default_policy(self) -> &'static str {
        match self {
            Door::Hook(_) | Door::Watch(_) => DEFAULT_POLICY,
            // This knows no tool and delegates nothing, so every call goes to a person.
            Door::Mcp => "",
        }
    }
}
