//! `toolgate note`.

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::desk::notes::{self, Note, NotesFile};
use crate::doors::hook::install::any_hook_has_a_model;
use crate::options::Shared;
use crate::terminal::printable;

#[derive(Args)]
pub struct NoteArgs {
    /// The note, in plain words. Without it, the notes are listed
    text: Option<String>,
    /// The calls that it covers: edit, delete, commit, git, remote, push, force, build, install, shell,
    /// or a tool's name or glob [default: every call]
    #[arg(long, value_name = "KIND", num_args = 1.., value_delimiter = ',', requires = "text")]
    about: Vec<String>,
    /// List the notes with their numbers
    #[arg(long, conflicts_with_all = ["text", "lift"])]
    list: bool,
    /// Lift the note with this number, or all notes
    #[arg(long, value_name = "NUMBER|all", conflicts_with = "text")]
    lift: Option<String>,
}

pub fn run(args: &NoteArgs, shared: &Shared) -> Result<()> {
    match (&args.text, &args.lift) {
        (Some(text), _) => add(&Note::new(text, &args.about)?, shared),
        (None, Some(which)) => lift(which),
        (None, None) => list(),
    }
}

fn list() -> Result<()> {
    let notes = notes::list()?;
    if notes.is_empty() {
        anstream::println!(
            "There are no notes. To set one: toolgate note \"don't push today\" --about remote"
        );
    }
    for (index, note) in notes.iter().enumerate() {
        anstream::println!("{}. {}", index + 1, describe(note));
    }
    Ok(())
}

fn add(note: &Note, shared: &Shared) -> Result<()> {
    // As a note, such a word would send every call to the judge.
    ensure!(
        !["list", "ls", "lift", "clear", "remove", "rm"].contains(&note.text.as_str()),
        "`{}` is no note: use `toolgate note --list` or `toolgate note --lift NUMBER|all`",
        note.text
    );
    let mut file = NotesFile::open()?;
    let number = file.add(note)?;
    for warning in file.check(shared).context("the note is not saved")? {
        anstream::eprintln!("{}", printable(&warning.to_string()));
    }
    file.save()?;
    anstream::println!("Note {number}: {}", describe(note));
    anstream::println!("It holds in every project until you run `toolgate note --lift {number}`.");
    anstream::println!("{}", effect(shared));
    Ok(())
}

fn lift(which: &str) -> Result<()> {
    let mut file = NotesFile::open()?;
    let report = if which.eq_ignore_ascii_case("all") {
        let count = file.lift_all()?;
        format!("Lifted {count} {}.", if count == 1 { "note" } else { "notes" })
    } else {
        let lifted = which.parse().map_or(Ok(None), |number| file.lift(number))?;
        let lifted = lifted.with_context(|| {
            format!("there is no note `{which}`: `toolgate note --list` shows the numbers")
        })?;
        format!("Lifted: {}", describe(&lifted))
    };
    file.save()?;
    anstream::println!("{report}");
    Ok(())
}

fn effect(shared: &Shared) -> &'static str {
    if shared.has_judge() || any_hook_has_a_model() {
        "The judge reads it before any call that it covers and that would otherwise be approved."
    } else {
        "No model is set up to read it, so the calls that it covers will be asked about."
    }
}

fn describe(Note { text, about }: &Note) -> String {
    let about = if about.is_empty() { "every call".into() } else { about.join(", ") };
    printable(&format!("\"{text}\" (about {about})"))
}
