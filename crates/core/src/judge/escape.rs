//! JSON in which no text can be a special token, and which still parses to the same values.

use serde::Serialize;

/// Special tokens begin with `<`. These words switch a chat template's mode when a slash leads them.
const SWITCHES: [&str; 3] = ["think", "no_think", "system_override"];

/// Outside its strings JSON has no `<` or `/`, so the escapes can be made on the finished text.
pub fn to_inert_json(value: &impl Serialize) -> Option<String> {
    let json = serde_json::to_string(value).ok()?;
    let mut inert = String::with_capacity(json.len());
    let mut copied = 0;
    for offset in memchr::memchr3_iter(b'<', b'/', b'[', json.as_bytes()) {
        let rest = json.get(offset + 1..)?;
        let escape = match json.as_bytes().get(offset)? {
            b'<' => "\\u003c",
            b'/' if SWITCHES.iter().any(|word| rest.starts_with(word)) => "\\u002f",
            // Mistral's and Llama 2's tokens, such as `[INST]`. No JSON list starts this way.
            b'[' if rest.trim_start_matches('/').starts_with(|c: char| c.is_ascii_uppercase()) => {
                "\\u005b"
            }
            _ => continue,
        };
        inert.extend([json.get(copied..offset)?, escape]);
        copied = offset + 1;
    }
    inert.push_str(json.get(copied..)?);
    Some(inert)
}
