//! A word after expansion.
//!
//! What only run time knows stands in the text as a control character, which no accepted line
//! holds. So `--out=$HOME/x` can be cut at its `=` like any other string.

/// The id of a process: of what uses the port whose digits follow, or else of the last background job.
pub const PROCESS: char = '\0';
/// The home folder.
pub const HOME: char = '\u{1}';
/// The folder where the line starts.
pub const START: char = '\u{2}';
/// The top of the repository in which the line starts, if the host did not name it.
pub const TOP: char = '\u{3}';
/// Digits.
pub const NUMBER: char = '\u{4}';
/// A commit id or the name of a ref.
pub const REVISION: char = '\u{5}';
/// Any text at all.
pub const ANY: char = '\u{6}';

pub const WILDCARDS: [char; 3] = ['*', '?', '['];

pub fn is_reserved(c: char) -> bool {
    c <= ANY
}

/// What a command prints or a variable holds. `None` may be any text.
pub type Value = Option<Vec<Word>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    /// The spelling in the line, if the word is computed.
    pub written: Option<String>,
    /// The text is a pattern for file names.
    pub glob: bool,
    /// It may become several words, or none.
    pub splits: bool,
    /// It stands for file names, one of which may look like a flag.
    pub dashed: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Line,
    /// It covers some of the files that a command printed.
    Listing(Source),
}

/// How a listing was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// By `ls`, which leaves hidden files out as the shell does.
    Folder,
    /// By a search that prints every file which matches.
    Walk,
    /// By a search that prints only some of them: those that git knows, or that hold some text.
    Selection,
}

/// A program and its arguments.
#[derive(Clone)]
pub struct Argv(Vec<Word>);

impl Argv {
    /// `None` if there is no program.
    pub fn new(words: Vec<Word>) -> Option<Self> {
        (!words.is_empty()).then_some(Self(words))
    }

    pub fn program(&self) -> &Word {
        &self.0[0]
    }

    pub fn arguments(&self) -> &[Word] {
        &self.0[1..]
    }

    pub fn words(&self) -> &[Word] {
        &self.0
    }

    pub fn with_arguments(&self, arguments: impl Iterator<Item = Word>) -> Self {
        Self([self.program().clone()].into_iter().chain(arguments).collect())
    }
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Any number of words with any text.
    pub fn unknown() -> Self {
        Self { splits: true, written: Some("…".into()), ..Self::literal(ANY) }
    }

    /// A part of this word, such as the value in `--flag=value`.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), written: None, ..*self }
    }

    /// The name and the value in `NAME=value`.
    pub fn setting(&self) -> Option<(&str, Self)> {
        let (name, value) = self.text.split_once('=')?;
        let written = self.written.as_ref().and_then(|written| written.split_once('='));
        Some((
            name,
            Self { written: written.map(|(_, value)| value.into()), ..self.with_text(value) },
        ))
    }

    /// The folder that the pattern of a listing starts from.
    pub fn listed_folder(&self) -> Self {
        match self.text.split_once("/**/") {
            Some((folder, _)) => self.with_pattern(if folder.is_empty() { "/" } else { folder }),
            None => self.clone(),
        }
    }

    /// The pattern of a listing for its first level only, which needs no walk of the disk.
    pub fn first_level(&self) -> Self {
        match (self.text.split_once("/**/"), self.text.rsplit('/').next()) {
            (Some((folder, _)), Some(name)) if name != "*" => {
                self.with_pattern(&format!("{folder}/{name}"))
            }
            _ => self.listed_folder(),
        }
    }

    fn with_pattern(&self, text: &str) -> Self {
        Self { glob: text.contains(WILDCARDS), ..self.with_text(text) }
    }

    /// The text, if the program gets exactly that.
    pub fn exact(&self) -> Option<&str> {
        let known = !self.glob && self.origin == Origin::Line && !self.text.contains(is_reserved);
        known.then_some(&self.text)
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.exact().is_some()
    }

    pub fn is_number(&self) -> bool {
        !self.glob && self.text.chars().all(|c| c.is_ascii_digit() || c == NUMBER || c == PROCESS)
    }

    /// Whether text from run time may become a flag or further words.
    pub fn may_inject(&self) -> bool {
        // A command that fails prints nothing, which leaves what follows it at the start.
        let rest = self.text.trim_start_matches([NUMBER, REVISION, PROCESS]);
        rest.starts_with(ANY)
            || (rest.starts_with('-') && rest.len() < self.text.len())
            || self.spills()
    }

    /// Whether it may become further words with any text.
    pub fn spills(&self) -> bool {
        self.splits && self.text.contains(ANY)
    }

    pub fn shown(&self) -> String {
        self.written
            .clone()
            .unwrap_or_else(|| self.text.replace(HOME, "~").replace(is_reserved, "…"))
    }
}

/// The value, if it is a listing of files.
pub fn listing_in(value: &Value) -> Option<&[Word]> {
    value.as_deref().filter(|words| words.iter().all(|word| word.origin != Origin::Line))
}

/// A pattern that matches just this text.
pub fn escaped(text: &str) -> String {
    text.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

/// Whether `item` is in a list that is separated by spaces.
pub fn among(list: &str, item: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == item)
}

/// The word's text for a shell, so that different words never read the same.
pub fn quoted(word: &Word) -> String {
    let is_bare = |c: char| {
        c.is_alphanumeric()
            || is_reserved(c)
            || "-_./=:,+@%".contains(c)
            || (word.glob && "*?[]".contains(c))
    };
    let (text, quote) = if !word.text.is_empty() && word.text.chars().all(is_bare) {
        (word.text.clone(), "")
    } else {
        (format!("'{}'", word.text.replace('\'', r"'\''")), "'")
    };
    let names = [
        (HOME, "~"),
        (START, "$PWD"),
        (TOP, "$TOP"),
        (NUMBER, "$N"),
        (PROCESS, "$PID"),
        (REVISION, "$REF"),
    ];
    names
        .iter()
        .fold(text, |text, (mark, name)| text.replace(*mark, &[quote, name, quote].concat()))
}
