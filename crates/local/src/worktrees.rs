//! Worktrees, and the checkouts that they were made from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use toolgate_sandbox::files::first_line;
use toolgate_sandbox::repository_of;

const MOST_WORKTREES: usize = 64;
/// Where Claude Code makes worktrees inside a project.
const CLAUDE_WORKTREES: &str = ".claude/worktrees";

/// The project in which Claude Code made the worktree `top`.
pub fn claude_project_of(top: &Path) -> Option<&Path> {
    let is_worktree = top.file_name().is_some()
        && top.parent()?.ends_with(CLAUDE_WORKTREES)
        && top.join(".git").is_file();
    top.ancestors().nth(3).filter(|_| is_worktree)
}

/// The main checkout of the linked worktree `top`. A bare repository has none.
pub fn main_checkout_of(top: &Path) -> Option<PathBuf> {
    checkout_holding(repository_folder_of(&entry_of(top)?)?)
}

/// The top of the repository that `root` lies in, and that repository's other checkouts.
pub fn checkouts_around(root: &Path) -> Vec<PathBuf> {
    let Some(top) = repository_of(root).map(|repository| repository.top) else { return Vec::new() };
    let git = match entry_of(&top) {
        Some(entry) if worktree_of(&entry) == fs::canonicalize(&top).ok() => {
            repository_folder_of(&entry).map(PathBuf::from)
        }
        _ => Some(top.join(".git")).filter(|git| !git.is_symlink() && git.is_dir()),
    };
    let entries =
        git.iter().flat_map(|git| fs::read_dir(git.join("worktrees"))).flatten().flatten();
    let linked = entries.take(MOST_WORKTREES).filter_map(|entry| worktree_of(&entry.path()));
    let main = git.as_deref().and_then(checkout_holding);
    let mut checkouts: Vec<_> = [top].into_iter().chain(main).chain(linked).collect();
    checkouts.sort();
    checkouts.dedup();
    // People keep their dotfiles in a repository at the home folder, and that is not one project.
    let home = env::home_dir().map(|home| fs::canonicalize(&home).unwrap_or(home));
    checkouts.retain(|checkout| {
        let found = fs::canonicalize(checkout).ok().zip(home.as_ref());
        found.is_some_and(|(checkout, home)| !home.starts_with(checkout))
    });
    checkouts
}

/// The folder `REPOSITORY/worktrees/NAME` that a linked worktree's `.git` file names.
fn entry_of(top: &Path) -> Option<PathBuf> {
    let line = first_line(&top.join(".git"))?;
    fs::canonicalize(top.join(line.strip_prefix("gitdir: ")?)).ok()
}

/// The worktree that an entry names, if that names the entry too. Either file alone could come
/// from an archive, or be left from a worktree that is gone.
fn worktree_of(entry: &Path) -> Option<PathBuf> {
    let top = fs::canonicalize(entry.join(first_line(&entry.join("gitdir"))?).parent()?).ok()?;
    (entry_of(&top)? == fs::canonicalize(entry).ok()?).then_some(top)
}

fn repository_folder_of(entry: &Path) -> Option<&Path> {
    entry.parent().filter(|entries| entries.ends_with("worktrees"))?.parent()
}

fn checkout_holding(git: &Path) -> Option<PathBuf> {
    git.parent().filter(|_| git.ends_with(".git")).map(Into::into)
}
