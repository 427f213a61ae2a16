//! `toolgate install` and `uninstall`.

mod advice;

use std::env;
use std::path::Path;

use anyhow::Result;

use crate::desk::{Agent, Desk, Door, Workspace};
use crate::doors::hook::install::{self, Installed, Scope, installations};
use crate::options::Shared;
use crate::terminal::printable;

pub fn install(agent: Agent, scope: Scope, shared: &Shared) -> Result<()> {
    let project = env::current_dir()?;
    // Opening the desk fills the compiled cache, so that the first hooks need not compile.
    let desk = Desk::open(Door::Hook(agent), shared)?;
    // A hook that cannot load its policy would block every call.
    desk.check((scope == Scope::Project).then(Workspace::here).transpose()?.as_ref())?;

    let Installed { file, has_changed } = install::install(agent, scope, &project, shared)?;
    let state = if has_changed { "is now" } else { "was already" };
    anstream::println!("toolgate {state} in front of {}: {}", agent.title(), shown(&file));
    anstream::println!("\n{}", advice::after_install(agent, scope, shared));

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
    Ok(())
}

pub fn uninstall(agent: Agent, scope: Scope) -> Result<()> {
    let project = env::current_dir()?;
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

fn warn(text: &str) {
    anstream::eprintln!("warning: {}", printable(text));
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}
