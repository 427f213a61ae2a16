//! `sed`, whose scripts can read, write and run commands.

use std::iter::Peekable;
use std::str::Chars;

use super::Run;
use super::options::Arguments;
use super::table::WordRole;
use crate::word::{NUMBER, Origin, Word, is_reserved};
use crate::{Access, Effect, Obstacle};

pub fn sed(run: &mut Run, arguments: &Arguments) {
    let in_place = arguments.has("-i --in-place");
    let mut files = &arguments.operands[..];
    // BSD's `-i ''`. GNU would take the `''` for a script that changes nothing.
    if in_place
        && !arguments.has("-n --quiet --silent")
        && files.first().is_some_and(|word| word.is(""))
    {
        files = &files[1..];
    }
    let mut scripts: Vec<_> = arguments.values("-e --expression").collect();
    if scripts.is_empty()
        && let Some((script, rest)) = files.split_first()
    {
        (scripts, files) = (vec![script], rest);
    }
    let is_known = |word: &&Word| {
        !word.glob
            && word.origin == Origin::Line
            && !word.text.contains(|c| c != NUMBER && is_reserved(c))
    };
    let script = scripts.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("\n");
    // Versions differ on whether a delimiter inside `[…]` ends a regex, so both readings count.
    let readings =
        [Brackets::Shield, Brackets::Plain].map(|brackets| Reader::new(&script, brackets).script());
    if readings[0].is_none() || !scripts.iter().all(is_known) {
        run.report.opaque(Obstacle::SedScript);
    }
    for action in readings.into_iter().flatten().flatten() {
        match action {
            Action::File(path, access) => run.report.path(&Word::literal(path), access),
            Action::Run => run.report.effect(Effect::RunsCode),
        }
    }
    if !arguments.overflow.is_empty() {
        run.report.opaque(Obstacle::SedLateFlag);
    }
    if let Some(first) = files.first().filter(|_| in_place || arguments.has("-e --expression")) {
        bsd_script(run, first);
    }
    let suffix = arguments.values("-i --in-place").last().map_or("", |suffix| &suffix.text);
    if suffix.contains(['/', '*', '\\']) {
        run.report.opaque(Obstacle::SedBackup);
    }
    for file in files {
        run.apply_role(if in_place { WordRole::Edit } else { WordRole::Read }, file);
        if !suffix.is_empty() {
            run.report.path(&file.with_text(format!("{}{suffix}", file.text)), Access::Write);
        }
    }
}

/// BSD's `-i` takes a word and its flags end early, so GNU's first file may be its script.
fn bsd_script(run: &mut Run, word: &Word) {
    for action in Reader::new(&word.text, Brackets::Shield).script().into_iter().flatten() {
        // Not for `web/a.ts`, which also reads as `w eb/a.ts`.
        if let Action::File(path, access) = action
            && (word.text.contains(' ') || path.starts_with(['/', '.']) || path.contains("/."))
        {
            run.report.path(&word.with_text(path), access);
        }
    }
}

enum Action {
    File(String, Access),
    Run,
}

/// Whether a delimiter inside `[…]` is an ordinary character.
#[derive(Clone, Copy, PartialEq)]
enum Brackets {
    Shield,
    Plain,
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    brackets: Brackets,
    actions: Vec<Action>,
}

impl<'a> Reader<'a> {
    fn new(script: &'a str, brackets: Brackets) -> Self {
        Self { chars: script.chars().peekable(), brackets, actions: Vec::new() }
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.chars.next_if(|&c| keep(c))).collect()
    }

    fn script(mut self) -> Option<Vec<Action>> {
        while let Some(c) = self.chars.next() {
            match c {
                // Addresses, separators, and commands without an argument.
                '0'..='9' | NUMBER => {}
                _ if " \t\n;{}!,$~+IM=dDgGhHlnNpPqQxzF".contains(c) => {}
                '/' => self.delimited('/', self.brackets)?,
                '\\' => {
                    let delimiter = self.delimiter()?;
                    self.delimited(delimiter, self.brackets)?;
                }
                's' | 'y' => {
                    let delimiter = self.delimiter()?;
                    self.delimited(
                        delimiter,
                        if c == 's' { self.brackets } else { Brackets::Plain },
                    )?;
                    self.delimited(delimiter, Brackets::Plain)?;
                    // The flags `e` and `w` read like the commands of those names.
                    self.take_while(|c| c.is_ascii_digit() || "gpiImM \t".contains(c));
                    if self.chars.peek().is_some_and(|&c| !"ew;}\n#".contains(c)) {
                        return None;
                    }
                }
                'a' | 'i' | 'c' => self.text(),
                '#' => drop(self.take_while(|c| c != '\n')),
                ':' | 'b' | 't' | 'T' => {
                    self.take_while(|c| c == ' ');
                    self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
                    if self.chars.peek().is_some_and(|&c| !" ;}\n".contains(c)) {
                        return None;
                    }
                }
                'r' | 'R' | 'w' | 'W' => {
                    let access = if "rR".contains(c) { Access::Read } else { Access::Write };
                    let path = self.take_while(|c| c != '\n').trim_start().into();
                    self.actions.push(Action::File(path, access));
                }
                'e' => {
                    self.take_while(|c| c != '\n');
                    self.actions.push(Action::Run);
                }
                _ => return None,
            }
        }
        Some(self.actions)
    }

    fn delimiter(&mut self) -> Option<char> {
        self.chars.next().filter(|&c| c.is_ascii_punctuation() && !"\\[]".contains(c))
    }

    fn delimited(&mut self, delimiter: char, brackets: Brackets) -> Option<()> {
        loop {
            match self.chars.next()? {
                '\\' => drop(self.chars.next()?),
                '[' if brackets == Brackets::Shield => self.bracket()?,
                '\n' => return None,
                c if c == delimiter => return Some(()),
                _ => {}
            }
        }
    }

    fn bracket(&mut self) -> Option<()> {
        self.chars.next_if_eq(&'^');
        self.chars.next_if_eq(&']');
        loop {
            match self.chars.next()? {
                ']' => return Some(()),
                '[' if self.chars.next_if_eq(&':').is_some() => {
                    self.take_while(|c| c.is_ascii_lowercase());
                    self.chars.next_if_eq(&':').and(self.chars.next_if_eq(&']'))?;
                }
                '[' if matches!(self.chars.peek(), Some('.' | '=')) => return None,
                '\n' => return None,
                _ => {}
            }
        }
    }

    /// Skips to the end of a line that no backslash continues.
    fn text(&mut self) {
        while let Some(c) = self.chars.next_if(|&c| c != '\n') {
            if c == '\\' {
                self.chars.next();
            }
        }
    }
}
