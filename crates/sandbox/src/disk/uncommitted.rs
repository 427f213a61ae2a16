//! Changes to tracked files, from git's own files. Nothing is run: no hook, filter or monitor.

use std::fs;
use std::path::{Path, PathBuf};

use gix_index::entry::{Flags, Mode, Stat, stat};
use gix_index::{Entry, State, hash};
use gix_object::FindExt;
use gix_ref::file::ReferenceExt;

use super::Disk;
use super::links::is_absence;
use super::repository::{git_folder, shared_folder};
use super::tracked::index_of;

const HASH: hash::Kind = hash::Kind::Sha1;
/// A larger file whose times have changed is not read.
const MOST_HASHED_BYTES: u64 = 32 << 20;

impl Disk {
    /// A file whose change is staged, or else one that differs from the index.
    pub(super) fn uncommitted_in(&mut self, top: &Path) -> Option<Option<PathBuf>> {
        let index = index_of(top)?;
        let staged =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| is_staged(top, &index)));
        if staged.ok()?? {
            return Some(Some(top.into()));
        }
        for entry in index.entries() {
            self.visit()?;
            let file = top.join(std::str::from_utf8(entry.path(&index)).ok()?);
            let is_changed = match entry.mode {
                _ if entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID) => false,
                Mode::COMMIT if !file.join(".git").exists() => false,
                Mode::COMMIT => {
                    head_of(&file)? != Some(entry.id) || self.uncommitted_in(&file)?.is_some()
                }
                _ => differs(&file, entry, &index)?,
            };
            if is_changed {
                return Some(Some(file));
            }
        }
        Some(None)
    }
}

/// `Some(None)` before the first commit.
fn head_of(top: &Path) -> Option<Option<hash::ObjectId>> {
    let (own, shared) = (git_folder(top)?, shared_folder(top)?);
    let objects = gix_odb::at(shared.join("objects"), HASH).ok()?;
    let references = gix_ref::file::Store::for_linked_worktree(own, shared, HASH);
    let mut head = references.find("HEAD").ok()?;
    if let Some(branch) = head.target.try_name()
        && references.try_find(branch).ok()?.is_none()
    {
        return Some(None);
    }
    head.peel_to_id(&references, &objects).ok().map(Some)
}

fn is_staged(top: &Path, index: &State) -> Option<bool> {
    let Some(commit) = head_of(top)? else { return Some(!index.entries().is_empty()) };
    let objects = gix_odb::at(shared_folder(top)?.join("objects"), HASH).ok()?;
    let tree = objects.find_commit(&commit, &mut Vec::new()).ok()?.tree();
    // The index keeps the id of its own tree until something is staged.
    if index.tree().is_some_and(|own| own.num_entries.is_some() && own.id == tree) {
        return Some(false);
    }
    let committed = State::from_tree(&tree, &objects, Default::default()).ok()?;
    let listing = |state: &State| -> Vec<_> {
        state
            .entries()
            .iter()
            .map(|entry| (entry.path(state).to_owned(), entry.id, entry.mode))
            .collect()
    };
    Some(listing(&committed) != listing(index))
}

/// With no filter run, a file that only a filter would turn back into its blob counts as changed.
fn differs(file: &Path, entry: &Entry, index: &State) -> Option<bool> {
    let found = match gix_index::fs::Metadata::from_path_no_follow(file) {
        Ok(found) => found,
        Err(error) => return is_absence(&error).then_some(true),
    };
    if entry.mode.change_to_match_fs(&found, cfg!(unix), cfg!(unix)).is_some() {
        return Some(true);
    }
    let options = stat::Options::default();
    let is_untouched = Stat::from_fs(&found).ok()?.matches(&entry.stat, options)
        && !entry.stat.is_racy(index.timestamp(), options);
    if is_untouched {
        return Some(false);
    }
    let bytes = if found.is_symlink() {
        fs::read_link(file).ok()?.into_os_string().into_encoded_bytes()
    } else {
        (found.is_file() && found.len() <= MOST_HASHED_BYTES).then(|| fs::read(file).ok())??
    };
    Some(gix_object::compute_hash(HASH, gix_object::Kind::Blob, &bytes).ok()? != entry.id)
}
