//! The sandbox and approvals under which Codex runs a turn. Its events do not tell, and a flag or a
//! slash command overrules its settings, so they are read from the transcript that it keeps.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};

use serde::Deserialize;
use serde_json::Value;

use crate::event::Event;

/// How much of the transcript's end is searched, in turn. Most turns lie within the first.
const TAIL_BYTES: [u64; 3] = [256 << 10, 4 << 20, 64 << 20];
const KIND: &str = "turn_context";

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    payload: Turn,
}

#[derive(Deserialize)]
pub struct Turn {
    turn_id: String,
    #[serde(default)]
    sandbox_policy: Value,
    #[serde(default)]
    approval_policy: Value,
    approvals_reviewer: Option<String>,
}

impl Turn {
    /// None if Codex keeps no transcript, or if its last turn is not the event's.
    pub fn of(event: &Event<'_>) -> Option<Turn> {
        let (path, id) = event.transcript_path.as_ref().zip(event.turn_id.as_ref())?;
        let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
        let mut file = File::open(path).ok()?;
        let last = TAIL_BYTES.into_iter().find_map(|most| {
            let mut tail = Vec::new();
            file.seek(SeekFrom::Start(length.saturating_sub(most))).ok()?;
            file.by_ref().take(most).read_to_end(&mut tail).ok()?;
            tail.rsplit(|byte| *byte == b'\n').find_map(Turn::in_line)
        });
        last.filter(|turn| turn.turn_id == *id)
    }

    fn in_line(line: &[u8]) -> Option<Turn> {
        let text = str::from_utf8(line).ok().filter(|text| text.contains(KIND))?;
        let line: Line = serde_json::from_str(text).ok()?;
        (line.kind == KIND).then_some(line.payload)
    }

    pub fn is_sandboxed(&self) -> bool {
        matches!(self.sandbox_policy["type"].as_str(), Some("read-only" | "workspace-write"))
    }

    pub fn asks_for_approvals(&self) -> bool {
        matches!(self.approval_policy.as_str(), Some("untrusted" | "on-request" | "on-failure"))
    }

    /// A model of Codex's own answers its prompts.
    pub fn has_reviewer(&self) -> bool {
        self.approvals_reviewer.as_ref().is_some_and(|reviewer| reviewer != "user")
    }
}
