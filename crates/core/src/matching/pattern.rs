//! `*` is any text and `?` any one character. Most patterns are so plain that they need no search.

use wildmatch::WildMatch;

use crate::text::{fold, split_at_bytes};

fn is_wildcard(byte: u8) -> bool {
    matches!(byte, b'*' | b'?')
}

pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(is_wildcard)
}

/// All of a glob that has no wildcard, or else what stands before its first.
pub fn before_wildcard(glob: &str) -> &str {
    split_at_bytes(glob, is_wildcard).next().unwrap_or_default()
}

pub struct Pattern {
    pub text: String,
    form: Form,
}

enum Form {
    Plain,
    /// Its only wildcard is a `*` at this offset.
    Star(usize),
    Wild(WildMatch),
}

impl Pattern {
    pub fn new(text: String) -> Self {
        let mut wildcards = text.bytes().enumerate().filter(|(_, byte)| is_wildcard(*byte));
        let form = match (wildcards.next(), wildcards.next()) {
            (None, _) => Form::Plain,
            (Some((at, b'*')), None) => Form::Star(at),
            _ => Form::Wild(WildMatch::new(&text)),
        };
        Pattern { text, form }
    }

    pub fn matches(&self, text: &str) -> bool {
        match &self.form {
            Form::Plain => text == self.text,
            Form::Star(at) => {
                let rest = self.text.get(..*at).and_then(|start| text.strip_prefix(start));
                rest.zip(self.text.get(at + 1..)).is_some_and(|(rest, end)| rest.ends_with(end))
            }
            Form::Wild(wild) => wild.matches(text),
        }
    }

    /// For a pattern that is folded.
    pub fn matches_any_case(&self, text: &str) -> bool {
        match self.form {
            Form::Plain if text.is_ascii() => text.eq_ignore_ascii_case(&self.text),
            _ => self.matches(&fold(text)),
        }
    }
}

/// Matches words as a glob matches letters. `None` stands for any words, and after a miss the latest
/// of those takes one word more.
pub fn line_up<'w, G>(
    mut globs: impl Iterator<Item = Option<G>> + Clone,
    mut words: impl Iterator<Item = &'w str> + Clone,
    takes: impl Fn(G, &str) -> bool,
) -> bool {
    let mut fallback = None;
    loop {
        let glob = globs.next();
        if let Some(None) = glob {
            fallback = Some((globs.clone(), words.clone()));
            continue;
        }
        let is_taken = match (glob.flatten(), words.next()) {
            (glob, None) => return glob.is_none(),
            (glob, Some(word)) => glob.is_some_and(|glob| takes(glob, word)),
        };
        if !is_taken {
            let Some((later_globs, later_words)) = &mut fallback else { return false };
            later_words.next();
            (globs, words) = (later_globs.clone(), later_words.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4096, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_short_cuts_agree_with_the_search(pattern in "[aé*?]{0,3}", text in "[aé*]{0,3}") {
            prop_assert_eq!(Pattern::new(pattern.clone()).matches(&text), WildMatch::new(&pattern).matches(&text));
        }

        #[test]
        fn words_line_up_as_letters_do(glob in "[ab*]{0,7}", text in "[ab]{0,7}") {
            let globs = glob.bytes().map(|letter| (letter != b'*').then_some(letter));
            let letters = text.split("").filter(|letter| !letter.is_empty());
            let lined_up = line_up(globs, letters, |letter, word| word.as_bytes() == [letter]);
            prop_assert_eq!(lined_up, WildMatch::new(&glob).matches(&text));
        }
    }
}
