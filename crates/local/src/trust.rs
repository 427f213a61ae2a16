//! What the user has read and accepted of a file that others can write, such as one in a repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use toolgate_agents::files;

use crate::folders;

/// Whether the user has accepted exactly this text from this file. A mark that cannot be read is none.
pub fn holds(file: &Path, text: &str) -> bool {
    let mark = mark_of(file).ok().and_then(|mark| fs::read_to_string(mark).ok());
    mark.is_some_and(|mark| mark == digest(text.as_bytes()))
}

/// Accepts this text, in place of whatever was accepted from the file before.
pub fn give(file: &Path, text: &str) -> Result<()> {
    files::replace(&mark_of(file)?, &digest(text.as_bytes()))
}

pub fn withdraw(file: &Path) -> Result<()> {
    let mark = mark_of(file)?;
    if files::is_present(&mark) {
        fs::remove_file(&mark).with_context(|| format!("cannot remove {}", mark.display()))?;
    }
    Ok(())
}

fn mark_of(file: &Path) -> Result<PathBuf> {
    let file = fs::canonicalize(file).with_context(|| format!("cannot find {}", file.display()))?;
    Ok(folders::config()?.join("trusted").join(digest(file.as_os_str().as_encoded_bytes())))
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
