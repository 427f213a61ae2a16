//! An event as it arrives: who sent it, and at which moment.

use std::io::{self, Read};

use anyhow::{Context, Result, bail, ensure};
use serde::de::Deserializer;
use toolgate_agents::event::Event;
use toolgate_agents::protocol::{self, Moment};
use toolgate_agents::{Agent, Heading};

use super::install;

/// This is far above the limit on a request, since an event may also hold a tool's whole output.
const MOST_BYTES: usize = 64 << 20;

pub struct Delivery {
    /// The agent that sent it, which need not be the one that the hook was installed for.
    pub agent: Agent,
    pub moment: Moment,
    /// It came to Claude Code's hook, which other agents run too.
    is_borrowed: bool,
    bytes: Vec<u8>,
}

impl Delivery {
    /// None for an event that the hook has no part in.
    pub fn of(bytes: Vec<u8>, installed_for: Agent) -> Result<Option<Delivery>> {
        let mut heading = Heading::default();
        let reading = serde_json::Deserializer::from_slice(&bytes).deserialize_map(&mut heading);
        let agent = heading.sender(installed_for)?;
        let Some(name) = protocol::of(agent).event_name(&heading) else {
            reading.context("the event cannot be read")?;
            bail!("the event has no valid `hook_event_name`");
        };
        let moment = protocol::of(agent).moment_of(name);
        let is_its_call =
            |other: &Agent| protocol::of(*other).moment_of(name) == Some(Moment::BeforeCall);
        if let (None, Some(other)) = (moment, Agent::ALL.into_iter().find(is_its_call)) {
            bail!(
                "the hook is set up for {}, but `{name}` is an event of {}",
                agent.title(),
                other.title()
            );
        }
        let is_borrowed = agent != installed_for;
        // Both hooks run, and the agent's own can do more.
        if is_borrowed && install::is_whole(agent) {
            return Ok(None);
        }
        Ok(moment.map(|moment| Delivery { agent, moment, is_borrowed, bytes }))
    }

    /// An event of more than `most_bytes` is not parsed.
    pub fn with_event<T>(
        &self,
        most_bytes: usize,
        work: impl FnOnce(&mut Event<'_>) -> Result<T>,
    ) -> Result<T> {
        let limit = most_bytes.min(MOST_BYTES);
        ensure!(self.bytes.len() <= limit, "the event is larger than the limit of {limit} bytes");
        let translated = protocol::of(self.agent).translate(&self.bytes)?;
        let mut event = Event::parse(&translated)?;
        event.is_borrowed = self.is_borrowed;
        work(&mut event)
    }
}

pub fn read_stdin() -> io::Result<Vec<u8>> {
    let mut stdin = io::stdin().lock();
    let mut bytes = Vec::new();
    stdin.by_ref().take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MOST_BYTES {
        // To Codex, a hook that stops reading has failed, whatever it replies.
        io::copy(&mut stdin, &mut io::sink())?;
    } else if bytes.starts_with("\u{feff}".as_bytes()) {
        bytes.drain(..3);
    }
    Ok(bytes)
}
