//! The user's standing words, what they are about, and who keeps them.

use std::sync::Arc;

use super::layer::{Author, Layer};
use super::origin::Origin;
use super::restrictions::readings_of;
use crate::condition::Condition;
use crate::lists::Texts;
use crate::matching::{Glob, PathGlob};
use crate::note::{self, Deed, NoteFile};
use crate::text::{fold, non_blank};

/// One rule of a note. A note whose text was read may have several.
pub struct Note {
    /// Empty for a `[[note]]` whose text was left out.
    pub text: String,
    pub form: Form,
    pub keeper: Keeper,
    pub author: Author,
    /// In seconds since 1970 began.
    pub until: Option<i64>,
    pub project: Option<String>,
    pub calls: Calls,
    pub origin: Option<Origin>,
}

#[derive(Clone, PartialEq)]
pub enum Form {
    /// Its keys say what it means.
    Stated,
    /// Its text was read.
    Read,
    /// Its text was not understood. With the words in it that may name a file or a page.
    Unread(Vec<String>),
    /// It is one of the `auto_approve_hints`.
    Hint,
    /// The user typed it to the agent. With what a conversation remembers of a yes that lifts it.
    Heard(String),
}

#[derive(Clone, PartialEq)]
pub enum Keeper {
    Judge,
    /// It has no text, or its file can only tighten and it could talk the judge into an approval.
    Person,
    /// A person is asked about its calls.
    Question,
    /// Its calls are denied.
    Denial,
    /// Its calls are denied unless all this holds.
    Conditions(Needs),
    /// Its calls need no approval.
    Permission,
}

#[derive(Clone, PartialEq)]
pub struct Needs {
    pub facts: Vec<Condition>,
    pub commands: Vec<String>,
    pub files: Vec<String>,
}

/// The calls that a note is about. An empty list sets no limit.
#[derive(Default)]
pub struct Calls {
    pub deeds: Vec<Deed>,
    pub tools: Vec<Glob>,
    pub paths: Vec<PathGlob>,
    pub branches: Vec<Glob>,
    pub commands: Vec<String>,
    /// Folded.
    pub pages: Vec<String>,
    pub except_paths: Vec<PathGlob>,
    pub except_branches: Vec<Glob>,
    pub except_commands: Vec<String>,
}

impl Note {
    pub fn all_in(layer: &Layer<'_>) -> Vec<Arc<Note>> {
        let (file, author) = (&layer.file, layer.author);
        let general = file.notes.0.iter().filter_map(|text| non_blank(Some(text)));
        let general = general
            .flat_map(|text| Note::all_of(&NoteFile::saying(text), author, layer.origin("notes")));
        let mut origins = layer.origins("note");
        let particular =
            file.note.iter().flat_map(|file| Note::all_of(file, author, origins.next()));
        let hints = file.auto_approve_hints.0.iter().filter(|_| !author.only_tightens());
        general
            .chain(particular)
            .chain(hints.flat_map(|hint| Note::of_hint(hint)))
            .map(Arc::new)
            .collect()
    }

    pub fn all_of(file: &NoteFile, author: Author, origin: Option<Origin>) -> Vec<Note> {
        let (form, rules) = if file.is_stated() || file.text.trim().is_empty() {
            (Form::Stated, as_meant(file))
        } else {
            match note::parse(file) {
                parsed if parsed.unread.is_empty() => (Form::Read, parsed.rules),
                _ => (Form::Unread(note::names_in(&file.text)), vec![NoteFile::default()]),
            }
        };
        let counted = rules.iter().filter(|rule| !(rule.allow && author.only_tightens()));
        counted
            .map(|rule| Note {
                origin: origin.clone(),
                ..Note::new(file, rule, form.clone(), author)
            })
            .collect()
    }

    /// A hint names calls that may pass. One that says anything else only informs the judge.
    pub fn of_hint(hint: &str) -> Vec<Note> {
        let file = NoteFile::saying(hint);
        let new = |rule: &NoteFile| Note::new(&file, rule, Form::Hint, Author::Operator);
        note::permissions_in(hint).iter().map(new).collect()
    }

    /// Whatever its keys say, such a ban only asks.
    pub fn heard(ban: &NoteFile) -> Note {
        let rule = NoteFile { allow: false, ..ban.clone() };
        let note = Note::new(ban, &rule, Form::Heard(note::ban_key(ban)), Author::Member);
        Note { keeper: Keeper::Question, ..note }
    }

    fn new(file: &NoteFile, rule: &NoteFile, form: Form, author: Author) -> Note {
        let keeper = if rule.deny {
            Keeper::Denial
        } else if rule.has_needs() {
            let (commands, files) = (rule.after.0.clone(), rule.after_reading.0.clone());
            Keeper::Conditions(Needs { facts: rule.require.0.clone(), commands, files })
        } else if rule.ask {
            Keeper::Question
        } else if rule.allow {
            Keeper::Permission
        } else if author.only_tightens() || file.text.trim().is_empty() {
            Keeper::Person
        } else {
            Keeper::Judge
        };
        let ends = [&file.until, &rule.until].into_iter().flatten();
        Note {
            text: file.text.trim().into(),
            calls: Calls::of(rule, form == Form::Stated && !rule.allow),
            form,
            keeper,
            author,
            until: ends.filter_map(|end| note::time_at(end)).map(|end| end.unix_timestamp()).min(),
            project: file.project.clone(),
            origin: None,
        }
    }

    /// Whether it restricts, and needs no judge for that.
    pub fn is_kept_by_rules(&self) -> bool {
        matches!(self.keeper, Keeper::Denial | Keeper::Conditions(_) | Keeper::Question)
    }
}

/// No tool is called `src/migrations` or `git commit`, so those in `about` are a path and a command.
fn as_meant(file: &NoteFile) -> Vec<NoteFile> {
    let others = file
        .about
        .0
        .iter()
        .flat_map(|entry| readings_of(entry))
        .filter(|entry| !entry.contains(','));
    let others = others.filter_map(|entry| {
        let (mut rule, list) =
            (NoteFile { about: Texts::default(), ..file.clone() }, [entry].into_iter().collect());
        match entry {
            _ if file.allow => return None,
            _ if entry.contains(' ') || entry.starts_with('-') => rule.command = list,
            _ if entry.contains('/') || note::is_file(entry) => rule.path = list,
            _ => return None,
        }
        Some(rule)
    });
    [file.clone()].into_iter().chain(others).collect()
}

impl Calls {
    /// With `names_tools`, a deed's name also stands for a tool or a program that is called so.
    fn of(rule: &NoteFile, names_tools: bool) -> Calls {
        let about: Vec<_> = rule.about.0.iter().flat_map(|entry| readings_of(entry)).collect();
        let tools = about.iter().filter(|subject| names_tools || Deed::named(subject).is_none());
        let glob = if rule.allow { Glob::exact_case } else { Glob::any_case };
        let exception = if rule.allow { Glob::any_case } else { Glob::exact_case };
        Calls {
            deeds: about.iter().filter_map(|subject| Deed::named(subject)).collect(),
            tools: tools.map(|subject| glob(subject)).collect(),
            paths: each(&rule.path, PathGlob::new),
            branches: each(&rule.branch, glob),
            commands: each(&rule.command, str::to_owned),
            pages: each(&rule.page, |page| fold(page).into_owned()),
            except_paths: each(&rule.except_path, PathGlob::new),
            except_branches: each(&rule.except_branch, exception),
            except_commands: each(&rule.except_command, str::to_owned),
        }
    }

    pub fn is_about_any_deed(&self) -> bool {
        self.deeds.is_empty() && self.tools.is_empty()
    }

    /// Whether it names files, commands or pages, whose mere reading it then covers.
    pub fn has_names(&self) -> bool {
        !(self.paths.is_empty() && self.commands.is_empty() && self.pages.is_empty())
    }

    pub fn has_exception(&self) -> bool {
        !(self.except_paths.is_empty()
            && self.except_branches.is_empty()
            && self.except_commands.is_empty())
    }
}

fn each<T>(texts: &Texts, make: impl Fn(&str) -> T) -> Vec<T> {
    texts.0.iter().map(|text| make(text.trim())).collect()
}
