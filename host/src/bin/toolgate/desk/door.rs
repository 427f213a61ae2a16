//! The doors that work on the user's own machine.

use super::Agent;
use super::policies::DEFAULT_POLICY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    Hook(Agent),
    Mcp,
}

impl Door {
    /// Its name in a record.
    pub fn name(self) -> &'static str {
        match self {
            Door::Hook(agent) => agent.id(),
            Door::Mcp => "mcp",
        }
    }

    /// The door that made a record, unless that was the service.
    pub fn named(name: &str) -> Option<Door> {
        Agent::ALL.map(Door::Hook).into_iter().chain([Door::Mcp]).find(|door| door.name() == name)
    }

    /// What holds for a user who has no policy file.
    pub fn default_policy(self) -> &'static str {
        match self {
            Door::Hook(_) => DEFAULT_POLICY,
            // This knows no tool and delegates nothing, so every call goes to a person.
            Door::Mcp => "",
        }
    }
}
