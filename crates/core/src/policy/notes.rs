//! The user's words for the judge, and what they are about.

use super::layer::{Author, Layer};
use super::origin::Origin;
use super::restrictions::readings_of;
use crate::kind::{KINDS, Kinds};
use crate::matching::Glob;
use crate::text::non_blank;

pub struct Note {
    /// Empty for a `[[note]]` whose text was left out.
    pub text: String,
    /// False for one that only a person can weigh: it has no text, or it is a repository's and could
    /// talk the judge into an approval.
    pub is_for_judge: bool,
    pub kinds: Kinds,
    /// Empty for a note about every call.
    pub tools: Vec<Glob>,
    pub origin: Option<Origin>,
}

impl Note {
    pub fn all_in(layer: &Layer<'_>) -> Vec<Note> {
        let note = |text: &str, about: &[String], origin| {
            let about: Vec<_> = about.iter().flat_map(|entry| readings_of(entry)).collect();
            let is_named =
                |kind: &str| about.iter().any(|subject| subject.eq_ignore_ascii_case(kind));
            Note {
                text: text.trim().into(),
                is_for_judge: layer.author != Author::Repository && !text.trim().is_empty(),
                kinds: KINDS
                    .into_iter()
                    .filter(|(name, _)| is_named(name))
                    .map(|(_, kind)| kind)
                    .collect(),
                tools: about.iter().map(|subject| Glob::any_case(subject)).collect(),
                origin,
            }
        };
        let general = layer.file.notes.0.iter().filter_map(|text| non_blank(Some(text)));
        let mut origins = layer.origins("note");
        let particular =
            layer.file.note.iter().map(|file| note(&file.text, &file.about.0, origins.next()));
        general.map(|text| note(text, &[], layer.origin("notes"))).chain(particular).collect()
    }
}
