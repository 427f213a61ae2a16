//! What a repository's own files tell git to ignore. The user's list for all repositories is not
//! read: it ranks lowest, so leaving it out can only make less seem ignored.

use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::repository::{git_name, repository_of, shared_folder};
use super::text::small_file;

pub const IGNORE_FILE: &str = ".gitignore";

/// The lists of one repository, as far as they have been read. Outside a repository nothing is ignored.
pub struct Ignores {
    top: Option<PathBuf>,
    search: Search,
}

impl Ignores {
    /// With the lists of every folder above `path`, which holds no link.
    pub fn above(path: &Path) -> Option<Ignores> {
        let top = repository_of(path).map(|found| found.top);
        let mut ignores = Ignores { top: top.clone(), search: Search::default() };
        let Some(top) = top else { return Some(ignores) };
        ignores.add(&shared_folder(&top)?.join("info/exclude"), None)?;
        let folders: Vec<_> =
            path.ancestors().skip(1).take_while(|one| one.starts_with(&top)).collect();
        folders.into_iter().rev().try_for_each(|folder| ignores.enter(folder))?;
        Some(ignores)
    }

    /// Reads a folder's own list, which outranks those that were read before it.
    pub fn enter(&mut self, folder: &Path) -> Option<()> {
        match self.top.clone().filter(|top| folder.starts_with(top)) {
            Some(top) => self.add(&folder.join(IGNORE_FILE), Some(&top)),
            None => Some(()),
        }
    }

    /// With a `top`, the file's patterns start from its own folder.
    fn add(&mut self, file: &Path, top: Option<&Path>) -> Option<()> {
        let bytes = small_file(file)?.unwrap_or_default();
        self.search.add_patterns_buffer(&bytes, file, top, Ignore::default()).ok()
    }

    /// Whether a pattern ignores this very file or folder.
    pub fn hold(&self, path: &Path, is_folder: bool) -> bool {
        let inside = self.top.as_ref().and_then(|top| git_name(top, path));
        inside.filter(|inside| !inside.is_empty()).is_some_and(|inside| {
            let found = self.search.pattern_matching_relative_path(
                inside.as_str().into(),
                Some(is_folder),
                Case::Sensitive,
            );
            found.is_some_and(|found| !found.pattern.is_negative())
        })
    }
}

/// The first folder or file on the way to `path`, which holds no link, that is ignored.
pub fn outermost(path: &Path) -> Option<Option<PathBuf>> {
    let ignores = Ignores::above(path)?;
    Some(path.ancestors().filter(|one| ignores.hold(one, one.is_dir())).last().map(Into::into))
}
