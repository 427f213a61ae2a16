//! Reads the user's words, in English or Chinese, as rules.
//!
//! `tokens` classes the words by `vocabulary`, `shapes` finds the clauses that they may make, `phrase`
//! and `clause` turn one into rules, and `grammar` does so for a whole note or not at all. A ban is read
//! generously, and a permission strictly.

mod clause;
mod ends;
mod explain;
mod file;
mod grammar;
mod heard;
mod hunch;
mod phrase;
mod shapes;
mod tokens;
mod vocabulary;

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

pub use self::ends::time_at;
pub use self::explain::run_named;
pub use self::file::{NoteFile, Notes};
pub use self::grammar::parse;
pub use self::heard::{ban_key, hear};
pub use self::hunch::may_permit;
pub use self::tokens::is_file;
use self::vocabulary::{Class, is_chinese};
pub use self::vocabulary::{Deed, items};
use crate::json::{self, without_lone_surrogates};
use crate::text::one_line;
use crate::wording::Language;

/// Among a note's branches, the one that is checked out.
pub const THIS_BRANCH: &str = "HEAD";

/// What the gate makes of a note.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NoteReading {
    /// When false, the note is the judge's, or a person's.
    pub is_understood: bool,
    /// What the note does, in whole sentences. Show them as text.
    pub explanation: Vec<String>,
    /// Notes whose keys say the same. For a note that is not understood they are the nearest reading,
    /// which holds only restrictions and is not in force.
    pub rules: Vec<NoteFile>,
    /// The sentences that are not understood.
    pub unread: Vec<String>,
    /// When the last of its rules ends, if they all do. The explanation does not say this.
    pub until: Option<String>,
    /// It says that it is about this project.
    pub is_for_project: bool,
}

/// Reads one note, given as the JSON of a text or of an object. `language` is a tag such as `zh-CN` for
/// the explanation, or empty for the note's own. The error says what is wrong with the note.
pub fn read_note(note: &str, language: &str) -> Result<NoteReading, String> {
    let (text, arena) = (without_lone_surrogates(note), Bump::new());
    let tree = json::parse(&text, 8, &arena).map_err(|error| error.to_string())?;
    let Notes(notes) = Notes::deserialize(&tree).map_err(|misfit| misfit.to_string())?;
    let note = match notes.as_slice() {
        [note] if note.is_stated() || !note.text.trim().is_empty() => note,
        [] | [_] => return Err("the note is blank".into()),
        _ => return Err("give one note at a time".into()),
    };
    let say = match language.trim() {
        "" if note.text.contains(is_chinese) => Language::Chinese,
        tag => Language::of_tag(tag),
    };
    let parsed = match note.is_stated() {
        true => grammar::Parsed { rules: vec![note.clone()], ..Default::default() },
        false => parse(note),
    };
    let is_understood = parsed.unread.is_empty();
    let unread: Vec<_> =
        parsed.unread.iter().map(|text| one_line(text, 200).into_owned()).collect();
    let mut explanation: Vec<_> = match (unread.first(), parsed.rules.as_slice()) {
        (Some(first), _) => {
            vec![say.is_not_understood(first.trim_end_matches(['.', '。'])), say.is_left_to_judge()]
        }
        (None, []) => vec![say.is_a_reminder()],
        (None, rules) => rules.iter().map(|rule| explain::sentence(rule, say)).collect(),
    };
    explanation.extend((is_understood && parsed.lacks_date).then(|| say.has_no_date()));
    let time = |text: &Option<String>| text.as_deref().and_then(time_at);
    let ends: Option<Vec<_>> = parsed.rules.iter().map(|rule| time(&rule.until)).collect();
    let last = ends.filter(|_| is_understood).and_then(|ends| ends.into_iter().max());
    Ok(NoteReading {
        is_understood,
        explanation,
        rules: parsed.rules,
        unread,
        until: last.into_iter().chain(time(&note.until)).min().map(ends::spelt),
        is_for_project: parsed.is_for_project,
    })
}

/// The permissions of a hint, which may leave out its "you may". There are none if it says anything else.
pub fn permissions_in(hint: &str) -> Vec<NoteFile> {
    let read = |text: &str| {
        let note = NoteFile::saying(text);
        let parsed = parse(&note);
        (parsed.unread.is_empty() && parsed.rules.iter().all(|rule| rule.allow))
            .then_some(parsed.rules)
    };
    read(hint).or_else(|| read(&format!("allow {hint}"))).unwrap_or_default()
}

/// The words of a note that may name a file or a page, in lower case. Chinese has no spaces, so there
/// each two characters that the vocabulary lacks count.
pub fn names_in(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for sentence in tokens::sentences(text) {
        for (index, token) in sentence.tokens.iter().enumerate() {
            let next = sentence.tokens.get(index + 1).filter(|next| next.class == Class::Unknown);
            match token.class {
                Class::Unknown if token.text.starts_with(is_chinese) => {
                    names.extend(next.map(|next| format!("{}{}", token.text, next.text)));
                }
                Class::Unknown
                    if !sentence.text.starts_with(&token.text)
                        && token.text.starts_with(char::is_uppercase)
                        && token.text.len() > 2 =>
                {
                    names.push(token.text.to_lowercase());
                }
                Class::Name
                    if token.marker.is_some() || !vocabulary::is_among("programs", &token.text) =>
                {
                    names.push(token.text.to_lowercase());
                }
                Class::Files => names.extend(items(&token.text).map(str::to_lowercase)),
                _ => {}
            }
        }
    }
    names
}
