//! One note, as `toolgate note` writes it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use jiff::Timestamp;
use serde::Deserialize;
use toml_edit::{Array, Item, Table, value};

#[derive(Clone, PartialEq)]
pub struct Note {
    pub text: String,
    /// The kinds of call and the tools that it covers. Empty for every call.
    pub about: Vec<String>,
    pub keeper: Keeper,
    pub until: Option<Timestamp>,
    pub project: Option<PathBuf>,
    pub written: Option<Timestamp>,
}

#[derive(Clone, PartialEq)]
pub enum Keeper {
    Judge,
    Denial,
    Facts(Vec<Fact>),
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fact {
    /// A test command has succeeded since the last edit
    TestsPassed,
    /// Git has no uncommitted change to a tracked file
    TreeClean,
}

impl Fact {
    pub fn name(self) -> &'static str {
        match self {
            Fact::TestsPassed => "tests-passed",
            Fact::TreeClean => "tree-clean",
        }
    }
}

impl Keeper {
    pub fn new(deny: bool, facts: Vec<Fact>) -> Keeper {
        match (deny, facts.is_empty()) {
            (true, _) => Keeper::Denial,
            (false, true) => Keeper::Judge,
            (false, false) => Keeper::Facts(facts),
        }
    }
}

impl Note {
    /// One for the judge, which holds everywhere and never ends.
    pub fn new(text: &str, about: &[String]) -> Result<Note> {
        let (text, about) = (text.trim(), about.iter().map(|subject| subject.trim().to_string()));
        ensure!(!text.is_empty(), "the note is blank");
        ensure!(!about.clone().any(|subject| subject.is_empty()), "--about has a blank kind");
        Ok(Note {
            text: text.into(),
            about: about.collect(),
            keeper: Keeper::Judge,
            until: None,
            project: None,
            written: Some(Timestamp::now()),
        })
    }

    pub(super) fn says_the_same_as(&self, other: &Note) -> bool {
        Note { written: other.written, ..self.clone() } == *other
    }

    pub(super) fn read(table: &Table) -> Note {
        let texts = |key| {
            let listed = table.get(key).and_then(Item::as_array).into_iter().flatten();
            listed.filter_map(|entry| entry.as_str()).chain(table.get(key).and_then(Item::as_str))
        };
        let time = |key| {
            let unquoted = || table.get(key)?.as_datetime()?.to_string().parse().ok();
            texts(key).next().and_then(|text| text.parse().ok()).or_else(unquoted)
        };
        let facts = texts("require").filter_map(|name| Fact::from_str(name.trim(), true).ok());
        let deny = table.get("deny").and_then(Item::as_bool).unwrap_or_default();
        Note {
            text: texts("text").next().unwrap_or_default().into(),
            about: texts("about").map(String::from).collect(),
            keeper: Keeper::new(deny, facts.collect()),
            until: time("until"),
            project: texts("project").next().map(PathBuf::from),
            written: time("written"),
        }
    }

    pub(super) fn to_table(&self) -> Result<Table> {
        let mut table = Table::new();
        table["text"] = value(&self.text);
        if !self.about.is_empty() {
            table["about"] = value(self.about.iter().collect::<Array>());
        }
        match &self.keeper {
            Keeper::Judge => {}
            Keeper::Denial => table["deny"] = value(true),
            Keeper::Facts(facts) => {
                table["require"] = value(facts.iter().map(|fact| fact.name()).collect::<Array>());
            }
        }
        if let Some(project) = &self.project {
            table["project"] = value(project.to_str().context("the project's name is not UTF-8")?);
        }
        for (key, time) in [("until", self.until), ("written", self.written)] {
            if let Some(time) = time {
                table[key] = value(format!("{time:.0}"));
            }
        }
        Ok(table)
    }
}
