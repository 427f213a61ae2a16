//! What git could not bring back, from its own files. Nothing is run: no hook, filter or monitor.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_index::entry::{Flags, Mode, Stat, stat};
use gix_index::hash::ObjectId;
use gix_index::{Entry, State};

use super::Disk;
use super::history::{HASH, History};
use super::ignored::Ignores;
use super::links::is_absence;
use super::names::Names;
use super::repository::{git_name, repository_of};
use super::tracked::named_in;

/// Whoever asks has seen enough by then.
const MOST_UNSAVED: usize = 256;
/// A larger file whose times have changed is not read.
const MOST_HASHED_BYTES: u64 = 32 << 20;

impl Disk {
    /// The files of the last commit, as an index. It is the index itself if nothing is staged.
    fn committed(&mut self, top: &Path) -> Option<Rc<gix_index::File>> {
        let index = self.index(top)?;
        let read = || {
            let history = History::of(top)?;
            let tree = match history.head()? {
                Some(commit) => history.tree_of(&commit)?,
                None => HASH.empty_tree(),
            };
            // The index keeps the id of its own tree until something is staged.
            if index.tree().is_some_and(|own| own.num_entries.is_some() && own.id == tree) {
                return Some(index.clone());
            }
            let files = State::from_tree(&tree, &history.objects, Default::default()).ok()?;
            Some(Rc::new(gix_index::File::from_state(files, PathBuf::new())))
        };
        let read = || std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)).ok()?;
        self.commits.entry(top.into()).or_insert_with(read).clone()
    }

    /// A file whose change is staged, or else one that differs from the index.
    pub(super) fn uncommitted_in(&mut self, top: &Path) -> Option<Option<PathBuf>> {
        let (index, committed) = (self.index(top)?, self.committed(top)?);
        if !listing(&committed).eq(listing(&index)) {
            return Some(Some(top.into()));
        }
        for entry in index.entries() {
            self.visit()?;
            let file = top.join(str::from_utf8(entry.path(&index)).ok()?);
            let is_changed = match entry.mode {
                _ if entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID) => false,
                Mode::COMMIT if !file.join(".git").exists() => false,
                Mode::COMMIT => {
                    History::of(&file)?.head()? != Some(entry.id)
                        || self.uncommitted_in(&file)?.is_some()
                }
                _ => differs(&file, entry, &index)?,
            };
            if is_changed {
                return Some(Some(file));
            }
        }
        Some(None)
    }

    /// The files of these names that the index or the last commit has, and that are not as committed.
    pub(super) fn uncommitted_named(
        &mut self,
        top: &Path,
        path: &Path,
        names: &Names,
    ) -> Option<Vec<PathBuf>> {
        let (inside, index, committed) =
            (git_name(top, path)?, self.index(top)?, self.committed(top)?);
        let mut files: BTreeSet<_> = named_in(&index, &inside, names).collect();
        if !Rc::ptr_eq(&index, &committed) {
            files.extend(named_in(&committed, &inside, names));
        }
        let files = files.into_iter().map(|file| top.join(file));
        Some(files.filter(|file| !self.is_as_committed(top, file)).collect())
    }

    fn is_as_committed(&mut self, top: &Path, file: &Path) -> bool {
        let mut is_sure = || {
            let (name, index) = (git_name(top, file)?, self.index(top)?);
            let entry = index.entry_by_path(name.as_str().into())?;
            let is_same = !differs(file, entry, &index)?;
            Some(
                is_same && self.committed(top)?.entry_by_path(name.as_str().into())?.id == entry.id,
            )
        };
        is_sure() == Some(true)
    }

    /// The file itself, if it holds anything that is not as committed.
    pub(super) fn unsaved_file(&mut self, file: PathBuf) -> Option<Option<PathBuf>> {
        let has_text = match file.metadata() {
            Ok(found) => found.is_file() && found.len() > 0,
            Err(error) => return is_absence(&error).then_some(None),
        };
        let is_unsaved = has_text
            && !repository_of(&file).is_some_and(|found| self.is_as_committed(&found.top, &file));
        Some(is_unsaved.then_some(file))
    }

    /// A repository, and an ignored folder with no tracked file in it, stand for all that they hold.
    pub(super) fn unsaved_in(&mut self, path: PathBuf) -> Option<Vec<PathBuf>> {
        if let Err(error) = path.symlink_metadata() {
            return is_absence(&error).then(Vec::new);
        }
        let Some(top) = repository_of(&path).map(|found| found.top) else {
            return Some(vec![path]);
        };
        let (mut ignores, index) = (Ignores::above(&path)?, self.index(&top)?);
        let is_start_ignored = path.ancestors().any(|one| ignores.hold(one, one.is_dir()));
        let (mut found, mut open) = (Vec::new(), vec![path]);
        while let Some(path) = open.pop() {
            if !path.symlink_metadata().ok()?.is_dir() {
                found.extend((!self.is_as_committed(&top, &path)).then_some(path));
                (found.len() <= MOST_UNSAVED).then_some(())?;
                continue;
            }
            let is_untracked = index
                .prefixed_entries(format!("{}/", git_name(&top, &path)?).as_str().into())
                .is_none();
            let is_ignored = is_untracked && (is_start_ignored || ignores.hold(&path, true));
            if path.join(".git").exists() || (is_ignored && path.read_dir().ok()?.next().is_some())
            {
                found.push(path);
            } else {
                ignores.enter(&path)?;
                open.extend(self.entries_of(&path)?.iter().map(|entry| entry.path()));
            }
        }
        Some(found)
    }
}

fn listing(files: &State) -> impl Iterator<Item = (&[u8], ObjectId, Mode)> {
    files.entries().iter().map(move |entry| (&**entry.path(files), entry.id, entry.mode))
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
