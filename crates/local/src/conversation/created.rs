//! The files that the agent itself has created, as the disk bears out.
//!
//! A file counts if a call named it, it was not there before that call, and it was born during it.
//! The time of birth tells a new file from one that was moved there, then or later. A folder never
//! counts, since others' work can be moved into it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use toolgate_agents::files::is_present;

use super::{Fingerprint, push_recent};

const MOST_FILES: usize = 64;
const MOST_WATCHES: usize = 16;
const MOST_NAMES: usize = 64;
const MOST_PATH_BYTES: usize = 512;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Created {
    /// Oldest first.
    files: Vec<OwnFile>,
    watches: Vec<Watch>,
}

#[derive(Clone, Serialize, Deserialize)]
struct OwnFile {
    path: PathBuf,
    born: SystemTime,
}

/// A call that has yet to end.
#[derive(Clone, Serialize, Deserialize)]
struct Watch {
    call: Fingerprint,
    /// Of all its names, which are not kept, since any word of a command may be a secret.
    names: Fingerprint,
    cwd: PathBuf,
    since: SystemTime,
    /// The positions of the names that held nobody else's file.
    free: Vec<usize>,
}

impl Created {
    /// `names` are the words of a call that may be paths.
    pub fn before_call(&mut self, call: Fingerprint, cwd: &Path, names: &[&str]) {
        self.watches.retain(|watch| watch.call != call);
        // Many tools save a file by replacing it, and it is still the agent's after that.
        let is_free = |path: PathBuf| {
            !is_present(&path) || self.files.iter().any(|own| own.path == path && own.is_there())
        };
        let positions = 0..names.len().min(MOST_NAMES);
        let free: Vec<_> = positions.filter(|&index| is_free(cwd.join(names[index]))).collect();
        if !free.is_empty() {
            let (names, since) = (Fingerprint::of(names), SystemTime::now());
            let watch = Watch { call, names, cwd: cwd.into(), since, free };
            push_recent(&mut self.watches, watch, MOST_WATCHES);
        }
    }

    pub fn after_call(&mut self, call: &Fingerprint, names: &[&str]) {
        let Some(index) = self.watches.iter().position(|watch| watch.call == *call) else { return };
        let watch = self.watches.remove(index);
        if watch.names != Fingerprint::of(names) {
            return;
        }
        for name in watch.free.iter().filter_map(|&index| names.get(index)) {
            let path: PathBuf = watch.cwd.join(name).components().collect();
            let born = birth_of(&path).filter(|born| *born >= watch.since);
            if let Some(born) = born.filter(|_| path.as_os_str().len() <= MOST_PATH_BYTES) {
                self.files.retain(|own| own.path != path && own.is_there());
                push_recent(&mut self.files, OwnFile { path, born }, MOST_FILES);
            }
        }
    }

    /// Those that are still the files which the agent made.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().filter(|own| own.is_there()).map(|own| own.path.clone()).collect()
    }
}

impl OwnFile {
    fn is_there(&self) -> bool {
        birth_of(&self.path) == Some(self.born)
    }
}

/// None for what is no plain file, and on a file system that does not keep the time.
fn birth_of(path: &Path) -> Option<SystemTime> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?.created().ok()
}
