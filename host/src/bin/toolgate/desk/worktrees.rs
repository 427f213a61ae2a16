//! Worktrees, and the checkouts that they were made from.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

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
    let (link, mut text) = (top.join(".git"), String::new());
    fs::metadata(&link).ok().filter(fs::Metadata::is_file)?;
    File::open(link).ok()?.take(4096).read_to_string(&mut text).ok()?;
    let own = top.join(text.lines().next()?.strip_prefix("gitdir: ")?.trim_end());
    // That is `CHECKOUT/.git/worktrees/NAME`.
    let own = fs::canonicalize(own).ok()?;
    own.ancestors()
        .nth(3)
        .filter(|_| own.with_file_name("").ends_with(".git/worktrees"))
        .map(Into::into)
}
