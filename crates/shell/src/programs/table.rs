//! The tables, as `build.rs` makes them from their text. `CONTRIBUTING.md` describes that text.

use super::handlers::Handler;
pub use super::vocabulary::{Mark, Printed, WordRole};
use crate::{Effect, Reading, Runs};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

#[derive(Clone, Copy)]
pub struct Entry {
    /// The program and its subcommands, such as `git stash list`.
    pub key: &'static str,
    body: &'static Body,
}

/// What all the spellings of a command share.
struct Body {
    header: &'static Spec,
    /// Its own rows, then those of the `@sets` that it names.
    rows: &'static [&'static Rows],
}

struct Rows {
    flags: &'static [Row],
    prints: &'static [Prints],
}

struct Row {
    spec: &'static Spec,
    names: &'static [&'static str],
}

struct Prints {
    kind: Printed,
    needed: &'static [&'static str],
    allowed: &'static [&'static str],
}

/// What the tables say of a command, or of a row of flags.
pub struct Spec {
    marks: &'static [Mark],
    pub effects: &'static [Effect],
    /// The operands of a command, or the values of a flag.
    pub slots: &'static [Slot],
    /// What a flag makes of the command's operands.
    pub operands: Option<&'static [Slot]>,
    /// Further tool ids.
    pub names: &'static [&'static str],
    /// The list that its operands or values must be in.
    pub list: Option<List>,
    pub handler: Option<Handler>,
    /// What its `Network` stands for.
    pub reading: Option<Reading>,
    /// What its `RunsCode` or `Install` stands for.
    pub runs: Option<Runs>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub role: WordRole,
    pub count: Count,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    One,
    Many,
    /// Any number, and the current folder if there is none.
    ManyOrHere,
}

#[derive(Clone, Copy)]
pub struct Flag {
    pub name: &'static str,
    pub spec: &'static Spec,
}

/// A list in `tables/lists.txt` or `tables/words.txt`.
#[derive(Clone, Copy)]
pub struct List(&'static &'static [Pattern]);

enum Pattern {
    Whole(&'static str),
    Ends(&'static str, &'static str),
    Holds(&'static str),
}

pub fn find(key: &str) -> Option<Entry> {
    Some(ENTRIES[ENTRIES.binary_search_by(|entry| entry.key.cmp(key)).ok()?])
}

impl List {
    pub fn holds(self, item: &str) -> bool {
        self.0.iter().any(|pattern| match *pattern {
            Pattern::Whole(word) => item == word,
            Pattern::Ends(start, end) => {
                item.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
            }
            Pattern::Holds(middle) => item.contains(middle),
        })
    }
}

impl Entry {
    pub fn header(self) -> &'static Spec {
        self.body.header
    }

    pub fn has(self, mark: Mark) -> bool {
        self.header().has(mark)
    }

    /// The program, without its subcommands.
    pub fn program(self) -> &'static str {
        self.key.split(' ').next().unwrap_or(self.key)
    }

    pub fn subcommand(self, name: &str) -> Option<Self> {
        find(&[self.key, " ", name].concat()).filter(|_| !name.contains(' '))
    }

    pub fn has_subcommands(self) -> bool {
        let next = ENTRIES.get(ENTRIES.partition_point(|entry| entry.key <= self.key));
        next.and_then(|next| next.key.strip_prefix(self.key)).is_some_and(|r| r.starts_with(' '))
    }

    pub fn flags(self) -> impl Iterator<Item = Flag> {
        let rows = self.body.rows.iter().flat_map(|rows| rows.flags);
        rows.flat_map(|row| row.names.iter().map(|name| Flag { name, spec: row.spec }))
    }

    pub fn flag(self, name: &str) -> Option<Flag> {
        self.flags().find(|flag| flag.name == name)
    }

    /// What it prints, given these flags.
    pub fn prints(self, given: &[&str]) -> Option<Printed> {
        let holds = |Prints { needed, allowed, .. }: &&Prints| {
            (needed.is_empty() || given.iter().any(|flag| needed.contains(flag)))
                && given.iter().all(|flag| needed.contains(flag) || allowed.contains(flag))
        };
        self.body.rows.iter().flat_map(|rows| rows.prints).find(holds).map(|prints| prints.kind)
    }
}

impl Spec {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    pub fn takes(&self, role: WordRole) -> bool {
        self.slots.iter().any(|slot| slot.role == role)
    }
}

impl Flag {
    /// Stands for every flag that an entry does not list.
    pub const UNLISTED: Self = Self {
        name: "",
        spec: &Spec {
            marks: &[Mark::Attached],
            effects: &[],
            slots: &[Slot { role: WordRole::Loose, count: Count::One }],
            operands: None,
            names: &[],
            list: None,
            handler: None,
            reading: None,
            runs: None,
        },
    };

    pub fn is_listed(self) -> bool {
        !self.name.is_empty()
    }
}
