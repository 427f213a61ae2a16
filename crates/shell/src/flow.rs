//! How much passes through a pipe or into a file.

use std::rc::Rc;

use crate::paths;

const MAX_SOURCES: usize = 64;

#[derive(Clone, Default)]
pub struct Flow {
    pub length: Length,
    /// It was moved to another descriptor than the standard output, so any redirect may take it.
    pub is_diverted: bool,
    /// The files that are still being read. To append to one of them feeds the flow itself.
    sources: Vec<Rc<str>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    #[default]
    Bounded,
    /// It has no end, or is large enough to fill a disk.
    Endless,
    /// It also has no line breaks, so a count of lines does not end it.
    EndlessLine,
}

impl Flow {
    pub const ENDLESS: Self =
        Self { length: Length::Endless, is_diverted: false, sources: Vec::new() };

    pub fn of_file(path: &str) -> Self {
        let path = plain(path);
        let length = match path.as_str() {
            "/dev/zero" | "/dev/full" => Length::EndlessLine,
            "/dev/urandom" | "/dev/random" => Length::Endless,
            _ => Length::Bounded,
        };
        Self { length, is_diverted: false, sources: vec![path.into()] }
    }

    pub fn join(&mut self, other: &Self) {
        self.length = self.length.max(other.length);
        self.is_diverted |= other.is_diverted;
        let room = MAX_SOURCES.saturating_sub(self.sources.len());
        let new = other.sources.iter().filter(|source| !self.sources.contains(source));
        self.sources.extend(new.take(room).cloned().collect::<Vec<_>>());
    }

    pub fn is_endless(&self) -> bool {
        self.length != Length::Bounded
    }

    pub fn comes_from(&self, path: &str) -> bool {
        let path = plain(path);
        self.sources.iter().any(|source| **source == path)
    }
}

fn plain(path: &str) -> String {
    paths::without_parent_steps(path)
}
