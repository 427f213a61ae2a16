//! Those of make's functions that only reshape words. A word that is not known keeps that mark.

use crate::facts::scripts::steps::UNKNOWN;

/// What `%` stands for, if the name fits the pattern.
pub fn stem<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    let (start, end) = pattern.split_once('%')?;
    name.strip_prefix(start)?.strip_suffix(end)
}

/// `None` for another function.
pub fn apply(function: &str, arguments: &[String]) -> Option<String> {
    let (list, others) = arguments.split_last()?;
    let each = |change: &dyn Fn(&str) -> String| {
        list.split_whitespace().map(change).collect::<Vec<_>>().join(" ")
    };
    let folder_end = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
    Some(match (function, others) {
        ("info" | "warning" | "error", _) => String::new(),
        // These keep some of the words, or spell the same files in another way.
        ("strip" | "sort" | "wildcard" | "abspath" | "realpath" | "filter" | "filter-out", _) => {
            each(&str::to_owned)
        }
        ("firstword", []) => list.split_whitespace().next().unwrap_or_default().into(),
        ("lastword", []) => list.split_whitespace().last().unwrap_or_default().into(),
        ("addprefix", [prefix]) => each(&|word| format!("{}{word}", prefix.trim())),
        ("addsuffix", [suffix]) => each(&|word| format!("{word}{}", suffix.trim())),
        ("subst", [from, to]) if !from.is_empty() => list.replace(from, to),
        ("patsubst", [from, to]) => each(&|word| {
            let stem = stem(from.trim(), word).or(word.contains(UNKNOWN).then_some(UNKNOWN));
            stem.map_or(word.into(), |stem| to.trim().replacen('%', stem, 1))
        }),
        (_, []) if list.contains(UNKNOWN) => return None,
        ("dir", []) => each(&|word| {
            word.get(..folder_end(word)).filter(|start| !start.is_empty()).unwrap_or("./").into()
        }),
        ("notdir", []) => each(&|word| word.get(folder_end(word)..).unwrap_or(word).into()),
        ("basename", []) => each(&|word| {
            word.rsplit_once('.')
                .filter(|(_, end)| !end.contains('/'))
                .map_or(word, |(start, _)| start)
                .into()
        }),
        _ => return None,
    })
}
