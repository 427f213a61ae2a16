//! The repository that a part works in, and the branches that it writes there.

use toolgate_shell::Target;

use super::bases::Folder;
use super::{Bases, Part};
use crate::disk::{Inquiry, Sight};

pub struct Repositories<'r> {
    pub bases: &'r Bases,
    pub sight: Sight<'r>,
    /// What the caller says is checked out where the call starts.
    pub current_branch: Option<&'r str>,
}

/// The branch that `+topic:refs/heads/main` writes.
fn written_branch(text: &str) -> Target {
    let name = text.trim().rsplit(':').next().unwrap_or_default().trim_start_matches('+');
    match name.strip_prefix("refs/heads/").unwrap_or(name) {
        "HEAD" | "@" => Target::Current,
        "" | "-" => Target::Unknown,
        name => Target::Named(name.into()),
    }
}

impl Repositories<'_> {
    /// Names the branches of a part that works in any of `folders`.
    pub fn name_branches(&self, part: &mut Part<'_>, folders: &[Folder]) {
        let checked_out = || folders.iter().map(|folder| self.branch_in(folder));
        for branch in std::mem::take(&mut part.branches) {
            match if let Target::Named(name) = &branch { written_branch(name) } else { branch } {
                Target::Current => {
                    part.branches.extend(
                        checked_out().map(|name| name.map_or(Target::Current, written_branch)),
                    );
                }
                Target::Unknown => {
                    part.checked_out = checked_out().flatten().map(String::from).collect();
                    part.branches.push(Target::Unknown);
                }
                named => part.branches.push(named),
            }
        }
    }

    /// Another folder may be another repository, of which only the disk can tell.
    fn branch_in(&self, folder: &Folder) -> Option<&str> {
        let is_start = folder.place == self.bases.cwd.place || self.bases.is_root_from_call;
        let stated = self.current_branch.filter(|_| is_start);
        stated.or_else(|| self.sight.first(Inquiry::Branch, &folder.spelling))
    }

    pub fn name_repositories(&self, part: &mut Part<'_>, folders: &[Folder]) {
        let tops = folders
            .iter()
            .filter_map(|folder| self.sight.first(Inquiry::Repository, &folder.spelling));
        part.repositories = tops.filter_map(|top| self.bases.place_of(top).ok()).collect();
    }
}
