//! One thing that a call does.

use std::borrow::Cow;
use std::cell::OnceCell;

use toolgate_shell::{Access, Command, Effect, Target};

use super::gap::Gap;
use super::scripts::{Followed, Unread};
use super::{Bases, PathFact, spellings};
use crate::json::Json;
use crate::kind::Kinds;
use crate::place::Place;
use crate::rating::Rating;
use crate::tool_name::ToolName;

/// The call itself, a command in it, or a tool that it calls in turn.
#[derive(Default)]
pub struct Part<'a> {
    pub tool: ToolName<'a>,
    pub params: &'a Json<'a>,
    /// For a tool: what the policy, the manifest and the request say of it.
    pub said: Option<Rating>,
    pub command: Option<Command>,
    /// For a command from the text of a script: the call's own command that leads to it, such as
    /// `npm run deploy`, however many scripts lie between.
    pub within: Option<String>,
    /// For the same: where the part stands that starts its script.
    pub caller: Option<usize>,
    /// For a command that starts scripts or installs packages, if the host sees the disk.
    pub script: Option<Followed>,
    /// Why its command, or a script that it leads to, may run text that was not read.
    pub unread: Option<Unread>,
    /// It stands in a script and is not grave, so only rules that name it can object to it.
    pub is_passed_over: bool,
    /// The parameter that holds the command.
    pub(super) command_param: Option<&'a str>,
    /// Why its command stands in for something that cannot be read.
    pub(super) gap: Option<Gap>,
    /// The file that its command starts, if a path names the program.
    pub(super) program: Vec<PathFact<'a>>,
    pub(super) possible_lines: OnceCell<Vec<String>>,
    pub(super) sure_lines: OnceCell<Vec<String>>,
    pub kinds: Kinds,
    /// False where the gate cannot say which kinds apply.
    pub is_understood: bool,
    /// True for a part that others stand for, such as a shell tool beside its commands.
    pub is_wrapper: bool,
    pub paths: Vec<PathFact<'a>>,
    /// Its patch deletes a file.
    pub deletes_files: bool,
    /// It changes files that it does not name, or, in a script, opens files that were not looked up.
    pub has_unnamed_files: bool,
    /// Branches that it writes.
    pub branches: Vec<Target>,
    /// What is checked out where it works, if git's settings choose the branch that it writes from that.
    pub checked_out: Vec<String>,
    /// The top folder of each git repository that it changes, where the host has looked.
    pub repositories: Vec<Place>,
    pub remotes: Vec<Target>,
    pub urls: Vec<String>,
}

pub fn name_of(target: &Target) -> Option<&str> {
    if let Target::Named(name) = target { Some(name) } else { None }
}

impl<'a> Part<'a> {
    pub(super) fn new(tool: ToolName<'a>, params: &'a Json<'a>) -> Self {
        Part { tool, params, is_understood: true, ..Part::default() }
    }

    /// The program, and the tool ids that mean the same as its command.
    pub fn command_names(&self) -> impl Iterator<Item = &str> {
        self.command.iter().flat_map(|command| &command.names).map(String::as_str)
    }

    /// For what tightens: also an MCP tool's server, and its name there.
    pub fn all_names(&self) -> impl Iterator<Item = &str> {
        let halves = self.tool.halves().map(|half| half as &str);
        [self.tool.id].into_iter().chain(self.command_names()).chain(halves)
    }

    /// What a reason calls this part.
    pub fn label(&self) -> Cow<'_, str> {
        self.command_line().map_or(self.tool.id.into(), Cow::Owned)
    }

    pub fn words(&self) -> &[String] {
        self.command.as_ref().map(|command| command.words.as_slice()).unwrap_or_default()
    }

    /// These differ from its words for PowerShell and cmd: `Remove-Item a`, and not `rm a`.
    pub fn written_words(&self) -> &[String] {
        let written = self.command.as_ref().map(|command| command.written.as_slice());
        written.filter(|words| !words.is_empty()).unwrap_or(self.words())
    }

    /// For a cmdlet: those words, with its full name in place of an alias.
    pub fn unaliased_words(&self) -> Option<Vec<String>> {
        let name = self.command.as_ref()?.built_in?;
        Some(
            [name.into()].into_iter().chain(self.written_words().iter().skip(1).cloned()).collect(),
        )
    }

    pub fn command_line(&self) -> Option<String> {
        (!self.words().is_empty()).then(|| self.written_words().join(" "))
    }

    /// For what tightens: the command as written, and in each other spelling that it may have.
    pub fn possible_lines(&self, bases: &Bases) -> &[String] {
        self.possible_lines.get_or_init(|| spellings::possible(self, bases))
    }

    /// For what loosens: the spellings that the command surely has. None unless every word is known.
    pub fn sure_lines(&self, bases: &Bases) -> &[String] {
        self.sure_lines.get_or_init(|| {
            if self.is_literal() { spellings::sure(self, bases) } else { Vec::new() }
        })
    }

    pub fn is_literal(&self) -> bool {
        self.command.as_ref().is_some_and(|command| !command.computed && !command.words.is_empty())
    }

    pub fn effects(&self) -> &[Effect] {
        self.command.as_ref().map(|command| command.effects.as_slice()).unwrap_or_default()
    }

    pub fn has_effect(&self, effect: Effect) -> bool {
        self.effects().contains(&effect)
    }

    /// The unknown command that may or may not start this one.
    pub fn guessed_from(&self) -> Option<&str> {
        self.command.as_ref()?.guessed_from.as_deref()
    }

    /// Why the gate cannot say all that its command does.
    pub fn doubt(&self) -> Option<String> {
        let of_shell = || self.command.as_ref()?.doubt.as_ref().map(ToString::to_string);
        self.gap.map(|gap| gap.as_str().into()).or_else(of_shell)
    }

    /// Whether a path names its program.
    pub fn has_program_file(&self) -> bool {
        !self.program.is_empty()
    }

    /// Whether the path is only the folder that its program lies in.
    pub fn is_program_folder(&self, path: &PathFact<'_>) -> bool {
        let folder = self.words().first().and_then(|program| program.rsplit_once('/'));
        path.access == Access::Enter
            && self.has_program_file()
            && folder.is_some_and(|(folder, _)| path.is_written_as(&format!("{folder}/")))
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
}
