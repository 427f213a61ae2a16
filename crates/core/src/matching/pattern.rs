//! `*` is any text and `?` any one character. Most patterns are so plain that they need no search.

use wildmatch::WildMatch;

pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?'))
}

/// All of a glob that has no wildcard, or else what stands before its first.
pub fn before_wildcard(glob: &str) -> &str {
    glob.split(['*', '?']).next().unwrap_or_default()
}

pub enum Pattern {
    Whole(String),
    Start(String),
    End(String),
    Wild(WildMatch),
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let plain = |rest: &&str| !has_wildcard(rest);
        if !has_wildcard(text) {
            Pattern::Whole(text.into())
        } else if let Some(start) = text.strip_suffix('*').filter(plain) {
            Pattern::Start(start.into())
        } else if let Some(end) = text.strip_prefix('*').filter(plain) {
            Pattern::End(end.into())
        } else {
            Pattern::Wild(WildMatch::new(text))
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Pattern::Whole(whole) => text == whole,
            Pattern::Start(start) => text.starts_with(start),
            Pattern::End(end) => text.ends_with(end),
            Pattern::Wild(wild) => wild.matches(text),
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
            prop_assert_eq!(Pattern::new(&pattern).matches(&text), WildMatch::new(&pattern).matches(&text));
        }
    }
}
