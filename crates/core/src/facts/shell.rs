//! Hands a call's commands to the shell analysis, and rates what it reports.

use std::borrow::Cow;

use toolgate_shell::{Command, Effect};

use super::bases::Folder;
use super::params::{Params, texts_in};
use crate::json::Json;
use crate::kind::{Kind, Kinds};
use crate::policy::file::ShellKind;
use crate::policy::{Role, ToolInfo};
use crate::risk::{Profile, Risk};

fn rating(effect: Effect) -> Profile {
    let elevated = Profile { risk: Risk::Elevated, ..Profile::WRITE };
    match effect {
        Effect::MovesUntracked
        | Effect::Write
        | Effect::LocalGit
        | Effect::Commit
        | Effect::Build => Profile::ROUTINE,
        Effect::Install | Effect::Network => Profile { remote: true, ..elevated },
        Effect::Endless | Effect::Delete | Effect::Force | Effect::RunsCode | Effect::Secrets => {
            Profile::DESTRUCTIVE
        }
        Effect::Publish | Effect::Unknown | Effect::Opaque => Profile::UNKNOWN,
        Effect::Privileged | Effect::ControlsGate => {
            Profile { risk: Risk::Critical, ..Profile::UNKNOWN }
        }
    }
}

pub fn profile(command: &Command, trust_project_code: bool) -> Profile {
    let rated = |effect: &Effect| match effect {
        Effect::Build if !trust_project_code => Profile { risk: Risk::Elevated, ..Profile::WRITE },
        other => rating(*other),
    };
    command.effects.iter().map(rated).fold(Profile::READ, Profile::stricter)
}

pub fn known_risk(command: &Command) -> Risk {
    let known = command.effects.iter().filter(|effect| **effect != Effect::Unknown);
    known.map(|effect| rating(*effect).risk).max().unwrap_or(Risk::Low)
}

pub fn kinds(command: &Command) -> Kinds {
    let by_effect = command.effects.iter().filter_map(|effect| match effect {
        Effect::Write => Some(Kind::Edit),
        Effect::Commit => Some(Kind::Commit),
        Effect::Build => Some(Kind::Build),
        Effect::Install => Some(Kind::Install),
        Effect::Delete => Some(Kind::Delete),
        Effect::Force => Some(Kind::Force),
        Effect::Network => Some(Kind::Remote),
        Effect::Publish => Some(Kind::Push),
        _ => None,
    });
    let mut kinds: Kinds = by_effect.chain([Kind::Shell]).collect();
    kinds.add_if(command.names.iter().any(|name| name == "git"), Kind::Git);
    kinds
}

pub fn opaque(why: &str) -> Command {
    Command { effects: vec![Effect::Opaque], doubt: Some(why.into()), ..Command::default() }
}

/// Each command that the call runs, with the parameter that holds it.
pub fn commands_in<'a>(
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
    for param in
        params.all.iter().filter(|param| matches!(param.role, Role::Command | Role::Program))
    {
        let found = match (param.role, param.value) {
            (Role::Command, Json::Text(line)) if is_bash => toolgate_shell::analyse(line),
            // Read as bash it is only a guess, which still lets deny rules and `never_auto` see it.
            (Role::Command, Json::Text(line)) => [opaque("only bash can be analysed")]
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
            _ => vec![opaque("the command has a form that cannot be read")],
        };
        commands.extend(found.into_iter().map(|command| (Some(param.name), command)));
    }
    if params.with(Role::Command).chain(params.with(Role::Program)).next().is_none() {
        commands.push((None, opaque("the call holds no command")));
    }
    commands
}

/// Git Bash calls drive D `/d`, and its `/` is the folder that it is installed in.
pub fn from_git_bash(path: String) -> String {
    let Some(rest) = path.strip_prefix('/').filter(|rest| !rest.starts_with('/')) else {
        return path;
    };
    match rest.split_once('/').unwrap_or((rest, "")) {
        (drive, rest) if drive.len() == 1 && drive != "." => format!("{drive}:/{rest}"),
        _ => format!("//git-bash/{rest}"),
    }
}
