//! Reads a call's parameters by their roles.

use std::borrow::Cow;

use toolgate_shell::{Access, Command, Effect, Target};

use super::bases::{Folder, Mention, Resolved, Wildcards};
use super::{Bases, Part, patch, shell, usual};
use crate::json::{EMPTY_OBJECT, Json};
use crate::kind::Kind;
use crate::matching::expand_braces;
use crate::place::is_anchored;
use crate::policy::file::{Implicit, ShellKind};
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

/// A parameter that has a role.
struct Param<'a> {
    name: &'a str,
    role: Role,
    value: &'a Json<'a>,
}

struct Params<'a>(Vec<Param<'a>>);

impl<'a> Params<'a> {
    fn of(tool: &ToolInfo<'_>, params: &'a Json<'a>) -> Self {
        let mut found = Params(Vec::new());
        found.collect(params, Some(tool));
        found
    }

    /// The policy's roles apply at the top level, and the usual names at any depth.
    fn collect(&mut self, node: &'a Json<'a>, tool: Option<&ToolInfo<'_>>) {
        if let Json::List(items) = node {
            items.iter().for_each(|item| self.collect(item, None));
        }
        for (name, value) in node.members().iter().filter(|(_, value)| !matches!(value, Json::Null))
        {
            let stated = tool.and_then(|tool| tool.role_of(name));
            // In `files: [{path, content}]`, the inner names say more than the outer one.
            let holds_objects = |value: &Json<'_>| match value {
                Json::List(items) => items.iter().any(|item| matches!(item, Json::Object(_))),
                other => matches!(other, Json::Object(_)),
            };
            if let Some(role) = stated.or_else(|| usual::role_of(name)) {
                self.0.push(Param { name, role, value });
            }
            if stated.is_none()
                || (holds_objects(value) && !matches!(stated, Some(Role::Plain | Role::Arguments)))
            {
                self.collect(value, None);
            }
        }
    }

    fn with(&self, role: Role) -> impl Iterator<Item = &Param<'a>> {
        self.0.iter().filter(move |param| param.role == role)
    }

    /// Each value of each parameter with the role, and the parameter's name.
    fn texts(&self, role: Role) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        self.with(role)
            .flat_map(|param| texts_in(param.value).into_iter().map(|text| (param.name, text)))
    }
}

fn texts_in<'a>(value: &'a Json<'a>) -> Vec<Cow<'a, str>> {
    match value {
        Json::List(items) => items.iter().flat_map(texts_in).collect(),
        Json::Bool(_) => Vec::new(),
        _ => value.scalar().into_iter().collect(),
    }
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
        let folder = self.read_folders(&params, &mut part);
        let mut commands = self.read_paths(tool, &params, &folder, &mut part);
        self.read_refs(tool, &params, &mut part);
        let runs_commands = tool.has_role(Role::Command)
            || tool.has_role(Role::Program)
            || tool.is_rated_by_commands();
        if runs_commands {
            commands.extend(commands_in(tool, &params, &folder));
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
    fn read_folders(&mut self, params: &Params<'a>, part: &mut Part<'a>) -> Folder {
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
                    self.bases.adopt_root(&entered);
                    part.paths.iter_mut().skip(before).for_each(|path| path.is_root = true);
                }
                let is_ambiguous = index > 0 && entered.place != folder.place;
                folder = entered;
                if is_ambiguous {
                    folder.place = Err("the call names more than one folder to start from");
                }
            }
        }
        folder
    }

    /// Returns a stand-in command for each value that cannot be read.
    fn read_paths(
        &self,
        tool: &ToolInfo<'_>,
        params: &Params<'a>,
        folder: &Folder,
        part: &mut Part<'a>,
    ) -> Vec<(Option<&'a str>, Command)> {
        let access = if part.profile.mutating || tool.is_rated_by_commands() {
            Access::Write
        } else {
            Access::Read
        };
        let plain =
            |param, text, access| Mention { param, text, access, wildcards: Wildcards::None };
        let looks_like_path =
            |text: &str| is_anchored(text) || text.split(['/', '\\']).any(|name| name == "..");
        let named = params
            .texts(Role::Path)
            .chain(params.texts(Role::MaybePath).filter(|(_, text)| looks_like_path(text)));
        let named: Vec<_> = named.collect();
        let read: Vec<_> = params.texts(Role::ReadPath).collect();
        for (paths, access) in [(&named, access), (&read, Access::Read)] {
            for (name, text) in paths {
                self.add_path(part, folder, plain(Some(*name), text, access));
            }
        }
        if named.is_empty() && tool.implies(Implicit::DefaultFolder) {
            self.add_path(part, folder, plain(None, ".", access));
        }

        let mut unreadable = Vec::new();
        let searched = named.first().map(|(_, text)| self.bases.enter(folder, text));
        for (name, text) in params.texts(Role::Glob) {
            let whole = expand_braces(&text);
            // Some tools take several globs in one string.
            let pieces = expand_braces(&format!("{{{}}}", text.replace(char::is_whitespace, ",")))
                .filter(|_| text.contains([' ', ',']));
            unreadable.extend(
                whole.is_none().then(|| (None, shell::opaque("a glob has too many alternatives"))),
            );
            for glob in whole
                .iter()
                .chain(&pieces)
                .flatten()
                .filter(|glob| !glob.is_empty() && !glob.starts_with('!'))
            {
                let mention =
                    Mention { param: Some(name), text: glob, access, wildcards: Wildcards::OfTool };
                self.add_path(part, searched.as_ref().unwrap_or(folder), mention);
            }
        }
        let patches: Vec<_> =
            params.texts(Role::Patch).filter(|(_, text)| !text.trim().is_empty()).collect();
        for (name, text) in &patches {
            let Some(patch) = patch::read(text) else {
                unreadable.push((None, shell::opaque("the patch cannot be read")));
                continue;
            };
            patch
                .paths
                .iter()
                .for_each(|path| self.add_path(part, folder, plain(Some(*name), path, access)));
            if patch.deletes && !tool.kinds().has(Kind::Git) {
                part.kinds.add_if(true, Kind::Delete);
                part.profile = part.profile.stricter(Profile::DESTRUCTIVE);
            }
        }
        let urls: Vec<_> = params.texts(Role::Url).collect();
        for (name, url) in &urls {
            match url
                .trim()
                .split_at_checked(5)
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file:"))
            {
                Some((_, path)) if path.starts_with("///") && !path.contains('%') => {
                    self.add_path(
                        part,
                        folder,
                        plain(Some(*name), path.get(2..).unwrap_or(path), access),
                    );
                }
                // Not a plain local path, which `join` reports as unclear.
                Some(_) => self.add_path(part, folder, plain(Some(*name), "file://", access)),
                None => part.urls.push(url.to_string()),
            }
        }
        let names_no_file = part.touched_paths().next().is_none();
        let takes_all = matches!(part.params.get("include_all"), Some(Json::Bool(true)));
        part.has_unnamed_files = tool.implies(Implicit::AnyFiles) && (names_no_file || takes_all);
        // Its rating was given for a call whose paths can be checked.
        if names_no_file
            && part.profile.mutating
            && part.profile.is_routine()
            && tool.kinds().has(Kind::Edit)
        {
            unreadable.push((None, shell::opaque("the edit names no file")));
        }
        unreadable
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
        for path in std::mem::take(&mut command.paths) {
            let wildcards = if path.glob { Wildcards::OfShell } else { Wildcards::None };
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

/// Each command that the call runs, with the parameter that holds it.
fn commands_in<'a>(
    tool: &ToolInfo<'_>,
    params: &Params<'a>,
    folder: &Folder,
) -> Vec<(Option<&'a str>, Command)> {
    let is_bash = match tool.shell() {
        ShellKind::Posix => true,
        ShellKind::Native => !folder.place.as_ref().is_ok_and(|place| place.is_windows()),
        ShellKind::Other => false,
    };
    let start = |words: Vec<Cow<'_, str>>| {
        toolgate_shell::analyse_argv(&words.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    };
    let mut commands = Vec::new();
    for param in params.0.iter().filter(|param| matches!(param.role, Role::Command | Role::Program))
    {
        let found = match (param.role, param.value) {
            (Role::Command, Json::Text(line)) if is_bash => toolgate_shell::analyse(line),
            // Read as bash it is only a guess, which still lets deny rules and `never_auto` see it.
            (Role::Command, Json::Text(line)) => [shell::opaque("only bash can be analysed")]
                .into_iter()
                .chain(toolgate_shell::analyse(line))
                .collect(),
            (Role::Command, Json::List(_)) => start(texts_in(param.value)),
            (Role::Program, Json::Text(program))
                if params.with(Role::Arguments).all(|list| matches!(list.value, Json::List(_))) =>
            {
                start(
                    [Cow::Borrowed(program.as_ref())]
                        .into_iter()
                        .chain(params.texts(Role::Arguments).map(|(_, word)| word))
                        .collect(),
                )
            }
            _ => vec![shell::opaque("the command has a form that cannot be read")],
        };
        commands.extend(found.into_iter().map(|command| (Some(param.name), command)));
    }
    if params.with(Role::Command).chain(params.with(Role::Program)).next().is_none() {
        commands.push((None, shell::opaque("the call holds no command")));
    }
    commands
}
