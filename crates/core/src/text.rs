//! Small helpers for text that goes into messages and comparisons.

use std::borrow::Cow;
use std::fmt;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

/// Lower case, letter by letter, so that a piece comes out as it does inside a longer text.
pub fn lower(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        text.into()
    } else if text.is_ascii() {
        text.to_ascii_lowercase().into()
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    }
}

/// For comparisons that tighten. Many disks ignore letter case, and how an accent is composed.
pub fn fold(text: &str) -> Cow<'_, str> {
    match lower(text) {
        Cow::Owned(lower) if !lower.is_ascii() => lower.nfc().collect(),
        ascii => ascii,
    }
}

/// `str::split` for ASCII separators. It decodes no characters, which counts in the guest.
pub fn split_at_bytes(
    text: &str,
    is_separator: impl Fn(u8) -> bool + Copy,
) -> impl Iterator<Item = &str> + Clone {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = text.bytes().position(is_separator).unwrap_or(text.len());
        rest = text.get(end + 1..);
        text.get(..end)
    })
}

/// `==` for names, eight bytes at a time. The guest's own comparison is a call that goes byte by byte.
pub fn is_same(a: &str, b: &str) -> bool {
    let ends = |text: &str| {
        text.as_bytes().first_chunk::<8>().copied().zip(text.as_bytes().last_chunk::<8>().copied())
    };
    a.len() == b.len() && ends(a) == ends(b) && ((8..=16).contains(&a.len()) || a == b)
}

pub fn has_control(text: &str) -> bool {
    !is_printable_ascii(text) && text.contains(char::is_control)
}

pub fn is_printable_ascii(text: &str) -> bool {
    // With no early way out, the loop is compiled to vector instructions.
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// The text without a byte order mark at its start.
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

/// Whether a character shows as nothing, or changes how the text around it shows: controls, line
/// breaks, and Unicode's default-ignorable characters, such as zero-width spaces and tags.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(
            u32::from(c),
            0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F
                | 0x200B..=0x200F | 0x2028..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F
                | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFFB | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A
                | 0xE0000..=0xE0FFF
        )
}

/// The text with each unprintable character as an escape, such as `\n` or `\u{200b}`.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// Text from elsewhere inside a sentence: short, on one line, and with nothing hidden in it.
pub fn one_line(text: &str, most: usize) -> Cow<'_, str> {
    let text = text.trim();
    if text.len() <= most && is_printable_ascii(text) {
        return text.into();
    }
    escaped(&clip(text, most).replace(['\n', '\r', '\t'], " ")).into_owned().into()
}

/// Sentences in a row. One that ends in a user's or a model's words may lack its full stop.
pub fn paragraph<'a>(sentences: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for sentence in sentences.into_iter().filter(|sentence| !sentence.is_empty()) {
        text.push_str(match text.chars().last() {
            None | Some('。' | '！' | '？') => "",
            Some('.' | '!' | '?') => " ",
            Some('\u{4e00}'..='\u{9fff}') => "。",
            Some(_) => ". ",
        });
        text.push_str(sentence);
    }
    text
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

/// `filePath` and `file-path` as `file_path`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            snake.push('_');
        }
        after_lower = letter.is_ascii_lowercase();
        snake.push(if letter == '-' { '_' } else { letter.to_ascii_lowercase() });
    }
    snake
}

/// Each text goes in with its length, so that no two lists have the same digest.
pub fn digest_of(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> [u8; 32] {
    let mut hash = Sha256::new();
    for text in texts {
        hash.update((text.as_ref().len() as u64).to_le_bytes());
        hash.update(text);
    }
    hash.finalize().into()
}
