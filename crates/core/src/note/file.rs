//! A note as a policy, a request or a host writes it.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Serialize};

use super::ends::time_at;
use crate::condition::Condition;
use crate::json::{Location, Misfit};
use crate::kind::{KINDS, Kind};
use crate::lists::{Names, Texts};
use crate::place::{Place, climbs, is_anchored};
use crate::text::nearest;

/// Declares the note's keys. Each is optional, and is not written while it has its default.
macro_rules! keys {
    ($($(#[$meta:meta])* $field:ident: $type:ty,)*) => {
        /// The user's words. With any key that says which calls it covers or what becomes of them, the
        /// text is only a label. Without one, the gate reads the text.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields)]
        pub struct NoteFile {
            $($(#[$meta])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    };
}

keys! {
    /// The note, in English or Chinese.
    text: String,
    /// Kinds of call (such as edit, delete, commit, push, merge, install, test, read) or tool globs.
    about: Texts,
    /// Globs for the files that the calls touch. With `about = "commit"`, the files that they stage.
    path: Texts,
    /// Globs for the branches that the calls write.
    branch: Texts,
    /// Commands, such as `npm test`, or flags, such as `--no-verify`.
    command: Texts,
    /// Names of an editor's pages, as a call's parameters hold them.
    page: Texts,
    /// Files that it does not cover.
    except_path: Texts,
    /// Branches that it does not cover.
    except_branch: Texts,
    /// Commands or flags that it does not cover.
    except_command: Texts,
    /// When true, the calls that it covers are denied, and no judge is asked.
    deny: bool,
    /// When true, a person is asked about each call that it covers.
    ask: bool,
    /// When true, the calls that it covers need no approval, as under an allow rule.
    allow: bool,
    /// The calls that it covers are denied unless all of these hold, and no judge is asked.
    require: Names<Condition>,
    /// They are denied unless each of these commands has succeeded since the last edit.
    after: Texts,
    /// They are denied unless the agent has read each of these files in the conversation.
    after_reading: Texts,
    /// When it ends, such as `2027-01-31T18:00:00+01:00`.
    until: Option<String>,
    /// The folder of the one project in which it holds.
    project: Option<String>,
    /// When it was written, with the user's offset. "Today" and "for two hours" count from then.
    written: Option<String>,
    /// The branch that was checked out then, which "this branch" means.
    written_on: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A note covers one simple command at a time, so an operator would match nothing.
pub fn is_simple_command(text: &str) -> bool {
    let is_operator =
        |word: &str| matches!(word, "&&" | "||" | "|" | ">" | ">>" | "&") || word.ends_with(';');
    !text.trim().is_empty() && !text.split_whitespace().any(is_operator)
}

impl NoteFile {
    /// A note that is only words.
    pub fn saying(text: &str) -> Self {
        NoteFile { text: text.into(), ..NoteFile::default() }
    }

    /// Whether its keys say what it means, so that its text is not read.
    pub fn is_stated(&self) -> bool {
        !self.is_for_judge() || self.has_subject() || self.has_exception()
    }

    /// For a rule: whether it only says which calls the judge, or else a person, must weigh.
    pub fn is_for_judge(&self) -> bool {
        !(self.deny || self.ask || self.allow || self.has_needs())
    }

    /// For a rule: whether it names the branch that is checked out, which `written_on` would fix.
    pub fn is_about_this_branch(&self) -> bool {
        self.branch.0.iter().chain(&self.except_branch.0).any(|name| name == super::THIS_BRANCH)
    }

    pub(crate) fn has_subject(&self) -> bool {
        [&self.about, &self.path, &self.branch, &self.command, &self.page]
            .iter()
            .any(|list| !list.0.is_empty())
    }

    pub(crate) fn has_exception(&self) -> bool {
        [&self.except_path, &self.except_branch, &self.except_command]
            .iter()
            .any(|list| !list.0.is_empty())
    }

    pub(crate) fn has_needs(&self) -> bool {
        !(self.require.0.is_empty() && self.after.0.is_empty() && self.after_reading.0.is_empty())
    }

    /// What would keep it from meaning what it seems to.
    pub(crate) fn errors(&self) -> Vec<Misfit> {
        let mut errors: Vec<_> =
            self.about.0.iter().filter_map(|subject| misspelt_kind(subject)).collect();
        let mut refuse = |is_bad: bool, key, message: &str, help: &str| {
            errors.extend(is_bad.then(|| Misfit::new(Location::of(key), message).with_help(help)));
        };
        let is_bad_time = self.until.as_deref().is_some_and(|time| time_at(time).is_none());
        refuse(
            is_bad_time,
            "until",
            "is no time",
            "write it with its offset, as in 2027-01-31T18:00:00+01:00",
        );
        let is_relative =
            |path: &str| !is_anchored(path) || Place::unknown_base().join(path, None).is_err();
        refuse(
            self.project.as_deref().is_some_and(is_relative),
            "project",
            "must be an absolute path",
            "name the project's top folder",
        );
        for (key, globs) in [
            ("path", &self.path),
            ("except_path", &self.except_path),
            ("after_reading", &self.after_reading),
        ] {
            let is_bad = globs.0.iter().any(|glob| glob.trim().is_empty() || climbs(glob));
            refuse(
                is_bad,
                key,
                "a path glob must not be blank or hold `..`",
                "write it from the root, from `~` or as an absolute path",
            );
        }
        for (key, commands) in [
            ("command", &self.command),
            ("except_command", &self.except_command),
            ("after", &self.after),
        ] {
            let is_bad = !commands.0.iter().all(|text| is_simple_command(text));
            refuse(
                is_bad,
                key,
                "must be one simple command",
                "give each command of a line on its own",
            );
        }
        for (key, names) in
            [("branch", &self.branch), ("except_branch", &self.except_branch), ("page", &self.page)]
        {
            refuse(
                names.0.iter().any(|name| name.trim().is_empty()),
                key,
                "must not be blank",
                "leave the key out",
            );
        }
        let restricts = self.deny || self.has_needs();
        refuse(self.ask && restricts, "ask", "the note also denies", "write two notes");
        refuse(
            self.allow && (restricts || self.ask),
            "allow",
            "the note also restricts",
            "write two notes",
        );
        let names_calls =
            !(self.about.0.is_empty() && self.command.0.is_empty()) && self.page.0.is_empty();
        refuse(
            self.allow && !names_calls,
            "allow",
            "does not say which calls it allows",
            "give `about` or `command`, and no `page`",
        );
        errors
    }
}

/// Read as a tool's name, a slip such as `remotes` would leave the note covering nothing.
fn misspelt_kind(subject: &str) -> Option<Misfit> {
    // A note of format 1 may be about a tool whose name is close to one of the later kinds.
    let is_later = |kind: Kind| matches!(kind, Kind::Merge | Kind::Test);
    let kinds = KINDS.into_iter().filter(|(_, kind)| !is_later(*kind)).map(|(name, _)| name);
    let is_plain_word =
        subject.chars().all(|c| c.is_ascii_lowercase()) && super::Deed::named(subject).is_none();
    let meant = nearest(subject, kinds).filter(|_| is_plain_word)?;
    let help = format!("did you mean `{meant}`? For a tool of this name, write `{subject}*`");
    Some(Misfit::new(Location::of("about"), format!("unknown kind `{subject}`")).with_help(help))
}

/// A text, a note, or a list of either.
#[derive(Default)]
pub struct Notes(pub Vec<NoteFile>);

impl<'de> Deserialize<'de> for Notes {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Notes::default())
    }
}

impl<'de> Visitor<'de> for Notes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of notes")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Notes(Vec::from_iter((!text.trim().is_empty()).then(|| NoteFile::saying(text)))))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, keys: A) -> Result<Self, A::Error> {
        let note = NoteFile::deserialize(MapAccessDeserializer::new(keys))?;
        match note.errors().first() {
            Some(error) => {
                Err(de::Error::custom(format!("{error}; {}", error.help().unwrap_or_default())))
            }
            None => Ok(Notes(vec![note])),
        }
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Notes(notes)) = list.next_element()? {
            self.0.extend(notes);
        }
        Ok(self)
    }
}
