//! JavaScript cuts a string between the halves of a surrogate pair, and writes the half as an escape.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = "\\uD800".len();

/// The JSON text with U+FFFD for each escape that is half a pair, which is what a tool would write.
pub fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| {
        let digits = text.get(at..at + ESCAPE_BYTES)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(text);
    let mut escape_ends = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < escape_ends {
            continue;
        }
        escape_ends = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF)
                if matches!(unit_at(at + ESCAPE_BYTES), Some(0xDC00..=0xDFFF)) =>
            {
                escape_ends = at + 2 * ESCAPE_BYTES;
            }
            Some(0xD800..=0xDFFF) => {
                mended.to_mut().replace_range(at..at + ESCAPE_BYTES, "\\uFFFD")
            }
            _ => {}
        }
    }
    mended
}

#[test]
fn only_half_pairs_are_replaced() {
    assert_eq!(
        without_lone_surrogates(r#""\ud83d\ud83d\ude00 \ude00 \\ud83d \u00e9 é\ud83d""#),
        r#""\uFFFD\ud83d\ude00 \uFFFD \\ud83d \u00e9 é\uFFFD""#
    );
}
