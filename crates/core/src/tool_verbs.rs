//! What the name of an unrated tool says that it does.

use crate::text::snake_case;
use crate::tool_name::ToolName;

pub enum Says {
    /// It is an MCP tool, and only reads.
    Reads,
    /// It destroys, sends, publishes or shows secrets.
    Grave,
    Nothing,
}

const READING: &[&str] =
    &["describe", "fetch", "find", "get", "list", "read", "search", "show", "view"];

const GRAVE: &[&str] = &[
    "credential",
    "credentials",
    "delete",
    "deploy",
    "destroy",
    "drop",
    "kill",
    "merge",
    "password",
    "passwords",
    "pay",
    "publish",
    "purge",
    "push",
    "refund",
    "remove",
    "revoke",
    "secret",
    "secrets",
    "send",
    "ssh",
    "sudo",
    "terminate",
    "token",
    "tokens",
    "transfer",
    "truncate",
    "wipe",
];

/// After a reading verb, these show that the tool does more, or whatever it is told.
const MORE: &[&str] = &[
    "add", "and", "append", "apply", "clear", "create", "edit", "eval", "exec", "execute",
    "insert", "key", "keys", "mark", "modify", "or", "pop", "query", "replace", "reset", "run",
    "set", "sql", "then", "update", "upsert", "write",
];

pub fn says(tool: ToolName<'_>) -> Says {
    let (server, name) = tool.server_and_name().unzip();
    let name = snake_case(name.unwrap_or(tool.id));
    let words: Vec<_> = name.split(['_', '.']).collect();
    let has_any = |list: &[&str]| words.iter().any(|word| list.contains(word));
    let Some(server) = server.map(snake_case).filter(|_| !has_any(GRAVE)) else {
        return if has_any(GRAVE) { Says::Grave } else { Says::Nothing };
    };
    // Many servers put their own name in front, as in `slack_list_channels`.
    let is_servers = |word: &&&str| server.split('_').any(|own| own == **word);
    let verb = words.iter().find(|word| READING.contains(word) || !is_servers(word));
    // Others put the verb last, as in `issue_read`. There, `list` and `search` may be nouns.
    let ends_in_verb = matches!(words.last(), Some(&"get" | &"read"));
    let reads = (ends_in_verb || verb.is_some_and(|verb| READING.contains(verb))) && !has_any(MORE);
    if reads { Says::Reads } else { Says::Nothing }
}
