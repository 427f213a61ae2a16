//! The user's words for the judge, and which calls they cover.

use super::layer::{Author, Layer};
use crate::facts::Part;
use crate::kind::{KINDS, Kinds};
use crate::matching::Glob;
use crate::text::non_blank;

pub struct Note {
    pub text: String,
    /// A repository's note never reaches the judge, whom it could talk into an approval.
    pub is_from_repository: bool,
    kinds: Kinds,
    tools: Vec<Glob>,
}

impl Note {
    pub fn all_in(layer: &Layer<'_>) -> Vec<Note> {
        let general = layer.file.notes.0.iter().map(|text| (text, [].as_slice()));
        let particular = layer.file.note.iter().map(|note| (&note.text, note.about.0.as_slice()));
        let note = |(text, about): (&String, &[String])| {
            let is_named =
                |kind: &str| about.iter().any(|subject| subject.trim().eq_ignore_ascii_case(kind));
            Some(Note {
                text: non_blank(Some(text))?.into(),
                is_from_repository: layer.author == Author::Repository,
                kinds: KINDS
                    .into_iter()
                    .filter(|(name, _)| is_named(name))
                    .map(|(_, kind)| kind)
                    .collect(),
                tools: about.iter().map(|subject| Glob::any_case(subject.trim())).collect(),
            })
        };
        general.chain(particular).filter_map(note).collect()
    }

    pub fn is_about_everything(&self) -> bool {
        self.tools.is_empty()
    }

    /// A part that the gate does not understand may be of any kind.
    pub fn covers(&self, part: &Part<'_>) -> bool {
        self.is_about_everything()
            || self.kinds.overlaps(if part.is_understood { part.kinds } else { Kinds::ALL })
            || part.all_names().any(|name| self.tools.iter().any(|glob| glob.matches(name)))
    }
}
