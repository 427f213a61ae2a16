//! The files that git tracks, from its index alone. Nothing is run.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_index::decode::Options;
use gix_index::{File, State, hash};

use super::Disk;
use super::names::Names;
use super::repository::{git_folder, git_name, shared_folder};
use super::text::small_file;

/// Enough for half a million files.
const MOST_INDEX_BYTES: usize = 64 << 20;

impl Disk {
    pub(super) fn index(&mut self, top: &Path) -> Option<Rc<File>> {
        self.indexes.entry(top.into()).or_insert_with(|| index_of(top).map(Rc::new)).clone()
    }

    /// A tracked file at or below `path`, in any letter case, or a submodule that holds the path.
    pub(super) fn tracked_file_in(&mut self, top: &Path, path: &Path) -> Option<Option<PathBuf>> {
        let (inside, index) = (git_name(top, path)?, self.index(top)?);
        let mut tracked = index.entries().iter().map(|entry| entry.path(&index));
        let found =
            tracked.find(|file| holds(inside.as_bytes(), file) || holds(file, inside.as_bytes()));
        Some(found.map(|file| top.join(file.to_string())))
    }

    pub(super) fn tracked_named(
        &mut self,
        top: &Path,
        path: &Path,
        names: &Names,
    ) -> Option<Vec<PathBuf>> {
        let (inside, index) = (git_name(top, path)?, self.index(top)?);
        Some(named_in(&index, &inside, names).map(|file| top.join(file)).collect())
    }
}

/// The files at or below `folder` that have one of the names, or lie in a folder that has.
pub(super) fn named_in<'i>(
    index: &'i State,
    folder: &str,
    names: &Names,
) -> impl Iterator<Item = &'i str> {
    let files = index.entries().iter().filter_map(|entry| str::from_utf8(entry.path(index)).ok());
    files.filter(|file| holds(folder.as_bytes(), file.as_bytes()) && names.hold_step_of(file))
}

/// In any letter case. A sparse index lists a whole folder, with a slash at its end.
pub(super) fn holds(folder: &[u8], path: &[u8]) -> bool {
    let folder = folder.strip_suffix(b"/").unwrap_or(folder);
    let Some((start, rest)) = path.split_at_checked(folder.len()) else { return false };
    folder.is_empty() || (matches!(rest, [] | [b'/', ..]) && start.eq_ignore_ascii_case(folder))
}

fn index_of(top: &Path) -> Option<File> {
    let settings = small_file(&shared_folder(top)?.join("config"))?.unwrap_or_default();
    // Longer ids would be misread.
    if String::from_utf8_lossy(&settings).to_lowercase().contains("sha256") {
        return None;
    }
    let file = git_folder(top)?.join("index");
    if file.metadata().is_ok_and(|found| !found.is_file() || found.len() > MOST_INDEX_BYTES as u64)
    {
        return None;
    }
    let options = Options {
        thread_limit: Some(1),
        alloc_limit_bytes: Some(MOST_INDEX_BYTES),
        ..Options::default()
    };
    // Checking its hash would double the time.
    let read = || File::at_or_default(&file, hash::Kind::Sha1, true, options).ok();
    std::panic::catch_unwind(read).ok()?
}
