//! Which agents can be a judge, and what they are given and give back.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;

/// Set for an agent that runs as the judge, and so for whatever that agent starts.
pub(crate) const INSIDE_JUDGE_VARIABLE: &str = "TOOLGATE_INSIDE_JUDGE";

/// Fails in a process that the judge started, where a call could set off another judge, without end.
pub fn ensure_outside_judge() -> Result<()> {
    ensure!(std::env::var_os(INSIDE_JUDGE_VARIABLE).is_none(), "the judge may use no tools");
    Ok(())
}

/// A coding agent that can be asked as a model.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Program {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Gemini,
}

impl Program {
    /// Its name on the `PATH`, and after `--judge`.
    pub fn name(self) -> &'static str {
        match self {
            Program::Claude => "claude",
            Program::Codex => "codex",
            Program::Gemini => "gemini",
        }
    }
}

#[derive(Clone)]
pub struct AgentOptions {
    pub program: Program,
    pub model: Option<String>,
    pub timeout: Duration,
    /// Finds the folder below which each run gets one of its own.
    pub data_folder: fn() -> Result<PathBuf>,
}

/// A model's text, with what it cost where that is known.
pub struct Said {
    pub text: String,
    pub prompt_tokens: Option<u64>,
    pub completion_tokens: Option<u64>,
}
