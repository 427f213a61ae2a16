//! Token counts without a tokenizer. They err high, since some servers cut a long prompt silently.

/// Room for the reply and the chat template.
pub const REPLY_TOKENS: usize = 400;

/// For text from a request. Digits and signs can cost a token each, and so can each byte of a rare
/// script. Letters cost half a token in a word, and a whole one in a run as long as a key or a hash.
pub fn estimate_tokens(text: &str) -> usize {
    const LONGEST_WORD: usize = 12;
    let (mut halves, mut run) = (0, 0);
    for letter in text.chars() {
        run = if letter.is_ascii_alphabetic() { run + 1 } else { 0 };
        halves += match letter {
            ' ' => 1,
            'a'..='z' if run <= LONGEST_WORD => 1,
            '\u{4e00}'..='\u{9fff}' => 4,
            _ => 2 * letter.len_utf8(),
        };
    }
    halves.div_ceil(2)
}

/// No byte costs more than a token, so most texts need no estimate.
pub fn fits(text: &str, tokens: usize) -> bool {
    text.len() <= tokens || estimate_tokens(text) <= tokens
}

/// For our own prose, which is plain English with a little JSON.
pub const fn estimate_own_tokens(text: &str) -> usize {
    text.len().div_ceil(3)
}
