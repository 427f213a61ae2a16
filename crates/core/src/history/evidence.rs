//! A history as the blocks of a request.

use serde::{Deserialize, Serialize};

use super::History;
use super::goals::Goals;
use crate::text::clip;

const MOST_TOOL_ID_CHARS: usize = 120;

/// What the gate and the judge learn of a conversation before one call.
#[derive(Clone, Serialize)]
pub struct Evidence {
    task_context: Goals,
    session_evidence: Session,
    facts: Facts,
}

#[derive(Clone, Serialize)]
struct Session {
    recent_tool_results: Vec<ToolResult>,
    loop_guard: LoopGuard,
    consecutive_failures: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    remembered: Option<Vec<String>>,
}

#[derive(Clone, Serialize)]
struct LoopGuard {
    repeat_call_count: u64,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Facts {
    tests_passed: Option<bool>,
}

/// A finished call in one line.
#[derive(Clone, Serialize, Deserialize)]
pub struct ToolResult {
    tool_id: String,
    /// None where the agent does not tell.
    pub success: Option<bool>,
    summary: String,
}

impl Evidence {
    pub(super) fn new(history: &History, repeats: u64, failures: u64) -> Self {
        Evidence {
            task_context: history.goals.clone(),
            session_evidence: Session {
                recent_tool_results: history.results.clone(),
                loop_guard: LoopGuard { repeat_call_count: repeats },
                consecutive_failures: failures,
                remembered: Some(history.remembered.clone()),
            },
            facts: Facts { tests_passed: history.tests.fact },
        }
    }

    /// Whether it holds a remembered answer.
    pub fn has_answers(&self) -> bool {
        self.session_evidence.remembered.as_ref().is_some_and(|keys| !keys.is_empty())
    }

    /// No answer then counts, and a question promises no memory.
    pub fn without_answers(mut self) -> Self {
        self.session_evidence.remembered = None;
        self
    }
}

/// That of a conversation which has just begun.
impl Default for Evidence {
    fn default() -> Self {
        Evidence::new(&History::default(), 0, 0)
    }
}

impl ToolResult {
    /// A call that went well.
    pub fn succeeded(tool_id: &str, summary: impl Into<String>) -> Self {
        ToolResult { success: Some(true), ..ToolResult::not_known(tool_id, summary) }
    }

    /// A call that failed.
    pub fn failed(tool_id: &str, summary: impl Into<String>) -> Self {
        ToolResult { success: Some(false), ..ToolResult::not_known(tool_id, summary) }
    }

    /// A call whose agent does not tell how it went.
    pub fn not_known(tool_id: &str, summary: impl Into<String>) -> Self {
        let tool_id = clip(tool_id, MOST_TOOL_ID_CHARS).into();
        ToolResult { tool_id, success: None, summary: summary.into() }
    }
}
