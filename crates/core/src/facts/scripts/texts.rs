//! The text of the project's files. The host is never asked for a secret, or for a file elsewhere.

use crate::disk::{Inquiry, Sight};
use crate::facts::bases::{Bases, Folder};
use crate::place::{Place, climbs};
use crate::policy::Policy;

pub enum Text<'r> {
    Found(&'r str),
    Absent,
    Unreadable,
}

pub struct Texts<'t, 'r> {
    pub policy: &'t Policy,
    pub bases: &'t Bases,
    pub sight: Sight<'r>,
    /// Gains each file that is asked for.
    pub files: &'t mut Vec<Place>,
}

impl<'r> Texts<'_, 'r> {
    /// The first of these files in the folder or in one above it, with the folder that holds it.
    pub fn nearest(&mut self, start: &Folder, names: &[&str]) -> Option<(Folder, &'r str)> {
        let mut folder = start.clone();
        loop {
            match self.first(&folder, names) {
                Text::Found(text) => return Some((folder, text)),
                Text::Unreadable => return None,
                Text::Absent => {
                    let place = folder.place.ok().filter(|place| *place != self.bases.root)?;
                    let above = place.join("..", None).ok()?;
                    folder = self.bases.enter(&self.bases.top, &above.to_string());
                }
            }
        }
    }

    /// The first of these files that the folder has.
    pub fn first(&mut self, folder: &Folder, names: &[&str]) -> Text<'r> {
        let mut texts =
            names.iter().map(|name| self.read(folder, name).unwrap_or(Text::Unreadable));
        texts.find(|text| !matches!(text, Text::Absent)).unwrap_or(Text::Absent)
    }

    /// The host follows no link to a text, so where one leads is looked up and checked first.
    fn read(&mut self, folder: &Folder, name: &str) -> Option<Text<'r>> {
        let Folder { place, spelling, .. } = self.bases.enter(folder, name);
        let named = place.ok().filter(|place| self.may_read(place))?;
        if !climbs(&spelling)
            && let Some(text) = self.ask_for(&named)
        {
            return Some(text);
        }
        let real = self.bases.place_of(self.sight.first(Inquiry::Path, &spelling)?).ok()?;
        let text = self.may_read(&real).then(|| self.ask_for(&real))??;
        // A runner would search on from where the link leads.
        (real == named || matches!(text, Text::Found(_))).then_some(text)
    }

    fn may_read(&self, place: &Place) -> bool {
        let bases = self.bases;
        place.is_within(&bases.root)
            && place.is_absolute()
            && !bases.is_root_from_call
            && !bases.is_no_project(&bases.root)
            && !bases.is_secret(self.policy, place)
    }

    fn ask_for(&mut self, place: &Place) -> Option<Text<'r>> {
        self.files.push(place.clone());
        match self.sight.look(Inquiry::Text, &self.bases.below_real_root(place)).as_slice() {
            [] => Some(Text::Absent),
            [text] => text.map(Text::Found),
            _ => None,
        }
    }
}
