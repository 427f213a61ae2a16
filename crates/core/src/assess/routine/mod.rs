//! The places outside the project in which a call is routine, and the deletions that are.

mod agent;
mod history;
mod installed;
pub mod loss;
pub mod output;
pub mod scratch;
pub mod tasks;
mod tools;

use toolgate_shell::{Access, Effect};

use crate::disk::{Inquiry, Sight};
use crate::facts::{Facts, Part, PathFact};
use crate::place::{Place, is_anchored};
use crate::policy::{Group, Groups, Policy};
use crate::request::Valid;

/// What a part does at a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    /// It lists names, or only stands there.
    Look,
    Read,
    /// It may run what it finds there.
    Run,
    Change,
    ChangeTree,
}

impl Touch {
    pub fn of(part: &Part<'_>, path: &PathFact<'_>) -> Touch {
        // A command that names the files that it writes does nothing else to its folder.
        let is_passive = |effect: &Effect| match effect {
            Effect::Write => part.paths.iter().any(PathFact::is_written),
            other => *other == Effect::Network,
        };
        match path.access {
            Access::List => Touch::Look,
            Access::Enter if part.command.is_some() && part.effects().iter().all(is_passive) => {
                Touch::Look
            }
            Access::Enter => Touch::Run,
            Access::Read | Access::MayWrite if part.has_effect(Effect::Build) => Touch::Run,
            Access::Read => Touch::Read,
            Access::MayWrite | Access::Write => Touch::Change,
            Access::WriteTree => Touch::ChangeTree,
        }
    }
}

/// One call, with the groups that are on for it.
#[derive(Clone, Copy)]
pub struct Routine<'c> {
    pub policy: &'c Policy,
    pub request: &'c Valid<'c>,
    pub facts: &'c Facts<'c>,
    pub sight: Sight<'c>,
    pub groups: Groups,
}

impl Routine<'_> {
    /// Whether some group lets the part do this outside the project.
    pub fn admits(&self, part: &Part<'_>, path: &PathFact<'_>) -> bool {
        let Some(view) = path.view(&self.facts.bases) else { return false };
        let (touch, is_on) = (Touch::of(part, path), |group| self.groups.has(group));
        let only_reads = touch <= Touch::Read;
        self.is_in_further_project(view.place, touch)
            || self.is_agents_file(view.place, touch)
            || (is_on(Group::Skills) && only_reads && agent::is_skill(self, view))
            || (is_on(Group::Dependencies) && only_reads && installed::holds(view))
            || self.is_scratch(part, path)
    }

    pub fn is_agents_file(&self, place: &Place, touch: Touch) -> bool {
        self.groups.has(Group::AgentFiles) && self.belongs_to_agent(place, touch)
    }

    /// The same whether or not its group is on.
    pub fn belongs_to_agent(&self, place: &Place, touch: Touch) -> bool {
        agent::is_own_file(self, place, touch)
    }

    pub fn is_scratch(&self, part: &Part<'_>, path: &PathFact<'_>) -> bool {
        self.groups.has(Group::Scratch) && self.lies_in_scratch(part, path)
    }

    /// The same whether or not its group is on.
    pub fn lies_in_scratch(&self, part: &Part<'_>, path: &PathFact<'_>) -> bool {
        scratch::admits(self, part, path)
    }

    /// The other checkouts and the added folders are worked in as the project is.
    fn is_in_further_project(&self, place: &Place, touch: Touch) -> bool {
        let workspace = &self.request.workspace;
        // A root that the policy names is the user's word on where the project ends.
        let has_checkouts = self.groups.has(Group::Checkouts) && self.policy.root.is_none();
        let checkouts = workspace.checkouts.iter().filter(|_| has_checkouts);
        let added = workspace.added_folders.iter().filter(|_| self.groups.has(Group::AddedFolders));
        checkouts.chain(added).flatten().any(|text| {
            let names = self.names_of(text);
            !names.iter().any(|folder| self.facts.bases.is_no_project(folder))
                && names
                    .iter()
                    .filter_map(|folder| place.below(folder))
                    .any(|inside| !inside.is_empty() || touch < Touch::ChangeTree)
        })
    }

    /// A folder as it is written, and where links make it lead. A relative one is no folder.
    pub fn names_of(&self, folder: &str) -> Vec<Place> {
        let bases = &self.facts.bases;
        let Some(written) = bases.place_of(folder).ok().filter(|_| is_anchored(folder)) else {
            return Vec::new();
        };
        let real = self.sight.first(Inquiry::Path, &written.to_string());
        [written].into_iter().chain(real.and_then(|real| bases.place_of(real).ok())).collect()
    }

    /// The rest of `place` after `folder`, under either of that folder's names.
    fn below<'p>(&self, place: &'p Place, folder: &str) -> Option<&'p str> {
        self.names_of(folder).iter().find_map(|folder| place.below(folder))
    }

    /// Whether a place is one of the gate's own files, or holds one.
    pub fn touches_gate(&self, place: &Place) -> bool {
        let own = self.request.caller.gate_paths.iter().flatten();
        let place = place.folded();
        own.filter_map(|text| self.facts.bases.place_of(text).ok())
            .map(|own| own.folded())
            .any(|own| place.is_within(&own) || own.is_within(&place))
    }
}

fn is_move(part: &Part<'_>) -> bool {
    part.command_names().any(|name| matches!(name, "mv" | "git_mv"))
}
