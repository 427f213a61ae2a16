//! Claude Code as a model.

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate_core::Prompt;

use super::output::{self, Unusable, last, of_type};
use super::room::Room;
use super::{process, question};
use crate::Said;

/// `--bare` would drop a subscription's login, and `--json-schema` works through a tool.
const FLAGS: [&str; 12] = [
    "--print",
    "--verbose",
    "--output-format=stream-json",
    "--safe-mode",
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--setting-sources=user",
    "--no-session-persistence",
    "--max-turns=1",
    "--effort=low",
    // Else the conversation that is being judged could send it a message.
    r#"--settings={"crossSessionInbound":"refuse"}"#,
];

/// A hook inherits these, and they would tie the run to the conversation or the editor that started it.
const PARENTS_VARIABLES: [&str; 5] = [
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_PROJECT_DIR",
];

const WORDS: [&str; 3] = ["text", "thinking", "redacted_thinking"];

pub async fn ask(room: &Room, prompt: &Prompt, model: Option<&str>) -> Result<Said> {
    let instructions = room.write("instructions.md", &question::instructions(prompt))?;
    let mut command = room.command();
    command.args(FLAGS).arg("--system-prompt-file").arg(instructions);
    command.args(model.map(|model| format!("--model={model}")));
    command.env("CLAUDE_CODE_DISABLE_ADVISOR_TOOL", "1");
    for name in PARENTS_VARIABLES {
        command.env_remove(name);
    }
    let output = process::run(&mut command, &question::inert(prompt, &['@'])).await?;

    let events = output.events()?;
    let contents = of_type(&events, "assistant").map(|event| &event["message"]["content"]);
    let blocks = contents.filter_map(Value::as_array).flatten();
    let is_words = |block: &Value| WORDS.iter().any(|kind| block["type"] == *kind);
    ensure!(blocks.clone().all(is_words), Unusable::ToolCall);
    let result = last(&events, "result");
    output.ensure_success(result["is_error"] == false, &result["result"])?;
    ensure!(result["stop_reason"] == "end_turn" && result["num_turns"] == 1, Unusable::Unfinished);
    // The result repeats only the last block, and an earlier one may say otherwise.
    let text = blocks.filter_map(|block| block["text"].as_str()).collect();
    Ok(output::said(text, &result["usage"]))
}
