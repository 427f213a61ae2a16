//! A runtime sends the same notes and hints with each request, and reading them costs more than the rest of a decision.

use std::sync::{Arc, Mutex, PoisonError};

use super::layer::Author;
use super::notes::Note;
use crate::note::NoteFile;

/// The notes and hints of the latest request that had any, with how they were read.
#[derive(Default)]
pub struct LastRead(Mutex<Reading>);

#[derive(Default)]
struct Reading {
    notes: Vec<NoteFile>,
    hints: Vec<String>,
    rules: Vec<Arc<Note>>,
}

impl LastRead {
    pub fn rules_of(&self, notes: &[NoteFile], hints: &[&str]) -> Vec<Arc<Note>> {
        if notes.is_empty() && hints.is_empty() {
            return Vec::new();
        }
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if last.notes != notes || last.hints != hints {
            let of_notes = notes.iter().flat_map(|file| Note::all_of(file, Author::Operator, None));
            let of_hints = hints.iter().flat_map(|hint| Note::of_hint(hint));
            *last = Reading {
                notes: notes.into(),
                hints: hints.iter().map(ToString::to_string).collect(),
                rules: of_notes.chain(of_hints).map(Arc::new).collect(),
            };
        }
        last.rules.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_never_gets_the_words_of_the_one_before() {
        let last = LastRead::default();
        let texts = |notes: &[&str], hints: &[&str]| -> Vec<String> {
            let notes: Vec<_> = notes.iter().map(|text| NoteFile::saying(text)).collect();
            last.rules_of(&notes, hints).iter().map(|rule| rule.text.clone()).collect()
        };
        for _ in 0..2 {
            assert_eq!(texts(&["don't push"], &["commits"]), ["don't push", "commits"]);
        }
        assert_eq!(texts(&["don't push"], &[]), ["don't push"]);
        assert_eq!(texts(&["don't merge"], &[]), ["don't merge"]);
        assert!(texts(&[], &[]).is_empty());
    }
}
