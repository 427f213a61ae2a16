//! Whether git's settings send a push to the branch of the same name, and to no other.

use std::env;
use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::path::interpolate;
use gix_config::{File, Source};

use super::repository::{Repository, git_folder, shared_folder};

/// The branch that a push writes: the one that it names, or else the one that is checked out.
/// `None` where a setting may send it elsewhere, or cannot be read.
pub fn pushed_branch(repository: &Repository, named: Option<&str>) -> Option<String> {
    let (branch, settings) = (named.or(repository.branch.as_deref())?, settings_of(repository)?);
    let is_among = |key: &str, values: &[&str]| {
        settings
            .string(key)
            .is_none_or(|value| values.iter().any(|one| value.eq_ignore_ascii_case(one.as_bytes())))
    };
    let mut remotes = settings.sections_by_name("remote").into_iter().flatten();
    let has_refspecs = remotes
        .any(|remote| remote.contains_value_name("push") || remote.contains_value_name("mirror"));
    let pushes_submodules = !is_among("push.recurseSubmodules", &["no", "false", "check"])
        || (settings.boolean("submodule.recurse").ok()? == Some(true)
            && repository.top.join(".gitmodules").exists());
    // In its usual mode git refuses a bare push to an upstream of another name, and names none for any other.
    let keeps_name = match named {
        Some(_) if is_among("push.default", &["simple", "current", "matching", "nothing"]) => true,
        _ => {
            is_among("push.default", &["simple", "current", "upstream", "tracking"])
                && settings
                    .string(format!("branch.{branch}.merge").as_str())
                    .is_none_or(|upstream| upstream == format!("refs/heads/{branch}"))
        }
    };
    (keeps_name && !has_refspecs && !pushes_submodules).then(|| branch.into())
}

/// The library's own search for the files would start git, to ask where it is installed.
fn settings_of(repository: &Repository) -> Option<File> {
    let (own, shared) = (git_folder(&repository.top)?, shared_folder(&repository.top)?);
    let outer = [Source::System, Source::Git, Source::User]
        .map(|source| source.storage_location(&mut |name| env::var_os(name)));
    let files =
        outer.into_iter().flatten().chain([shared.join("config"), own.join("config.worktree")]);
    let files =
        files.filter(|file| Path::is_file(file)).map(|file: PathBuf| Metadata::api().at(file));
    let home = env::home_dir();
    let branch = repository
        .branch
        .as_ref()
        .and_then(|name| gix_ref::FullName::try_from(format!("refs/heads/{name}")).ok());
    let includes = includes::Options::follow(
        interpolate::Context { home_dir: home.as_deref(), ..Default::default() },
        includes::conditional::Context {
            git_dir: Some(&own),
            branch_name: branch.as_ref().map(AsRef::as_ref),
        },
    );
    let options = init::Options { includes, lossy: true, ..Default::default() };
    let mut settings = File::from_paths_metadata(files, options).ok()?.unwrap_or_default();
    settings.append(File::from_env(options).ok()?.unwrap_or_default()).ok()?;
    Some(settings)
}
