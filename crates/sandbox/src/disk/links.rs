//! Where paths really lead.

use std::fs::DirEntry;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use super::Disk;

/// As on Linux.
const MOST_LINKS: usize = 40;

pub fn is_absence(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
    )
}

pub fn is_link(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_symlink())
}

/// Whether another user owns what is at this path.
#[cfg(unix)]
pub fn is_foreign(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.symlink_metadata().is_ok_and(|found| found.uid() != rustix::process::geteuid().as_raw())
}

/// Windows gives each user a temporary folder of their own.
#[cfg(not(unix))]
pub fn is_foreign(_: &Path) -> bool {
    false
}

/// The guest folds a Windows path to lower case, while git keeps each name as the disk spells it.
pub fn spell_as_stored(path: &mut PathBuf) {
    if cfg!(windows)
        && !path.is_symlink()
        && let Ok(stored) = path.canonicalize()
        && let Some(name) = stored.file_name()
    {
        path.set_file_name(name);
    }
}

impl Disk {
    /// Where opening or creating `path` would lead. Unlike `fs::canonicalize`, it follows a dangling
    /// link and takes a file that does not exist yet.
    pub(super) fn real_path(&mut self, path: &Path) -> Option<PathBuf> {
        self.real_path_from(PathBuf::new(), path)
    }

    /// The same, from a folder whose own path holds no link.
    pub(super) fn real_path_from(&mut self, mut real: PathBuf, path: &Path) -> Option<PathBuf> {
        self.follow(&mut real, path, &mut 0)?;
        Some(real)
    }

    fn follow(&mut self, real: &mut PathBuf, path: &Path, links: &mut usize) -> Option<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::Normal(name) => {
                    self.visit()?;
                    real.push(name);
                    match real.symlink_metadata() {
                        Ok(metadata) if metadata.is_symlink() => {
                            *links += 1;
                            // A link under /proc means something else to the process that makes the call.
                            let is_followed = *links <= MOST_LINKS && !real.starts_with("/proc");
                            let target = real.read_link().ok().filter(|_| is_followed)?;
                            real.pop();
                            self.follow(real, &target, links)?;
                        }
                        Ok(_) => spell_as_stored(real),
                        Err(error) => is_absence(&error).then_some(())?,
                    }
                }
            }
        }
        Some(())
    }

    /// A folder that this user cannot list has no entries, since the call could not list it either.
    pub(super) fn entries_of(&mut self, folder: &Path) -> Option<Vec<DirEntry>> {
        match folder.read_dir() {
            Ok(entries) => entries.map(|entry| self.visit().and(entry.ok())).collect(),
            Err(error) => {
                (is_absence(&error) || error.kind() == ErrorKind::PermissionDenied).then(Vec::new)
            }
        }
    }

    pub(super) fn links_in(&mut self, folder: &Path) -> Option<Vec<PathBuf>> {
        let links = self.entries_of(folder)?.into_iter().filter(is_link);
        Some(links.map(|entry| entry.path()).collect())
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::Disk;

    #[test]
    fn a_folded_path_gets_the_letter_case_that_git_knows() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("Lib")).unwrap();
        std::fs::write(folder.path().join(r"Lib\Cart.cs"), "a").unwrap();
        let real = |name| Disk::new().real_path(&folder.path().join(name)).unwrap();
        assert!(real("lib/cart.cs").ends_with(r"Lib\Cart.cs"));
        assert!(real("lib/new.cs").ends_with(r"Lib\new.cs"));
    }
}
