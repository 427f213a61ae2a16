//! Keeps compiled components on disk, since compiling takes hundreds of times longer than a decision.
//!
//! An entry is native code. A checksum at its end guards against damage, and [`Folder`] against
//! other users. A cache that cannot be used only costs time, and is reported as a [`CacheFault`].

#[cfg_attr(not(unix), path = "folder_elsewhere.rs")]
mod folder;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use memmap2::Mmap;
use wasmtime::Engine;
use wasmtime::component::Component;

use self::folder::Folder;
use crate::files::wait_for_lock;

/// Entries of 0.1.0 end in a plain `.cwasm`, and have no checksum.
const ENTRY_ENDING: &str = ".checked.cwasm";
/// A process that holds the lock for longer than this is taken to be stuck.
const LOCK_WAIT: Duration = Duration::from_secs(120);

/// What was wrong with the cache when a sandbox was made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CacheFault {
    /// An entry was not run, and a new one has taken its place.
    #[error("{} was not run, because {cause}. It has been compiled again", .file.display())]
    Replaced {
        /// The entry.
        file: PathBuf,
        /// What was wrong with it.
        cause: io::Error,
    },
    /// Nothing can be kept, so each new process compiles the component.
    #[error("the cache {} cannot be used, because {cause}, so each start takes seconds. {}", .folder.display(), remedy(.cause))]
    Unusable {
        /// The cache's folder.
        folder: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
}

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "Free some space on its disk"
        }
        _ => {
            "Name a new folder for the cache (the program reads TOOLGATE_CACHE_DIR), and it will be made private"
        }
    }
}

/// The component with these bytes, from the cache in `path` if it is there. `stem` starts with their digest.
pub fn compiled(
    engine: &Engine,
    bytes: &[u8],
    stem: &str,
    path: &Path,
) -> wasmtime::Result<(Component, Option<CacheFault>)> {
    let unusable = |cause| Some(CacheFault::Unusable { folder: path.into(), cause });
    let folder = match Folder::open(path) {
        Ok(folder) => folder,
        Err(cause) => return Ok((Component::new(engine, bytes)?, unusable(cause))),
    };
    let name = format!("{stem}{ENTRY_ENDING}");
    if let Ok(Some(component)) = load(engine, &folder, &name) {
        return Ok((component, None));
    }
    // Without the lock the work may be done twice, which does no harm.
    let turn = folder.lock_file(&format!("{stem}.lock"));
    turn.as_ref().map(|file| wait_for_lock(file, LOCK_WAIT)).ok();
    let flaw = match load(engine, &folder, &name) {
        Ok(Some(component)) => return Ok((component, None)),
        Ok(None) => None,
        Err(flaw) => Some(flaw),
    };
    let component = Component::new(engine, bytes)?;
    let fault = match save(&component.serialize()?, path, &name) {
        Ok(()) => flaw.map(|cause| CacheFault::Replaced { file: path.join(name), cause }),
        Err(error) => {
            unusable(io::Error::new(error.kind(), format!("writing to it fails: {error}")))
        }
    };
    Ok((component, fault))
}

/// None if there is no entry, or if it is for another version of wasmtime or another processor.
#[allow(unsafe_code)]
fn load(engine: &Engine, folder: &Folder, name: &str) -> io::Result<Option<Component>> {
    let Some(file) = folder.entry(name)? else { return Ok(None) };
    // SAFETY: no other user can write the file, and `save` replaces an entry rather than change it.
    let content = unsafe { Mmap::map(&file)? };
    let code = match content.split_last_chunk() {
        Some((code, sum)) if *sum == checksum(name, code) => code,
        _ => return Err(io::Error::other("it is damaged")),
    };
    // SAFETY: the file is this user's own, and the checksum shows that it holds what `save` wrote.
    let component = unsafe {
        // Mapping the code is quicker than copying it, but wasmtime can only map what has a path.
        match folder::path_of_open(&file) {
            Some(same_file) => Component::deserialize_file(engine, same_file),
            None => Component::deserialize(engine, code),
        }
    };
    Ok(component.ok())
}

/// The name counts too, so that one component's code never runs under another's name.
fn checksum(name: &str, code: &[u8]) -> [u8; 4] {
    let mut sum = crc32fast::Hasher::new();
    sum.update(name.as_bytes());
    sum.update(code);
    sum.finalize().to_le_bytes()
}

fn save(code: &[u8], folder: &Path, name: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    let file = draft.as_file_mut();
    file.write_all(code)?;
    file.write_all(&checksum(name, code))?;
    file.sync_all()?;
    draft.persist(folder.join(name))?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests;
