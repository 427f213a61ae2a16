//! What a person does with what toolgate prints.

use std::process::Command;

use serde_json::Value;

use crate::user::{Reply, User, reply};

pub const SETTINGS: &str = ".claude/settings.json";

impl User {
    /// The exit code and all of the output.
    pub fn attempt(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.toolgate(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    /// Runs the first command that `text` gives after the words `lead`.
    #[track_caller]
    pub fn follow(&self, text: &str, lead: &str) -> String {
        let (_, rest) = text.split_once(lead).unwrap_or_else(|| panic!("no `{lead}` in: {text}"));
        let (_, command) = rest.split_once("toolgate ").unwrap();
        let words = shlex::split(command.split(['\n', '`']).next().unwrap()).unwrap();
        self.run(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// The hook for an event, as the agent would start it from a settings file.
    pub fn installed(&self, file: &str, event: &str) -> Command {
        let settings: Value = serde_json::from_str(&self.read(file)).unwrap();
        let mut shell = self.command("/bin/sh");
        shell.arg("-c").arg(settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap());
        shell
    }

    pub fn send_to_installed(&self, file: &str, event: &Value) -> Reply {
        reply(self.installed(file, event["hook_event_name"].as_str().unwrap()), event.to_string())
    }
}

#[track_caller]
pub fn has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "`{piece}` is not in:\n{text}");
    }
}
