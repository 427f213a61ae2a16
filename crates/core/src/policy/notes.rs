//! The user's standing words, what they are about, and who keeps them.

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::file::NoteFile;
use super::layer::{Author, Layer};
use super::origin::Origin;
use super::restrictions::readings_of;
use crate::condition::Condition;
use crate::kind::{KINDS, Kinds};
use crate::matching::Glob;
use crate::text::non_blank;

pub struct Note {
    /// Empty for a `[[note]]` whose text was left out.
    pub text: String,
    pub keeper: Keeper,
    pub author: Author,
    /// In seconds since 1970 began.
    pub until: Option<i64>,
    pub project: Option<String>,
    pub kinds: Kinds,
    /// Empty for a note about every call.
    pub tools: Vec<Glob>,
    pub origin: Option<Origin>,
}

#[derive(Clone, PartialEq)]
pub enum Keeper {
    Judge,
    /// It has no text, or its file can only tighten and it could talk the judge into an approval.
    Person,
    /// Its calls are denied.
    Denial,
    /// Its calls are denied unless these hold.
    Conditions(Vec<Condition>),
}

impl Note {
    pub fn all_in(layer: &Layer<'_>) -> Vec<Note> {
        let general = layer.file.notes.0.iter().filter_map(|text| non_blank(Some(text)));
        let general = general.map(|text| {
            let file = NoteFile { text: text.into(), ..NoteFile::default() };
            Note::new(&file, layer.author, layer.origin("notes"))
        });
        let mut origins = layer.origins("note");
        let particular =
            layer.file.note.iter().map(|file| Note::new(file, layer.author, origins.next()));
        general.chain(particular).collect()
    }

    fn new(file: &NoteFile, author: Author, origin: Option<Origin>) -> Note {
        let about: Vec<_> = file.about.0.iter().flat_map(|entry| readings_of(entry)).collect();
        let is_named = |kind: &str| about.iter().any(|subject| subject.eq_ignore_ascii_case(kind));
        let keeper = if file.deny {
            Keeper::Denial
        } else if !file.require.0.is_empty() {
            Keeper::Conditions(file.require.0.clone())
        } else if author.only_tightens() || file.text.trim().is_empty() {
            Keeper::Person
        } else {
            Keeper::Judge
        };
        Note {
            text: file.text.trim().into(),
            keeper,
            author,
            until: file.until.as_deref().and_then(seconds_at),
            project: file.project.clone(),
            kinds: KINDS
                .into_iter()
                .filter(|(name, _)| is_named(name))
                .map(|(_, kind)| kind)
                .collect(),
            tools: about.iter().map(|subject| Glob::any_case(subject)).collect(),
            origin,
        }
    }

    pub fn is_kept_by_rules(&self) -> bool {
        matches!(self.keeper, Keeper::Denial | Keeper::Conditions(_))
    }
}

pub fn seconds_at(time: &str) -> Option<i64> {
    OffsetDateTime::parse(time.trim(), &Rfc3339).ok().map(OffsetDateTime::unix_timestamp)
}
