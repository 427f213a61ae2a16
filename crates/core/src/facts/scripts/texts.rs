//! The text of the project's files. The host is never asked for a secret.

use std::iter::successors;

use crate::disk::{Inquiry, Sight};
use crate::facts::bases::{Bases, Folder, escape_glob};
use crate::place::{Place, climbs};
use crate::policy::Policy;
use crate::text::without_bom;

#[derive(Clone, Copy)]
pub enum Text<'r> {
    Found(&'r str),
    Absent,
    Secret,
    /// Its name lies outside the project.
    Elsewhere,
    /// It is too large, is no text, or leads out of the project.
    Unreadable,
}

pub struct Texts<'t, 'r> {
    policy: &'t Policy,
    pub bases: &'t Bases,
    sight: Sight<'r>,
    /// Files outside the project are read too, so their text must never be shown.
    pub reads_elsewhere: bool,
    /// Each file or glob that was wanted.
    pub files: Vec<Place>,
    /// Some text that runs was left unread.
    pub is_cut: bool,
}

impl<'t, 'r> Texts<'t, 'r> {
    pub fn new(policy: &'t Policy, bases: &'t Bases, sight: Sight<'r>) -> Self {
        Texts { policy, bases, sight, reads_elsewhere: false, files: Vec::new(), is_cut: false }
    }

    pub fn folder_at(&self, place: &Place) -> Folder {
        self.bases.enter(&self.bases.top, &place.to_string())
    }

    /// The folder, and each above it in the project.
    pub fn upwards(&self, start: &Folder) -> Vec<Folder> {
        let root = &self.bases.root;
        let above = |folder: &Folder| {
            let place = folder.place.as_ref().ok()?;
            place.below(root).filter(|inside| !inside.is_empty())?;
            Some(self.folder_at(&place.join("..", None).ok()?))
        };
        successors(Some(start.clone()), above).collect()
    }

    /// The first of these files in the folder or in one above it, with the folder that holds it.
    pub fn nearest(&mut self, start: &Folder, names: &[&str]) -> Option<(Folder, &'r str)> {
        let (folder, text) = self.upwards(start).into_iter().find_map(|folder| {
            let text = self.first(&folder, names);
            (!matches!(text, Text::Absent)).then_some((folder, text))
        })?;
        Some((folder, self.needed(text)?))
    }

    /// The first of these files that the folder has, which holds commands.
    pub fn script(&mut self, folder: &Folder, names: &[&str]) -> Option<&'r str> {
        let text = self.first(folder, names);
        self.needed(text)
    }

    /// The program itself may read a file that could not be parsed here.
    pub fn or_cut<T>(&mut self, parsed: Option<T>) -> Option<T> {
        self.is_cut |= parsed.is_none();
        parsed
    }

    fn needed(&mut self, text: Text<'r>) -> Option<&'r str> {
        self.is_cut |= matches!(text, Text::Unreadable);
        text.found()
    }

    /// The first of these files that the folder has.
    pub fn first(&mut self, folder: &Folder, names: &[&str]) -> Text<'r> {
        let mut texts =
            names.iter().map(|name| self.read(folder, name).unwrap_or(Text::Unreadable));
        texts.find(|text| !matches!(text, Text::Absent)).unwrap_or(Text::Absent)
    }

    /// The files of the project that a glob matches.
    pub fn matching(&mut self, folder: &Folder, glob: &str) -> Vec<Place> {
        let pattern = self.bases.enter(folder, glob).place.ok();
        let Some(pattern) = pattern.filter(|pattern| self.is_in_project(pattern)) else {
            return Vec::new();
        };
        self.files.push(pattern);
        let spelling = self.bases.spell(&escape_glob(&folder.spelling), glob);
        let found = self.sight.look(Inquiry::Glob, &spelling);
        self.is_cut |= found.contains(&None);
        let mut places: Vec<_> =
            found.into_iter().filter_map(|path| self.bases.place_of(path?).ok()).collect();
        places.sort_by(|one, other| one.as_str().cmp(other.as_str()));
        places.dedup();
        places
    }

    /// Whether git ignores the file that was read last.
    pub fn is_last_ignored(&self) -> bool {
        let ignored = |file: &Place| self.sight.first(Inquiry::Ignored, file.as_str());
        self.files.last().and_then(ignored).is_some()
    }

    /// The host follows no link to a text, so where one leads is looked up and checked first.
    fn read(&mut self, folder: &Folder, name: &str) -> Option<Text<'r>> {
        let Folder { place, spelling, .. } = self.bases.enter(folder, name);
        let named = place.ok()?;
        self.files.push(named.clone());
        if let Some(refusal) = self.refusal(&named) {
            return Some(refusal);
        }
        if !climbs(&spelling)
            && let Some(text) = self.ask_for(&named)
        {
            return Some(text);
        }
        // Until the host has said where the path leads, there is nothing to read.
        let Some(real) = self.sight.look(Inquiry::Path, &spelling).pop() else {
            return Some(Text::Absent);
        };
        let real = self.bases.place_of(real?).ok().filter(|real| self.refusal(real).is_none())?;
        self.files.push(real.clone());
        self.ask_for(&real)
    }

    fn refusal(&self, place: &Place) -> Option<Text<'r>> {
        if self.bases.is_secret(self.policy, place) {
            return Some(Text::Secret);
        }
        (!self.reads_elsewhere && !self.is_in_project(place)).then_some(Text::Elsewhere)
    }

    pub fn is_in_project(&self, place: &Place) -> bool {
        let bases = self.bases;
        place.is_within(&bases.root)
            && place.is_absolute()
            && !bases.is_root_from_call
            && !bases.is_no_project(&bases.root)
    }

    fn ask_for(&self, place: &Place) -> Option<Text<'r>> {
        match self.sight.look(Inquiry::Text, &self.bases.below_real_root(place)).as_slice() {
            [] => Some(Text::Absent),
            [text] => text.map(without_bom).map(Text::Found),
            _ => None,
        }
    }
}

impl<'r> Text<'r> {
    pub fn found(self) -> Option<&'r str> {
        if let Text::Found(text) = self { Some(text) } else { None }
    }
}
