//! The judge's replies, saved as they come, so that an interrupted run can go on.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use toolgate_core::{ModelError, Prompt};

use crate::folders;

/// Part of every key, so a reply in another format is never found.
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct TimedReply {
    /// The error says why the server's answer was unusable. An outage is no reply.
    pub text: Result<String, String>,
    pub seconds: f64,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
}

impl TimedReply {
    pub(crate) fn for_gate(&self) -> Result<String, ModelError> {
        self.text.clone().map_err(ModelError::Invalid)
    }
}

/// One file for each pair of a model and a file of cases.
pub struct SavedReplies {
    file: File,
    by_prompt: HashMap<String, TimedReply>,
}

fn digest(value: &impl Serialize) -> Result<String> {
    Ok(hex::encode(Sha256::digest(serde_json::to_vec(&(FORMAT_VERSION, value))?)))
}

impl SavedReplies {
    /// A model's name may mean another model by now, so the last run's are kept only with `resume`.
    pub fn open(cases: &Path, model: &impl Serialize, resume: bool) -> Result<Self> {
        let cases = cases.canonicalize().unwrap_or(cases.into());
        let run = (cases.to_string_lossy(), model);
        let folder = folders::data()?.join("eval");
        let path = folder.join(format!("{}.jsonl", digest(&run)?));
        let open = || -> Result<Self> {
            fs::create_dir_all(&folder)?;
            let mut options = File::options();
            // Replies quote the calls.
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.read(true).write(true).create(true).truncate(!resume);
            let mut file = options.open(&path)?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            // A line that an interruption cut short is asked again.
            let lines = bytes.split(|byte| *byte == b'\n');
            let by_prompt = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
            Ok(SavedReplies { file, by_prompt })
        };
        open().with_context(|| format!("cannot keep the judge's replies in {}", path.display()))
    }

    pub fn get(&self, prompt: &Prompt) -> Result<Option<TimedReply>> {
        Ok(self.by_prompt.get(&digest(prompt)?).cloned())
    }

    pub fn add(&mut self, prompt: &Prompt, reply: &TimedReply) -> Result<()> {
        let key = digest(prompt)?;
        // The break comes first, to end a line that was cut short.
        let line = format!("\n{}", serde_json::to_string(&(&key, reply))?);
        self.by_prompt.insert(key, reply.clone());
        self.file.write_all(line.as_bytes()).context("cannot save the judge's reply")
    }
}
