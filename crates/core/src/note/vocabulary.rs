//! The words of `data/note-words.toml` and the deeds of `data/deeds.toml`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::json::Json;
use crate::json::Json::*;
use crate::words::words;

static WORDS: Json<'_> = include!(concat!(env!("OUT_DIR"), "/note-words"));
static DEEDS: Json<'_> = include!(concat!(env!("OUT_DIR"), "/deeds"));

words! {
    /// What a word does in a note. The data explains those that it lists.
    Class {
        Not = "not", Frozen = "frozen", May = "may", Unasked = "unasked", Ask = "ask",
        Unbidden = "unbidden", Review = "review", Only = "only", Except = "except",
        Excepted = "excepted", Before = "before", Beforehand = "beforehand", After = "after",
        Afterward = "afterward", First = "first", Then = "then", Until = "until",
        Without = "without", When = "when", Meanwhile = "meanwhile", Need = "need",
        Instead = "instead", Rather = "rather", Substitute = "substitute", Remember = "remember",
        Remark = "remark", Also = "also", Work = "work",
        Run = "run", Use = "use", Things = "things", Local = "local", Passing = "passing",
        Failing = "failing", Clean = "clean", Dirty = "dirty", And = "and", Comma = ",", But = "but",
        Folder = "folder", Branch = "branch", Page = "page", Tool = "tool", Unclear = "unclear",
        Filler = "filler", Hedge = "hedge", Demand = "demand", Vague = "vague", Toward = "toward", Span = "span",
        Here = "here", Deed = "deed", Branches = "branches", Files = "files", End = "ends",
        Unit = "units", Number = "numbers", Name = "name", Stop = "stop", Unknown = "unknown",
    }
}

/// A word's class, and the key under which its table has it.
pub type Entry = (Class, &'static str);

/// By an entry's units, with a space between them. What only starts an entry has None.
static ENTRIES: LazyLock<FxHashMap<String, Option<Entry>>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    for (text, entry) in entries() {
        let mut key = String::new();
        for unit in units_of(text) {
            if !key.is_empty() {
                all.entry(key.clone()).or_insert(None);
                key.push(' ');
            }
            key.push_str(unit);
        }
        all.insert(key, Some(entry));
    }
    all
});

fn entries() -> impl Iterator<Item = (&'static str, Entry)> {
    let classes = table("words").filter_map(|(key, list)| Some((list, (Class::named(key)?, key))));
    let keyed = [Class::Branches, Class::Files, Class::End, Class::Unit, Class::Number]
        .into_iter()
        .flat_map(|class| table(class.as_str()).map(move |(key, list)| (list, (class, key))));
    let deeds = Deed::all().map(|deed| (deed.text("words"), (Class::Deed, deed.name)));
    let lists = classes.chain(keyed).chain(deeds);
    lists.flat_map(|(list, entry)| items(list).map(move |text| (text, entry)))
}

fn table(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let members = WORDS.get(name).map(Json::members).unwrap_or_default();
    members.iter().filter_map(|(key, list)| Some((*key, list.as_str()?)))
}

/// The entries of a list that has commas between them.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// Chinese has no spaces, so each of its characters is a unit.
fn units_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').flat_map(|word| word.split_inclusive(is_chinese))
}

pub fn is_chinese(c: char) -> bool {
    matches!(c, '、' | '\u{3400}'..='\u{9fff}')
}

/// The longest entry that these units start with, and how many of them it takes.
pub fn longest<'u>(units: impl Iterator<Item = &'u str>) -> Option<(usize, Entry)> {
    let (mut key, mut found) = (String::new(), None);
    for (index, unit) in units.enumerate() {
        key.extend(unit.chars().filter(|c| *c != '\'').map(|c| c.to_ascii_lowercase()));
        let Some(entry) = ENTRIES.get(&key) else { break };
        found = entry.map(|entry| (index + 1, entry)).or(found);
        key.push(' ');
    }
    found
}

pub fn class_of(word: &str) -> Option<Class> {
    longest([word].into_iter()).map(|(_, (class, _))| class)
}

pub fn end_named(name: &str) -> Option<&'static str> {
    table("ends").map(|(key, _)| key).find(|key| *key == name)
}

pub fn test_files() -> impl Iterator<Item = &'static str> {
    longest(["test", "files"].into_iter()).into_iter().flat_map(|(_, (_, globs))| items(globs))
}

fn texts(node: Option<&'static Json<'static>>) -> impl Iterator<Item = &'static str> {
    let list = match node {
        Some(List(list)) => list,
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    list.iter().filter_map(Json::as_str)
}

/// The texts under a key of `[names]`.
pub fn names(key: &str) -> impl Iterator<Item = &'static str> + use<> {
    texts(WORDS.get("names").and_then(|names| names.get(key)))
}

pub fn is_among(key: &str, word: &str) -> bool {
    names(key).flat_map(str::split_ascii_whitespace).any(|name| name == word)
}

pub fn shapes(meaning: &str) -> impl Iterator<Item = &'static str> + use<> {
    texts(WORDS.get("shapes").and_then(|shapes| shapes.get(meaning)))
}

/// Something that a call can do.
#[derive(Clone, Copy)]
pub struct Deed {
    pub name: &'static str,
    table: &'static Json<'static>,
}

impl Deed {
    pub fn all() -> impl Iterator<Item = Deed> {
        DEEDS.members().iter().map(|(name, table)| Deed { name, table })
    }

    pub fn named(name: &str) -> Option<Deed> {
        Deed::all().find(|deed| deed.name.eq_ignore_ascii_case(name.trim()))
    }

    pub fn text(self, key: &str) -> &'static str {
        self.table.get(key).and_then(Json::as_str).unwrap_or_default()
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.text(key).split_ascii_whitespace()
    }

    pub fn has(self, key: &str, word: &str) -> bool {
        self.list(key).any(|listed| listed == word)
    }

    pub fn can_be_permitted(self) -> bool {
        self.table.get("permits").is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_is_in_one_list_of_a_class_that_exists() {
        assert!(table("words").all(|(key, _)| Class::named(key).is_some()));
        let hidden = |(text, entry): &(&str, Entry)| {
            longest(units_of(text)) != Some((units_of(text).count(), *entry))
        };
        assert_eq!(entries().filter(hidden).collect::<Vec<_>>(), []);
    }

    #[test]
    fn each_kind_is_a_deed_and_each_deed_has_both_languages() {
        assert!(crate::kind::KINDS.iter().all(|(kind, _)| Deed::named(kind).is_some()));
        assert!(Deed::all().all(|deed| !deed.text("en").is_empty() && !deed.text("zh").is_empty()));
    }
}
