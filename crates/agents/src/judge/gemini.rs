//! Gemini CLI as a model.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use serde_json::{Value, json};
use toolgate_core::Prompt;

use super::output::{self, Unusable, last, of_type};
use super::room::Room;
use super::{process, question};
use crate::{Agent, Said};

/// Its own default would spend another request on choosing a model.
const DEFAULT_MODEL: &str = "flash";
/// Google's API refuses the request that Gemini CLI makes with no tool at all. This one lists nothing.
const IDLE_TOOL: &str = "list_background_processes";

const LOGIN_FILES: [&str; 3] =
    ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"];
/// How the user logs in and pays, and what they let it report.
const USERS_SETTINGS: [&str; 4] = ["security", "billing", "privacy", "telemetry"];

const VARIABLES: [(&str, &str); 4] = [
    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
    ("GEMINI_CLI_NO_RELAUNCH", "true"),
    ("GEMINI_SANDBOX", "false"),
    // Else a lost login would open a browser.
    ("NO_BROWSER", "true"),
];

pub async fn ask(room: &Room, prompt: &Prompt, model: Option<&str>) -> Result<Said> {
    make_home(room).context("cannot set it up")?;
    let instructions = room.write("instructions.md", &question::instructions(prompt))?;
    let mut command = room.command();
    command.args(["--prompt", "", "--output-format=stream-json"]);
    command.arg(format!("--model={}", model.unwrap_or(DEFAULT_MODEL)));
    command
        .envs(VARIABLES)
        .env("GEMINI_CLI_HOME", room.path(""))
        .env("GEMINI_SYSTEM_MD", instructions);
    // It would add the editor's folders, and read their instructions.
    command.env_remove("GEMINI_CLI_IDE_WORKSPACE_PATH");
    let output = process::run(&mut command, &question::inert(prompt, &['@'])).await?;

    let events = output.events()?;
    ensure!(last(&events, "tool_use").is_null(), Unusable::ToolCall);
    let result = last(&events, "result");
    output.ensure_success(result["status"] == "success", &result["error"]["message"])?;
    ensure!(last(&events, "error").is_null(), Unusable::Unfinished);
    let pieces = of_type(&events, "message").filter(|message| message["role"] == "assistant");
    let text = pieces.filter_map(|piece| piece["content"].as_str()).collect();
    Ok(output::said(text, &result["stats"]))
}

/// No flag keeps out the user's hooks, servers and memory, which the agent that is being judged can
/// write to. So the run gets a home of its own, with links to the login.
fn make_home(room: &Room) -> Result<()> {
    let file = Agent::Gemini.user_settings().context("cannot find your home folder")?;
    let file = std::path::absolute(file)?;
    let own = room.path(".gemini");
    fs::create_dir(&own)?;
    for name in LOGIN_FILES.into_iter().filter(|name| file.with_file_name(name).exists()) {
        symlink(file.with_file_name(name), own.join(name))?;
    }
    // It reads the first such file that it finds on its way up, and a key may be in the user's.
    let mut variables = file.ancestors().skip(1).take(2).map(|folder| folder.join(".env"));
    match variables.find(|file| file.is_file()) {
        Some(users) => symlink(users, own.join(".env"))?,
        None => fs::write(own.join(".env"), "")?,
    }
    Ok(fs::write(own.join("settings.json"), settings(&file)?.to_string())?)
}

fn settings(users_file: &Path) -> Result<Value> {
    let mut settings = json!({
        "tools": {"core": [IDLE_TOOL]},
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        "experimental": {"enableAgents": false},
        "context": {"includeDirectoryTree": false, "memoryBoundaryMarkers": []},
        "model": {"maxSessionTurns": 1},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
    });
    let unreadable = || format!("cannot read {}", users_file.display());
    let text = match fs::read_to_string(users_file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(settings),
        text => text.with_context(unreadable)?,
    };
    let (text, syntax) = (text.trim_start_matches('\u{feff}'), ParseOptions::default());
    let users: Value =
        jsonc_parser::parse_to_serde_value(text, &syntax).with_context(unreadable)?;
    for key in USERS_SETTINGS.into_iter().filter(|key| users[key].is_object()) {
        settings[key] = users[key].clone();
    }
    Ok(settings)
}
