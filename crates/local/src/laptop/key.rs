//! The key with which a laptop calls its service, and the rules that keep it from the agent.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use toml_edit::Value;
use toolgate_agents::files::{self, path_word};
use toolgate_core::Source;
use toolgate_session::Fingerprint;

use crate::api::key_in_environment;
use crate::flags::SERVER_KEY_VARIABLE;
use crate::{folders, input};

/// The variable's, or else the one that `install` has saved for this address.
pub(super) fn find(address: &str) -> Result<String> {
    if let Some(key) = key_in_environment() {
        return Ok(key);
    }
    let file = file_of(address)?;
    ensure!(
        files::is_present(&file),
        "there is no key for {address}: set {SERVER_KEY_VARIABLE}, and run \
         `toolgate install AGENT --server {address}` to save it"
    );
    Ok(input::read_text(&file)?.trim().into())
}

/// Saves the variable's key, if it has one, so that the agent need not be started with it.
pub fn save(address: &str) -> Result<()> {
    let Some(key) = key_in_environment() else { return Ok(()) };
    let folder = folders::service_keys()?;
    files::create_private_folder(&folder)
        .with_context(|| format!("cannot make {}", folder.display()))?;
    files::replace(&file_of(address)?, &key)
}

fn file_of(address: &str) -> Result<PathBuf> {
    Ok(folders::service_keys()?.join(file_stem(&[address]) + ".key"))
}

pub(super) fn file_stem(parts: &[&str]) -> String {
    Fingerprint::of(parts).as_str().into()
}

/// Denies every call that names a saved key or, while it is set, the variable. It holds for all of
/// the user's agents, whether or not they have joined.
pub fn guard() -> Result<Option<Source>> {
    let folder = folders::service_keys()?;
    let mut conditions = Vec::new();
    if files::is_present(&folder) {
        let names = [fs::canonicalize(&folder).unwrap_or_else(|_| folder.clone()), folder];
        let globs = names.iter().map(|name| Ok(path_word(name)? + "/**"));
        conditions.push(format!("paths = {}", globs.collect::<Result<Value>>()?));
    }
    if key_in_environment().is_some() {
        conditions.push(format!("params.command = '*{SERVER_KEY_VARIABLE}*'"));
        conditions.push("commands = ['env', 'printenv', 'set', 'export', 'export -p']".into());
        conditions.push("paths = '/proc/**/environ'".into());
    }
    let rule = |condition: &String| {
        format!(
            "[[rule]]\naction = 'deny'\n{condition}\nreason = 'It could show the key of the service.'\n"
        )
    };
    let (name, text) =
        ("the guard of the service's key".into(), conditions.iter().map(rule).collect());
    Ok((!conditions.is_empty()).then(|| Source { kind: "policy".into(), name, text }))
}
