//! The folders that an agent's own settings name.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::Agent;
use crate::files::is_present;

const MOST_SETTINGS_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct AgentFolders {
    pub own: Option<PathBuf>,
    pub plans: Option<PathBuf>,
    pub added: Vec<PathBuf>,
}

impl AgentFolders {
    /// Settings that cannot be read name no folder, so the gate asks more and never less.
    pub fn read(agent: Agent, project: &Path) -> AgentFolders {
        let users = agent.user_settings().and_then(|file| settings_in(&file)).unwrap_or_default();
        let (chosen_plans, added) = match agent {
            Agent::ClaudeCode => {
                (plans_directory(project, &users), &users["permissions"]["additionalDirectories"])
            }
            Agent::Codex | Agent::Cursor | Agent::Copilot => (None, &Value::Null),
            Agent::Gemini => (None, &users["context"]["includeDirectories"]),
        };
        // A project's settings add none, since a cloned repository can bring any of those files.
        let added = added.as_array().into_iter().flatten().filter_map(Value::as_str);
        AgentFolders {
            own: agent.user_folder(),
            plans: chosen_plans.or_else(|| agent.plans_folder()),
            added: added.filter_map(|name| folder_named(name, project)).collect(),
        }
    }
}

/// Claude Code takes this from any of its settings, but only for a folder inside the project.
fn plans_directory(project: &Path, users: &Value) -> Option<PathBuf> {
    let named_in = |settings: &Value| settings["plansDirectory"].as_str().map(PathBuf::from);
    let files = Agent::ClaudeCode.project_settings(project);
    let name = files.iter().find_map(|file| named_in(&settings_in(file)?));
    let folder: PathBuf = project.join(name.or_else(|| named_in(users))?).components().collect();
    let below = folder.strip_prefix(project).ok()?;
    let on_disk = fs::canonicalize(folder.ancestors().find(|part| is_present(part))?).ok()?;
    let has_no_link = fs::canonicalize(project).ok()?.join(below).starts_with(on_disk);
    (is_fit_for_plans(below) && has_no_link).then_some(folder)
}

/// A repository must not pass off the whole project, or a folder of the agent's instructions such
/// as `.claude/commands`, as a place for plans.
fn is_fit_for_plans(below_project: &Path) -> bool {
    let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
    [".plans", ".claude/plans"].iter().any(|usual| below_project == Path::new(usual))
        || (below_project.file_name().is_some() && !below_project.components().any(is_hidden))
}

/// None for a folder that is not there, which the agents pass over too.
fn folder_named(name: &str, project: &Path) -> Option<PathBuf> {
    let folder = match Path::new(name).strip_prefix("~") {
        Ok(below_home) => env::home_dir()?.join(below_home),
        Err(_) => project.join(name),
    };
    fs::canonicalize(folder).ok()
}

pub(crate) fn settings_in(file: &Path) -> Option<Value> {
    let is_small_file =
        |found: &fs::Metadata| found.is_file() && found.len() <= MOST_SETTINGS_BYTES;
    fs::metadata(file).ok().filter(is_small_file)?;
    let text = fs::read_to_string(file).ok()?;
    let text = text.trim_start_matches('\u{feff}');
    jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).ok()
}
