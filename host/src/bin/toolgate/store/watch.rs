//! Notices when a SQLite store's files are taken from under an open connection.
//!
//! SQLite goes on writing to a file that has been deleted, and reports each commit as a success.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::sqlite;

/// The store itself, its write-ahead log and that log's index.
const ENDINGS: [&str; 3] = ["", "-wal", "-shm"];

pub(super) struct Watch {
    store: PathBuf,
    files: Vec<(PathBuf, Identity)>,
    /// The store's length at the last look.
    length: AtomicU64,
}

/// A device and an inode, which cannot be reused while the connection holds the file open.
type Identity = (u64, u64);

#[cfg(unix)]
fn identity(file: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Windows lets nobody delete or replace a file that SQLite holds open.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> Identity {
    (0, 0)
}

impl Watch {
    /// Call it once a connection is open, since the side files exist only while one is.
    pub fn start(store: &Path) -> Result<Watch> {
        // SQLite puts its side files beside the target of a link.
        let real = fs::canonicalize(store)?;
        let side_files = ENDINGS.map(|ending| sqlite::side_file(&real, ending));
        let known = |path: PathBuf| Some((path.clone(), identity(&fs::metadata(path).ok()?)));
        let files = side_files.into_iter().chain((real != store).then(|| store.into()));
        Ok(Watch {
            files: files.filter_map(known).collect(),
            length: fs::metadata(&real)?.len().into(),
            store: real,
        })
    }

    /// Fails unless the store's names still lead to the files that were opened.
    pub fn check(&self, wait: Duration) -> Result<()> {
        let length = self.check_names()?;
        // Only a vacuum shortens a sound store. Otherwise it has been written over in place.
        if length < self.length.load(Ordering::Relaxed) {
            sqlite::check_whole(&sqlite::open(&self.store, wait)?, &self.store)?;
            self.check_names()?;
        }
        self.length.store(length, Ordering::Relaxed);
        Ok(())
    }

    /// Gives the store's length.
    fn check_names(&self) -> Result<u64> {
        for (path, opened) in &self.files {
            ensure!(
                fs::metadata(path).is_ok_and(|now| identity(&now) == *opened),
                "{} was deleted or replaced while it was in use: start toolgate again",
                path.display()
            );
        }
        let length = fs::metadata(&self.store)?.len();
        ensure!(
            length > 0,
            "{} was emptied while it was in use: start toolgate again",
            self.store.display()
        );
        Ok(length)
    }
}
