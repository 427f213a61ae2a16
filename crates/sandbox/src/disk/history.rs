//! A repository's branches and commits, from git's own files. Nothing is run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gix_index::hash::{self, ObjectId};
use gix_object::FindExt;
use gix_ref::file::ReferenceExt;
use gix_traverse::commit::simple::{CommitTimeOrder, Sorting};
use gix_traverse::commit::{Info, Simple};

use super::repository::{git_folder, shared_folder};

pub const HASH: hash::Kind = hash::Kind::Sha1;
const MOST_COMMITS: usize = 1000;
const MOST_REFS: usize = 5000;

pub struct History {
    pub objects: gix_odb::Handle,
    refs: gix_ref::file::Store,
}

impl History {
    pub fn of(top: &Path) -> Option<History> {
        let (own, shared) = (git_folder(top)?, shared_folder(top)?);
        let objects = gix_odb::at(shared.join("objects"), HASH).ok()?;
        Some(History {
            objects,
            refs: gix_ref::file::Store::for_linked_worktree(own, shared, HASH),
        })
    }

    /// `Some(None)` before the first commit.
    pub fn head(&self) -> Option<Option<ObjectId>> {
        if let Some(branch) = self.refs.find("HEAD").ok()?.target.try_name()
            && self.refs.try_find(branch).ok()?.is_none()
        {
            return Some(None);
        }
        self.commit_named("HEAD").map(Some)
    }

    fn commit_named(&self, name: &str) -> Option<ObjectId> {
        match self.refs.try_find(if matches!(name, "" | "@") { "HEAD" } else { name }).ok()? {
            Some(mut found) => found.peel_to_id(&self.refs, &self.objects).ok(),
            None => {
                self.objects.lookup_prefix(hash::Prefix::from_hex(name).ok()?, None).ok()??.ok()
            }
        }
    }

    /// For a name or an id, with any steps such as `~2` and `^` after it.
    pub fn commit_at(&self, revision: &str) -> Option<ObjectId> {
        let mut pieces = revision.split(['~', '^']);
        let mut commit = self.commit_named(pieces.next()?)?;
        for (sign, count) in revision.matches(['~', '^']).zip(pieces) {
            let count = if count.is_empty() { 1 } else { count.parse().ok()? };
            let (steps, parent) = if sign == "~" { (count, 1) } else { (count.min(1), count) };
            (steps <= MOST_COMMITS).then_some(())?;
            for _ in 0..steps {
                let mut bytes = Vec::new();
                let found = self.objects.find_commit(&commit, &mut bytes).ok()?;
                commit = found.parents().nth(parent - 1)?;
            }
        }
        Some(commit)
    }

    pub fn tree_of(&self, commit: &ObjectId) -> Option<ObjectId> {
        Some(self.objects.find_commit(commit, &mut Vec::new()).ok()?.tree())
    }

    fn refs_in(&self, folder: &str) -> Option<Vec<gix_ref::Reference>> {
        let refs = self.refs.iter().ok()?;
        let all = refs.prefixed(folder.try_into().ok()?).ok()?.take(MOST_REFS + 1);
        all.collect::<Result<Vec<_>, _>>().ok().filter(|all| all.len() <= MOST_REFS)
    }

    fn tips(&self, revision: &str) -> Option<Vec<ObjectId>> {
        let folder = match revision {
            "--remotes" => "refs/remotes/",
            "--all" => "refs/",
            one => return Some(vec![self.commit_at(one)?]),
        };
        let tip = |mut one: gix_ref::Reference| one.peel_to_id(&self.refs, &self.objects).ok();
        Some(self.refs_in(folder)?.into_iter().filter_map(tip).collect())
    }

    /// What `git rev-list` prints for these arguments. None for too many, or for other arguments
    /// than those that [`toolgate_core::Sought::revisions`] names.
    pub fn commits(&self, arguments: &[String]) -> Option<Vec<Info>> {
        let (mut shown, mut hidden, mut most) = (Vec::new(), Vec::new(), usize::MAX);
        for argument in arguments {
            if let Some(count) = argument.strip_prefix("--max-count=") {
                most = count.parse().ok()?;
            } else if let Some(revision) = argument.strip_prefix('^') {
                hidden.extend(self.tips(revision)?);
            } else if let Some((from, to)) = argument.split_once("..") {
                hidden.push(self.commit_at(from)?);
                shown.push(self.commit_at(to)?);
            } else {
                shown.extend(self.tips(argument)?);
            }
        }
        let order = Sorting::ByCommitTime(CommitTimeOrder::NewestFirst);
        let walk = Simple::new(shown, &self.objects).sorting(order).ok()?.hide(hidden).ok()?;
        let found = walk.take(most.min(MOST_COMMITS + 1)).collect::<Result<Vec<_>, _>>();
        found.ok().filter(|found| found.len() <= MOST_COMMITS)
    }

    /// The entries of a tree by their names, each with its id and whether it is a tree too.
    pub fn entries(&self, tree: Option<ObjectId>) -> Option<BTreeMap<String, (ObjectId, bool)>> {
        let (Some(tree), mut bytes) = (tree, Vec::new()) else { return Some(BTreeMap::new()) };
        let entries = self.objects.find_tree(&tree, &mut bytes).ok()?.entries.into_iter();
        Some(
            entries
                .map(|one| (one.filename.to_string(), (one.oid.into(), one.mode.is_tree())))
                .collect(),
        )
    }

    pub fn default_branches(&self) -> Option<Vec<PathBuf>> {
        let default_of = |one: gix_ref::Reference| {
            let (name, target) = (one.name.to_string(), one.target.try_name()?.to_string());
            Some(target.strip_prefix(name.strip_suffix("HEAD")?)?.into())
        };
        let stated: Vec<_> =
            self.refs_in("refs/remotes/")?.into_iter().filter_map(default_of).collect();
        let exists = |name: &&str| self.refs.find(*name).is_ok();
        let usual = ["main", "master", "trunk"].into_iter().filter(exists).map(PathBuf::from);
        Some(if stated.is_empty() { usual.collect() } else { stated })
    }
}
