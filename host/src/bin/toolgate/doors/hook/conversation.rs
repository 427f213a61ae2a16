//! What the hooks of one conversation remember, for the loop guard and the judge.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toolgate_core::clip;

use super::outcome::ToolResult;
use crate::doors::hook::agent::Agent;
use crate::files;
use crate::folders;

const VERSION: u32 = 1;
const MOST_RESULTS: usize = 8;
const MOST_QUESTIONS: usize = 16;
const MOST_GOAL_CHARS: usize = 2000;
const MOST_FILE_BYTES: u64 = 256 << 10;
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Conversation {
    version: u32,
    /// The user's latest request.
    pub goal: Option<String>,
    /// The folder that the user made it in.
    pub root: Option<PathBuf>,
    /// Oldest first.
    pub results: Vec<ToolResult>,
    last_call: Option<String>,
    /// Calls in a row before the last one that were identical to it.
    pub repeats: u64,
    pub failures: u64,
    /// Oldest first. An agent does not say what the person answered, but a call that runs was allowed.
    questions: Vec<Question>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Question {
    call: String,
    #[serde(alias = "call_digest")]
    record_id: String,
}

impl Conversation {
    /// Changes the stored conversation under its lock, and returns it as changed.
    /// An event that names no conversation has an empty one to itself.
    pub fn update(
        agent: Agent,
        id: Option<&str>,
        change: impl FnOnce(&mut Conversation),
    ) -> Result<Conversation> {
        let Some(id) = id else {
            let mut conversation = Conversation::default();
            change(&mut conversation);
            return Ok(conversation);
        };
        let folder = folders::data()?.join("conversations");
        // The id is the agent's text, so it is no file name.
        let path = folder.join(format!("{}-{}.json", agent.id(), digest(&[id])));
        update_file(&folder, &path, change)
            .with_context(|| format!("cannot update {}", path.display()))
    }

    /// A person has spoken, so what went before is no loop.
    pub fn hear_request(&mut self, request: &str, folder: Option<&str>) {
        *self = Conversation {
            goal: Some(clip(request.trim(), MOST_GOAL_CHARS).into()),
            root: folder.map(PathBuf::from).or(self.root.take()),
            results: std::mem::take(&mut self.results),
            ..Conversation::default()
        };
    }

    /// Counts a call, given all that makes it differ from another.
    pub fn see_call(&mut self, identity: &[&str]) {
        let call = Some(digest(identity));
        self.repeats = if call == self.last_call { self.repeats.saturating_add(1) } else { 0 };
        self.last_call = call;
    }

    pub fn see_result(&mut self, result: ToolResult) {
        self.failures =
            if result.success == Some(false) { self.failures.saturating_add(1) } else { 0 };
        self.results.push(result);
        self.results.drain(..self.results.len().saturating_sub(MOST_RESULTS));
    }

    pub fn open_question(&mut self, call: &[&str], record_id: &str) {
        self.close_question(call);
        self.questions.push(Question { call: digest(call), record_id: record_id.into() });
        self.questions.drain(..self.questions.len().saturating_sub(MOST_QUESTIONS));
    }

    /// The id of the record that sent this call to the person, if one did.
    pub fn close_question(&mut self, call: &[&str]) -> Option<String> {
        let call = (!self.questions.is_empty()).then(|| digest(call))?;
        let index = self.questions.iter().position(|question| question.call == call)?;
        Some(self.questions.remove(index).record_id)
    }
}

fn update_file(
    folder: &Path,
    path: &Path,
    change: impl FnOnce(&mut Conversation),
) -> io::Result<Conversation> {
    let mut file = files::lock(path)?;
    let mut stored = Vec::new();
    (&file).take(MOST_FILE_BYTES).read_to_end(&mut stored)?;
    // Evidence is a help, not a record: a damaged file, or another version's, starts afresh.
    let readable =
        serde_json::from_slice::<Conversation>(&stored).ok().filter(|old| old.version == VERSION);
    let mut conversation = readable.unwrap_or_default();
    change(&mut conversation);
    conversation.version = VERSION;
    let text = serde_json::to_vec(&conversation)?;
    file.rewind()?;
    file.write_all(&text)?;
    file.set_len(text.len() as u64)?;
    drop(file);
    if stored.is_empty() {
        prune(folder);
    }
    Ok(conversation)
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

fn digest(parts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..16])
}
