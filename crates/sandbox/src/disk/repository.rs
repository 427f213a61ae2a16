//! The git repository around a folder. Only a few small files are read, and nothing is run.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::Disk;
use crate::files::first_line;

/// For the search for a repository in a folder, which may be all of `node_modules`.
const MOST_FOLDERS: usize = 2000;
const MOST_ENTRIES: usize = 20_000;

/// A git work tree.
pub struct Repository {
    /// The folder that holds `.git`.
    pub top: PathBuf,
    /// The branch that is checked out. None on a detached head.
    pub branch: Option<String>,
}

/// The innermost repository that holds `folder`, which must be absolute.
pub fn repository_of(folder: &Path) -> Option<Repository> {
    let top = folder.ancestors().find(|top| top.is_absolute() && top.join(".git").exists())?;
    Some(Repository { top: top.into(), branch: branch_at(top) })
}

/// A path as git spells it: from the top, with slashes.
pub(super) fn git_name(top: &Path, path: &Path) -> Option<String> {
    let names = path.strip_prefix(top).ok()?.iter().map(|name| name.to_str());
    Some(names.collect::<Option<Vec<_>>>()?.join("/"))
}

pub(super) fn git_folder(top: &Path) -> Option<PathBuf> {
    let git = top.join(".git");
    Some(if git.is_file() { top.join(first_line(&git)?.strip_prefix("gitdir: ")?) } else { git })
}

/// The folder with the settings that all of a repository's worktrees share.
pub(super) fn shared_folder(top: &Path) -> Option<PathBuf> {
    let git = git_folder(top)?;
    Some(git.join(first_line(&git.join("commondir")).unwrap_or_default()))
}

fn branch_at(top: &Path) -> Option<String> {
    let head = first_line(&git_folder(top)?.join("HEAD"))?;
    // A repository in the reftable format keeps a dummy here.
    head.strip_prefix("ref: refs/heads/").filter(|branch| *branch != ".invalid").map(String::from)
}

impl Disk {
    /// The nearest repository at or below a folder. No link is followed below it.
    pub(super) fn repository_in(&mut self, folder: &Path) -> Option<Option<PathBuf>> {
        let mut open = VecDeque::from([self.real_path(folder)?]);
        let (mut folders, mut entries) = (1, 0);
        while let Some(folder) = open.pop_front() {
            if folder.join(".git").symlink_metadata().is_ok() {
                return Some(Some(folder));
            }
            if folders >= MOST_FOLDERS || entries >= MOST_ENTRIES {
                continue;
            }
            for entry in self.entries_of(&folder)? {
                entries += 1;
                if entry.file_type().ok()?.is_dir() {
                    folders += 1;
                    open.push_back(entry.path());
                }
            }
        }
        Some(None)
    }
}
