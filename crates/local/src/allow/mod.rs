//! Making a yes permanent. The desk only drafts rules. Whether a draft works is left to the gate.

mod advice;
mod file;
mod import;
mod wish;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate_core::{Review, Source};
use toolgate_sandbox::{Gate, Sandbox};
use toolgate_store::record::Record;

pub use self::advice::advice;
pub use self::file::{AllowedFile, Reach, undo};
pub use self::import::LeftOut;
pub use self::wish::{Use, Wish};
use crate::flags::Flags;
use crate::history::rule::Rules;
use crate::policies::{gate_paths, user_sources};
use crate::{Door, Workspace, history};

/// Rules that the gate has been seen to follow.
#[derive(PartialEq)]
pub struct Grant {
    /// Each of the rules has this reason, by which they are found again.
    pub reason: String,
    pub toml: String,
}

impl Grant {
    fn sets_a_risk(&self) -> bool {
        let rules = self.toml.parse::<toml_edit::DocumentMut>().unwrap_or_default();
        rules.get("rule").and_then(|rules| rules.get(0)?.get("risk")).is_some()
    }
}

/// What the gate makes of the drafts for a call.
pub enum Plan {
    /// It approves the call with no new rule.
    Needless,
    Works(Grant),
    /// This is its review under the draft that goes furthest.
    Fails(Box<Review>),
}

/// The user's policy, with room for a draft on top.
pub struct Bench {
    sandbox: Sandbox,
    sources: Vec<Source>,
    gate_paths: Vec<String>,
    workspace: Workspace,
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
        Ok(Bench {
            sandbox: flags.sandbox()?,
            sources: user_sources(flags, door.default_policy(), is_local.then_some(root))?,
            gate_paths: gate_paths(flags)?,
            workspace: match door {
                Door::Hook(agent) | Door::Watch(agent) => workspace.of_agent(agent),
                Door::Mcp => workspace,
            },
        })
    }

    /// Tries a wish on the calls that stand for it, and takes the first draft that lifts the most of them.
    pub fn plan(&self, wish: &Wish) -> Result<Plan> {
        let reason = reason_for(std::slice::from_ref(wish));
        let today = self.gate("")?;
        let stopped = |calls: Vec<(String, Value)>| -> Result<Vec<String>> {
            let requests = calls.into_iter().map(|call| self.request(call));
            let requests = requests.collect::<Result<Vec<_>>>()?.into_iter();
            Ok(requests.filter(|request| !approves(&today, request)).collect())
        };
        let (wanted, unwanted) = (stopped(wish.examples())?, stopped(wish.counter_examples())?);
        if wanted.is_empty() {
            return Ok(Plan::Needless);
        }
        let (mut best, mut most, mut furthest) = (None, 0, review(&today, &wanted[0]));
        for toml in wish.drafts(&reason) {
            let gate = self.gate(&toml)?;
            let lifted = wanted.iter().filter(|request| approves(&gate, request)).count();
            if !approves(&gate, &wanted[0]) {
                furthest = review(&gate, &wanted[0]);
            } else if lifted > most && !unwanted.iter().any(|request| approves(&gate, request)) {
                (best, most) = (Some(Grant { reason: reason.clone(), toml }), lifted);
            }
        }
        Ok(best.map_or(Plan::Fails(furthest.into()), Plan::Works))
    }

    /// Rules for what a yes to a recorded question covers, or else the narrowest that lift it.
    pub fn plan_for(&self, record: &Record) -> Result<Plan> {
        let (gate, request) = (self.gate("")?, history::request_of(record));
        let now = review(&gate, request);
        if now.decision.is_approved() {
            return Ok(Plan::Needless);
        }
        ensure!(
            !record.masked,
            "the record hides a secret or a long text, so no rule can be made from it; name the \
             command or the tool instead"
        );
        let wishes = Wish::subjects_in(&gate.facts(request).unwrap_or_default());
        let reason = reason_for(&wishes);
        let drafts = wishes.iter().filter_map(|wish| wish.drafts(&reason).into_iter().next());
        let toml = drafts.collect::<Vec<_>>().join("\n");
        if !wishes.is_empty() && self.lifts(&toml, request) {
            return Ok(Plan::Works(Grant { reason, toml }));
        }
        let reason = format!("The user allowed {} `{}`.", record.tool, record.summary);
        let lifts = |rules: &Rules| self.lifts(&rules.to_toml(&reason), request);
        let rules = Rules::spelling_out(&gate, &history::parsed_request(record));
        Ok(match rules.and_then(|rules| rules.with_each_risk().find(lifts)) {
            Some(rules) => {
                Plan::Works(Grant { toml: rules.pruned(lifts).to_toml(&reason), reason })
            }
            None => Plan::Fails(now.into()),
        })
    }

    /// The wishes that reach beyond a recorded call, and that would each lift its question.
    pub fn wider_than(&self, record: &Record) -> Result<Vec<Wish>> {
        let request = history::request_of(record);
        let facts = self.gate("")?.facts(request).unwrap_or_default();
        let lifts = |wish: &Wish| matches!(self.plan(wish), Ok(Plan::Works(grant)) if self.lifts(&grant.toml, request));
        Ok(Wish::all_in(&facts).into_iter().filter(lifts).collect())
    }

    fn lifts(&self, draft: &str, request: &str) -> bool {
        self.gate(draft).is_ok_and(|gate| approves(&gate, request))
    }

    fn request(&self, (tool_id, params): (String, Value)) -> Result<String> {
        super::trial::of_tool(&tool_id, &params, self.workspace.clone())?.to_json(&self.gate_paths)
    }

    fn gate(&self, draft: &str) -> Result<Gate> {
        let draft =
            Source { kind: "policy".into(), name: "the new rule".into(), text: draft.into() };
        let sources = self.sources.iter().cloned().chain([draft]).collect();
        Ok(Gate::load(&self.sandbox, sources)?.resolving_links())
    }
}

fn reason_for(wishes: &[Wish]) -> String {
    let names: Vec<_> = wishes.iter().map(Wish::to_string).collect();
    format!("The user allowed {}.", names.join(", and "))
}

fn review(gate: &Gate, request: &str) -> Review {
    gate.review_by_rules(request)
}

fn approves(gate: &Gate, request: &str) -> bool {
    review(gate, request).decision.is_approved()
}
