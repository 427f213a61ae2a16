//! Splits a call into its parts.

use std::borrow::Cow;
use std::rc::Rc;

use toolgate_shell::{Access, Command, Effect, Expansion, Fate, PathUse, Target};

use super::bases::{Folder, Mention, Wildcards};
use super::files::Files;
use super::gap::Gap;
use super::git::Repositories;
use super::params::Params;
use super::scripts::Trail;
use super::shell::{self, HAS_ANALYSIS, Started};
use super::sweeps::{self, Sweeper};
use super::{Bases, Part, PathFact};
use crate::disk::Sight;
use crate::json::{EMPTY_OBJECT, Json, Location, Misfit};
use crate::kind::Kind;
use crate::place::Unclear;
use crate::policy::file::Implicit;
use crate::policy::{ParamRole, Policy, ToolInfo};
use crate::rating::Claims;
use crate::request::Valid;
use crate::text::non_blank;
use crate::tool_name::ToolName;

/// How many tools deep a call may dispatch.
const MOST_DISPATCHES: usize = 4;

pub struct Reader<'a, 'r> {
    pub(super) policy: &'a Policy,
    pub(super) sight: Sight<'r>,
    requested: Claims,
    current_branch: Option<&'a str>,
    pub(super) bases: Bases,
    pub(super) parts: Vec<Part<'a>>,
    pub(super) trail: Trail,
    depth: usize,
}

impl<'a, 'r> Reader<'a, 'r> {
    pub fn new(policy: &'a Policy, request: &Valid<'a>, bases: Bases, sight: Sight<'r>) -> Self {
        Reader {
            policy,
            sight,
            requested: request.claims,
            current_branch: non_blank(request.caller.current_branch),
            bases,
            parts: Vec::new(),
            trail: Trail::default(),
            depth: 0,
        }
    }

    pub fn finish(self) -> (Bases, Vec<Part<'a>>) {
        (self.bases, self.parts)
    }

    pub fn read_call(
        &mut self,
        name: ToolName<'a>,
        tool: &ToolInfo<'_>,
        json: &'a Json<'a>,
    ) -> Result<(), Misfit> {
        let (params, said) = (Params::of(tool, json), tool.said(self.requested));
        let mut part = Part { said: Some(said), ..Part::new(name, json) };
        let folder = self.read_folders(tool, &params, &mut part);
        let files = Files {
            bases: &self.bases,
            sight: self.sight,
            tool,
            said,
            params: &params,
            folder: &folder,
        };
        let mut commands: Vec<_> =
            files.add_to(&mut part).into_iter().map(Started::unreadable).collect();
        if let Some(sweeper) = self.sweeper().filter(|_| tool.implies(Implicit::Searches))
            && let Some((sweep, roots)) = sweeps::of_search_tool(&part, folder.place.as_ref().ok())
        {
            sweeper.add(&mut part, &sweep, &roots);
        }
        self.read_refs(tool, &params, &mut part);
        self.repositories().name_branches(&mut part, std::slice::from_ref(&*folder));
        let runs_commands = tool.has_role(ParamRole::Command)
            || tool.has_role(ParamRole::Program)
            || tool.is_rated_by_commands();
        if runs_commands {
            // No person may overrule this, since a deny rule could not see the command either.
            if !HAS_ANALYSIS {
                let cause = "it runs a command, and this build of toolgate reads none";
                return Err(Misfit::new(Location::of("tool_call"), cause));
            }
            commands.extend(shell::commands_in(
                name,
                tool,
                &params,
                &folder,
                &self.bases,
                self.sight,
            ));
            part.command_param = params.with(ParamRole::Command).next().map(|param| param.name);
            part.is_wrapper = part.touched_paths().next().is_none() && !commands.is_empty();
        }
        let claims = tool.claims.stricter(self.requested);
        part.kinds = part.kinds.union(tool.kinds());
        part.kinds.add_if(claims.remote == Some(true) || !part.remotes.is_empty(), Kind::Remote);
        if tool.kinds().is_empty() && !runs_commands {
            part.kinds.add_if(claims.mutating == Some(true), Kind::Edit);
            part.kinds.add_if(claims.irreversible == Some(true), Kind::Delete);
            // A write that names no file could as well be a commit or a push.
            part.is_understood = !said.mutating
                || (claims.remote.is_some() && part.touched_paths().next().is_some());
        }
        part.kinds.add_if(matches!(json.get("force"), Some(Json::Bool(true))), Kind::Force);
        part.is_wrapper |= self.depth > 0;
        self.parts.push(part);

        for started in commands {
            self.add_command(Part::new(name, json), started, &folder);
        }
        self.read_inner_calls(name, json, &params, &folder)
    }

    fn read_inner_calls(
        &mut self,
        name: ToolName<'a>,
        json: &'a Json<'a>,
        params: &Params<'a>,
        folder: &Folder,
    ) -> Result<(), Misfit> {
        let arguments =
            params.with(ParamRole::Arguments).next().map_or(&EMPTY_OBJECT, |param| param.value);
        for (_, inner_id) in params.texts(ParamRole::InnerTool) {
            match (inner_id, arguments) {
                (Cow::Borrowed(inner_id), Json::Object(_)) if self.depth < MOST_DISPATCHES => {
                    let inner = ToolName::new(inner_id.trim());
                    self.depth += 1;
                    self.read_call(inner, &self.policy.tool(inner), arguments)?;
                    self.depth -= 1;
                }
                (inner_id, _) => {
                    let mut started = Started::unreadable(Gap::InnerCall);
                    started.command.names.push(inner_id.trim().into());
                    self.add_command(Part::new(name, json), started, folder);
                }
            }
        }
        Ok(())
    }

    fn repositories(&self) -> Repositories<'_> {
        Repositories { bases: &self.bases, sight: self.sight, current_branch: self.current_branch }
    }

    fn sweeper(&self) -> Option<Sweeper<'_>> {
        let Reader { policy, ref bases, sight, .. } = *self;
        Some(Sweeper { policy, bases, sight, disk: sight.disk? })
    }

    fn read_sweeps(&self, part: &mut Part<'a>, command: &Command, folder: &Folder) {
        let Some(sweeper) = self.sweeper().filter(|_| command.guessed_from.is_none()) else {
            return;
        };
        for sweep in &command.sweeps {
            let mut roots = Vec::new();
            self.add_use(command, folder, mention_of(&sweep.root), &mut roots);
            let roots =
                roots.into_iter().filter(|root| !root.is_glob).filter_map(|root| root.place.ok());
            sweeper.add(part, sweep, &sweeps::with_sources(roots.collect(), &self.parts));
        }
    }

    /// The folder that the call's relative paths start from.
    fn read_folders(
        &mut self,
        tool: &ToolInfo<'_>,
        params: &Params<'a>,
        part: &mut Part<'a>,
    ) -> Rc<Folder> {
        // A made-up `cwd` that the tool ignores must not shift where its paths seem to lead. With no
        // root, the call's own word is all there is, and it is taken, but not for a tool that the policy lets through.
        let may_be_decoy = params
            .with(ParamRole::Root)
            .chain(params.with(ParamRole::Cwd))
            .any(|param| param.is_guess)
            && (self.bases.stated_root.is_some() || tool.is_rated_routine());
        let mut folder = self.bases.cwd.clone();
        for role in [ParamRole::Root, ParamRole::Cwd] {
            let start = folder.clone();
            for (index, (name, text)) in
                params.texts(role).filter(|(_, text)| !text.trim().is_empty()).enumerate()
            {
                let before = part.paths.len();
                let mention = Mention {
                    param: Some(name),
                    text: &text,
                    access: Access::Enter,
                    wildcards: Wildcards::None,
                    fate: Fate::Kept,
                };
                self.bases.add_places(&start, mention, self.sight, &mut part.paths);
                let mut entered = self.bases.enter(&start, &text);
                if role == ParamRole::Root {
                    if !may_be_decoy {
                        self.bases.adopt_root(&entered);
                    }
                    part.paths.iter_mut().skip(before).for_each(|path| path.is_root = true);
                }
                if index > 0 && entered.place != folder.place {
                    entered.place = Err(Unclear::SeveralFolders);
                }
                folder = entered.into();
            }
        }
        if may_be_decoy && folder.place != self.bases.cwd.place {
            Rc::make_mut(&mut folder).otherwise = Some(self.bases.cwd.clone());
        }
        folder
    }

    fn read_refs(&self, tool: &ToolInfo<'_>, params: &Params<'a>, part: &mut Part<'a>) {
        let given =
            |role| params.texts(role).map(|(_, text)| text).filter(|text| !text.trim().is_empty());
        if part.said.is_some_and(|said| said.mutating) {
            part.branches.extend(given(ParamRole::Branch).map(|name| Target::Named(name.into())));
        }
        // A tool may ignore the branch that it is given, so a known current branch always counts.
        let is_default_used = part.branches.is_empty() || self.current_branch.is_some();
        if tool.implies(Implicit::CurrentBranch)
            || (tool.implies(Implicit::DefaultBranch) && is_default_used)
        {
            part.branches.push(Target::Current);
        }
        part.remotes.extend(given(ParamRole::Remote).map(|name| Target::Named(name.trim().into())));
        let is_unnamed = part.remotes.is_empty();
        part.remotes.extend(
            tool.default_remote().filter(|_| is_unnamed).map(|name| Target::Named(name.into())),
        );
        if tool.implies(Implicit::UpstreamRemote)
            || (is_unnamed && tool.implies(Implicit::DefaultRemote))
        {
            part.remotes.push(Target::Unknown);
        }
    }

    pub(super) fn add_command(
        &mut self,
        mut part: Part<'a>,
        started: Started<'a>,
        folder: &Folder,
    ) {
        let Started { param, gap, mut command } = started;
        let uses = std::mem::take(&mut command.paths);
        if let Some(mut invocation) = command.invocation.take() {
            for path in invocation.folders.iter_mut().chain(&mut invocation.file) {
                *path = self.for_system(&command, path).into();
            }
            command.invocation = Some(invocation);
        }
        for used in &uses {
            let mut mention = mention_of(used);
            // A walk of the whole project at each build could use up the call's share of the disk.
            if part.within.is_some() && walks_tree(used) {
                mention.wildcards = Wildcards::OfTool;
                part.has_unnamed_files |= !command.effects.contains(&Effect::Build);
            }
            self.add_use(&command, folder, mention, &mut part.paths);
        }
        self.read_sweeps(&mut part, &command, folder);
        for program in shell::program_files(&command, &uses) {
            self.add_use(&command, folder, mention_of(&program), &mut part.program);
        }
        part.kinds = shell::kinds(&command);
        let is_unclear =
            |effect: &Effect| matches!(effect, Effect::Unknown | Effect::Opaque | Effect::RunsCode);
        // For a script, the command that starts it says whether it may be of any kind.
        part.is_understood = part.within.is_some() || !command.effects.iter().any(is_unclear);
        part.branches = std::mem::take(&mut command.branches);
        part.remotes = std::mem::take(&mut command.remotes);
        part.urls = std::mem::take(&mut command.urls);
        self.read_git(&mut part, &command, &uses, folder);
        self.parts.push(Part { command: Some(command), command_param: param, gap, ..part });
        if HAS_ANALYSIS {
            self.follow_scripts(folder);
        }
    }

    /// A command's path as the system spells it.
    fn for_system<'t>(&self, command: &Command, path: &'t str) -> Cow<'t, str> {
        let is_shells_own = command.built_in.is_some()
            || (command.dialect.is_of_windows() && command.words.is_empty());
        if is_shells_own && !self.bases.root.is_windows() {
            return path.replace('\\', "/").into();
        }
        self.bases.on_windows(path, command.dialect).map_or(path.into(), Cow::Owned)
    }

    fn add_use(
        &self,
        command: &Command,
        folder: &Folder,
        mention: Mention<'a, '_>,
        paths: &mut Vec<PathFact<'a>>,
    ) {
        let (start, text) = (paths.len(), self.for_system(command, mention.text));
        self.bases.add_places(folder, Mention { text: &text, ..mention }, self.sight, paths);
        for path in paths.iter_mut().skip(start).filter(|_| text != mention.text) {
            path.written = mention.text.into();
            if !path.is_from_disk {
                path.place = path.place.clone().map(|place| place.written_as(mention.text));
            }
        }
    }

    fn read_git(&self, part: &mut Part<'a>, command: &Command, uses: &[PathUse], start: &Folder) {
        let changes_repository = part.kinds.has(Kind::Git) && !command.effects.is_empty();
        if !changes_repository && part.branches.is_empty() {
            return;
        }
        let entered = uses.iter().filter(|used| used.access == Access::Enter);
        let mut folders: Vec<_> = entered
            .map(|used| self.bases.enter(start, &self.for_system(command, &used.path)))
            .collect();
        if folders.is_empty() {
            folders.push(start.clone());
        }
        self.repositories().name_pushed_branch(part, command, &folders, &self.parts);
        self.repositories().name_branches(part, &folders);
        if changes_repository {
            self.repositories().name_repositories(part, &folders);
        }
    }
}

fn walks_tree(used: &PathUse) -> bool {
    used.expansion != Expansion::None && used.path.contains("**")
}

fn mention_of<'a>(used: &PathUse) -> Mention<'a, '_> {
    let wildcards = match used.expansion {
        Expansion::None => Wildcards::None,
        Expansion::Shell => Wildcards::OfShell,
        Expansion::Search => Wildcards::OfSearch,
    };
    Mention { param: None, text: &used.path, access: used.access, wildcards, fate: used.fate }
}
