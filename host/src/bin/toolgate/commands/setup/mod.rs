//! `toolgate install` and `uninstall`.

mod advice;
mod command;
mod settings;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toolgate::Gate;

use self::settings::Settings;
use crate::desk::Agent;
use crate::desk::policies::{DEFAULT_POLICY, user_sources};
use crate::doors::hook::protocol::{self, Moment};
use crate::options::Shared;
use crate::terminal::printable;

/// toolgate's hooks in one settings file.
pub struct Installation {
    pub file: PathBuf,
    /// Why they do not guard the agent as they should. Empty if they do.
    pub faults: Vec<String>,
}

pub fn install(agent: Agent, in_project: bool, shared: &Shared) -> Result<()> {
    let project = env::current_dir()?;
    // A hook that cannot load its policy would block every call. This also fills the compiled cache.
    Gate::load(
        &shared.sandbox()?,
        user_sources(shared, DEFAULT_POLICY, in_project.then_some(&project))?,
    )?;
    let has_model = shared.model()?.is_some();

    let file = files_of(agent, in_project, &project)?.swap_remove(0);
    let settings = Settings::read(agent, &file)?;
    let timeout =
        protocol::of(agent).patience().as_secs() * if agent == Agent::Gemini { 1000 } else { 1 };
    for &(event, moment) in protocol::of(agent).events() {
        settings.set_hook(event, &command::line(agent, moment, shared)?, timeout);
    }
    let state = if settings.save()? { "is now" } else { "was already" };
    anstream::println!("toolgate {state} in front of {}: {}", agent.title(), shown(&file));
    anstream::println!("\n{}", advice::after_install(agent, in_project, has_model));

    for other in installations(agent, &project).unwrap_or_default() {
        if other.file != file {
            anstream::eprintln!(
                "warning: {} has the hooks too, so a call may be judged twice",
                shown(&other.file)
            );
        } else {
            other
                .faults
                .iter()
                .for_each(|fault| anstream::eprintln!("warning: {}", printable(fault)));
        }
    }
    Ok(())
}

pub fn uninstall(agent: Agent, in_project: bool) -> Result<()> {
    let project = env::current_dir()?;
    let mut was_installed = false;
    for file in files_of(agent, in_project, &project)? {
        let settings = Settings::read(agent, &file)?;
        settings.remove_hooks();
        if settings.save()? {
            was_installed = true;
            anstream::println!("Removed toolgate's hooks from {}", shown(&file));
        }
    }
    if !was_installed {
        let whose = if in_project { "this project's" } else { "your" };
        anstream::println!("toolgate has no hooks in {whose} settings for {}.", agent.title());
    }
    for left in installations(agent, &project).unwrap_or_default() {
        let flag = if in_project { "" } else { " --project" };
        anstream::println!(
            "{} still has them: `toolgate uninstall {}{flag}`",
            shown(&left.file),
            agent.id()
        );
    }
    Ok(())
}

/// The user's and the project's settings files that hold toolgate's hooks. Empty if it is not installed.
pub fn installations(agent: Agent, project: &Path) -> Result<Vec<Installation>> {
    let mut files = agent.project_settings(project);
    files.extend(agent.user_settings().filter(|file| !files.contains(file)));
    let all = files
        .into_iter()
        .map(|file| Ok((Settings::read(agent, &file)?, file)))
        .collect::<Result<Vec<_>>>()?;
    let switch = all.iter().find(|(settings, _)| settings.disables_hooks());
    let switched_off = switch.map(|(_, file)| format!("{} turns all hooks off", file.display()));

    let installation = |(settings, file): &(Settings, PathBuf)| {
        let mut faults = Vec::from_iter(switched_off.clone());
        let mut is_installed = false;
        for &(event, moment) in protocol::of(agent).events() {
            let program =
                settings.command_at(event).and_then(|line| command::program_in(&line, agent));
            is_installed |= program.is_some();
            match program.as_deref().map(Path::new) {
                None => faults.push(format!("there is no hook for `{event}`")),
                Some(program)
                    if moment == Moment::BeforeCall
                        && program.is_absolute()
                        && !program.exists() =>
                {
                    faults.push(format!("the hook runs {}, which is gone", program.display()));
                }
                Some(_) => {}
            }
        }
        is_installed.then(|| Installation { file: file.clone(), faults })
    };
    Ok(all.iter().filter_map(installation).collect())
}

fn files_of(agent: Agent, in_project: bool, project: &Path) -> Result<Vec<PathBuf>> {
    if in_project {
        return Ok(agent.project_settings(project));
    }
    Ok(vec![agent.user_settings().context("cannot find your home folder: set HOME")?])
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Whether a model's flags were given to `install`, for the user or for the current folder.
pub fn any_hook_has_a_model() -> bool {
    Agent::ALL.into_iter().any(|agent| {
        let files = agent.project_settings(Path::new(".")).into_iter().chain(agent.user_settings());
        let mut all = files.filter_map(|file| Settings::read(agent, &file).ok());
        all.any(|settings| {
            let mut lines = protocol::of(agent)
                .events()
                .iter()
                .filter_map(|(event, _)| settings.command_at(event));
            lines.any(|line| line.contains("--model-url"))
        })
    })
}
