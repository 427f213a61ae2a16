//! Takes secrets out of what is stored.
//!
//! A request is rewritten in place rather than parsed, so that replay sees the same duplicate keys,
//! numbers and syntax errors as the gate did. Nothing is compiled first: a hook cannot spare the time.

mod text;

use std::borrow::Cow;
use std::collections::BTreeSet;

use text::{is_secret_name, secrets_in};
use toolgate_core::without_lone_surrogates;

const MASK: &str = "[masked]";
/// A shorter secret is not looked for in prose, where it would match ordinary words.
const SHORTEST_REMEMBERED: usize = 4;
const MOST_REMEMBERED: usize = 64;

/// Remembers what it took out of a request, since a reason or a model's reply may quote that.
#[derive(Default)]
pub struct Masker {
    found: BTreeSet<String>,
}

/// What the strings before say of the next value.
#[derive(Default)]
struct Position {
    depth: usize,
    /// The depth of a key whose whole value is secret.
    secret_at: Option<usize>,
    /// The last value was `--password`, or the `DB_PASSWORD` of `{"name": …, "value": …}`.
    after_secret_name: bool,
    after_secret_flag: bool,
}

impl Masker {
    /// `source` with its secrets masked and its strings cut to `longest` bytes. It need not be valid JSON.
    pub fn json(&mut self, source: &str, longest: usize) -> String {
        let mut masked = String::with_capacity(source.len().min(longest));
        let mut position = Position::default();
        let mut rest = source;
        while let Some((between, literal, after)) = next_string(rest) {
            self.between_strings(between, &mut position, longest, &mut masked);
            rest = after;
            let is_key = after.trim_start().starts_with(':');
            let content = unquote(literal);
            let is_secret = position.secret_at.is_some()
                || (position.after_secret_flag && !content.starts_with('-'));
            let kept = if is_secret && !is_key && !content.is_empty() {
                self.remember(&content);
                MASK.into()
            } else {
                self.text(&content, longest)
            };
            if kept == content {
                masked.push_str(literal);
            } else {
                masked.push_str(&serde_json::Value::from(kept).to_string());
            }
            let names_secret = is_secret_name(&content);
            if is_key && (names_secret || (position.after_secret_name && content == "value")) {
                position.secret_at.get_or_insert(position.depth);
            }
            position.after_secret_name = !is_key && names_secret;
            position.after_secret_flag = position.after_secret_name && content.starts_with("--");
        }
        let (between, unclosed) =
            rest.split_at(rest.find('"').map_or(rest.len(), |quote| quote + 1));
        self.between_strings(between, &mut position, longest, &mut masked);
        let is_secret = position.secret_at.is_some() && !unclosed.is_empty();
        masked + &if is_secret { MASK.into() } else { self.text(unclosed, longest) }
    }

    /// A reason or a reply, without secrets of its own or of the request.
    pub fn prose(&mut self, text: &str) -> String {
        let masked = self.text(text, usize::MAX).into_owned();
        // Of two secrets that start alike, the longer goes first.
        self.found.iter().rev().fold(masked, |text, secret| text.replace(secret, MASK))
    }

    /// Punctuation, numbers and literals, or whatever stands there in text that is not JSON.
    fn between_strings(
        &mut self,
        between: &str,
        position: &mut Position,
        longest: usize,
        masked: &mut String,
    ) {
        // Cutting a long list of numbers would break the JSON around it.
        let between = self.text(between, if position.depth == 0 { longest } else { usize::MAX });
        for piece in between.split_inclusive([',', ':', '{', '}', '[', ']']) {
            let token = piece.trim_end_matches([',', '}', ']']).trim();
            if position.secret_at.is_some() && token.starts_with(|c: char| c.is_ascii_digit()) {
                self.remember(token);
                masked.push_str(&piece.replacen(token, &format!("\"{MASK}\""), 1));
            } else {
                masked.push_str(piece);
            }
            if piece.ends_with([',', '}', ']']) && position.secret_at == Some(position.depth) {
                position.secret_at = None;
            }
            if piece.ends_with(['{', '[']) {
                position.depth += 1;
            } else if piece.ends_with(['}', ']']) {
                position.depth = position.depth.saturating_sub(1);
                (position.after_secret_name, position.after_secret_flag) = (false, false);
            }
        }
    }

    fn text<'t>(&mut self, whole: &'t str, longest: usize) -> Cow<'t, str> {
        // Looking a little past the cut finds a secret that lies across it.
        let seen = &whole[..whole.floor_char_boundary(longest.saturating_add(256))];
        let end = whole.floor_char_boundary(longest);
        let secrets = secrets_in(seen);
        if secrets.is_empty() && end == whole.len() {
            return whole.into();
        }
        let (mut masked, mut done) = (String::new(), 0);
        for secret in secrets.into_iter().filter(|secret| secret.start < end) {
            masked.extend([&whole[done..secret.start], MASK]);
            done = secret.end;
            self.remember(&whole[secret]);
        }
        masked.push_str(&whole[done.min(end)..end]);
        if end < whole.len() {
            masked.push_str(&format!("{MASK}({} more bytes)", whole.len() - end));
        }
        masked.into()
    }

    fn remember(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_REMEMBERED && self.found.len() < MOST_REMEMBERED {
            self.found.insert(secret.into());
        }
    }
}

/// What stands before the next string, the string with its quotes, and what follows.
fn next_string(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at(text.find('"')?);
    let mut end = 1;
    loop {
        end += rest[end..].find('"')? + 1;
        let backslashes = rest[..end - 1].bytes().rev().take_while(|byte| *byte == b'\\').count();
        if backslashes % 2 == 0 {
            return Some((before, &rest[..end], &rest[end..]));
        }
    }
}

/// A string with a bad escape is read as it stands.
fn unquote(literal: &str) -> Cow<'_, str> {
    let raw = &literal[1..literal.len() - 1];
    if raw.contains('\\') {
        serde_json::from_str(&without_lone_surrogates(literal)).map_or(raw.into(), Cow::Owned)
    } else {
        raw.into()
    }
}

#[cfg(test)]
mod tests;
