//! The git repository around a folder. Only a few small files are read, and nothing is run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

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

fn git_folder(top: &Path) -> Option<PathBuf> {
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

fn first_line(path: &Path) -> Option<String> {
    let mut text = String::new();
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    File::open(path).ok()?.take(4096).read_to_string(&mut text).ok()?;
    text.lines().next().map(|line| line.trim_end().into())
}
