//! `toolgate allow`.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{ArgGroup, Args};
use toolgate_core::draft::{Named, Plan, Rules};
use toolgate_local::allow::{self, AllowedFile, Bench, Reach};
use toolgate_local::flags::Flags;
use toolgate_local::{Door, Project, history};
use toolgate_sandbox::printable;

use super::hooks::Hooks;
use crate::terminal::{Consent, ask, print_lines};

#[derive(Args)]
#[command(group(ArgGroup::new("what").args(["command", "tool", "host", "folder", "id", "list", "undo"])))]
#[command(group(ArgGroup::new("place").args(["host", "folder"])))]
pub struct AllowArgs {
    /// One command in quotes, where * is any text [default: this project's last question]
    command: Option<String>,
    /// A tool's name, where * is any text
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// A web host, such as docs.rs or http://localhost:3000
    #[arg(long)]
    host: Option<String>,
    /// A folder outside the project
    #[arg(long)]
    folder: Option<PathBuf>,
    /// The question with this id, as `toolgate log` shows it
    #[arg(long)]
    id: Option<String>,
    /// Allow only reading from the host or the folder
    #[arg(long, requires = "place", conflicts_with_all = ["command", "tool", "id", "list", "undo"])]
    read_only: bool,
    /// Allow it in every project, not only in this one
    #[arg(long, conflicts_with_all = ["list", "undo"])]
    everywhere: bool,
    /// List what is allowed here
    #[arg(long)]
    list: bool,
    /// Take back what has this id in the list
    #[arg(long, value_name = "ID")]
    undo: Option<String>,
}

impl AllowArgs {
    fn named(&self) -> Result<Option<Named>> {
        let read_only = self.read_only;
        let folder = self.folder.as_deref().map(full_path).transpose()?;
        Ok((self.command.clone().map(Named::Command))
            .or(self.tool.clone().map(Named::Tool))
            .or(self.host.clone().map(|host| Named::Host { host, read_only }))
            .or(folder.map(|path| Named::Folder { path, read_only })))
    }

    fn reach(&self, root: &Path) -> Reach {
        if self.everywhere { Reach::Everywhere } else { Reach::Project(Project::around(root)) }
    }
}

/// The words after `toolgate allow` that name it.
fn arguments(named: &Named) -> Vec<&str> {
    let (mut words, read_only) = match named {
        Named::Command(line) => (vec![line.as_str()], &false),
        Named::Tool(name) => (vec!["--tool", name], &false),
        Named::Host { host, read_only } => (vec!["--host", host], read_only),
        Named::Folder { path, read_only } => (vec!["--folder", path], read_only),
    };
    words.extend(read_only.then_some("--read-only"));
    words
}

fn full_path(folder: &Path) -> Result<String> {
    // A shell leaves a quoted `~` as it is.
    let in_home = folder.strip_prefix("~").ok().zip(env::home_dir());
    let folder = in_home.map_or(folder.into(), |(rest, home)| home.join(rest));
    ensure!(folder.is_dir(), "{} is no folder", folder.display());
    let full =
        if folder.is_absolute() { path::absolute(folder)? } else { folder.canonicalize()? };
    Ok(full.to_str().context("the folder's name is not UTF-8")?.into())
}

pub fn run(args: &AllowArgs, flags: &Flags) -> Result<()> {
    let here = env::current_dir()?;
    match (args.named()?, &args.undo) {
        (Some(named), _) => allow_named(&named, &args.reach(&here), &here, flags),
        (None, Some(id)) => undo(id),
        (None, None) if args.list => list(&here),
        (None, None) => allow_question(args, &here, flags),
    }
}

fn allow_named(named: &Named, reach: &Reach, here: &Path, flags: &Flags) -> Result<()> {
    let hooks = Hooks::here(None, flags)?;
    match Bench::open(Door::Hook(hooks.agent), &hooks.flags, reach, here)?.draft(named)?.plan {
        Plan::Works(rules) => {
            print_lines(&rules.toml());
            return save(&rules, reach);
        }
        Plan::Needless => anstream::println!(
            "Nothing is added: the gate approves {} already, as far as a trial shows. If it still \
             asks about a call, run `toolgate allow` after that question.",
            printable(&named.to_string())
        ),
        Plan::Fails { objections, .. } => {
            bail!("no rule can allow {named}.{}", what_stands(&objections))
        }
    }
    Ok(())
}

fn allow_question(args: &AllowArgs, here: &Path, flags: &Flags) -> Result<()> {
    let record = match &args.id {
        Some(id) => history::local_record(id)?,
        None => history::last_question(&Project::around(here))?,
    };
    let door = Door::named(&record.door).with_context(|| {
        format!("that call came through `{}`, which has its own policy", record.door)
    })?;
    let root = history::root_of(&record).context("the gate could not read that call")?;
    let flags = match door {
        Door::Hook(agent) | Door::Watch(agent) => Hooks::at(&root, Some(agent), flags)?.flags,
        Door::Mcp => flags.clone(),
    };
    let reach = args.reach(&root);
    let bench = Bench::open(door, &flags, &reach, &root)?;
    let call = printable(&format!("{} {}", record.tool, history::call_in_full(&record)));
    anstream::println!("The question was about: {call}\n");
    match bench.plan_for(&record)? {
        Plan::Needless => anstream::println!("Nothing is added: the gate approves that call now."),
        Plan::Works(rules) => {
            print_lines(&rules.toml());
            // The agent may have asked something else since the question that the user has in mind.
            ensure!(args.id.is_some() || ask("Add this?")? != Consent::Refused, "nothing is added");
            save(&rules, &reach)?;
        }
        Plan::Fails { objections, wider } => {
            let mut text = format!(
                "no rule can allow that call and nothing more.{}",
                what_stands(&objections)
            );
            let place =
                if args.everywhere { String::new() } else { format!(" in {}", root.display()) };
            for named in &wider {
                let everywhere = args.everywhere.then_some("--everywhere");
                let words = shlex::try_join(arguments(named).into_iter().chain(everywhere))?;
                text += &format!(
                    "\nA wider rule would work. To add it, run{place}: toolgate allow {words}"
                );
            }
            return Err(anyhow!(text));
        }
    }
    Ok(())
}

fn what_stands(objections: &[String]) -> String {
    objections.iter().map(|objection| format!("\n  {objection}")).collect()
}

fn save(rules: &Rules, reach: &Reach) -> Result<()> {
    let mut file = AllowedFile::open(reach)?;
    let entry = file.add(rules)?;
    file.save()?;
    anstream::println!(
        "This now holds {}. It is in {}",
        place(reach),
        printable(&reach.file()?.to_string_lossy())
    );
    anstream::println!("To take it back: toolgate allow --undo {}", entry.id);
    Ok(())
}

fn list(here: &Path) -> Result<()> {
    for reach in Reach::all_at(Some(here)) {
        let entries = reach.entries()?;
        if entries.is_empty() {
            anstream::println!("No rule of yours holds {}.", place(&reach));
        } else {
            anstream::println!(
                "Allowed {} ({}):",
                place(&reach),
                printable(&reach.file()?.to_string_lossy())
            );
        }
        for entry in entries {
            anstream::println!("  {}  {}", entry.id, printable(&entry.reason));
        }
    }
    Ok(())
}

fn undo(id: &str) -> Result<()> {
    let entry = allow::undo(id)?.with_context(|| {
        format!("nothing has the id `{id}`; `toolgate allow --list` shows the ids")
    })?;
    anstream::println!("Taken back: {}", printable(&entry.reason));
    Ok(())
}

fn place(reach: &Reach) -> String {
    match reach {
        Reach::Everywhere => "everywhere".into(),
        Reach::Project(project) => printable(&format!("in {}", project.folder().display())),
    }
}
