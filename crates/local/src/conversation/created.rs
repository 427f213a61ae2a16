//! The files that the agent itself has created, as the disk bears out.
//!
//! A file counts if a call named it, it was not there before that call, and it was born during it.
//! The time of birth tells a new file from one that was moved there, then or later. A folder never
//! counts, since others' work can be moved into it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use toolgate_agents::files::is_present;
use toolgate_session::push_recent;

const MOST_FILES: usize = 64;
const MOST_PATH_BYTES: usize = 512;
/// Files are stamped by a clock that moves only once a tick, so a new one can seem this much older.
const LONGEST_TICK: Duration = Duration::from_millis(16);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Created {
    /// Oldest first.
    files: Vec<OwnFile>,
    awaited: Vec<Awaited>,
}

#[derive(Serialize, Deserialize)]
struct OwnFile {
    path: PathBuf,
    born: SystemTime,
}

/// A file that a call may create, which has yet to end.
#[derive(Serialize, Deserialize)]
struct Awaited {
    call: String,
    path: PathBuf,
    since: SystemTime,
}

impl Created {
    pub fn before_call(&mut self, call: &str, written: &[String]) {
        self.awaited.retain(|file| file.call != call);
        let since = SystemTime::now() - LONGEST_TICK;
        for path in written.iter().filter(|path| path.len() <= MOST_PATH_BYTES).map(PathBuf::from) {
            // Many tools save a file by replacing it, and it is still the agent's after that.
            if !is_present(&path) || self.files.iter().any(|own| own.path == path && own.is_there())
            {
                let file = Awaited { call: call.into(), path, since };
                push_recent(&mut self.awaited, file, MOST_FILES);
            }
        }
    }

    pub fn after_call(&mut self, call: &str) {
        for Awaited { path, since, .. } in self.awaited.extract_if(.., |file| file.call == call) {
            if let Some(born) = birth_of(&path).filter(|born| *born >= since) {
                self.files.retain(|own| own.path != path && own.is_there());
                push_recent(&mut self.files, OwnFile { path, born }, MOST_FILES);
            }
        }
    }

    /// Those that are still the files which the agent made.
    pub fn paths(&self) -> Vec<PathBuf> {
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
