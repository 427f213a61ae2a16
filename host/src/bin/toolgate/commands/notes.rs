//! `toolgate note`: the user's standing words, kept as `[[note]]` entries in a policy file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};
use toolgate::{Error, Source};

use super::setup;
use crate::options::Shared;
use crate::terminal::printable;
use crate::{files, folders, input};

const NEW_FILE: &str = "version = 1\n";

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
    let path = folders::notes_file()?;
    if args.text.is_none() && args.lift.is_none() {
        return list(&mut read(&path)?);
    }
    let _lock = files::lock(&path.with_extension("lock"))
        .with_context(|| format!("cannot lock {}", path.display()))?;
    let mut file = read(&path)?;
    let report = match (&args.text, &args.lift) {
        (Some(text), _) => {
            let added = add(&mut file, text, &args.about)?;
            check(&path, &file, shared)?;
            format!("{added}\n{}", effect(shared))
        }
        (None, which) => lift(&mut file, which.as_deref().unwrap_or_default())?,
    };
    files::replace(&path, &file.to_string())?;
    anstream::println!("{report}");
    Ok(())
}

fn read(path: &Path) -> Result<DocumentMut> {
    let text = if files::is_present(path) { input::read_text(path)? } else { NEW_FILE.into() };
    text.parse().with_context(|| format!("cannot read {}", path.display()))
}

fn notes_in(file: &mut DocumentMut) -> Result<&mut ArrayOfTables> {
    let notes = file.entry("note").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    notes.as_array_of_tables_mut().context("the notes file must hold its notes as [[note]] tables")
}

fn list(file: &mut DocumentMut) -> Result<()> {
    let notes = notes_in(file)?;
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

fn add(file: &mut DocumentMut, text: &str, about: &[String]) -> Result<String> {
    let text = text.trim();
    ensure!(!text.is_empty(), "the note is blank");
    ensure!(about.iter().all(|subject| !subject.trim().is_empty()), "--about has a blank kind");
    // As a note, such a word would send every call to the judge.
    if ["list", "ls", "lift", "clear", "remove", "rm"].contains(&text) {
        bail!(
            "`{text}` is no note: use `toolgate note --list` or `toolgate note --lift NUMBER|all`"
        );
    }
    let mut note = Table::new();
    note["text"] = value(text);
    if !about.is_empty() {
        note["about"] = value(about.iter().map(|subject| subject.trim()).collect::<Array>());
    }
    let description = describe(&note);
    let notes = notes_in(file)?;
    let earlier = notes.iter().position(|old| parts(old) == parts(&note));
    let number = earlier.unwrap_or(notes.len()) + 1;
    if earlier.is_none() {
        notes.push(note);
    }
    Ok(format!(
        "Note {number}: {description}\nIt holds in every project until you run `toolgate note --lift {number}`."
    ))
}

fn lift(file: &mut DocumentMut, which: &str) -> Result<String> {
    let notes = notes_in(file)?;
    let count = notes.len();
    if which.eq_ignore_ascii_case("all") {
        notes.clear();
        return Ok(format!("Lifted {count} {}.", if count == 1 { "note" } else { "notes" }));
    }
    let index = which
        .parse::<usize>()
        .ok()
        .and_then(|number| number.checked_sub(1))
        .filter(|index| *index < count);
    let index = index.with_context(|| {
        format!("there is no note `{which}`: `toolgate note --list` shows the numbers")
    })?;
    Ok(format!("Lifted: {}", describe(&notes.remove(index))))
}

/// A notes file that does not load would block every call.
fn check(path: &Path, file: &DocumentMut, shared: &Shared) -> Result<()> {
    let source =
        Source { kind: "policy".into(), name: path.display().to_string(), text: file.to_string() };
    let (errors, warnings): (Vec<_>, Vec<_>) =
        shared.sandbox()?.check(&[source])?.into_iter().partition(|problem| problem.is_error);
    if !errors.is_empty() {
        return Err(Error::Policy(errors)).context("the note is not saved");
    }
    warnings.iter().for_each(|warning| anstream::eprintln!("{}", printable(&warning.to_string())));
    Ok(())
}

fn effect(shared: &Shared) -> &'static str {
    if shared.model_options().is_some() || setup::any_hook_has_a_model() {
        "The judge reads it before any call that it covers and that would otherwise be approved."
    } else {
        "No model is set up to read it, so the calls that it covers will be asked about."
    }
}

fn parts(note: &Table) -> (&str, Vec<&str>) {
    let about = note.get("about");
    let listed =
        about.and_then(Item::as_array).into_iter().flatten().filter_map(|subject| subject.as_str());
    (
        note.get("text").and_then(Item::as_str).unwrap_or_default(),
        listed.chain(about.and_then(Item::as_str)).collect(),
    )
}

fn describe(note: &Table) -> String {
    let (text, about) = parts(note);
    let about = if about.is_empty() { "every call".into() } else { about.join(", ") };
    printable(&format!("\"{text}\" (about {about})"))
}
