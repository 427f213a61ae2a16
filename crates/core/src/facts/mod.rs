//! What a call does, worked out from the policy's description of its tool. Nothing here matches a
//! rule or rates a command.

mod bases;
mod files;
mod gap;
mod git;
mod hinges;
mod keys;
mod links;
mod params;
mod part;
mod patch;
mod reader;
mod scripts;
mod shell;
mod spellings;
mod sweeps;
mod usual;

pub use bases::{Bases, PathFact, WINDOWS_TEMPORARY, escape_glob};
pub use keys::{FOREIGN_FOLDERS, is_in_foreign_folder};
pub use part::{Part, name_of};
pub use scripts::COMPUTED;
pub use shell::HAS_ANALYSIS;
pub use spellings::plain_words;
pub use sweeps::REPOSITORY_POLICY;

use crate::disk::Sight;
use crate::json::Misfit;
use crate::policy::{Policy, ToolInfo};
use crate::request::Valid;

pub struct Facts<'a> {
    pub tool: ToolInfo<'a>,
    pub bases: Bases,
    /// The call itself, then each command in it or in its scripts, and each tool that it calls in turn.
    pub parts: Vec<Part<'a>>,
}

impl<'a> Facts<'a> {
    pub fn of(policy: &'a Policy, request: &Valid<'a>, sight: Sight<'_>) -> Result<Self, Misfit> {
        let tool = policy.tool(request.tool);
        let bases = Bases::new(policy, request, sight)?;
        let mut reader = reader::Reader::new(policy, request, bases, sight);
        reader.read_call(request.tool, &tool, request.params())?;
        let (bases, mut parts) = reader.finish();
        links::add_aliases(policy, &bases, sight, &mut parts);
        links::add_twins(&request.workspace, &bases, &mut parts);
        for path in parts.iter_mut().flat_map(|part| &mut part.paths) {
            keys::mark(policy, &bases, sight, path);
        }
        if HAS_ANALYSIS {
            scripts::mark_unread(&mut parts);
        }
        Ok(Facts { tool, bases, parts })
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathFact<'a>> {
        self.parts.iter().flat_map(|part| &part.paths)
    }
}
