//! A service that has let a call wait in vain is left alone for a while, so that the next calls do not.

use std::fs;
use std::time::Duration;

use super::Link;

/// For so long, a policy that is pushed once the service is back goes unseen.
const PAUSE: Duration = Duration::from_secs(60);
const ENDING: &str = "hung";

impl Link {
    pub(super) fn has_just_hung(&self) -> bool {
        let age = || fs::metadata(self.file(ENDING).ok()?).ok()?.modified().ok()?.elapsed().ok();
        age().is_some_and(|age| age < PAUSE)
    }

    /// If this cannot be noted, the next call only waits again.
    pub(super) fn note_hang(&self) {
        self.file(ENDING).ok().and_then(|file| fs::write(file, " ").ok());
    }

    /// The next errand goes to the service, whatever became of the last.
    pub fn forget_hang(&self) {
        self.file(ENDING).ok().and_then(|file| fs::remove_file(file).ok());
    }
}
