//! Tells the guest, which cannot see the disk, what it asks to know of it.

mod globs;
mod ignored;
mod links;
mod pushes;
mod refs;
mod repository;
mod text;
mod tracked;
mod uncommitted;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use repository::{Repository, repository_of};
use toolgate_core::{Inquiry, Lookup};

use self::globs::Expander;

/// For all the lookups of one call together. Past either bound, the call is in doubt.
const MOST_ENTRIES: usize = 200_000;
const MOST_TIME: Duration = Duration::from_secs(3);

/// The disk, as far as one call may look at it.
pub struct Disk {
    entries_left: usize,
    deadline: Instant,
    /// Git's index for each work tree, or `None` where it cannot be read.
    indexes: HashMap<PathBuf, Option<gix_index::File>>,
}

impl Disk {
    pub fn new() -> Self {
        Disk {
            entries_left: MOST_ENTRIES,
            deadline: Instant::now() + MOST_TIME,
            indexes: HashMap::new(),
        }
    }

    /// What is found for each lookup, or nothing at all once the call has run out of its share.
    pub fn find(&mut self, lookups: Vec<Lookup>) -> Vec<Option<Vec<String>>> {
        let as_text = |path: PathBuf| path.into_os_string().into_string().ok();
        let find = |Lookup { kind, path }| {
            self.look(kind, Path::new(&path))?.into_iter().map(as_text).collect()
        };
        let found = lookups.into_iter().map(find).collect();
        self.visit().map_or_else(Vec::new, |()| found)
    }

    fn look(&mut self, kind: Inquiry, path: &Path) -> Option<Vec<PathBuf>> {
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
            Inquiry::Ignored => Vec::from_iter(ignored::outermost(&self.real_path(path)?)?),
            Inquiry::Tracked => Vec::from_iter(self.tracked_file_in(path)?),
            Inquiry::Uncommitted => Vec::from_iter(self.uncommitted_in(path)?),
            Inquiry::InnerRepository => Vec::from_iter(self.repository_in(path)?),
            Inquiry::Repository => {
                Vec::from_iter(repository_of(&self.real_path(path)?).map(|found| found.top))
            }
            Inquiry::PushedBranch => {
                let branch = repository_of(&self.real_path(path)?).and_then(pushes::pushed_branch);
                Vec::from_iter(branch.map(PathBuf::from))
            }
            Inquiry::DefaultBranch => match repository_of(&self.real_path(path)?) {
                Some(found) => refs::default_branches(&found.top)?,
                None => Vec::new(),
            },
            Inquiry::Branch => {
                let branch = repository_of(&self.real_path(path)?).and_then(|found| found.branch);
                Vec::from_iter(branch.map(PathBuf::from))
            }
        })
    }

    /// Counts a look at one entry. `None` once the call has had its share.
    fn visit(&mut self) -> Option<()> {
        self.entries_left = self.entries_left.checked_sub(1)?;
        (Instant::now() < self.deadline).then_some(())
    }
}
