//! Kinds of call, which notes and rules can be about.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Edit,
    Delete,
    Commit,
    Git,
    Remote,
    Push,
    Force,
    Build,
    Install,
    Shell,
    Merge,
    Test,
}

pub const KINDS: [(&str, Kind); 12] = [
    ("edit", Kind::Edit),
    ("delete", Kind::Delete),
    ("commit", Kind::Commit),
    ("git", Kind::Git),
    ("remote", Kind::Remote),
    ("push", Kind::Push),
    ("force", Kind::Force),
    ("build", Kind::Build),
    ("install", Kind::Install),
    ("shell", Kind::Shell),
    ("merge", Kind::Merge),
    ("test", Kind::Test),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u16);

impl Kinds {
    pub fn add_if(&mut self, condition: bool, kind: Kind) {
        self.0 |= u16::from(condition) << kind as u16;
    }

    pub fn union(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn overlaps(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, kind: Kind) -> bool {
        self.0 & (1 << kind as u16) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        KINDS.into_iter().filter(move |(_, kind)| self.has(*kind)).map(|(name, _)| name)
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        Kinds(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u16))
    }
}
