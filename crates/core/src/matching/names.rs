//! Globs over names, commands and values: `*` is any text and `?` any one character.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Sieve;
use super::pattern::{Pattern, has_wildcard};
use crate::text::fold;

pub struct Glob {
    pub(super) exact: Pattern,
    /// Absent where it would be the same.
    folded: Option<Box<Pattern>>,
    any_case: bool,
}

impl Glob {
    /// For globs that loosen: they match only what they spell.
    pub fn exact_case(text: &str) -> Self {
        Glob { exact: Pattern::new(text.into()), folded: None, any_case: false }
    }

    /// For globs that tighten: another letter case is no way around them.
    pub fn any_case(text: &str) -> Self {
        let folded = Some(fold(text)).filter(|folded| matches!(folded, Cow::Owned(_)));
        let folded = folded.map(|folded| Pattern::new(folded.into()).into());
        Glob { exact: Pattern::new(text.into()), folded, any_case: true }
    }

    pub fn matches(&self, text: &str) -> bool {
        if self.any_case { self.folded().matches_any_case(text) } else { self.exact.matches(text) }
    }

    pub(super) fn folded(&self) -> &Pattern {
        self.folded.as_deref().unwrap_or(&self.exact)
    }

    pub fn as_str(&self) -> &str {
        &self.exact.text
    }
}

/// Values under names or globs, in exact letter case.
pub struct GlobMap<T> {
    by_name: FxHashMap<String, T>,
    by_glob: Vec<(Glob, T)>,
    sieve: Sieve,
}

impl<T> GlobMap<T> {
    pub fn new(entries: impl IntoIterator<Item = (String, T)>) -> Self {
        let (entries, mut by_name, mut by_glob) =
            (entries.into_iter(), FxHashMap::default(), vec![]);
        by_name.reserve(entries.size_hint().0);
        for (key, value) in entries {
            if has_wildcard(&key) {
                by_glob.push((Glob::exact_case(&key), value));
            } else {
                by_name.insert(key, value);
            }
        }
        let conditions: Vec<_> =
            by_glob.iter().map(|(glob, _)| vec![vec![glob.as_str()]]).collect();
        GlobMap { sieve: Sieve::new(&conditions), by_name, by_glob }
    }

    /// The entry under the name itself, then those under globs that match it.
    pub fn matching<'m>(&'m self, name: &str) -> impl Iterator<Item = (&'m str, &'m T)> {
        let candidates = self.sieve.candidates(|scan| scan(name));
        let globbed =
            (0..candidates.len()).filter_map(move |at| self.by_glob.get(*candidates.get(at)?));
        let globbed = globbed.filter(|(glob, _)| glob.matches(name));
        let named = self.by_name.get_key_value(name).map(|(name, value)| (name.as_str(), value));
        named.into_iter().chain(globbed.map(|(glob, value)| (glob.as_str(), value)))
    }

    pub fn names(&self) -> impl Iterator<Item = (&str, &T)> {
        self.by_name.iter().map(|(name, value)| (name.as_str(), value))
    }
}

/// Names or globs that tighten, each with a value.
pub struct GlobSet<T>(GlobMap<T>);

impl<T> GlobSet<T> {
    pub fn new(entries: impl IntoIterator<Item = (String, T)>) -> Self {
        GlobSet(GlobMap::new(
            entries.into_iter().map(|(glob, value)| (fold(glob.trim()).into_owned(), value)),
        ))
    }

    /// The value of an entry that matches, in any letter case.
    pub fn find(&self, name: &str) -> Option<&T> {
        if self.0.by_name.is_empty() && self.0.by_glob.is_empty() {
            return None;
        }
        self.0.matching(&fold(name)).next().map(|(_, value)| value)
    }
}
