//! The flags that say what a note means, so that its text is only a label.

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use toolgate_core::NoteFile;

#[derive(Args)]
#[group(requires = "text", multiple = true)]
#[command(next_help_heading = "To say it with flags")]
pub struct Keys {
    /// The calls that it covers: edit, delete, commit, git, remote, push, force, build, install, shell,
    /// merge, test, read and more, or a tool's name or glob [default: every call]
    #[arg(long, value_name = "KIND", num_args = 1.., value_delimiter = ',')]
    about: Vec<String>,
    /// Only calls that touch these files. With `--about commit`, only those that stage them
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// Only calls that write this branch
    #[arg(long, value_name = "GLOB")]
    branch: Vec<String>,
    /// Only this command, or commands with this flag
    #[arg(long, allow_hyphen_values = true)]
    command: Vec<String>,
    /// Only calls that name this page of an editor
    #[arg(long, value_name = "NAME")]
    page: Vec<String>,
    /// Not these files
    #[arg(long, value_name = "GLOB")]
    except_path: Vec<String>,
    /// Not this branch
    #[arg(long, value_name = "GLOB")]
    except_branch: Vec<String>,
    /// Not this command, or commands with this flag
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    except_command: Vec<String>,
    /// Deny those calls, with no judge
    #[arg(long, conflicts_with_all = ["require", "after", "after_reading"])]
    deny: bool,
    /// Ask you about each of them
    #[arg(long)]
    ask: bool,
    /// Approve them, as far as an allow rule could
    #[arg(long)]
    allow: bool,
    /// Deny them unless a test command has succeeded since the last edit, or unless git has no
    /// uncommitted change to a tracked file
    #[arg(long, value_name = "FACT", value_delimiter = ',', ignore_case = true, value_parser = ["tests-passed", "tree-clean"])]
    require: Vec<String>,
    /// Deny them unless this command has succeeded since the last edit
    #[arg(long, value_name = "COMMAND")]
    after: Vec<String>,
    /// Deny them unless the agent has read this file in the conversation
    #[arg(long, value_name = "FILE")]
    after_reading: Vec<String>,
}

impl Keys {
    pub fn note(&self, text: &str) -> Result<NoteFile> {
        let about: Vec<_> = self.about.iter().map(|subject| subject.trim()).collect();
        ensure!(!text.trim().is_empty(), "the note is blank");
        ensure!(!about.contains(&""), "--about has a blank kind");
        Ok(serde_json::from_value(json!({
            "text": text.trim(), "about": about, "path": self.path, "branch": self.branch,
            "command": self.command, "page": self.page, "except_path": self.except_path,
            "except_branch": self.except_branch, "except_command": self.except_command,
            "deny": self.deny, "ask": self.ask, "allow": self.allow, "require": self.require,
            "after": self.after, "after_reading": self.after_reading,
        }))?)
    }
}

/// The command that would write this note.
pub fn command(note: &NoteFile) -> Result<String> {
    let mut words = vec![note.text.clone()];
    for (key, value) in serde_json::to_value(note)?.as_object().context("a note has keys")? {
        let flag = format!("--{}", key.replace('_', "-"));
        match (key.as_str(), value) {
            ("project", _) => words.push("--here".into()),
            ("until", Value::String(end)) => words.extend([flag, end.clone()]),
            (_, Value::Bool(true)) => words.push(flag),
            (_, Value::Array(items)) => {
                let items = items.iter().filter_map(Value::as_str);
                words.extend(items.flat_map(|item| [flag.clone(), item.into()]));
            }
            _ => {}
        }
    }
    Ok(format!("toolgate note {}", shlex::try_join(words.iter().map(String::as_str))?))
}
