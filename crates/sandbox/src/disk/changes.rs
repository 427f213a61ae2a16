//! The files whose lines `git diff` or `git log -p` would show.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gix_index::hash::ObjectId;

use super::Disk;
use super::history::History;
use super::names::Names;
use super::repository::git_name;
use super::tracked::holds;

/// A comparison of the trees of one repository.
struct Comparison<'c> {
    history: History,
    /// Only what lies at or below this counts.
    inside: String,
    top: &'c Path,
    names: &'c Names,
    found: BTreeSet<PathBuf>,
}

impl Disk {
    pub(super) fn diff(
        &mut self,
        top: &Path,
        path: &Path,
        names: &Names,
        operands: &[String],
    ) -> Option<Vec<PathBuf>> {
        let revisions = revisions_among(operands, top, path);
        let (old, new, with_work_tree) = match revisions.as_slice() {
            [] => return self.uncommitted_named(top, path, names),
            [range] if range.contains("...") => {
                return self.log(top, path, names, &[range.replace("...", "..")]);
            }
            [one] => {
                one.split_once("..").map_or((&**one, "HEAD", true), |(old, new)| (old, new, false))
            }
            [old, new] => (&**old, &**new, false),
            _ => return None,
        };
        let mut comparison = Comparison::new(top, path, names)?;
        let [old, new] = [old, new].map(|revision| comparison.history.commit_at(revision));
        comparison.add_commits(self, Some(old?), new?)?;
        if with_work_tree {
            comparison.found.extend(self.uncommitted_named(top, path, names)?);
        }
        Some(comparison.found.into_iter().collect())
    }

    pub(super) fn log(
        &mut self,
        top: &Path,
        path: &Path,
        names: &Names,
        operands: &[String],
    ) -> Option<Vec<PathBuf>> {
        let mut revisions = revisions_among(operands, top, path);
        if revisions.iter().all(|one| one.starts_with("--max-count=")) {
            revisions.push("HEAD".into());
        }
        let mut comparison = Comparison::new(top, path, names)?;
        for commit in comparison.history.commits(&revisions)? {
            comparison.add_commits(self, commit.parent_ids.first().copied(), commit.id)?;
        }
        Some(comparison.found.into_iter().collect())
    }
}

/// Git takes an operand that names a file, and no commit, for that file.
fn revisions_among(operands: &[String], top: &Path, folder: &Path) -> Vec<String> {
    let history = LazyCell::new(|| History::of(top));
    let is_commit = |name: &str| history.as_ref().and_then(|it| it.commit_at(name)).is_some();
    let is_revision = |operand: &&String| !folder.join(operand).exists() || is_commit(operand);
    operands.iter().filter(is_revision).cloned().collect()
}

impl<'c> Comparison<'c> {
    fn new(top: &'c Path, path: &Path, names: &'c Names) -> Option<Self> {
        let (history, inside) = (History::of(top)?, git_name(top, path)?);
        Some(Comparison { history, inside, top, names, found: BTreeSet::new() })
    }

    fn add_commits(&mut self, disk: &mut Disk, old: Option<ObjectId>, new: ObjectId) -> Option<()> {
        let old = old.map_or(Some(None), |old| self.history.tree_of(&old).map(Some))?;
        let mut open = vec![(self.top.to_owned(), [old, Some(self.history.tree_of(&new)?)])];
        while let Some((folder, trees)) = open.pop() {
            let [old, new] = trees.map(|tree| self.history.entries(tree));
            let (old, new) = (old?, new?);
            for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
                let sides = [old.get(name), new.get(name)];
                if sides[0] == sides[1] {
                    continue;
                }
                disk.pass_by(1)?;
                let entry = folder.join(name);
                let trees =
                    sides.map(|side| side.filter(|(_, is_tree)| *is_tree).map(|(id, _)| *id));
                let (inside, path) = (self.inside.as_bytes(), git_name(self.top, &entry)?);
                let is_inside = holds(inside, path.as_bytes());
                if is_inside
                    && sides.into_iter().flatten().any(|(_, is_tree)| !is_tree)
                    && self.names.hold_step_of(&path)
                {
                    self.found.insert(entry.clone());
                }
                if trees != [None, None] && (is_inside || holds(path.as_bytes(), inside)) {
                    open.push((entry, trees));
                }
            }
        }
        Some(())
    }
}
