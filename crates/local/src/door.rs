//! The doors that work on the user's own machine.

use toolgate_agents::{Agent, Mode};
use toolgate_store::WATCH_SUFFIX;

use crate::policies::DEFAULT_POLICY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    Hook(Agent),
    /// A hook that records each decision and tells the agent nothing.
    Watch(Agent),
    Mcp,
}

impl Door {
    pub(crate) fn of_hook(agent: Agent, mode: Mode) -> Door {
        match mode {
            Mode::Guard => Door::Hook(agent),
            Mode::Watch => Door::Watch(agent),
        }
    }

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
    pub(crate) fn default_policy(self) -> &'static str {
        match self {
            Door::Hook(_) | Door::Watch(_) => DEFAULT_POLICY,
            // This knows no tool and delegates nothing, so every call goes to a person.
            Door::Mcp => "",
        }
    }
}
