//! Making a yes permanent. The gate drafts the rules, and this keeps them.

mod file;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use toolgate_core::draft::{Draft, Named, Plan, Wish};
use toolgate_sandbox::Gate;
use toolgate_store::record::Record;

pub use self::file::{AllowedFile, Reach, undo};
use crate::flags::Flags;
use crate::policies::{gate_paths, user_sources};
use crate::{Door, Workspace, history, trial};

/// The user's policy, and the place where a new rule is tried.
pub struct Bench {
    gate: Gate,
    /// A request that is made there.
    place: String,
}

impl Bench {
    /// A rule for everywhere is tried without the rules of the project at `root`.
    pub fn open(door: Door, flags: &Flags, reach: &Reach, root: &Path) -> Result<Bench> {
        ensure!(
            flags.server.is_none(),
            "the service's policy holds here, and your own files can only tighten it: ask its admin"
        );
        let is_local = matches!(reach, Reach::Project(_));
        // In the home folder every call is asked about, which says nothing of a rule for projects.
        let is_home = std::env::home_dir().is_some_and(|home| home.starts_with(root));
        let place = if is_home && !is_local { root.join("project") } else { root.into() };
        let workspace = Workspace::of_call(&place, &place);
        let workspace = match door {
            Door::Hook(agent) | Door::Watch(agent) => workspace.of_agent(agent),
            Door::Mcp => workspace,
        };
        let sources = user_sources(flags, door.default_policy(), is_local.then_some(root))?;
        Ok(Bench {
            gate: Gate::load(&flags.sandbox()?, sources)?.resolving_links(),
            place: trial::of_tool("", &json!({}), workspace)?.to_json(&gate_paths(flags)?)?,
        })
    }

    pub fn draft(&self, named: &Named) -> Result<Draft> {
        Ok(self.gate.draft(&Wish::Named(named.clone()), &self.place)?)
    }

    /// Rules for what a yes to a recorded question covers.
    pub fn plan_for(&self, record: &Record) -> Result<Plan> {
        let plan = self.gate.draft(&Wish::Question, history::request_of(record))?.plan;
        ensure!(
            !record.masked || matches!(plan, Plan::Needless),
            "the record hides a secret or a long text, so no rule can be made from it; name the \
             command or the tool instead"
        );
        Ok(plan)
    }
}
