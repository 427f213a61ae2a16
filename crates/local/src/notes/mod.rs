//! The user's standing words, kept as `[[note]]` entries in a policy file.

mod end;
mod note;
pub mod proposal;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};
use toolgate_agents::files;
use toolgate_core::{NoteFile, Problem, Source};
use toolgate_sandbox::Error;

pub use self::end::end_of;
pub use self::note::stamp;
use crate::flags::Flags;
use crate::{Project, folders, input, locks};

const NEW_FILE: &str = "version = 1\n";

/// The notes file, locked for a change. Edits keep all else in it as it was written.
pub struct NotesFile {
    path: PathBuf,
    document: DocumentMut,
    _lock: File,
}

pub fn list() -> Result<Vec<NoteFile>> {
    Ok(tables_in(&mut read(&folders::notes_file()?)?)?.iter().map(note::read).collect())
}

pub fn speaks_chinese() -> bool {
    sys_locale::get_locale().is_some_and(|tag| tag.to_ascii_lowercase().starts_with("zh"))
}

/// A project as a note's `project` names it.
pub fn name_of(project: &Project) -> Result<String> {
    Ok(project.folder().to_str().context("the project's name is not UTF-8")?.into())
}

impl NotesFile {
    pub fn open() -> Result<NotesFile> {
        let path = folders::notes_file()?;
        let lock = locks::lock(&path.with_extension("lock"))
            .with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(NotesFile { document: read(&path)?, path, _lock: lock })
    }

    /// Adds the note, and gives its number, counted from 1. One that is there already counts from now.
    pub fn add(&mut self, new: &NoteFile) -> Result<usize> {
        let tables = tables_in(&mut self.document)?;
        let is_same =
            |old: &Table| NoteFile { written: new.written.clone(), ..note::read(old) } == *new;
        if let Some((index, old)) = tables.iter_mut().enumerate().find(|(_, old)| is_same(old)) {
            old.extend(new.written.iter().map(|time| ("written", time)));
            return Ok(index + 1);
        }
        tables.push(note::to_table(new)?);
        Ok(tables.len())
    }

    /// None if no note has this number.
    pub fn lift(&mut self, number: usize) -> Result<Option<NoteFile>> {
        let tables = tables_in(&mut self.document)?;
        Ok((1..=tables.len()).contains(&number).then(|| note::read(&tables.remove(number - 1))))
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
