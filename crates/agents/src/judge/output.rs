//! What an agent printed.

use std::process::ExitStatus;

use anyhow::{Result, bail};
use serde_json::Value;

use crate::Said;

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// The agent ran, but what it said cannot count. Any other error is an outage.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("the model called a tool")]
    ToolCall,
    #[error("the model's reply did not come to its end")]
    Unfinished,
    #[error("it printed something other than events")]
    Garbled,
}

impl Output {
    /// One JSON object a line. A launcher may print plain lines among them, but a broken event could
    /// be a tool call.
    pub fn events(&self) -> Result<Vec<Value>, Unusable> {
        let lines = self.stdout.lines().filter(|line| line.contains('{'));
        lines.map(|line| serde_json::from_str(line).map_err(|_| Unusable::Garbled)).collect()
    }

    /// Fails with the agent's own `complaint`, or else with the end of its stderr.
    pub fn ensure_success(&self, is_success: bool, complaint: &Value) -> Result<()> {
        if is_success && self.status.success() {
            return Ok(());
        }
        if let Some(complaint) = complaint.as_str() {
            bail!("{complaint}");
        }
        // Indented lines are a backtrace.
        let is_text = |line: &&str| !line.trim().is_empty() && !line.starts_with(' ');
        let lines: Vec<_> = self.stderr.lines().filter(is_text).collect();
        match lines.rchunks(2).next() {
            Some(last_lines) => bail!("{}", last_lines.join(" ")),
            None => bail!("it gave no reply ({})", self.status),
        }
    }
}

pub fn of_type<'a>(events: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> + Clone {
    events.iter().filter(move |event| event["type"] == kind)
}

/// The last event of this type, or null.
pub fn last<'a>(events: &'a [Value], kind: &'a str) -> &'a Value {
    of_type(events, kind).last().unwrap_or(&Value::Null)
}

pub fn said(text: String, usage: &Value) -> Said {
    // Only Claude Code counts what its cache held apart from the rest.
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    let prompt_tokens =
        inputs.iter().filter_map(|key| usage[key].as_u64()).reduce(u64::saturating_add);
    Said { text, prompt_tokens, completion_tokens: usage["output_tokens"].as_u64() }
}
