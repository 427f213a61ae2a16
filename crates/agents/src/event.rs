//! What an agent sends to its hook, in Claude Code's terms. Other agents' events are translated.

use std::fmt;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use toolgate_session::Fingerprint;

use crate::PermissionMode;

/// A tree can take fifty times as much memory as its text.
const MOST_TIDIED_BYTES: usize = 4 << 20;

#[derive(Deserialize)]
pub struct Event<'a> {
    pub session_id: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    pub cwd: Option<String>,
    permission_mode: Option<String>,
    pub(crate) transcript_path: Option<String>,
    pub(crate) turn_id: Option<String>,
    /// Whether the agent runs commands in its sandbox. Cursor says so with each command.
    pub is_sandboxed: Option<bool>,
    pub tool_use_id: Option<String>,
    tool_name: Option<String>,
    /// An MCP tool whose name does not tell its server.
    pub mcp_context: Option<McpContext>,
    /// Claude Code sends this with an MCP tool.
    pub mcp_server: Option<McpServer>,
    /// Raw, so that the gate sees duplicate keys and big numbers as they were written.
    #[serde(borrow)]
    pub tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    pub tool_response: Option<&'a RawValue>,
    #[serde(borrow)]
    pub error: Option<&'a RawValue>,
    pub is_interrupt: Option<bool>,
    prompt: Option<Prose>,
    /// Who wrote the prompt.
    pub source: Option<String>,
    /// The folder that the user has added.
    pub directory: Option<String>,
    /// Set for a command in a shell that outlasts it.
    pub kept_shell: Option<KeptShell>,
    /// The agent sends its own hook another event before this call runs.
    #[serde(default)]
    pub has_second_event: bool,
    /// It came to the hook of another agent than the one that sent it.
    #[serde(skip)]
    pub is_borrowed: bool,
}

#[derive(Deserialize)]
pub struct KeptShell {
    /// Without that, `cwd` is only where the shell began.
    pub is_folder_named: bool,
}

#[derive(Deserialize)]
pub struct McpServer {
    pub name: Prose,
}

#[derive(Deserialize)]
pub struct McpContext {
    pub server_name: String,
    pub tool_name: String,
}

/// The parameters that say in a few words what a call is about.
#[derive(Default, Deserialize)]
pub struct TellingParams {
    pub command: Option<Prose>,
    pub file_path: Option<Prose>,
    pub pattern: Option<Prose>,
    pub url: Option<Prose>,
    pub query: Option<Prose>,
    pub description: Option<Prose>,
    pub prompt: Option<Prose>,
    #[serde(alias = "is_background")]
    run_in_background: Option<Box<RawValue>>,
}

/// Text that is only shown. JavaScript cuts strings inside a surrogate pair, which a `String` refuses.
pub struct Prose(pub String);

impl<'a> Event<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        serde_json::from_slice(bytes).context("the event cannot be read")
    }

    pub(crate) fn tool_name(&self) -> Result<&str> {
        self.tool_name.as_deref().context("the event has no `tool_name`")
    }

    /// The tool's name as policies spell it.
    pub fn tool_id(&self) -> Result<String> {
        match &self.mcp_context {
            Some(McpContext { server_name, tool_name }) => {
                Ok(format!("mcp__{server_name}__{tool_name}"))
            }
            None => self.tool_name().map(String::from),
        }
    }

    pub(crate) fn is_on_windows(&self) -> bool {
        cfg!(windows) || self.cwd.as_deref().is_some_and(|cwd| !cwd.starts_with('/'))
    }

    pub fn permission_mode(&self) -> PermissionMode {
        self.permission_mode.as_deref().map_or(PermissionMode::Asking, PermissionMode::named)
    }

    pub fn prompt_text(&self) -> &str {
        self.prompt.as_ref().map_or("", |prompt| &prompt.0)
    }

    fn input_text(&self) -> &str {
        self.tool_input.map_or("", RawValue::get)
    }

    /// What the events before and after one call have in common.
    pub fn call_key(&self) -> Fingerprint {
        Fingerprint::of(&[
            self.tool_name.as_deref().unwrap_or_default(),
            self.tool_use_id.as_deref().unwrap_or(self.input_text()),
        ])
    }

    /// The call's parameters, however their JSON is laid out.
    pub fn input_key(&self) -> Fingerprint {
        let tidy = self
            .tool_input
            .filter(|input| input.get().len() <= MOST_TIDIED_BYTES)
            .and_then(part::<Value>)
            .map(|mut input| {
                input.sort_all_objects();
                input.to_string()
            });
        Fingerprint::of(&[tidy.as_deref().unwrap_or(self.input_text())])
    }

    /// What a call has in common with the agent's own question about it, which adds a description.
    pub fn deed(&self) -> Fingerprint {
        let command = self.telling_params().command.map(|command| command.0);
        let (cwd, tool) = (self.cwd.as_deref(), self.tool_name.as_deref());
        let what = command.as_deref().unwrap_or(self.input_text());
        Fingerprint::of(&[cwd.unwrap_or_default(), tool.unwrap_or_default(), what])
    }

    pub fn output(&self) -> Fingerprint {
        Fingerprint::of(&[self.tool_response, self.error].map(|raw| raw.map_or("", RawValue::get)))
    }

    pub fn telling_params(&self) -> TellingParams {
        self.tool_input.and_then(part).unwrap_or_default()
    }
}

impl TellingParams {
    /// Such a call ends as soon as its command has started.
    pub fn is_in_background(&self) -> bool {
        self.run_in_background.as_ref().is_some_and(|given| given.get() != "false")
    }
}

/// A part of an event, if it has the expected shape.
pub fn part<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).ok()
}

impl<'de> Deserialize<'de> for Prose {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Lossy;

        impl Visitor<'_> for Lossy {
            type Value = Prose;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Prose, E> {
                Ok(Prose(String::from_utf8_lossy(bytes).into_owned()))
            }
        }

        from.deserialize_bytes(Lossy)
    }
}
