//! Putting the hook into an agent's settings, taking it out, and checking what is there.

mod command;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::settings::{Hook, Settings};
use super::protocol::{self, Moment};
use crate::desk::{Agent, Shared};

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
}

pub struct Installed {
    pub file: PathBuf,
    pub has_changed: bool,
}

pub fn install(agent: Agent, scope: Scope, project: &Path, shared: &Shared) -> Result<Installed> {
    let file = scope.files(agent, project)?.swap_remove(0);
    let settings = Settings::read(agent, &file)?;
    for &(event, moment) in protocol::of(agent).events() {
        settings.set_hook(event, &command::line(agent, moment, shared)?, moment);
    }
    Ok(Installed { has_changed: settings.save()?, file })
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

    let mut installations = Vec::new();
    for (settings, file) in all.iter().filter(|(settings, _)| settings.hooks_of_ours().count() > 0)
    {
        let is_users = agent.user_settings().as_ref() == Some(file);
        let scope = if is_users { Scope::User } else { Scope::Project };
        let way_out = format!(
            "run `toolgate install {}{}` again, with the flags that you gave it",
            agent.id(),
            scope.flag()
        );
        let faults = protocol::of(agent)
            .events()
            .iter()
            .filter_map(|&(event, moment)| fault(agent, event, moment, settings.hook_at(event)))
            .map(|fault| format!("{fault}: {way_out}"));
        let faults = switched_off.clone().into_iter().chain(faults).collect();
        installations.push(Installation { file: file.clone(), faults });
    }
    Ok(installations)
}

/// Whether a model's flags were given to `install`, for the user or for the current folder.
pub fn any_hook_has_a_model() -> bool {
    Agent::ALL.into_iter().any(|agent| {
        let files = all_files(agent, Path::new("."));
        files.iter().filter_map(|file| Settings::read(agent, file).ok()).any(|settings| {
            settings.hooks_of_ours().any(|hook| hook.command.contains("--model-url"))
        })
    })
}

fn fault(agent: Agent, event: &str, moment: Moment, hook: Option<Hook>) -> Option<String> {
    let Some(hook) = hook else { return Some(format!("there is no hook for `{event}`")) };
    let program = PathBuf::from(command::program_in(&hook.command, agent)?);
    if moment == Moment::BeforeCall && program.is_absolute() && !program.exists() {
        return Some(format!("the hook runs {}, which is gone", program.display()));
    }
    let (key, value) = protocol::of(agent).failure_setting().filter(|_| moment.holds_a_call())?;
    (hook.fields[key] != value).then(|| {
        format!("the hook for `{event}` lacks `\"{key}\": \"{value}\"`, so a call runs if it hangs")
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
