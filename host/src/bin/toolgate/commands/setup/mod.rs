//! `toolgate install` and `uninstall`.

mod advice;
mod checks;
mod offer;

use std::env;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use toolgate_agents::{Agent, Mode};
use toolgate_local::flags::Flags;
use toolgate_local::folders::unheeded_database;
use toolgate_local::hook::install::{self, HookFlags, Installed, Scope, installations};
use toolgate_local::{Door, LocalGate, Workspace};
use toolgate_sandbox::printable;

use super::hooks::with_flags_of;
use crate::terminal::warn;

#[derive(Args)]
pub struct Target {
    agent: Agent,
    /// Edit the settings of the project in the current folder, not your own
    #[arg(long)]
    project: bool,
}

impl Target {
    fn scope(&self) -> Scope {
        if self.project { Scope::Project } else { Scope::User }
    }
}

#[derive(Args)]
pub struct InstallArgs {
    #[command(flatten)]
    target: Target,
    /// Only record what the gate would do, and change nothing for the agent
    #[arg(long)]
    watch: bool,
    /// Drop the judge and the other flags of an earlier install
    #[arg(long)]
    reset: bool,
}

pub fn install(args: &InstallArgs, typed: &Flags) -> Result<()> {
    let (agent, scope, project) = (args.target.agent, args.target.scope(), env::current_dir()?);
    let mode = if args.watch { Mode::Watch } else { Mode::Guard };
    let earlier = install::earlier(agent, scope, &project)?.filter(|_| !args.reset);
    let flags = &earlier.as_ref().map_or(Ok(typed.clone()), |hook| with_flags_of(hook, typed))?;
    if let Some(HookFlags::Own(words)) = earlier.as_ref().map(|hook| &hook.flags)
        && let kept @ [_, ..] = &typed.kept_of(words)[..]
    {
        anstream::println!(
            "Keeping {} from the earlier install. To drop them: {} --reset",
            printable(&kept.join(", ")),
            scope.command(agent, mode),
        );
    }
    if let Some(address) = &flags.server {
        checks::join(address, flags)?;
    }
    // Opening the gate fills the compiled cache, so that the first hooks need not compile.
    let gate = LocalGate::open(Door::Hook(agent), flags)?;
    // A hook that cannot load its policy would block every call.
    gate.check((scope == Scope::Project).then(Workspace::here).transpose()?.as_ref())?;
    let flags = &checks::with_tested_judge(&offer::of_judge(agent, mode, flags)?)?;

    let Installed { file, has_changed } = install::install(agent, scope, mode, &project, flags)?;
    let state = if has_changed { "is now" } else { "was already" };
    let place = if args.watch { "watching" } else { "in front of" };
    anstream::println!("toolgate {state} {place} {}: {}", agent.title(), shown(&file));
    anstream::println!("\n{}", advice::after_install(agent, scope, mode, flags));

    for other in installations(agent, &project).unwrap_or_default() {
        if other.file == file {
            other.faults.iter().for_each(|fault| warn(fault));
        } else {
            warn(&format!(
                "{} has the hooks too, so a call may be judged twice",
                other.file.display()
            ));
        }
    }
    if let Some(notice) = unheeded_database() {
        warn(&notice);
    }
    Ok(())
}

pub fn uninstall(target: &Target) -> Result<()> {
    let (agent, scope, project) = (target.agent, target.scope(), env::current_dir()?);
    let changed = install::uninstall(agent, scope, &project)?;
    for file in &changed {
        anstream::println!("Removed toolgate's hooks from {}", shown(file));
    }
    let (whose, other_scope) = match scope {
        Scope::User => ("your", Scope::Project),
        Scope::Project => ("this project's", Scope::User),
    };
    if changed.is_empty() {
        anstream::println!("toolgate has no hooks in {whose} settings for {}.", agent.title());
    }
    for left in installations(agent, &project).unwrap_or_default() {
        anstream::println!(
            "{} still has them: `toolgate uninstall {}{}`",
            shown(&left.file),
            agent.id(),
            other_scope.flag()
        );
    }
    Ok(())
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}
