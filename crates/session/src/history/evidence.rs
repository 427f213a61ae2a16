//! A history as the blocks of a request.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use toolgate_core::{NoteFile, clip};

use super::goals::Goals;
use super::{Counts, History};

const MOST_TOOL_ID_CHARS: usize = 120;
const MOST_SUMMARY_CHARS: usize = 300;

/// What the gate and the judge learn of a conversation before one call.
#[derive(Serialize)]
pub struct Evidence<'a> {
    task_context: &'a Goals,
    session_evidence: Session<'a>,
    facts: Facts<'a>,
}

#[derive(Serialize)]
struct Session<'a> {
    recent_tool_results: &'a [ToolResult],
    loop_guard: LoopGuard,
    consecutive_failures: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    remembered: Option<&'a [String]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    secret_shown: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    bans: &'a [NoteFile],
}

#[derive(Serialize)]
struct LoopGuard {
    repeat_call_count: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Facts<'a> {
    tests_passed: Option<bool>,
    succeeded: &'a BTreeMap<String, Option<bool>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    read: &'a BTreeSet<String>,
}

/// A finished call in one line.
#[derive(Clone, Serialize, Deserialize)]
pub struct ToolResult {
    tool_id: String,
    /// None where the agent does not tell.
    pub success: Option<bool>,
    summary: String,
}

impl History {
    /// Without `with_answers`, no answer counts, and a question promises no memory.
    pub fn evidence<'a>(
        &'a self,
        counts: Counts,
        results: &'a [ToolResult],
        with_answers: bool,
    ) -> Evidence<'a> {
        Evidence {
            task_context: &self.goals,
            session_evidence: Session {
                recent_tool_results: results,
                loop_guard: LoopGuard { repeat_call_count: counts.repeats },
                consecutive_failures: counts.failures,
                remembered: with_answers.then_some(&self.remembered),
                secret_shown: self.has_seen_secret,
                bans: &self.bans,
            },
            facts: Facts {
                tests_passed: self.tests.fact,
                succeeded: &self.proven.commands,
                read: &self.proven.files,
            },
        }
    }
}

impl ToolResult {
    pub fn new(tool_id: &str, success: Option<bool>, summary: &str) -> Self {
        let (tool_id, summary) =
            (clip(tool_id, MOST_TOOL_ID_CHARS), clip(summary, MOST_SUMMARY_CHARS));
        ToolResult { tool_id: tool_id.into(), success, summary: summary.into() }
    }
}
