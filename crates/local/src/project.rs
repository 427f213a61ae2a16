//! Which folders count as one project, for the rules that the user has allowed in it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};
use toolgate_sandbox::repository_of;

use crate::worktrees::{checkouts_around, main_checkout_of};

/// A repository with all of its worktrees, or a folder that is in none.
#[derive(Clone, PartialEq)]
pub struct Project(PathBuf);

impl Project {
    pub fn around(folder: &Path) -> Project {
        let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let (folder, home) = (real(folder), env::home_dir().as_deref().map(real));
        // A home folder that is kept in git would make one project of all that lies in it.
        let top = repository_of(&folder).map(|repository| repository.top);
        let Some(top) = top.filter(|top| !home.is_some_and(|home| home.starts_with(top))) else {
            return Project(folder);
        };
        // Any folder can claim to be a worktree, so the main checkout must name it too.
        Project(
            main_checkout_of(&top)
                .filter(|main| checkouts_around(&top).contains(main))
                .unwrap_or(top),
        )
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// A file name that no other project has, and that a person can recognise.
    pub(crate) fn file_stem(&self) -> String {
        let name = self.0.file_name().unwrap_or_default().to_string_lossy();
        let name: String = name.chars().filter(|c| c.is_alphanumeric()).take(32).collect();
        let digest = Sha256::digest(self.0.as_os_str().as_encoded_bytes());
        format!("{name}-{}", hex::encode(&digest[..12]))
    }
}
