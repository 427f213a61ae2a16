//! The offer to import the agent's own allow list. Without it, the hook would ask what the agent had stopped asking.

use std::path::Path;

use anyhow::Result;
use toolgate_local::allow::{AllowedFile, Bench, LeftOut, Reach};
use toolgate_local::flags::Flags;
use toolgate_local::hook::install::{AllowList, Scope};
use toolgate_local::{Door, Project};
use toolgate_sandbox::printable;

use super::shown;
use crate::terminal::{Consent, ask};

pub enum Offer {
    Accepted,
    /// The user is asked. With no terminal, they are given this command instead.
    Open(String),
}

pub fn run(list: &AllowList, offer: &Offer, project: &Path, flags: &Flags) -> Result<()> {
    let reach = match list.scope {
        Scope::User => Reach::Everywhere,
        Scope::Project => Reach::Project(Project::around(project)),
    };
    let bench = Bench::open(Door::Hook(list.agent), flags, &reach, project)?;
    let (mut fit, mut lines) = (Vec::new(), Vec::new());
    for entry in &list.entries {
        let fate = match bench.import(entry) {
            Ok(None) => continue,
            Ok(Some(rules)) if fit.contains(&rules) => continue,
            Ok(Some(rules)) => {
                fit.push(rules);
                "fit to import".into()
            }
            Err(why) => format!("left out: {}", in_words(why)),
        };
        lines.push(format!("  {}: {fate}", printable(entry)));
    }
    if lines.is_empty() {
        return Ok(());
    }
    anstream::println!("\n{} allows calls that toolgate asks about:", shown(&list.file));
    anstream::println!("{}", lines.join("\n"));
    if fit.is_empty() {
        return Ok(());
    }
    if let Offer::Open(command) = offer
        && ask("Import those that are fit?")? != Consent::Given
    {
        anstream::println!("To import those that are fit: {command} --import");
        return Ok(());
    }
    let mut file = AllowedFile::open(&reach)?;
    fit.iter().try_for_each(|rules| file.add(rules).map(drop))?;
    file.save()?;
    anstream::println!(
        "Imported {}. To see them or take one back: toolgate allow --list",
        fit.len()
    );
    Ok(())
}

fn in_words(why: LeftOut) -> &'static str {
    match why {
        LeftOut::TooWide => "it is dangerous, since it could stand for almost anything",
        LeftOut::Grave => "it is dangerous, so you are asked each time",
        LeftOut::NoSuchRule => "toolgate has no rule of this form",
        LeftOut::NoEffect => "the gate would still ask",
    }
}
