//! The text of a small file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use regex_lite::Regex;

use super::Disk;
use super::links::is_absence;

const MOST_BYTES: u64 = 256 << 10;

impl Disk {
    /// `Some(None)` if there is no such file. The core has checked this path and no other, so no link is followed.
    pub(super) fn text_of(&mut self, path: &Path) -> Option<Option<String>> {
        self.visit().filter(|()| !path.ancestors().any(Path::is_symlink))?;
        small_file(path)?.map_or(Some(None), |bytes| String::from_utf8(bytes).ok().map(Some))
    }
}

/// Whether a line of the file matches. `None` if it cannot be read.
pub fn has_line(file: &Path, line: &Regex) -> Option<bool> {
    let bytes = small_file(file)?.unwrap_or_default();
    Some(String::from_utf8_lossy(&bytes).lines().any(|one| line.is_match(one)))
}

/// `Some(None)` if nothing is there, and `None` for a link, a device, a pipe or a large file.
pub fn small_file(path: &Path) -> Option<Option<Vec<u8>>> {
    match path.symlink_metadata() {
        Ok(found) if found.is_file() && found.len() <= MOST_BYTES => {
            let mut bytes = Vec::new();
            File::open(path).ok()?.take(MOST_BYTES + 1).read_to_end(&mut bytes).ok()?;
            (bytes.len() as u64 <= MOST_BYTES).then_some(Some(bytes))
        }
        Ok(_) => None,
        Err(error) => is_absence(&error).then_some(None),
    }
}
