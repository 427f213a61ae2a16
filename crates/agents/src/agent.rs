//! The agents that toolgate hooks into, and where each keeps its files.

use std::env;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Agent {
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

impl Agent {
    pub const ALL: [Agent; 5] =
        [Agent::ClaudeCode, Agent::Codex, Agent::Gemini, Agent::Cursor, Agent::Copilot];

    /// Its name on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Agent::ClaudeCode => "claude-code",
            Agent::Codex => "codex",
            Agent::Gemini => "gemini",
            Agent::Cursor => "cursor",
            Agent::Copilot => "copilot",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Agent::ClaudeCode => "Claude Code",
            Agent::Codex => "Codex",
            Agent::Gemini => "Gemini CLI",
            Agent::Cursor => "Cursor",
            Agent::Copilot => "Copilot CLI",
        }
    }

    /// The same agent as a judge, if it can be one.
    pub fn as_judge(self) -> Option<Program> {
        match self {
            Agent::ClaudeCode => Some(Program::Claude),
            Agent::Codex => Some(Program::Codex),
            Agent::Gemini => Some(Program::Gemini),
            Agent::Cursor | Agent::Copilot => None,
        }
    }

    /// The folder that the agent was started in, where it tells its hooks.
    pub fn project_folder(self) -> Option<PathBuf> {
        match self {
            Agent::ClaudeCode => folder_in("CLAUDE_PROJECT_DIR"),
            Agent::Codex | Agent::Copilot => None,
            Agent::Gemini => folder_in("GEMINI_PROJECT_DIR"),
            Agent::Cursor => folder_in("CURSOR_PROJECT_DIR"),
        }
    }

    /// Where the agent keeps the plans that it writes in plan mode, unless its settings say otherwise.
    pub fn plans_folder(self) -> Option<PathBuf> {
        match self {
            Agent::ClaudeCode => Some(self.user_folder()?.join("plans")),
            Agent::Codex | Agent::Cursor | Agent::Copilot => None,
            Agent::Gemini => folder_in("GEMINI_PLANS_DIR"),
        }
    }

    /// The settings that hold for all of the user's projects.
    pub fn user_settings(self) -> Option<PathBuf> {
        Some(self.user_folder()?.join(match self {
            Agent::ClaudeCode | Agent::Gemini => "settings.json",
            Agent::Codex | Agent::Cursor => "hooks.json",
            Agent::Copilot => "hooks/toolgate.json",
        }))
    }

    /// A project's settings files. The first is the one to install in: the hooks name a path on this
    /// machine, so Claude Code's go in the file that is not shared.
    pub fn project_settings(self, project: &Path) -> Vec<PathBuf> {
        let (folder, files): (_, &[_]) = match self {
            Agent::ClaudeCode => (".claude", &["settings.local.json", "settings.json"]),
            Agent::Codex => (".codex", &["hooks.json"]),
            Agent::Gemini => (".gemini", &["settings.json"]),
            Agent::Cursor => (".cursor", &["hooks.json"]),
            Agent::Copilot => (".github", &["hooks/toolgate.json", "copilot/settings.json"]),
        };
        files.iter().map(|file| project.join(folder).join(file)).collect()
    }

    pub(crate) fn user_folder(self) -> Option<PathBuf> {
        let at_home = |name| Some(env::home_dir()?.join(name));
        match self {
            Agent::ClaudeCode => folder_in("CLAUDE_CONFIG_DIR").or_else(|| at_home(".claude")),
            Agent::Codex => folder_in("CODEX_HOME").or_else(|| at_home(".codex")),
            Agent::Gemini => {
                Some(folder_in("GEMINI_CLI_HOME").or_else(env::home_dir)?.join(".gemini"))
            }
            Agent::Cursor => at_home(".cursor"),
            Agent::Copilot => folder_in("COPILOT_HOME").or_else(|| at_home(".copilot")),
        }
    }
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
