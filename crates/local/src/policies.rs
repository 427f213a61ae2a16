//! The policy that holds on the user's own machine, and the files that make it up.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use toolgate_agents::Agent;
use toolgate_agents::files::is_present;
use toolgate_core::{REPOSITORY_POLICY, Source};
use toolgate_store::LaptopPolicy;

use crate::allow::Reach;
use crate::flags::{Flags, source};
use crate::laptop::{Link, key};
use crate::worktrees::{claude_project_of, main_checkout_of};
use crate::{extends, folders, team};

/// For a user with no policy file.
pub(crate) const DEFAULT_POLICY: &str = "extends = \"coding\"\n";

/// The user's policy, under the one that was last fetched from their service if they have joined one.
pub(crate) fn user_sources(
    flags: &Flags,
    default_policy: &str,
    project_root: Option<&Path>,
) -> Result<Vec<Source>> {
    let tenants = flags.server.as_deref().map(|address| Link::open(address)?.kept_policy());
    sources_under(tenants.transpose()?.as_ref(), flags, default_policy, project_root, None)
}

/// `server_tools` is the list of the MCP server that the door stands in front of.
pub(crate) fn sources_under(
    tenants: Option<&LaptopPolicy>,
    flags: &Flags,
    default_policy: &str,
    project_root: Option<&Path>,
    server_tools: Option<&str>,
) -> Result<Vec<Source>> {
    ensure!(
        tenants.is_none() || flags.component.is_none(),
        "--component would replace the gate that runs the service's policy: leave it out"
    );
    let mut own = own_sources(flags, tenants.map_or(default_policy, |_| ""), project_root)?;
    if let (Some(text), None) = (server_tools, &flags.manifest) {
        let name = "the server's tool list".into();
        own.push(Source { kind: "server-manifest".into(), name, text: text.into() });
    }
    let sources = match tenants {
        Some(policy) => tightening(policy, own),
        None => own,
    };
    Ok(sources.into_iter().chain(key::guard()?).collect())
}

/// The tenant's sources, and the user's own as kinds that can loosen nothing.
fn tightening(tenants: &LaptopPolicy, own: Vec<Source>) -> Vec<Source> {
    let lists_tools = tenants.sources.iter().any(|source| source.kind.ends_with("manifest"));
    let tighten = |source: Source| {
        let kind = match source.kind.as_str() {
            "policy" if source.text.is_empty() => return None,
            "policy" => "tightening-policy",
            "trusted-repository-policy" => "repository-policy",
            // A second list would add tools to the tenant's.
            "manifest" | "server-manifest" if lists_tools => return None,
            "manifest" => "server-manifest",
            restricting => restricting,
        };
        Some(Source { kind: kind.into(), ..source })
    };
    let tenants = tenants.sources.iter().cloned();
    tenants.chain(own.into_iter().filter_map(tighten)).collect()
}

/// `--policy`, or else the user's policy file, or else `default_policy`; what the other flags name;
/// the user's notes, and what they have allowed; and the project's own policy, which can only tighten
/// unless they trust it.
fn own_sources(
    flags: &Flags,
    default_policy: &str,
    project_root: Option<&Path>,
) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    if flags.policy.is_none() {
        let file = folders::policy_file()?;
        if is_present(&file) {
            sources = extends::sources(&file)?;
        } else {
            let (name, text) = ("the default policy".into(), default_policy.into());
            sources.push(Source { kind: "policy".into(), name, text });
        }
    }
    if flags.has_tested_judge() {
        // First, so that what the user's own policy says counts instead.
        let (name, text) = ("the judge's test".into(), "judge.open_calls = true".into());
        sources.insert(0, Source { kind: "policy".into(), name, text });
    }
    sources.extend(flags.sources()?);
    for file in added_files(project_root)?.iter().filter(|file| is_present(file)) {
        sources.push(source("policy", file)?);
    }
    let repository_files = project_root.map(repository_files).transpose()?.unwrap_or_default();
    for new in repository_files.into_iter().map(|(file, source)| team::as_trusted(&file, source)) {
        // A committed policy is in a worktree and in its main checkout alike.
        if !sources.iter().any(|old| old.kind == new.kind && old.text == new.text) {
            sources.push(new);
        }
    }
    Ok(sources)
}

/// The policies that `toolgate note` and `toolgate allow` write.
fn added_files(project_root: Option<&Path>) -> Result<Vec<PathBuf>> {
    let allowed = Reach::all_at(project_root).into_iter().map(|reach| reach.file());
    [folders::notes_file()].into_iter().chain(allowed).collect()
}

/// Each of the repository's policies that holds at `root`, as it is written.
pub(crate) fn repository_files(root: &Path) -> Result<Vec<(PathBuf, Source)>> {
    let read = |file: PathBuf| {
        // A cloned link could lead to a secret, which an error would quote, or to a file that the agent may edit.
        let name = file.display();
        let metadata =
            fs::symlink_metadata(&file).with_context(|| format!("cannot read {name}"))?;
        ensure!(metadata.is_file(), "{name} must be a plain file, not a link or a folder");
        source("repository-policy", &file).map(|source| (file, source))
    };
    repository_policies(root).into_iter().map(read).collect()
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
pub(crate) fn gate_paths(flags: &Flags) -> Result<Vec<String>> {
    let mut guarded = vec![folders::config()?, folders::data()?, folders::cache()?];
    guarded.extend([folders::policy_file()?, folders::notes_file()?, folders::allowed()?]);
    // A policy that cannot be read approves nothing, so it needs no guard.
    let policy = flags.policy.clone().map_or_else(folders::policy_file, Ok)?;
    guarded.extend(extends::files(&policy).unwrap_or_default());
    let allowed = fs::read_dir(folders::allowed()?).into_iter().flatten().flatten();
    let linked = allowed.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    guarded.extend(linked.map(|entry| entry.path()));
    let named = [&flags.policy, &flags.manifest, &flags.profile, &flags.component];
    guarded.extend(named.into_iter().flatten().cloned());
    guarded.push(env::current_exe().context("cannot find this program's own path")?);
    guarded.extend(Agent::ALL.into_iter().filter_map(Agent::user_settings));

    let mut paths = Vec::new();
    for path in guarded {
        let path = path::absolute(path)?;
        let target = fs::canonicalize(&path).ok().filter(|target| *target != path);
        paths.extend([path].iter().chain(&target).map(|path| path.to_string_lossy().into_owned()));
    }
    Ok(paths)
}
