//! Notices when a SQLite store's files are taken from under an open connection.
//!
//! SQLite goes on writing to a file that has been deleted, and reports each commit as a success.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use tokio::sync::Mutex;

use crate::sqlite;

/// The store itself, its write-ahead log and that log's index.
const ENDINGS: [&str; 3] = ["", "-wal", "-shm"];
const QUICKLY_READ_BYTES: u64 = 8 << 20;

pub(crate) struct Watch {
    store: PathBuf,
    files: Vec<(PathBuf, FileId)>,
    last: Mutex<Look>,
}

/// The store's file, as it was when it was last found sound.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    length: u64,
    modified: Option<SystemTime>,
}

/// A device and an inode, which cannot be reused while the connection holds the file open.
type FileId = (u64, u64);

#[cfg(unix)]
fn identity(file: &Metadata) -> FileId {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

/// Windows lets nobody delete or replace a file that SQLite holds open.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> FileId {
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
            last: Look::at(&fs::metadata(&real)?).into(),
            store: real,
        })
    }

    /// Fails unless the store's names still lead to the files that were opened.
    pub fn check(&self, wait: Duration) -> Result<()> {
        let last = *self.last.blocking_lock();
        let now = Look::at(&self.check_names()?);
        // A checkpoint writes to the store, but so does a copy that is made over it. Reading the whole
        // store tells them apart. A large one is read only if it has shrunk, which no checkpoint does.
        if now.length < last.length || (now != last && now.length <= QUICKLY_READ_BYTES) {
            sqlite::check_whole(&sqlite::open(&self.store, wait)?, &self.store)?;
        }
        *self.last.blocking_lock() = now;
        Ok(())
    }

    /// Gives the store's own metadata.
    fn check_names(&self) -> Result<Metadata> {
        let is_gone = |(path, opened): &&(PathBuf, FileId)| {
            !fs::metadata(path).is_ok_and(|now| identity(&now) == *opened)
        };
        match (self.files.iter().find(is_gone), fs::metadata(&self.store)) {
            (None, Ok(store)) if store.len() > 0 => Ok(store),
            (gone, _) => bail!(
                "{} was deleted, emptied or replaced while it was in use: start toolgate again",
                gone.map_or(&self.store, |(path, _)| path).display()
            ),
        }
    }
}

impl Look {
    fn at(file: &Metadata) -> Look {
        Look { length: file.len(), modified: file.modified().ok() }
    }
}
