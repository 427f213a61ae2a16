//! Putting the hook into an agent's settings, taking it out, and checking what is there.

mod program;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toolgate_agents::protocol::{self, Moment};
use toolgate_agents::settings::{Hook, Settings};
use toolgate_agents::{Agent, Mode, command};

use super::probe;
use crate::flags::Flags;
use crate::trust;

/// Whose settings hold the hooks.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    User,
    Project,
}

/// toolgate's hooks in one settings file.
pub struct Installation {
    pub file: PathBuf,
    /// Why they do not guard the agent as they should, each with its way out. Empty if they do.
    pub faults: Vec<String>,
    pub agent: Agent,
    pub scope: Scope,
    pub mode: Mode,
    pub flags: HookFlags,
    /// Each event's name and line.
    lines: Vec<(&'static str, String)>,
}

impl Installation {
    /// Starts each hook as its agent would, and gives the first fault. A line in a project's file may
    /// have come with the repository, so it is started only if it can do nothing but run this program.
    pub fn try_out(&self) -> Option<String> {
        let again = format!("run `{}` again", self.scope.command(self.agent, self.mode));
        let program_in = |line: &str| command::program_in(line, self.agent).map(PathBuf::from);
        if program_in(&self.lines.first()?.1).is_some_and(|path| program::is_stale(&path)) {
            return Some(format!("the hooks run a copy of another build of toolgate: {again}"));
        }
        let is_users = |line: &str| {
            let is_own = matches!(self.flags, HookFlags::Own(_));
            let starts_this = || program_in(line).is_some_and(|path| program::is_this(&path));
            self.scope == Scope::User || (is_own && command::is_literal(line) && starts_this())
        };
        let mut lines = self.lines.iter().filter(|(_, line)| cfg!(unix) && is_users(line));
        let (event, fault) =
            lines.find_map(|(event, line)| Some((event, probe::fault_of(self.agent, line)?)))?;
        Some(format!("the hook for `{event}` {fault}: {again}"))
    }
}

/// The flags of the hook that holds a call.
pub enum HookFlags {
    Own(Vec<String>),
    /// They stand in a project's file, and `install` did not write them. Whoever made the repository
    /// could name a judge there, to which a mere `doctor` would send the user's key.
    Foreign,
}

pub struct Installed {
    pub file: PathBuf,
    pub has_changed: bool,
}

pub fn install(
    agent: Agent,
    scope: Scope,
    mode: Mode,
    project: &Path,
    flags: &Flags,
) -> Result<Installed> {
    let file = scope.files(agent, project)?.swap_remove(0);
    let settings = Settings::read(agent, &file)?;
    let (program, words) = (program::lasting()?, flags.to_flags()?);
    for &(event, moment) in protocol::of(agent).events() {
        let line = command::line(&program, agent, mode, moment, &words)?;
        settings.set_hook(event, &line, mode, moment);
    }
    let has_changed = settings.save()?;
    if scope == Scope::Project && !words.is_empty() {
        trust::give(&file, &words.join("\0"))?;
    }
    Ok(Installed { has_changed, file })
}

/// The hooks that [`install`] would replace.
pub fn earlier(agent: Agent, scope: Scope, project: &Path) -> Result<Option<Installation>> {
    let file = scope.files(agent, project)?.swap_remove(0);
    Ok(installation(agent, &Settings::read(agent, &file)?, &file))
}

/// Gives the files that had hooks.
pub fn uninstall(agent: Agent, scope: Scope, project: &Path) -> Result<Vec<PathBuf>> {
    let mut changed = Vec::new();
    for file in scope.files(agent, project)? {
        let settings = Settings::read(agent, &file)?;
        settings.remove_hooks();
        if settings.save()? {
            changed.push(file);
        }
    }
    Ok(changed)
}

/// The user's and the project's settings files that hold toolgate's hooks. Empty if it is not installed.
pub fn installations(agent: Agent, project: &Path) -> Result<Vec<Installation>> {
    let all = all_files(agent, project)
        .into_iter()
        .map(|file| Ok((Settings::read(agent, &file)?, file)))
        .collect::<Result<Vec<_>>>()?;
    let switch = all.iter().find(|(settings, _)| settings.disables_hooks());
    let switched_off = switch
        .map(|(_, file)| format!("{} turns all hooks off: remove that setting", file.display()));

    let found = all.iter().filter_map(|(settings, file)| installation(agent, settings, file));
    let mut installations: Vec<_> = found.collect();
    for installation in &mut installations {
        installation.faults.splice(..0, switched_off.clone());
    }
    Ok(installations)
}

/// Whether the agent, where it works now, has all of its own hooks.
pub fn is_whole(agent: Agent) -> bool {
    let project = agent.project_folder().or_else(|| env::current_dir().ok());
    let found = project.and_then(|project| installations(agent, &project).ok());
    found.into_iter().flatten().any(|installation| installation.faults.is_empty())
}

fn installation(agent: Agent, settings: &Settings, file: &Path) -> Option<Installation> {
    // Each agent's first event is the one before a call.
    let (mode, words) = command::flags_in(&settings.hooks_of_ours().next()?.command, agent);
    let is_users = agent.user_settings().as_deref() == Some(file);
    let is_own = is_users || words.is_empty() || trust::holds(file, &words.join("\0"));
    let scope = if is_users { Scope::User } else { Scope::Project };
    let faults = protocol::of(agent)
        .events()
        .iter()
        .filter_map(|&(event, moment)| fault(agent, mode, event, moment, settings.hook_at(event)))
        .map(|fault| format!("{fault}: run `{}` again", scope.command(agent, mode)))
        .collect();
    let flags = if is_own { HookFlags::Own(words) } else { HookFlags::Foreign };
    let line_at =
        |&(event, _): &(&'static str, Moment)| Some((event, settings.hook_at(event)?.command));
    let lines = protocol::of(agent).events().iter().filter_map(line_at).collect();
    Some(Installation { file: file.into(), faults, agent, scope, mode, flags, lines })
}

fn fault(
    agent: Agent,
    mode: Mode,
    event: &str,
    moment: Moment,
    hook: Option<Hook>,
) -> Option<String> {
    let Some(hook) = hook else { return Some(format!("there is no hook for `{event}`")) };
    let program = PathBuf::from(command::program_in(&hook.command, agent)?);
    if moment == Moment::BeforeCall && program.is_absolute() && !program.exists() {
        return Some(format!("the hook runs {}, which is gone", program.display()));
    }
    let must_block = mode == Mode::Guard && moment.holds_a_call();
    let (key, value) = protocol::of(agent).failure_setting().filter(|_| must_block)?;
    (hook.fields[key] != value).then(|| {
        format!("the hook for `{event}` lacks `\"{key}\": {value}`, so a call runs if it hangs")
    })
}

fn all_files(agent: Agent, project: &Path) -> Vec<PathBuf> {
    let mut files = agent.project_settings(project);
    files.extend(agent.user_settings().filter(|file| !files.contains(file)));
    files
}

impl Scope {
    /// What `install` and `uninstall` take for it, with a space in front.
    pub fn flag(self) -> &'static str {
        match self {
            Scope::User => "",
            Scope::Project => " --project",
        }
    }

    /// The command that installs such hooks.
    pub fn command(self, agent: Agent, mode: Mode) -> String {
        let watch = if mode == Mode::Watch { " --watch" } else { "" };
        format!("toolgate install {}{}{watch}", agent.id(), self.flag())
    }

    /// The first is the one to install in.
    fn files(self, agent: Agent, project: &Path) -> Result<Vec<PathBuf>> {
        Ok(match self {
            Scope::User => {
                vec![agent.user_settings().context("cannot find your home folder: set HOME")?]
            }
            Scope::Project => agent.project_settings(project),
        })
    }
}
