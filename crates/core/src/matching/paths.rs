//! Globs over paths, in the manner of `.gitignore`: one without a slash matches a name at any depth,
//! `**` spans folders, and a glob that matches a folder matches all that it holds.

use super::Glob;
use super::pattern::{Pattern, before_wildcard, has_wildcard, line_up};
use crate::place::{Place, after_home, is_anchored};
use crate::text::{fold, split_at_bytes};

/// A place as globs see it.
#[derive(Clone, Copy)]
pub struct PathView<'a> {
    pub place: &'a Place,
    pub in_root: Option<&'a str>,
    pub in_home: Option<&'a str>,
    /// The path is itself a glob.
    pub is_glob: bool,
}

impl<'a> PathView<'a> {
    /// From the root if it lies there, and else in full.
    pub fn name(self) -> String {
        match self.in_root {
            Some("") => ".".into(),
            Some(inside) => inside.into(),
            None => self.place.to_string(),
        }
    }

    /// For a person, who is shown a Windows path as it was written.
    pub fn shown(self) -> String {
        self.place.written().map_or_else(|| self.name(), String::from)
    }

    /// In full, and from the root if it lies there.
    pub fn spellings(self) -> impl Iterator<Item = &'a str> {
        [self.place.as_str()].into_iter().chain(self.in_root)
    }
}

#[derive(PartialEq)]
enum Start {
    Anywhere,
    Root,
    Home,
    Absolute,
}

pub struct PathGlob {
    text: String,
    start: Start,
    /// `None` stands for `**`.
    components: Vec<Option<Glob>>,
    /// It ends in a slash.
    names_folder: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    ExactCase,
    AnyCase,
    /// The path is a glob that may be aimed at what this one matches.
    Overlap,
}

impl PathGlob {
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let text = if text.as_bytes().contains(&b'\\') { &text.replace('\\', "/") } else { text };
        let (start, rest) = match after_home(text) {
            Some(rest) => (Start::Home, rest),
            None if is_anchored(text) => (Start::Absolute, text),
            None if text.starts_with("**/") => (Start::Anywhere, text.trim_start_matches("**/")),
            None if text == "." || text.trim_end_matches('/').as_bytes().contains(&b'/') => {
                (Start::Root, text)
            }
            None => (Start::Anywhere, text),
        };
        let component = |name: &str| (name != "**").then(|| Glob::any_case(name));
        PathGlob {
            components: names_in(rest).filter(|name| *name != ".").map(component).collect(),
            start,
            names_folder: text.ends_with('/'),
            text: normalised(text),
        }
    }

    /// For rules that loosen. A name without a slash matches only inside the root.
    pub fn surely_matches(&self, path: PathView<'_>) -> bool {
        let reading = if path.place.is_windows() { Reading::AnyCase } else { Reading::ExactCase };
        (self.start != Start::Anywhere || path.in_root.is_some()) && self.matches(path, reading)
    }

    /// For rules that tighten.
    pub fn may_match(&self, path: PathView<'_>) -> bool {
        self.matches(path, if path.is_glob { Reading::Overlap } else { Reading::AnyCase })
    }

    /// For an exception to the secrets. A file's name, such as `*.md`, is about no folder of that name.
    pub fn excepts(&self, path: PathView<'_>) -> bool {
        match &self.components[..] {
            [only] if self.text.contains('.') && !self.names_folder && self.is_unanchored() => {
                let file = path.place.as_str().rsplit('/').next().unwrap_or_default();
                only.as_ref().is_none_or(|only| only.matches(file))
            }
            _ => self.matches(path, Reading::AnyCase),
        }
    }

    /// Whether it matches at any depth.
    pub fn is_unanchored(&self) -> bool {
        self.start == Start::Anywhere
    }

    /// A glob for a name that each of its matches has among its steps.
    pub fn last_name(&self) -> &str {
        let is_name = |step: &&str| !step.trim_matches(['*', '?', '.']).is_empty();
        self.text.rsplit('/').find(is_name).unwrap_or("*")
    }

    /// The file or folder that holds all of an anchored glob's matches, which a link could lead to.
    pub fn fixed_part(&self) -> Option<&str> {
        let fixed = before_wildcard(&self.text);
        let whole_names = if fixed == self.text { fixed } else { fixed.rsplit_once('/')?.0 };
        (!self.is_unanchored() && !matches!(whole_names, "" | "." | "~")).then_some(whole_names)
    }

    /// Whether a match would lie inside `folder`, as `.github/workflows` does in `.github`.
    pub fn reaches_into(&self, folder: PathView<'_>) -> bool {
        let Some(text) = self.subject(folder) else { return false };
        let names: Vec<_> = names_in(text).collect();
        let leads_in = |names: &[&str]| {
            let mut pairs = self.components.iter().zip(names);
            names.len() < self.components.len()
                && pairs.all(|(glob, name)| glob.as_ref().is_none_or(|glob| glob.matches(name)))
        };
        match self.start {
            Start::Anywhere => {
                names.is_empty()
                    || (0..names.len()).filter_map(|skip| names.get(skip..)).any(leads_in)
            }
            _ => leads_in(&names),
        }
    }

    /// The part of the path that this glob is about. Folders above the root are none of its business.
    fn subject<'p>(&self, path: PathView<'p>) -> Option<&'p str> {
        match self.start {
            Start::Anywhere => path.in_root.or(Some(path.place.as_str())),
            Start::Root => path.in_root,
            Start::Home => path.in_home,
            Start::Absolute => path.place.is_absolute().then(|| path.place.as_str()),
        }
    }

    fn matches(&self, path: PathView<'_>, reading: Reading) -> bool {
        let Some(text) = self.subject(path) else { return false };
        let text = if reading == Reading::ExactCase { text.into() } else { fold(text) };
        let start = self.is_unanchored().then_some(None);
        let globs = start.into_iter().chain(self.components.iter().map(Option::as_ref));
        line_up(globs.chain([None]), names_in(&text), |glob, name| match reading {
            Reading::ExactCase => glob.exact.matches(name),
            Reading::AnyCase => glob.folded().matches(name),
            Reading::Overlap => glob.folded().matches(name) || is_aimed_at(name, glob.folded()),
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

fn names_in(path: &str) -> impl Iterator<Item = &str> + Clone {
    split_at_bytes(path, |byte| byte == b'/').filter(|name| !name.is_empty())
}

/// Without the empty and `.` components, which no place has.
fn normalised(text: &str) -> String {
    let mut names = split_at_bytes(text, |byte| byte == b'/');
    let mut plain = String::from(names.next().unwrap_or_default());
    plain.extend(names.filter(|name| !matches!(*name, "" | ".")).flat_map(|name| ["/", name]));
    plain
}

/// `.e*` is aimed at `.env`. `*` and `*.json` are aimed at nothing: only the disk can tell.
fn is_aimed_at(glob: &str, guard: &Pattern) -> bool {
    let without_named_classes = glob.replace("[:", "").replace(":]", "");
    let (mut simple, mut rest) = (String::new(), without_named_classes.as_str());
    while let Some((before, class)) = rest.split_once('[') {
        let Some((_, after)) = class.trim_start_matches(['!', '^', ']']).split_once(']') else {
            break;
        };
        simple.extend([before, "?"]);
        rest = after;
    }
    simple.push_str(rest);
    let is_broad = glob.trim_start_matches(['*', '.']).is_empty() && glob.starts_with('*')
        || glob.strip_prefix("*.").is_some_and(|extension| !extension.contains(['*', '?', '[']));
    has_wildcard(&simple) && !is_broad && Pattern::new(simple).matches(&guard.text.replace('*', ""))
}

/// `a{b,c}` as `ab` and `ac`. `None` if there would be too many.
pub fn expand_braces(glob: &str) -> Option<Vec<String>> {
    const MOST: usize = 128;
    let (mut pending, mut expanded) = (vec![glob.to_string()], Vec::new());
    for _ in 0..MOST {
        let Some(next) = pending.pop() else { return Some(expanded) };
        let innermost =
            next.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
        match innermost {
            Some(((head, choices), tail)) if choices.matches(',').count() < MOST => {
                pending.extend(choices.split(',').map(|choice| format!("{head}{choice}{tail}")));
            }
            Some(_) => return None,
            None => expanded.push(next),
        }
    }
    None
}
