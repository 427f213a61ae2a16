//! Files whose text is the agent's own doing, or known to it, as the disk bears out.
//!
//! The time of birth tells a new file from one that was moved there, then or later. The time of the
//! last change tells whether anyone has added to it since. A folder never counts, since others' work
//! can be moved into it.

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
pub struct Files {
    /// Oldest first.
    files: Vec<Stamped>,
    awaited: Vec<Awaited>,
}

#[derive(Serialize, Deserialize)]
struct Stamped {
    path: PathBuf,
    born: SystemTime,
    /// A conversation of format 1 lacks it.
    changed: Option<SystemTime>,
}

/// A file that will count once its call has ended, unless it is then another and older one.
#[derive(Serialize, Deserialize)]
struct Awaited {
    call: String,
    path: PathBuf,
    since: SystemTime,
}

impl Files {
    /// Awaits the files that a call writes, if they count already or are not there yet.
    pub fn before_writing(&mut self, call: &str, written: &[String]) {
        self.awaited.retain(|file| file.call != call);
        let since = SystemTime::now() - LONGEST_TICK;
        for path in written.iter().map(Path::new) {
            if !is_present(path) || self.files.iter().any(|own| own.path == path && own.is_there())
            {
                self.expect(call, path, since);
            }
        }
    }

    /// Awaits these as well, however old they are.
    pub fn before_reading(&mut self, call: &str, read: &[String]) {
        read.iter().for_each(|path| self.expect(call, Path::new(path), SystemTime::UNIX_EPOCH));
    }

    fn expect(&mut self, call: &str, path: &Path, since: SystemTime) {
        if path.as_os_str().len() <= MOST_PATH_BYTES {
            push_recent(
                &mut self.awaited,
                Awaited { call: call.into(), path: path.into(), since },
                MOST_FILES,
            );
        }
    }

    pub fn after_call(&mut self, call: &str) {
        for Awaited { path, since, .. } in self.awaited.extract_if(.., |file| file.call == call) {
            // Many tools save a file by replacing it, and others change it in place.
            let is_same = |now: &Stamped| {
                self.files.iter().any(|own| own.path == now.path && own.born == now.born)
            };
            if let Some(now) = Stamped::now(&path).filter(|now| now.born >= since || is_same(now)) {
                self.files.retain(|own| own.path != path);
                push_recent(&mut self.files, now, MOST_FILES);
            }
        }
    }

    /// Those of the wanted ones that are still as the agent left them.
    pub fn paths(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let present = self.files.iter().filter(|own| is_wanted(&own.path) && own.is_there());
        present.map(|own| own.path.clone()).collect()
    }
}

impl Stamped {
    /// None for what is no plain file, and on a file system that does not keep the times.
    fn now(path: &Path) -> Option<Stamped> {
        let found = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Stamped {
            path: path.into(),
            born: found.created().ok()?,
            changed: Some(found.modified().ok()?),
        })
    }

    fn is_there(&self) -> bool {
        Stamped::now(&self.path).is_some_and(|now| {
            now.born == self.born && self.changed.is_none_or(|changed| now.changed == Some(changed))
        })
    }
}
