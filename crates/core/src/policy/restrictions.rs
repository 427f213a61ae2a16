//! A restriction with a slip in it still restricts. `check` warns of the slip.

/// The entry itself and, where one string holds a list such as `npm, git_merge`, each item of it.
pub fn readings_of(entry: &str) -> impl Iterator<Item = &str> {
    let items = entry.split(',').filter(move |item| *item != entry);
    [entry].into_iter().chain(items).map(str::trim).filter(|reading| !reading.is_empty())
}

/// The same for a tool's name, where `git push` is meant as `git_push`.
pub fn readings_of_name(entry: &str) -> impl Iterator<Item = String> {
    readings_of(entry).flat_map(|name| {
        let joined =
            name.contains(' ').then(|| name.split_whitespace().collect::<Vec<_>>().join("_"));
        [name.into()].into_iter().chain(joined)
    })
}
