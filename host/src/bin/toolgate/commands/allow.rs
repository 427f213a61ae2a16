//! `toolgate allow`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{ArgGroup, Args};
use toolgate_core::Review;
use toolgate_local::allow::{self, AllowedFile, Bench, Grant, Plan, Reach, Use, Wish};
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
    fn wish(&self) -> Option<Result<Wish>> {
        let usage = if self.read_only { Use::ReadOnly } else { Use::Any };
        let command = self.command.as_deref().map(Wish::command);
        command
            .or_else(|| self.tool.as_deref().map(Wish::tool))
            .or_else(|| self.host.as_deref().map(|host| Wish::host(host, usage)))
            .or_else(|| self.folder.as_deref().map(|folder| Wish::folder(folder, usage)))
    }

    fn reach(&self, root: &Path) -> Reach {
        if self.everywhere { Reach::Everywhere } else { Reach::Project(Project::around(root)) }
    }
}

pub fn run(args: &AllowArgs, flags: &Flags) -> Result<()> {
    let here = env::current_dir()?;
    match (args.wish().transpose()?, &args.undo) {
        (Some(wish), _) => allow_named(&wish, &args.reach(&here), &here, flags),
        (None, Some(id)) => undo(id),
        (None, None) if args.list => list(&here),
        (None, None) => allow_question(args, &here, flags),
    }
}

fn allow_named(wish: &Wish, reach: &Reach, here: &Path, flags: &Flags) -> Result<()> {
    let hooks = Hooks::here(None, flags)?;
    match Bench::open(Door::Hook(hooks.agent), &hooks.flags, reach, here)?.plan(wish)? {
        Plan::Works(grant) => {
            print_lines(&grant.toml);
            return save(&grant, reach);
        }
        Plan::Needless => anstream::println!(
            "Nothing is added: the gate approves {} already, as far as a trial shows. If it still \
             asks about a call, run `toolgate allow` after that question.",
            printable(&wish.to_string())
        ),
        Plan::Fails(review) => bail!("no rule can allow {wish}.{}", what_stands(&review)),
    }
    Ok(())
}

fn allow_question(args: &AllowArgs, here: &Path, flags: &Flags) -> Result<()> {
    let record = match &args.id {
        Some(id) => history::local_record(id)?,
        None => history::last_question(&Project::around(here))?,
    };
    let door = Door::named(&record.door)
        .context("that call came to the service, which has its own policy")?;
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
        Plan::Works(grant) => {
            print_lines(&grant.toml);
            // The agent may have asked something else since the question that the user has in mind.
            ensure!(args.id.is_some() || ask("Add this?")? != Consent::Refused, "nothing is added");
            save(&grant, &reach)?;
        }
        Plan::Fails(review) => {
            let mut text =
                format!("no rule can allow that call and nothing more.{}", what_stands(&review));
            let place =
                if args.everywhere { String::new() } else { format!(" in {}", root.display()) };
            for wish in bench.wider_than(&record)? {
                let words = wish
                    .arguments()
                    .into_iter()
                    .chain(args.everywhere.then(|| "--everywhere".into()));
                let words = shlex::try_join(words.collect::<Vec<_>>().iter().map(String::as_str))?;
                text += &format!(
                    "\nA wider rule would work. To add it, run{place}: toolgate allow {words}"
                );
            }
            return Err(anyhow!(text));
        }
    }
    Ok(())
}

fn what_stands(review: &Review) -> String {
    review.objections.iter().map(|objection| format!("\n  {}", objection.message)).collect()
}

fn save(grant: &Grant, reach: &Reach) -> Result<()> {
    let mut file = AllowedFile::open(reach)?;
    let entry = file.add(grant)?;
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
