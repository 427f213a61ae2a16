//! The policy that holds on the user's own machine, and the files that make it up.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use toolgate::Source;

use super::Agent;
use super::worktrees::{claude_project_of, main_checkout_of};
use crate::files::is_present;
use crate::folders;
use crate::options::{Shared, source};

/// For a user with no policy file.
pub const DEFAULT_POLICY: &str = "extends = \"coding\"\n";
const REPOSITORY_POLICY: &str = ".toolgate.toml";

/// `--policy`, or else the user's policy file, or else `default_policy`; what the other flags name;
/// the user's notes; and the project's own policy, which can only tighten.
pub fn user_sources(
    shared: &Shared,
    default_policy: &str,
    project_root: Option<&Path>,
) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    if shared.policy.is_none() {
        let file = folders::policy_file()?;
        sources.push(if is_present(&file) {
            source("policy", &file)?
        } else {
            Source {
                kind: "policy".into(),
                name: "the default policy".into(),
                text: default_policy.into(),
            }
        });
    }
    sources.extend(shared.sources()?);
    let notes = folders::notes_file()?;
    if is_present(&notes) {
        sources.push(source("policy", &notes)?);
    }
    for file in project_root.map(repository_policies).unwrap_or_default() {
        // A cloned link could lead to a secret, which an error would quote, or to a file that the agent may edit.
        let metadata = fs::symlink_metadata(&file)
            .with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            metadata.is_file(),
            "{} must be a plain file, not a link or a folder",
            file.display()
        );
        let new = source("repository-policy", &file)?;
        // A committed policy is in a worktree and in its main checkout alike.
        if !sources.iter().any(|old| old.kind == new.kind && old.text == new.text) {
            sources.push(new);
        }
    }
    Ok(sources)
}

/// The files that hold at `root`. One that is not committed is missing from a worktree, so those of
/// the checkout that the worktree was made from hold there too.
fn repository_policies(root: &Path) -> Vec<PathBuf> {
    let mut folders = up_to_top(root);
    if let Some(top) = folders.last().cloned() {
        let below_top = root.strip_prefix(&top).unwrap_or(Path::new(""));
        let same_place = main_checkout_of(&top).map(|checkout| checkout.join(below_top));
        let origins = same_place.as_deref().into_iter().chain(claude_project_of(&top));
        folders.extend(origins.flat_map(up_to_top));
    }
    let files = folders.into_iter().map(|folder| folder.join(REPOSITORY_POLICY));
    files.filter(|file| is_present(file)).collect()
}

/// The folder and, where it lies inside a git repository, those above it up to the repository's top.
fn up_to_top(folder: &Path) -> Vec<PathBuf> {
    let folders = || folder.ancestors().take_while(|folder| folder.is_absolute());
    let levels = folders().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    folders().take(levels + 1).map(PathBuf::from).collect()
}

/// What no call may change, for `caller.gate_paths`: the gate's files and folders, this program, and the
/// settings that start it. People link these into a dotfiles repository, so a link's target is listed too.
pub fn gate_paths(shared: &Shared) -> Result<Vec<String>> {
    let own = [
        folders::config()?,
        folders::data()?,
        folders::cache()?,
        folders::policy_file()?,
        folders::notes_file()?,
    ];
    let named = [&shared.policy, &shared.manifest, &shared.profile, &shared.component]
        .into_iter()
        .flatten()
        .cloned();
    let program = env::current_exe().context("cannot find this program's own path")?;
    let settings = Agent::ALL.into_iter().filter_map(Agent::user_settings);

    let mut paths = Vec::new();
    for path in own.into_iter().chain(named).chain([program]).chain(settings) {
        let path = path::absolute(path)?;
        let target = fs::canonicalize(&path).ok().filter(|target| *target != path);
        paths.extend(
            [path].into_iter().chain(target).map(|path| path.to_string_lossy().into_owned()),
        );
    }
    Ok(paths)
}
