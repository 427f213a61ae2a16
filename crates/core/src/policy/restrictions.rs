//! A restriction with a slip in it still restricts. `check` warns of the slip.

use std::borrow::Cow;

use crate::text::split_at_bytes;

/// The entry itself and, where one string holds a list such as `npm, git_merge`, each item of it.
pub fn readings_of(entry: &str) -> impl Iterator<Item = &str> {
    let items =
        split_at_bytes(entry, |byte| byte == b',').filter(move |item| item.len() != entry.len());
    [entry].into_iter().chain(items).map(str::trim).filter(|reading| !reading.is_empty())
}

/// The same for a tool's name, where `git push` is meant as `git_push`.
pub fn readings_of_name(entry: &str) -> impl Iterator<Item = Cow<'_, str>> {
    readings_of(entry).flat_map(|name| {
        let joined = || name.split_whitespace().collect::<Vec<_>>().join("_").into();
        [name.into()].into_iter().chain(name.as_bytes().contains(&b' ').then(joined))
    })
}
