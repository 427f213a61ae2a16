//! Looks programs up in the packed tables. docs/shell.md describes their format.

use crate::Effect;
use crate::word::among;

/// Where a key and its body start in `PACKED`, each with its length.
struct Row(u32, u8, u32, u16);

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

fn packed(start: u32, length: usize) -> &'static str {
    &PACKED[start as usize..][..length]
}

#[derive(Clone, Copy)]
pub struct Entry {
    /// The program and its subcommands, such as `git stash list`.
    pub key: &'static str,
    pub header: Spec,
    lines: &'static str,
}

/// The words of a header, or those before the colon of a line of flags.
#[derive(Clone, Copy, Default)]
pub struct Spec(pub &'static str);

#[derive(Clone, Copy)]
pub struct Flag {
    pub name: &'static str,
    pub spec: Spec,
}

pub fn find(key: &str) -> Option<Entry> {
    let key_of = |row: &Row| packed(row.0, row.1.into());
    let row = &INDEX[INDEX.binary_search_by(|row| key_of(row).cmp(key)).ok()?];
    let body = packed(row.2, row.3.into());
    let (header, lines) = body.split_once('\n').unwrap_or((body, ""));
    Some(Entry { key: key_of(row), header: Spec(header), lines })
}

pub fn has_subcommands(key: &str) -> bool {
    let next = INDEX.get(INDEX.partition_point(|row| packed(row.0, row.1.into()) <= key));
    let rest = next.and_then(|row| packed(row.0, row.1.into()).strip_prefix(key));
    rest.is_some_and(|rest| rest.starts_with(' '))
}

/// Whether a `%list` holds `item`. A listed word may have one `*`, or one at each end.
pub fn lists(list: &str, item: &str) -> bool {
    let matches = |word: &str| match word.split_once('*') {
        Some(("", middle)) if middle.ends_with('*') => item.contains(middle.trim_end_matches('*')),
        Some((start, end)) => item.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => item == word,
    };
    find(list).is_some_and(|list| list.lines.split_ascii_whitespace().any(matches))
}

impl Entry {
    fn rows(&self) -> impl Iterator<Item = (Spec, &'static str)> + use<> {
        self.lines.split_terminator('\n').map(|line| {
            let (spec, flags) = line.split_once('\t').unwrap_or_default();
            (Spec(spec), flags)
        })
    }

    /// Its own flags, then those of the `@sets` that it names.
    pub fn flags(&self) -> impl Iterator<Item = Flag> + use<> {
        let sets = self.header.words().filter(|word| word.starts_with('@')).filter_map(find);
        let rows = self.rows().chain(sets.flat_map(|set| set.rows()));
        rows.filter(|(spec, _)| !spec.has("prints")).flat_map(|(spec, names)| {
            names.split_ascii_whitespace().map(move |name| Flag { name, spec })
        })
    }

    pub fn flag(&self, name: &str) -> Option<Flag> {
        self.flags().find(|flag| flag.name == name)
    }

    /// What it prints, given these flags.
    pub fn prints(&self, given: &[&str]) -> Option<Spec> {
        let holds = |(_, flags): &(Spec, &str)| {
            let (needed, allowed) = flags.split_once('/').unwrap_or_default();
            (needed.is_empty() || given.iter().any(|flag| among(needed, flag)))
                && given.iter().all(|flag| among(needed, flag) || among(allowed, flag))
        };
        self.rows().filter(|(spec, _)| spec.has("prints")).find(holds).map(|(spec, _)| spec)
    }
}

impl Spec {
    pub fn words(self) -> impl Iterator<Item = &'static str> + Clone {
        self.0.split_ascii_whitespace()
    }

    pub fn has(self, word: &str) -> bool {
        among(self.0, word)
    }

    pub fn effects(self) -> impl Iterator<Item = Effect> {
        self.words().filter_map(|word| {
            Some(match word {
                "Write" => Effect::Write,
                "LocalGit" => Effect::LocalGit,
                "Commit" => Effect::Commit,
                "Build" => Effect::Build,
                "Install" => Effect::Install,
                "Delete" => Effect::Delete,
                "Force" => Effect::Force,
                "Network" => Effect::Network,
                "Publish" => Effect::Publish,
                "RunsCode" => Effect::RunsCode,
                "Secrets" => Effect::Secrets,
                "Privileged" => Effect::Privileged,
                "ControlsGate" => Effect::ControlsGate,
                "Opaque" => Effect::Opaque,
                _ => return None,
            })
        })
    }

    /// The part about a flag's own values, and the part after `as` (packed as `>`), about the operands.
    pub fn halves(self) -> (Self, Option<Self>) {
        match self.0.split_once('>') {
            Some((own, operands)) => (Self(own), Some(Self(operands))),
            None => (self, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::programs::roles::Role;

    const MARKS: &str = "open tame plain words posix here npm py toolchain assigns local needs \
        apart bsd endings attached info instead given recursive > prints paths number revision top folder";

    #[test]
    fn every_word_of_the_tables_has_a_meaning() {
        for row in INDEX {
            let entry = find(packed(row.0, row.1.into())).unwrap();
            if entry.key.starts_with('%') {
                continue;
            }
            for word in entry.rows().map(|row| row.0).chain([entry.header]).flat_map(Spec::words) {
                let known = among(MARKS, word)
                    || Role::named(word).is_some()
                    || Spec(word).effects().count() == 1
                    || word.starts_with('+')
                    || (word.starts_with(['@', '%']) && find(word).is_some())
                    || crate::programs::handler(word).is_some();
                assert!(known, "`{word}` in `{}`", entry.key);
            }
            let mut names: Vec<_> = entry
                .rows()
                .filter(|row| !row.0.has("prints"))
                .flat_map(|row| row.1.split(' '))
                .collect();
            names.sort_unstable();
            assert!(names.iter().all(|name| name.starts_with('-')), "a flag of `{}`", entry.key);
            assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None, "{}", entry.key);
            let parent = entry.key.rsplit_once(' ');
            assert!(parent.is_none_or(|(parent, _)| find(parent).is_some()), "{}", entry.key);
        }
    }
}
