//! The gate that a recorded call would meet today.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use toolgate_core::Source;
use toolgate_sandbox::{Gate, Sandbox};
use toolgate_store::entry::policy_digest;
use toolgate_store::reader::Reader;
use toolgate_store::record::Record;

use super::root_of;
use crate::Door;
use crate::flags::Flags;
use crate::policies::{DEFAULT_POLICY, user_sources};

/// What decides which files make up a call's policy.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    /// The call came with a key: to the service itself, or to a laptop that has joined it.
    Service,
    /// A hook or the MCP gate, which differ in their policy for a user who has none.
    Local { default_policy: &'static str, root: Option<PathBuf> },
}

impl Origin {
    fn of(record: &Record) -> Self {
        if record.key_id.is_some() {
            return Origin::Service;
        }
        Origin::Local {
            default_policy: Door::named(&record.door).map_or(DEFAULT_POLICY, Door::default_policy),
            root: root_of(record),
        }
    }
}

#[derive(Clone)]
pub struct Loaded {
    pub gate: Gate,
    pub policy_digest: String,
}

pub struct Gates {
    flags: Flags,
    sandbox: Sandbox,
    service_sources: Vec<Source>,
    loaded: HashMap<Origin, Loaded>,
}

impl Gates {
    /// Each file that the flags name stands in for those of its kind in the tenant's latest policy.
    pub async fn new(reader: &Reader, flags: &Flags) -> Result<Self> {
        let named = flags.sources()?;
        let stored = reader.store.policy(&reader.tenant, None).await?.map(|policy| policy.sources);
        let kept = stored
            .into_iter()
            .flatten()
            .filter(|stored| named.iter().all(|source| source.kind != stored.kind));
        let service_sources: Vec<_> = kept.chain(named.iter().cloned()).collect();
        let sandbox = flags.sandbox()?;
        // A policy with errors is reported even if no call is selected.
        Gate::load(&sandbox, service_sources.clone())?;
        Ok(Gates { flags: flags.clone(), sandbox, service_sources, loaded: HashMap::new() })
    }

    /// Whether the service decided this call under a policy file that is neither stored nor named.
    pub fn lacks_policy_of(&self, record: &Record) -> bool {
        record.key_id.is_some()
            && self.service_sources.iter().all(|source| source.kind != "policy")
            && record.policy_digest != policy_digest(&self.service_sources)
    }

    /// The gate, trusting the request as far as it was trusted then.
    pub fn of(&mut self, record: &Record) -> Result<Loaded> {
        let origin = Origin::of(record);
        let Loaded { gate, policy_digest } = match self.loaded.get(&origin) {
            Some(known) => known.clone(),
            None => {
                let loaded = self.load(&origin)?;
                self.loaded.entry(origin).or_insert(loaded).clone()
            }
        };
        Ok(Loaded {
            gate: if record.tighten_only { gate.tighten_only() } else { gate },
            policy_digest,
        })
    }

    fn load(&self, origin: &Origin) -> Result<Loaded> {
        let sources = match origin {
            Origin::Service => self.service_sources.clone(),
            Origin::Local { default_policy, root } => {
                user_sources(&self.flags, default_policy, root.as_deref())?
            }
        };
        let policy_digest = policy_digest(&sources);
        let gate = Gate::load(&self.sandbox, sources)?;
        let gate = if *origin == Origin::Service { gate } else { gate.resolving_links() };
        Ok(Loaded { gate, policy_digest })
    }
}
