//! The file in which the hooks of one conversation keep it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use toolgate_agents::files;

use super::Memory;
use crate::{folders, locks};

const VERSION: u32 = 2;
const MOST_FILE_BYTES: u64 = 1 << 20;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    memory: Memory,
}

/// Changes a stored conversation under its lock.
pub(super) fn update<T>(name: &str, change: impl FnOnce(&mut Memory) -> T) -> Result<T> {
    let folder = folder()?;
    let path = folder.join(format!("{name}.json"));
    update_file(&folder, &path, change).with_context(|| format!("cannot update {}", path.display()))
}

/// The folder of the conversations, if a hook could start one there. The error names the way out.
pub(crate) fn check_folder() -> Result<PathBuf> {
    let folder = folder()?;
    let write = || locks::wait_for_lock(draft(&folder)?.as_file());
    write().with_context(|| {
        format!(
            "hooks block every call while they cannot write in {}. Make room on its disk, or remove \
             it: it holds no records, and the next hook makes it again",
            folder.display()
        )
    })?;
    Ok(folder)
}

fn folder() -> Result<PathBuf> {
    Ok(folders::data()?.join("conversations"))
}

fn update_file<T>(
    folder: &Path,
    path: &Path,
    change: impl FnOnce(&mut Memory) -> T,
) -> io::Result<T> {
    let open = || File::options().read(true).write(true).open(path);
    let file = match open() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create(folder, path)?;
            open()?
        }
        opened => opened?,
    };
    locks::wait_for_lock(&file)?;
    let mut old = Vec::new();
    (&file).take(MOST_FILE_BYTES).read_to_end(&mut old)?;
    let mut memory = match serde_json::from_slice::<Stored>(&old) {
        Ok(Stored { version: VERSION, memory }) => memory,
        // Format 1 has the gate's state among its own keys, where the gate finds it.
        Ok(Stored { version: 1, mut memory }) => {
            memory.state = String::from_utf8_lossy(&old).into();
            memory
        }
        _ => Memory::after_loss(),
    };
    let returned = change(&mut memory);
    overwrite(&file, old.len(), text_of(memory)?)?;
    Ok(returned)
}

/// The file appears whole, so one that is empty or cut short is known to be damaged.
fn create(folder: &Path, path: &Path) -> io::Result<()> {
    prune(folder);
    match draft(folder)?.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

/// A private file with an empty conversation in it.
fn draft(folder: &Path) -> io::Result<NamedTempFile> {
    files::create_private_folder(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(&text_of(Memory::default())?)?;
    Ok(draft)
}

/// Leaves the old text or the new one, each with spaces after it. Room is made first, so a full disk
/// fails before the old text is touched, and one write then covers all of it. Renaming a new file into
/// place would escape the lock that other hooks wait for, and would make some file systems flush.
fn overwrite(mut file: &File, old_length: usize, mut text: Vec<u8>) -> io::Result<()> {
    file.write_all(&vec![b' '; text.len().saturating_sub(old_length)])?;
    text.resize(text.len().max(old_length), b' ');
    file.rewind()?;
    file.write_all(&text)
}

fn text_of(memory: Memory) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Stored { version: VERSION, memory })?)
}

/// What cannot be removed now is tried again when the next conversation starts.
fn prune(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
