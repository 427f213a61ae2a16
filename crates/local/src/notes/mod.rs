//! The user's standing words, kept as `[[note]]` entries in a policy file.

mod end;
mod note;
pub mod proposal;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{ArrayOfTables, DocumentMut, Item};
use toolgate_agents::files;
use toolgate_core::{Problem, Source};
use toolgate_sandbox::Error;

pub use self::end::end_of;
pub use self::note::{Fact, Keeper, Note};
use crate::flags::Flags;
use crate::{folders, input, locks};

/// Each kind of call, and what such calls are.
pub const KINDS: [(&str, &str); 12] = [
    ("edit", "edits"),
    ("delete", "deletions"),
    ("commit", "commits"),
    ("git", "git commands"),
    ("remote", "calls that reach another machine"),
    ("push", "pushes and other publishing"),
    ("force", "forced commands"),
    ("build", "builds, tests and linters"),
    ("install", "installs"),
    ("shell", "shell commands"),
    ("merge", "merges"),
    ("test", "test runs"),
];

const NEW_FILE: &str = "version = 1\n";

/// The notes file, locked for a change. Edits keep all else in it as it was written.
pub struct NotesFile {
    path: PathBuf,
    document: DocumentMut,
    _lock: File,
}

pub fn list() -> Result<Vec<Note>> {
    Ok(tables_in(&mut read(&folders::notes_file()?)?)?.iter().map(Note::read).collect())
}

impl NotesFile {
    pub fn open() -> Result<NotesFile> {
        let path = folders::notes_file()?;
        let lock = locks::lock(&path.with_extension("lock"))
            .with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(NotesFile { document: read(&path)?, path, _lock: lock })
    }

    /// Adds the note unless it is there already, and gives its number, counted from 1.
    pub fn add(&mut self, note: &Note) -> Result<usize> {
        let tables = tables_in(&mut self.document)?;
        if let Some(index) = tables.iter().position(|old| Note::read(old).says_the_same_as(note)) {
            return Ok(index + 1);
        }
        tables.push(note.to_table()?);
        Ok(tables.len())
    }

    /// None if no note has this number.
    pub fn lift(&mut self, number: usize) -> Result<Option<Note>> {
        let tables = tables_in(&mut self.document)?;
        Ok((1..=tables.len()).contains(&number).then(|| Note::read(&tables.remove(number - 1))))
    }

    /// Gives the number of notes that there were.
    pub fn lift_all(&mut self) -> Result<usize> {
        let tables = tables_in(&mut self.document)?;
        let count = tables.len();
        tables.clear();
        Ok(count)
    }

    /// The file's warnings. It fails if the file would not load, which would block every call.
    pub fn check(&self, flags: &Flags) -> Result<Vec<Problem>> {
        let (name, text) = (self.path.display().to_string(), self.document.to_string());
        let problems = flags.sandbox()?.check(&[Source { kind: "policy".into(), name, text }])?;
        let (errors, warnings): (Vec<_>, _) =
            problems.into_iter().partition(|problem| problem.is_error);
        if errors.is_empty() { Ok(warnings) } else { Err(Error::Policy(errors).into()) }
    }

    pub fn save(self) -> Result<()> {
        files::replace(&self.path, &self.document.to_string())
    }
}

fn read(path: &Path) -> Result<DocumentMut> {
    let text = if files::is_present(path) { input::read_text(path)? } else { NEW_FILE.into() };
    text.parse().with_context(|| format!("cannot read {}", path.display()))
}

fn tables_in(document: &mut DocumentMut) -> Result<&mut ArrayOfTables> {
    let notes = document.entry("note").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    notes.as_array_of_tables_mut().context("the notes file must hold its notes as [[note]] tables")
}
