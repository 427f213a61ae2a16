//! JSON text that holds half a surrogate pair, as JavaScript writes a string that was cut in two.

use std::borrow::Cow;

/// `json` with each `\uXXXX` that is half a pair turned into U+FFFD, so that serde_json can read it.
pub fn without_half_pairs(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit_at(at), unit_at(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

#[test]
fn only_half_pairs_are_replaced() {
    assert_eq!(
        without_half_pairs(r#""\ud83d\ud83d\ude00 \ude00 \\ud83d \u00e9 é\ud83d""#),
        r#""\ufffd\ud83d\ude00 \ufffd \\ud83d \u00e9 é\ufffd""#
    );
}
