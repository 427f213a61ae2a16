//! Small helpers for text that goes into messages and comparisons.

use std::borrow::Cow;
use std::fmt;

/// Lower case, letter by letter, so that a piece folds as it does inside a longer text.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        text.into()
    } else if text.is_ascii() {
        text.to_ascii_lowercase().into()
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    }
}

/// `str::split` for ASCII separators. It decodes no characters, which counts in the guest.
pub fn split_at_bytes(text: &str, is_separator: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(&is_separator).unwrap_or(text.len());
        rest = text.get(end + 1..);
        text.get(..end)
    })
}

pub fn has_control(text: &str) -> bool {
    !is_printable_ascii(text) && text.contains(char::is_control)
}

fn is_printable_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

pub fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

/// The first `most` characters, with a mark if there were more.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    match text.char_indices().nth(most).and_then(|(end, _)| text.get(..end)) {
        Some(kept) => format!("{kept}…[cut]").into(),
        None => text.into(),
    }
}

/// Controls, line breaks, and the marks that turn the direction of text.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text from elsewhere inside a sentence: short, and on one line.
pub fn one_line(text: &str, most: usize) -> Cow<'_, str> {
    let text = text.trim();
    if text.len() <= most && is_printable_ascii(text) {
        return text.into();
    }
    clip(text, most).replace(is_unprintable, " ").into()
}

/// A name, path or command inside a sentence.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ["`", &one_line(self.0, 120), "`"].into_iter().try_for_each(|piece| f.write_str(piece))
    }
}

/// "`a`, `b`", cut after a few.
pub fn quoted_list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let mut items = items.into_iter();
    let mut shown: Vec<_> =
        items.by_ref().take(SHOWN).map(|item| Quoted(item).to_string()).collect();
    shown.extend(items.next().map(|_| "…".into()));
    shown.join(", ")
}

/// The known name that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 64).to_ascii_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
    scored
        .filter(|(score, _)| *score > 0.85)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
