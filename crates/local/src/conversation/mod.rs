//! Where a door keeps a conversation: the gate's state, and what only this machine knows.
//!
//! A hook is a new process for each event, so it keeps this in a [`file`]. The MCP proxy keeps it in
//! memory.

pub(crate) mod file;
mod files;
mod memory;
mod shell;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use toolgate_agents::Agent;
use toolgate_sandbox::{Error, Gate, new_decision_id};
use toolgate_session::{Event, Fingerprint, Host, Stepped};

pub(crate) use self::memory::Memory;

/// Clones stand for the same conversation.
#[derive(Clone)]
pub struct Conversation {
    /// Tells it from every other, and is fit for a file's name.
    name: String,
    /// None for one that is in a file.
    memory: Option<Arc<Mutex<Memory>>>,
}

impl Conversation {
    pub fn in_memory() -> Conversation {
        Conversation { name: hex::encode(new_decision_id()), memory: Some(Arc::default()) }
    }

    /// An event that names no conversation has an empty one to itself.
    pub(crate) fn of_agent(agent: Agent, id: Option<&str>) -> Conversation {
        id.map_or_else(Conversation::in_memory, |id| Conversation {
            name: format!("{}-{}", agent.id(), Fingerprint::of(&[id]).as_str()),
            memory: None,
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Changes it under its lock.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Memory) -> T) -> Result<T> {
        match &self.memory {
            Some(memory) => Ok(change(&mut memory.lock().unwrap_or_else(PoisonError::into_inner))),
            None => file::update(&self.name, change),
        }
    }

    /// Takes one step, and keeps the new state.
    pub(crate) fn step(
        &self,
        gate: &Gate,
        host: Host,
        call_key: &str,
        event: Event,
        request: &str,
    ) -> Result<Stepped> {
        self.update(|memory| {
            let stepped = gate.step(&memory.state, host, call_key, event, request);
            // A state that the gate cannot read would stop every later call too.
            if let Err(Error::Input(_)) = stepped {
                *memory = Memory::after_loss();
            }
            let mut stepped = stepped?;
            memory.state = std::mem::take(&mut stepped.state);
            Ok(stepped)
        })?
    }
}
