//! The file in which the hooks of one conversation keep it.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Conversation, Fingerprint};
use crate::desk::Agent;
use crate::{files, folders};

const VERSION: u32 = 1;
const MOST_FILE_BYTES: u64 = 256 << 10;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    conversation: Conversation,
}

/// Changes a stored conversation under its lock. An event that names no conversation has an empty
/// one to itself.
pub fn update<T>(
    agent: Agent,
    id: Option<&str>,
    change: impl FnOnce(&mut Conversation) -> T,
) -> Result<T> {
    let Some(id) = id else { return Ok(change(&mut Conversation::default())) };
    let folder = folders::data()?.join("conversations");
    // The id is the agent's text, so it is no file name.
    let path = folder.join(format!("{}-{}.json", agent.id(), Fingerprint::of(&[id]).0));
    update_file(&folder, &path, change).with_context(|| format!("cannot update {}", path.display()))
}

fn update_file<T>(
    folder: &Path,
    path: &Path,
    change: impl FnOnce(&mut Conversation) -> T,
) -> io::Result<T> {
    let mut file = files::lock(path)?;
    let mut old = Vec::new();
    (&file).take(MOST_FILE_BYTES).read_to_end(&mut old)?;
    // Evidence is a help, not a record: a damaged file, or another version's, starts afresh.
    let readable = serde_json::from_slice::<Stored>(&old).ok().filter(|old| old.version == VERSION);
    let mut conversation = readable.map(|stored| stored.conversation).unwrap_or_default();
    let returned = change(&mut conversation);
    let text = serde_json::to_vec(&Stored { version: VERSION, conversation })?;
    file.rewind()?;
    file.write_all(&text)?;
    file.set_len(text.len() as u64)?;
    drop(file);
    if old.is_empty() {
        prune(folder);
    }
    Ok(returned)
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
