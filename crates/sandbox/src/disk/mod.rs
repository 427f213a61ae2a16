//! Tells the guest, which cannot see the disk, what it asks to know of it.

mod changes;
mod globs;
mod history;
mod ignored;
mod links;
mod names;
mod pushes;
mod repository;
mod text;
mod tracked;
mod uncommitted;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use regex_lite::Regex;
pub use repository::{Repository, repository_of};
use toolgate_core::{Inquiry, Lookup, Sought};

use self::globs::Expander;
use self::history::History;
use self::names::Names;

/// For all the lookups of one call together. Past either bound, the call is in doubt.
const MOST_ENTRIES: usize = 200_000;
const MOST_TIME: Duration = Duration::from_secs(3);
/// Entries of which only the name is looked at cost far less. Past this, only their lookup is in doubt.
const MOST_NAMES: usize = 1_000_000;
const MOST_TIME_FOR_NAMES: Duration = Duration::from_secs(2);
/// The guest must judge each file that a search by names finds.
const MOST_FOUND: usize = 2000;

type Indexes = HashMap<PathBuf, Option<Rc<gix_index::File>>>;

/// The disk, as far as one call may look at it.
pub struct Disk {
    entries_left: usize,
    names_left: usize,
    start: Instant,
    /// Git's index for each work tree, or `None` where it cannot be read.
    indexes: Indexes,
    /// The same for its last commit.
    commits: Indexes,
}

impl Disk {
    pub fn new() -> Self {
        Disk {
            entries_left: MOST_ENTRIES,
            names_left: MOST_NAMES,
            start: Instant::now(),
            indexes: Indexes::new(),
            commits: Indexes::new(),
        }
    }

    /// What is found for each lookup, or nothing at all once the call has run out of its share.
    pub fn find(&mut self, lookups: Vec<Lookup>) -> Vec<Option<Vec<String>>> {
        let as_text = |path: PathBuf| path.into_os_string().into_string().ok();
        let find = |Lookup { kind, path, sought }| {
            let found = self.look(kind, Path::new(&path), &sought.unwrap_or_default())?;
            found.into_iter().map(as_text).collect()
        };
        let found = lookups.into_iter().map(find).collect();
        self.visit().map_or_else(Vec::new, |()| found)
    }

    fn look(&mut self, kind: Inquiry, path: &Path, sought: &Sought) -> Option<Vec<PathBuf>> {
        // Such a path is another system's, or starts from a folder that nobody named.
        if !path.is_absolute() {
            return Some(Vec::new());
        }
        Some(match kind {
            Inquiry::Path => vec![self.real_path(path)?],
            Inquiry::Glob => self.expand(path, Expander::Shell)?,
            Inquiry::Search => self.expand(path, Expander::Search)?,
            Inquiry::Links => self.links_in(path)?,
            Inquiry::Text => Vec::from_iter(self.text_of(path)?.map(PathBuf::from)),
            Inquiry::Folder => Vec::from_iter(path.is_dir().then(|| path.into())),
            Inquiry::Foreign => Vec::from_iter(links::is_foreign(path).then(|| path.into())),
            Inquiry::Ignored => Vec::from_iter(ignored::outermost(&self.real_path(path)?)?),
            Inquiry::Uncommitted => Vec::from_iter(self.uncommitted_in(path)?),
            Inquiry::InnerRepository => Vec::from_iter(self.repository_in(path)?),
            Inquiry::UnsavedFile => {
                let file = self.real_path(path)?;
                Vec::from_iter(self.unsaved_file(file)?)
            }
            Inquiry::Unsaved => {
                let mut entry = self.real_path(path.parent()?)?.join(path.file_name()?);
                links::spell_as_stored(&mut entry);
                self.unsaved_in(entry)?
            }
            Inquiry::Line => {
                let line = Regex::new(sought.line.as_ref()?).ok()?;
                Vec::from_iter(text::has_line(&self.real_path(path)?, &line)?.then(|| path.into()))
            }
            Inquiry::Files => {
                let start = self.real_path(path)?;
                let files =
                    if start.is_dir() { self.files_in(&start, sought)? } else { Vec::new() };
                self.with_line(files, sought)?
            }
            in_git => {
                let path = self.real_path(path)?;
                let Some(repository) = repository_of(&path) else { return Some(Vec::new()) };
                self.look_in_git(in_git, repository, &path, sought)?
            }
        })
    }

    fn look_in_git(
        &mut self,
        kind: Inquiry,
        repository: Repository,
        path: &Path,
        sought: &Sought,
    ) -> Option<Vec<PathBuf>> {
        let (top, names) = (&repository.top, || Names::new(&sought.names));
        Some(match kind {
            Inquiry::Repository => vec![repository.top],
            Inquiry::Branch => Vec::from_iter(repository.branch.map(PathBuf::from)),
            Inquiry::DefaultBranch => History::of(top)?.default_branches()?,
            Inquiry::PushedBranch => {
                let named = sought.revisions.first().map(String::as_str);
                Vec::from_iter(pushes::pushed_branch(&repository, named).map(PathBuf::from))
            }
            Inquiry::Settings => vec![repository::shared_folder(top)?.join("config")],
            Inquiry::Tracked => Vec::from_iter(self.tracked_file_in(top, path)?),
            Inquiry::TrackedFiles => {
                let files = self.tracked_named(top, path, &names())?;
                self.with_line(files, sought)?
            }
            Inquiry::Diff => self.diff(top, path, &names(), &sought.revisions)?,
            Inquiry::Log => self.log(top, path, &names(), &sought.revisions)?,
            Inquiry::Commits => {
                let commits = History::of(top)?.commits(&sought.revisions)?;
                commits.iter().map(|commit| commit.id.to_string().into()).collect()
            }
            _ => return None,
        })
    }

    /// Those of the files in which the sought line may stand.
    fn with_line(&mut self, mut files: Vec<PathBuf>, sought: &Sought) -> Option<Vec<PathBuf>> {
        (files.len() <= MOST_FOUND).then_some(())?;
        if let Some(line) = sought.line.as_ref().and_then(|line| Regex::new(line).ok()) {
            files.retain(|file| {
                self.pass_by(1).and_then(|()| text::has_line(file, &line)) != Some(false)
            });
        }
        Some(files)
    }

    /// Counts a look at some names. `None` once the call has had its share.
    fn pass_by(&mut self, names: usize) -> Option<()> {
        self.names_left = self.names_left.checked_sub(names)?;
        (self.start.elapsed() < MOST_TIME_FOR_NAMES).then_some(())
    }

    /// Counts a look at one entry. `None` once the call has had its share.
    fn visit(&mut self) -> Option<()> {
        self.entries_left = self.entries_left.checked_sub(1)?;
        (self.start.elapsed() < MOST_TIME).then_some(())
    }
}
