//! Where the user's files are: the XDG folders, or all under `TOOLGATE_HOME`.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

const HOME_VARIABLE: &str = "TOOLGATE_HOME";
pub const DATABASE_VARIABLE: &str = "TOOLGATE_DATABASE";
const CACHE_VARIABLE: &str = "TOOLGATE_CACHE_DIR";

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn folder(under_toolgate_home: &str, xdg_variable: &str, under_home: &str) -> Result<PathBuf> {
    if let Some(home) = variable(HOME_VARIABLE) {
        return Ok(std::path::absolute(home)?.join(under_toolgate_home));
    }
    // A relative one would lead into whatever project the agent works in.
    let base = variable(xdg_variable).filter(|path| path.is_absolute());
    let base = base.or_else(|| {
        env::home_dir()
            .filter(|home| home.is_absolute())
            .map(|home| home.join(under_home).components().collect())
    });
    Ok(base.context("cannot find the home folder: set TOOLGATE_HOME")?.join("toolgate"))
}

/// The variables of toolgate's own that move its folders now. No hook's command line carries them.
pub fn variables_in_force() -> Vec<&'static str> {
    [HOME_VARIABLE, CACHE_VARIABLE].into_iter().filter(|name| variable(name).is_some()).collect()
}

pub fn config() -> Result<PathBuf> {
    folder("config", "XDG_CONFIG_HOME", ".config")
}

pub(crate) fn data() -> Result<PathBuf> {
    folder("data", "XDG_DATA_HOME", ".local/share")
}

pub fn cache() -> Result<PathBuf> {
    match variable(CACHE_VARIABLE) {
        Some(chosen) => Ok(std::path::absolute(chosen)?),
        None => folder("cache", "XDG_CACHE_HOME", ".cache"),
    }
}

pub fn policy_file() -> Result<PathBuf> {
    Ok(config()?.join("policy.toml"))
}

pub(crate) fn notes_file() -> Result<PathBuf> {
    Ok(config()?.join("notes.toml"))
}

/// The folder of the rules that `toolgate allow` writes.
pub(crate) fn allowed() -> Result<PathBuf> {
    Ok(config()?.join("allowed"))
}

/// The folder of the keys that `toolgate install --server` keeps.
pub(crate) fn service_keys() -> Result<PathBuf> {
    Ok(config()?.join("service-keys"))
}

pub fn store_file() -> Result<PathBuf> {
    Ok(data()?.join("store.db"))
}

/// Where a service that has no terminal leaves its first key.
pub fn operator_key_file() -> Result<PathBuf> {
    Ok(service_keys()?.join("operator.key"))
}

/// What to tell a user who has named a database, which no door on their own machine writes to.
pub fn unheeded_database() -> Option<String> {
    let (named, own) = (variable(DATABASE_VARIABLE)?, store_file().ok()?);
    (std::path::absolute(named).ok()? != own).then(|| {
        format!(
            "{DATABASE_VARIABLE} is for the service and for reading a log. Hooks and the MCP gate \
             write to {}. To reach a service's log and inbox, give them --server.",
            own.display()
        )
    })
}
