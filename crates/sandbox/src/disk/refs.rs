//! A repository's branches.

use std::path::{Path, PathBuf};

use gix_index::hash::Kind;

use super::repository::{git_folder, shared_folder};

pub fn default_branches(top: &Path) -> Option<Vec<PathBuf>> {
    let shared = shared_folder(top)?;
    let refs =
        gix_ref::file::Store::for_linked_worktree(git_folder(top)?, shared.clone(), Kind::Sha1);
    let remotes = shared.join("refs/remotes").read_dir().into_iter().flatten().flatten();
    let default_of = |remote: std::fs::DirEntry| {
        let folder = format!("refs/remotes/{}/", remote.file_name().to_str()?);
        let head = refs.try_find_loose(format!("{folder}HEAD").as_str()).ok()??;
        Some(head.target.try_name()?.to_string().strip_prefix(&folder)?.into())
    };
    let stated: Vec<PathBuf> = remotes.filter_map(default_of).collect();
    let exists = |name: &&str| refs.find(*name).is_ok();
    let usual = ["main", "master", "trunk"].into_iter().filter(exists).map(PathBuf::from);
    Some(if stated.is_empty() { usual.collect() } else { stated })
}
