//! The policy files that `toolgate allow` writes: one for everywhere, and one for each project. They
//! lie in the user's config folder, which no call may change.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};
use toolgate_agents::files;
use toolgate_core::draft::Rules;

use crate::{Project, folders, input, locks};

/// The keys of the tables that allow something, each with a reason.
const LISTS: [&str; 2] = ["rule", "folder"];

/// Where a rule holds.
#[derive(Clone)]
pub enum Reach {
    Everywhere,
    Project(Project),
}

/// What one `toolgate allow` has added: the rules of a file that have the same reason.
#[derive(PartialEq)]
pub struct Entry {
    pub id: String,
    pub reason: String,
}

/// One of the files, locked for a change. Edits keep all else in it as it was written.
pub struct AllowedFile {
    path: PathBuf,
    document: DocumentMut,
    _lock: File,
}

impl Reach {
    /// Those whose rules hold in `root`.
    pub fn all_at(root: Option<&Path>) -> Vec<Reach> {
        let project = root.map(|root| Reach::Project(Project::around(root)));
        [Reach::Everywhere].into_iter().chain(project).collect()
    }

    pub fn file(&self) -> Result<PathBuf> {
        let stem = match self {
            Reach::Everywhere => "everywhere".into(),
            Reach::Project(project) => project.file_stem(),
        };
        Ok(folders::allowed()?.join(stem + ".toml"))
    }

    /// Oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let path = self.file()?;
        Ok(entries_in(&path, &read(&path)?))
    }
}

impl AllowedFile {
    pub fn open(reach: &Reach) -> Result<AllowedFile> {
        let mut file = AllowedFile::at(reach.file()?)?;
        if !files::is_present(&file.path) {
            let place = match reach {
                Reach::Everywhere => "every project".into(),
                Reach::Project(project) => format!("{:?}", project.folder()),
            };
            let head =
                format!("# What you have allowed in {place}. You may edit it.\nversion = 1\n");
            file.document = head.parse()?;
        }
        Ok(file)
    }

    fn at(path: PathBuf) -> Result<AllowedFile> {
        let lock = locks::lock(&path.with_file_name("lock"))
            .with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(AllowedFile { document: read(&path)?, path, _lock: lock })
    }

    pub fn add(&mut self, rules: &Rules) -> Result<Entry> {
        // Text keeps its comments and its order, whatever tables it holds.
        let text = format!("{}\n{}", self.document, rules.toml());
        self.document =
            text.parse().with_context(|| format!("cannot add to {}", self.path.display()))?;
        Ok(Entry::new(&self.path, &rules.reason))
    }

    pub fn save(self) -> Result<()> {
        files::replace(&self.path, &self.document.to_string())
    }

    fn remove(&mut self, list: &str, reason: &str) {
        let Some(rules) = self.document.get_mut(list).and_then(Item::as_array_of_tables_mut) else {
            return;
        };
        // The comments above a rule are part of it, but they are the user's and may be about anything.
        let (mut comments, mut tools) = (String::new(), Vec::new());
        for rule in rules.iter_mut() {
            let above = rule.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default();
            if reason_of(rule) == reason {
                comments.push_str(if above.trim().is_empty() { "" } else { above });
                tools.extend(tool_of(rule));
            } else if !comments.is_empty() {
                let prefix = std::mem::take(&mut comments) + above;
                rule.decor_mut().set_prefix(prefix);
            }
        }
        rules.retain(|rule| reason_of(rule) != reason);
        tools.retain(|tool| rules.iter().all(|rule| tool_of(rule).as_ref() != Some(tool)));
        if let Some(ratings) = self.document.get_mut("tools").and_then(Item::as_table_mut) {
            ratings.retain(|name, _| tools.iter().all(|tool| tool != name));
        }
        let end = comments + self.document.trailing().as_str().unwrap_or_default();
        self.document.set_trailing(end);
    }
}

/// Takes back the entry with this id, in whichever project it holds. None if there is none.
pub fn undo(id: &str) -> Result<Option<Entry>> {
    let paths = fs::read_dir(folders::allowed()?).into_iter().flatten().flatten();
    for path in paths.map(|entry| entry.path()) {
        let is_policy = path.extension().is_some_and(|ending| ending == "toml");
        // Another project's damaged file must not keep a rule from being taken back.
        let Some(document) = is_policy.then(|| read(&path).ok()).flatten() else { continue };
        if let Some(entry) = entries_in(&path, &document).into_iter().find(|entry| entry.id == id) {
            let mut file = AllowedFile::at(path)?;
            LISTS.into_iter().for_each(|list| file.remove(list, &entry.reason));
            file.save()?;
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

impl Entry {
    fn new(path: &Path, reason: &str) -> Entry {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let digest = Sha256::new().chain_update(name).chain_update(reason).finalize();
        Entry { id: hex::encode(&digest[..4]), reason: reason.into() }
    }
}

fn entries_in(path: &Path, document: &DocumentMut) -> Vec<Entry> {
    let lists = LISTS.into_iter().filter_map(|list| document.get(list)?.as_array_of_tables());
    let mut entries = Vec::new();
    for rule in lists.flat_map(ArrayOfTables::iter) {
        let entry = Entry::new(path, reason_of(rule));
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    entries
}

fn reason_of(rule: &Table) -> &str {
    rule.get("reason").and_then(Item::as_str).unwrap_or_default()
}

fn tool_of(rule: &Table) -> Option<String> {
    rule.get("tools")?.as_str().map(String::from)
}

fn read(path: &Path) -> Result<DocumentMut> {
    let text = if files::is_present(path) { input::read_text(path)? } else { String::new() };
    text.parse().with_context(|| format!("cannot read {}", path.display()))
}
