//! The file that an installed hook starts.

use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use toolgate_agents::files;

use crate::folders;

/// This program, or a copy of it if npm installed it. npm clears npx's cache, a version manager
/// replaces the global packages, and an agent may write to a project's own.
pub fn lasting() -> Result<PathBuf> {
    let this = this()?;
    if !this.iter().any(|folder| folder == "node_modules") {
        return Ok(this);
    }
    let copy = copy()?;
    if !is_same_as_this(&copy) {
        files::replace_with_copy(&copy, &this)?;
    }
    Ok(copy)
}

/// Whether this is the copy, and an upgrade has left it behind.
pub fn is_stale(program: &Path) -> bool {
    copy().is_ok_and(|copy| copy == program) && !is_same_as_this(program)
}

/// Whether this is the running program, or the copy that `install` makes.
pub fn is_this(program: &Path) -> bool {
    [this(), copy()].into_iter().flatten().any(|ours| ours == program)
}

fn is_same_as_this(program: &Path) -> bool {
    let read = || anyhow::Ok(fs::read(program)? == fs::read(this()?)?);
    read().unwrap_or(false)
}

fn this() -> Result<PathBuf> {
    env::current_exe().context("cannot find this program's own path")
}

fn copy() -> Result<PathBuf> {
    Ok(folders::data()?.join("bin/toolgate").with_extension(EXE_EXTENSION))
}
