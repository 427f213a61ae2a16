//! Writing files that others read at the same time.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
pub use toolgate_sandbox::files::create_private_folder;

/// Replaces a file in one step. A link to it, and its permissions, stay as they are.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = if is_present(path) { fs::canonicalize(path)? } else { path.into() };
        let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        if let Ok(old) = fs::metadata(&target) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Puts a copy of `original` at `path` in one step, so that a program there is never half written.
pub fn replace_with_copy(path: &Path, original: &Path) -> Result<()> {
    let copy = || -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        create_private_folder(folder)?;
        let draft = NamedTempFile::new_in(folder)?;
        fs::copy(original, &draft)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(())
    };
    copy().with_context(|| format!("cannot copy {} to {}", original.display(), path.display()))
}

/// Whether anything has this name, be it a broken link. Taking an unreadable policy for an absent one
/// would loosen the gate.
pub fn is_present(path: &Path) -> bool {
    let is_absent = |kind| matches!(kind, io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
    !path.symlink_metadata().is_err_and(|error| is_absent(error.kind()))
}

/// A path as it goes on a command line that may run in any folder.
pub fn path_word(path: &Path) -> Result<String> {
    let path = std::path::absolute(path)?;
    let text = path
        .to_str()
        .with_context(|| format!("the path {} is not valid Unicode", path.display()))?;
    Ok(if cfg!(windows) { text.replace('\\', "/") } else { text.into() })
}
