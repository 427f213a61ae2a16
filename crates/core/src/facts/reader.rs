//! Splits a call into its parts.

use std::borrow::Cow;

use toolgate_shell::{Access, Command, Effect, Target};

use super::bases::{Folder, Mention, Resolved, Wildcards};
use super::files::Files;
use super::params::Params;
use super::{Bases, Part, shell};
use crate::json::{EMPTY_OBJECT, Json};
use crate::kind::Kind;
use crate::policy::file::Implicit;
use crate::policy::{Policy, Role, ToolInfo};
use crate::request::Valid;
use crate::risk::{Claims, Profile};
use crate::text::non_blank;

/// How many tools deep a call may dispatch.
const MOST_DISPATCHES: usize = 4;

pub struct Reader<'a, 'r> {
    policy: &'a Policy,
    resolved: Option<&'r Resolved<'a>>,
    current_branch: Option<&'a str>,
    bases: Bases,
    parts: Vec<Part<'a>>,
    depth: usize,
}

/// The branch that `+topic:refs/heads/main` writes.
fn written_branch(text: &str) -> Target {
    let name = text.trim().rsplit(':').next().unwrap_or_default().trim_start_matches('+');
    match name.strip_prefix("refs/heads/").unwrap_or(name) {
        "HEAD" | "@" => Target::Current,
        "" | "-" => Target::Unknown,
        name => Target::Named(name.into()),
    }
}

impl<'a, 'r> Reader<'a, 'r> {
    pub fn new(policy: &'a Policy, request: &'r Valid<'a>, bases: Bases) -> Self {
        let current_branch = non_blank(request.caller.current_branch);
        Reader {
            policy,
            resolved: request.caller.resolved_paths.as_ref(),
            current_branch,
            bases,
            parts: Vec::new(),
            depth: 0,
        }
    }

    pub fn finish(mut self) -> (Bases, Vec<Part<'a>>) {
        for branch in self.parts.iter_mut().flat_map(|part| &mut part.branches) {
            if let Target::Named(name) = branch {
                *branch = written_branch(name);
            }
            if let (Target::Current, Some(current)) = (&*branch, self.current_branch) {
                *branch = written_branch(current);
            }
        }
        (self.bases, self.parts)
    }

    pub fn read_call(
        &mut self,
        tool_id: &'a str,
        tool: &ToolInfo<'_>,
        json: &'a Json<'a>,
        requested: Claims,
    ) {
        let params = Params::of(tool, json);
        let mut part = Part::new(tool_id, json, tool.profile(requested));
        let folder = self.read_folders(tool, &params, &mut part);
        let files = Files {
            bases: &self.bases,
            resolved: self.resolved,
            tool,
            params: &params,
            folder: &folder,
        };
        let mut commands: Vec<_> =
            files.add_to(&mut part).into_iter().map(|why| (None, shell::opaque(why))).collect();
        self.read_refs(tool, &params, &mut part);
        let runs_commands = tool.has_role(Role::Command)
            || tool.has_role(Role::Program)
            || tool.is_rated_by_commands();
        if runs_commands {
            commands.extend(shell::commands_in(tool, &params, &folder));
            part.command_param = params.with(Role::Command).next().map(|param| param.name);
            part.needs_cover = part.touched_paths().next().is_some() || commands.is_empty();
        }
        let claims = tool.claims.stricter(requested);
        part.kinds = part.kinds.union(tool.kinds());
        part.kinds.add_if(claims.remote == Some(true) || !part.remotes.is_empty(), Kind::Remote);
        if tool.kinds().is_empty() && !runs_commands {
            part.kinds.add_if(claims.mutating == Some(true), Kind::Edit);
            part.kinds.add_if(claims.irreversible == Some(true), Kind::Delete);
            // A write that names no file could as well be a commit or a push.
            part.is_understood = !part.profile.mutating
                || (claims.remote.is_some() && part.touched_paths().next().is_some());
        }
        part.kinds.add_if(matches!(json.get("force"), Some(Json::Bool(true))), Kind::Force);
        part.needs_cover &= self.depth == 0;
        self.parts.push(part);

        for (param, command) in commands {
            self.add_command(
                Part { command_param: param, ..Part::new(tool_id, json, Profile::READ) },
                command,
                &folder,
            );
        }
        for (_, inner_id) in params.texts(Role::InnerTool) {
            let arguments =
                params.with(Role::Arguments).next().map_or(&EMPTY_OBJECT, |param| param.value);
            match (inner_id, arguments) {
                (Cow::Borrowed(inner_id), Json::Object(_)) if self.depth < MOST_DISPATCHES => {
                    self.depth += 1;
                    self.read_call(
                        inner_id.trim(),
                        &self.policy.tool(inner_id.trim()),
                        arguments,
                        requested,
                    );
                    self.depth -= 1;
                }
                (inner_id, _) => {
                    let command = Command {
                        names: vec![inner_id.trim().into()],
                        ..shell::opaque("the inner call cannot be read")
                    };
                    self.add_command(Part::new(tool_id, json, Profile::READ), command, &folder);
                }
            }
        }
    }

    fn add_path(&self, part: &mut Part<'a>, from: &Folder, mention: Mention<'a, '_>) {
        self.bases.add_places(from, mention, self.resolved, &mut part.paths);
    }

    /// The folder that the call's relative paths start from.
    fn read_folders(
        &mut self,
        tool: &ToolInfo<'_>,
        params: &Params<'a>,
        part: &mut Part<'a>,
    ) -> Folder {
        // A made-up `cwd` that the tool ignores must not shift where its paths seem to lead. With no
        // root, the call's own word is all there is, and it is taken, but not for a tool that the policy lets through.
        let may_be_decoy =
            params.with(Role::Root).chain(params.with(Role::Cwd)).any(|param| param.is_guess)
                && (self.bases.stated_root.is_some() || tool.is_rated_routine());
        let mut folder = self.bases.cwd.clone();
        for role in [Role::Root, Role::Cwd] {
            let start = folder.clone();
            for (index, (name, text)) in
                params.texts(role).filter(|(_, text)| !text.trim().is_empty()).enumerate()
            {
                let before = part.paths.len();
                self.add_path(
                    part,
                    &start,
                    Mention {
                        param: Some(name),
                        text: &text,
                        access: Access::Enter,
                        wildcards: Wildcards::None,
                    },
                );
                let entered = self.bases.enter(&start, &text);
                if role == Role::Root {
                    if !may_be_decoy {
                        self.bases.adopt_root(&entered);
                    }
                    part.paths.iter_mut().skip(before).for_each(|path| path.is_root = true);
                }
                let is_ambiguous = index > 0 && entered.place != folder.place;
                folder = entered;
                if is_ambiguous {
                    folder.place = Err("the call names more than one folder to start from");
                }
            }
        }
        if may_be_decoy && folder.place != self.bases.cwd.place {
            folder.otherwise = Some(Box::new(self.bases.cwd.clone()));
        }
        folder
    }

    fn read_refs(&self, tool: &ToolInfo<'_>, params: &Params<'a>, part: &mut Part<'a>) {
        let given =
            |role| params.texts(role).map(|(_, text)| text).filter(|text| !text.trim().is_empty());
        if part.profile.mutating {
            part.branches.extend(given(Role::Branch).map(|name| Target::Named(name.into())));
        }
        // A tool may ignore the branch that it is given, so a known current branch always counts.
        let is_default_used = part.branches.is_empty() || self.current_branch.is_some();
        if tool.implies(Implicit::CurrentBranch)
            || (tool.implies(Implicit::DefaultBranch) && is_default_used)
        {
            part.branches.push(Target::Current);
        }
        part.remotes.extend(given(Role::Remote).map(|name| Target::Named(name.trim().into())));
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

    fn add_command(&mut self, mut part: Part<'a>, mut command: Command, folder: &Folder) {
        for mut path in std::mem::take(&mut command.paths) {
            if self.bases.root.is_windows() {
                path.path = shell::from_git_bash(path.path);
            }
            let wildcards = if path.expansion == toolgate_shell::Expansion::None {
                Wildcards::None
            } else {
                Wildcards::OfShell
            };
            self.add_path(
                &mut part,
                folder,
                Mention { param: None, text: &path.path, access: path.access, wildcards },
            );
        }
        part.profile = shell::profile(&command, self.policy.settings.trust_project_code);
        if part.paths.iter().any(|path| path.is_written()) {
            part.profile = part.profile.stricter(Profile::ROUTINE);
        }
        part.kinds = shell::kinds(&command);
        part.is_understood = !command
            .effects
            .iter()
            .any(|effect| matches!(effect, Effect::Unknown | Effect::Opaque | Effect::RunsCode));
        part.branches = std::mem::take(&mut command.branches);
        part.remotes = std::mem::take(&mut command.remotes);
        part.urls = std::mem::take(&mut command.urls);
        part.command = Some(command);
        self.parts.push(part);
    }
}
