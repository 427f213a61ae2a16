//! What a call does, worked out from the policy's knowledge of its tool.

mod bases;
mod files;
mod params;
mod patch;
mod reader;
mod report;
mod shell;
mod usual;

use std::borrow::Cow;

use toolgate_shell::{Access, Command, Effect, Target};

pub use bases::{Bases, PathFact};
pub use report::{FactsReport, TouchedPath};

use crate::json::{Json, Misfit};
use crate::kind::Kinds;
use crate::policy::{Policy, Rule, ToolInfo};
use crate::request::Valid;
use crate::risk::{Profile, Risk};

pub struct Facts<'a> {
    pub tool: ToolInfo<'a>,
    pub bases: Bases,
    /// The call itself, then each command in it and each tool that it calls in turn.
    pub parts: Vec<Part<'a>>,
}

/// A call is as risky as its worst part.
pub struct Part<'a> {
    pub tool_id: &'a str,
    pub params: &'a Json<'a>,
    pub command: Option<Command>,
    /// The parameter that holds the command.
    command_param: Option<&'a str>,
    pub profile: Profile,
    pub kinds: Kinds,
    /// False where the gate cannot say which kinds apply.
    pub is_understood: bool,
    /// False for a part that others stand for, such as a shell tool beside its commands.
    pub needs_cover: bool,
    pub paths: Vec<PathFact<'a>>,
    /// Branches that it writes.
    pub branches: Vec<Target>,
    pub remotes: Vec<Target>,
    pub urls: Vec<String>,
    /// It changes files that it does not name.
    pub has_unnamed_files: bool,
}

pub fn bare_mcp_name(tool_id: &str) -> Option<&str> {
    tool_id.strip_prefix("mcp__")?.split_once("__").map(|(_, tool)| tool)
}

pub fn name_of(target: &Target) -> Option<&str> {
    if let Target::Named(name) = target { Some(name) } else { None }
}

impl<'a> Facts<'a> {
    pub fn of(policy: &'a Policy, request: &Valid<'a>) -> Result<Self, Misfit> {
        let tool = policy.tool(request.tool_id);
        let mut reader = reader::Reader::new(policy, request, Bases::new(policy, request)?);
        reader.read_call(request.tool_id, &tool, request.params(), request.claims);
        let (bases, parts) = reader.finish();
        Ok(Facts { tool, bases, parts })
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathFact<'a>> {
        self.parts.iter().flat_map(|part| &part.paths)
    }
}

impl<'a> Part<'a> {
    fn new(tool_id: &'a str, params: &'a Json<'a>, profile: Profile) -> Self {
        Part {
            tool_id,
            params,
            command: None,
            command_param: None,
            profile,
            kinds: Kinds::default(),
            is_understood: true,
            needs_cover: true,
            paths: Vec::new(),
            branches: Vec::new(),
            remotes: Vec::new(),
            urls: Vec::new(),
            has_unnamed_files: false,
        }
    }

    /// The tool's id, and the ids that mean the same as its command.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let aliases = self.command.iter().flat_map(|command| &command.names);
        [self.tool_id].into_iter().chain(aliases.map(String::as_str))
    }

    /// For what tightens: an agent's `mcp__server__tool` is also `tool`.
    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        self.names().chain(bare_mcp_name(self.tool_id))
    }

    /// What a reason calls this part.
    pub fn label(&self) -> Cow<'_, str> {
        self.command_lines().next().map_or(self.tool_id.into(), Cow::Owned)
    }

    /// The command as written and, if a path names its program, without that path.
    pub fn command_lines(&self) -> impl Iterator<Item = String> {
        let words =
            self.command.as_ref().map(|command| command.words.as_slice()).unwrap_or_default();
        let line = (!words.is_empty()).then(|| words.join(" "));
        let folder_length = words.first().and_then(|program| program.rfind('/'));
        let bare = line
            .as_ref()
            .zip(folder_length)
            .and_then(|(line, slash)| line.get(slash + 1..))
            .map(String::from);
        line.into_iter().chain(bare)
    }

    /// The command, if every word of it is known.
    pub fn literal_command(&self) -> Option<String> {
        self.command
            .as_ref()
            .filter(|command| !command.computed)
            .and_then(|_| self.command_lines().next())
    }

    pub fn has_effect(&self, effect: Effect) -> bool {
        self.command.as_ref().is_some_and(|command| command.effects.contains(&effect))
    }

    pub fn is_command_from(&self, param: &str) -> bool {
        self.command_param.is_some_and(|name| name.eq_ignore_ascii_case(param))
    }

    pub fn paths_from(&self, param: &str) -> impl Iterator<Item = &PathFact<'a>> {
        let name = param.rsplit('.').next().unwrap_or(param);
        self.paths
            .iter()
            .filter(move |path| path.param.is_some_and(|own| own.eq_ignore_ascii_case(name)))
    }

    /// Its paths, but for the folders that it only works in.
    pub fn touched_paths(&self) -> impl Iterator<Item = &PathFact<'a>> {
        self.paths.iter().filter(|path| path.access != Access::Enter)
    }

    /// Takes the operator's word for a command's risk. An allow rule that names an unknown
    /// command fills the gap in the tables, at medium risk unless it says otherwise.
    pub fn rate_by(&mut self, rules: &[&Rule], bases: &Bases) {
        if self.command.is_none() {
            return;
        }
        let vouching =
            rules.iter().filter(|rule| rule.names_commands() && Rule::cover(&[rule], self, bases));
        let Some(stated) = vouching.map(|rule| rule.risk).max() else { return };
        let Some(command) = &mut self.command else { return };
        let was_unknown = command.effects.contains(&Effect::Unknown);
        command.effects.retain(|effect| *effect != Effect::Unknown);
        if let Some(risk) = stated.filter(|_| !command.effects.contains(&Effect::Force)) {
            self.profile.risk = risk;
        } else if was_unknown {
            self.profile.risk = self.known_risk().max(Risk::Medium);
        }
    }

    /// The risk of what the gate understands of it.
    pub fn known_risk(&self) -> Risk {
        self.command.as_ref().map_or(self.profile.risk, shell::known_risk)
    }
}
