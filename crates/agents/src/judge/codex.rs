//! Codex as a model.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toolgate_core::Prompt;

use super::output::{self, Unusable, last};
use super::room::Room;
use super::{process, question};
use crate::Said;

const FLAGS: [&str; 7] = [
    "exec",
    "--json",
    "--ephemeral",
    "--ignore-user-config",
    "--ignore-rules",
    "--skip-git-repo-check",
    "--sandbox=read-only",
];

/// Features are named here rather than after `--disable`, which fails on one that a version lacks.
const SETTINGS: [&str; 24] = [
    "approval_policy='never'",
    "features.hooks=false",
    "features.apps=false",
    "features.plugins=false",
    "features.shell_tool=false",
    "features.unified_exec=false",
    "features.view_image=false",
    "features.image_generation=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.multi_agent=false",
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
    "web_search='disabled'",
    "skills.include_instructions=false",
    "include_permissions_instructions=false",
    "include_environment_context=false",
    "project_root_markers=[]",
    "project_doc_max_bytes=0",
    "model_reasoning_effort='low'",
    "features.unbounded_connection_retries=false",
    // The user's own choice of these is in the file that is ignored.
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
];

/// Where Codex logs a call of a tool that it does not have. No event shows one.
const TOOL_LOG: &str = "codex_core::tools";
/// An `error` item is a warning.
const WORDS: [&str; 3] = ["agent_message", "reasoning", "error"];

pub async fn ask(room: &Room, prompt: &Prompt, model: Option<&str>) -> Result<Said> {
    let catalog = room.write("models.json", &catalog_without_tools(room).await?)?;
    let instructions = room.write("instructions.md", &question::instructions(prompt))?;
    let files = [
        setting("model_catalog_json", &catalog)?,
        setting("model_instructions_file", &instructions)?,
    ];
    let settings = SETTINGS.into_iter().chain(files.iter().map(String::as_str));
    let mut command = room.command();
    command.args(FLAGS).args(settings.flat_map(|setting| ["--config", setting]));
    command.arg("--output-schema").arg(room.write("schema.json", &prompt.verdict_schema)?);
    command.args(model.map(|model| format!("--model={model}"))).arg("-");
    // With no place to run in, it has no shell and no files, whatever else a version offers.
    command.env("CODEX_EXEC_SERVER_URL", "none").env("RUST_LOG", "error");
    // `$name` attaches a skill.
    let output = process::run(&mut command, &question::inert(prompt, &['@', '$'])).await?;

    let events = output.events()?;
    let mut items = events.iter().filter_map(|event| event.get("item"));
    let has_only_words = items.all(|item| WORDS.iter().any(|kind| item["type"] == *kind));
    ensure!(has_only_words && !output.stderr.contains(TOOL_LOG), Unusable::ToolCall);
    let (end, failure) = (last(&events, "turn.completed"), last(&events, "turn.failed"));
    output.ensure_success(!end.is_null() && failure.is_null(), &failure["error"]["message"])?;
    let items = output::of_type(&events, "item.completed").map(|event| &event["item"]);
    let messages = items.filter(|item| item["type"] == "agent_message");
    let texts: Vec<_> = messages.filter_map(|message| message["text"].as_str()).collect();
    Ok(output::said(texts.join("\n"), &end["usage"]))
}

/// Codex's list of models gives each of them tools that no setting takes away.
async fn catalog_without_tools(room: &Room) -> Result<String> {
    let output = process::run(room.command().args(["debug", "models", "--bundled"]), "").await?;
    output.ensure_success(true, &Value::Null).context("it lists no models")?;
    let mut catalog: Value = serde_json::from_str(&output.stdout).context("it lists no models")?;
    let models = catalog.get_mut("models").and_then(Value::as_array_mut);
    for model in models.context("it lists no models")?.iter_mut().filter(|model| model.is_object())
    {
        model["shell_type"] = json!("disabled");
        model["experimental_supported_tools"] = json!([]);
        model["supports_search_tool"] = json!(false);
        for key in ["tool_mode", "apply_patch_tool_type", "multi_agent_version"] {
            model[key] = Value::Null;
        }
    }
    Ok(catalog.to_string())
}

fn setting(key: &str, file: &Path) -> Result<String> {
    Ok(format!("{key}={}", toml_edit::Value::from(crate::files::path_word(file)?)))
}
