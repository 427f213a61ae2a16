//! `sed`, whose scripts can read, write and run commands.

use std::iter::Peekable;
use std::str::Chars;

use super::Run;
use super::options::Arguments;
use super::table::WordRole;
use crate::word::{NUMBER, Origin, Word, is_reserved};
use crate::{Effect, Obstacle};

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
    let mut discards = arguments.has("-n --quiet --silent");
    for action in readings.into_iter().flatten().flatten() {
        match action {
            Action::File(path, role) => run.apply_role(role, &Word::literal(path)),
            Action::Run => run.report.effect(Effect::RunsCode),
            Action::Discard => discards = true,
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
    let role = match in_place {
        true if discards => WordRole::Write,
        true => WordRole::Edit,
        false => WordRole::Read,
    };
    for file in files {
        run.apply_role(role, file);
        if !suffix.is_empty() {
            run.apply_role(WordRole::Write, &file.with_text(format!("{}{suffix}", file.text)));
        }
    }
}

/// BSD's `-i` takes a word and its flags end early, so GNU's first file may be its script.
fn bsd_script(run: &mut Run, word: &Word) {
    for action in Reader::new(&word.text, Brackets::Shield).script().into_iter().flatten() {
        // Not for `web/a.ts`, which also reads as `w eb/a.ts`.
        if let Action::File(path, role) = action
            && (word.text.contains(' ') || path.starts_with(['/', '.']) || path.contains("/."))
        {
            run.apply_role(role, &word.with_text(path));
        }
    }
}

enum Action {
    File(String, WordRole),
    Run,
    /// It drops every line, all but some, or all from some line on.
    Discard,
}

/// Whether a regex matches every line that has any text, and all of that text unless it `may_be_partial`.
fn matches_all(regex: &str, may_be_partial: bool) -> bool {
    let inner = regex.trim_start_matches('^').trim_end_matches('$');
    [".*", ".+", ".\\+", "..*"].contains(&inner)
        || (may_be_partial && ["^", "$", ".", "^."].contains(&regex))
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
    /// Those of the open blocks, and then of the present command. A regex is a `/`, unless it matches every line.
    addresses: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(script: &'a str, brackets: Brackets) -> Self {
        let (actions, addresses) = (Vec::new(), vec![String::new()]);
        Self { chars: script.chars().peekable(), brackets, actions, addresses }
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.chars.next_if(|&c| keep(c))).collect()
    }

    fn script(mut self) -> Option<Vec<Action>> {
        while let Some(c) = self.chars.next() {
            match c {
                '0'..='9' | NUMBER | '!' | ',' | '$' | '~' | '+' => {
                    self.addresses.last_mut()?.push(c)
                }
                '/' | '\\' => {
                    let delimiter = if c == '/' { c } else { self.delimiter()? };
                    let is_partial = !matches_all(&self.delimited(delimiter, self.brackets)?, true);
                    self.addresses.last_mut()?.extend(is_partial.then_some('/'));
                }
                '{' => self.addresses.push(String::new()),
                '}' | ';' | '\n' => {
                    self.addresses.pop_if(|_| c == '}');
                    self.addresses.last_mut()?.clear();
                }
                'q' | 'Q' => self.actions.push(Action::Discard),
                'd' | 'z' => self.discard_lines(),
                // Flags of an address, and the other commands without an argument.
                _ if " \tIM=DgGhHlnNpPxF".contains(c) => {}
                's' | 'y' => {
                    let delimiter = self.delimiter()?;
                    let brackets = if c == 's' { self.brackets } else { Brackets::Plain };
                    let regex = self.delimited(delimiter, brackets)?;
                    let replacement = self.delimited(delimiter, Brackets::Plain)?;
                    if matches_all(&regex, false) && !replacement.contains('&') {
                        self.discard_lines();
                    }
                    // The flags `e` and `w` read like the commands of those names.
                    self.take_while(|c| c.is_ascii_digit() || "gpiImM \t".contains(c));
                    if self.chars.peek().is_some_and(|&c| !"ew;}\n#".contains(c)) {
                        return None;
                    }
                }
                'a' | 'i' => self.text(),
                'c' => {
                    self.discard_lines();
                    self.text();
                }
                '#' => drop(self.take_while(|c| c != '\n')),
                ':' | 'b' | 't' | 'T' => {
                    self.take_while(|c| c == ' ');
                    self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
                    if self.chars.peek().is_some_and(|&c| !" ;}\n".contains(c)) {
                        return None;
                    }
                }
                'r' | 'R' | 'w' | 'W' => {
                    let role = if "rR".contains(c) { WordRole::Read } else { WordRole::Write };
                    let path = self.take_while(|c| c != '\n').trim_start().into();
                    self.actions.push(Action::File(path, role));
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

    /// Notes that the addressed lines go. Some lines that an address picks out are an ordinary edit.
    fn discard_lines(&mut self) {
        let is_wide = |address: &String| {
            address.is_empty() || address.ends_with('!') || address.ends_with(",$")
        };
        if self.addresses.iter().all(is_wide) {
            self.actions.push(Action::Discard);
        }
    }

    /// The text up to the delimiter, with a `[` for each bracket expression.
    fn delimited(&mut self, delimiter: char, brackets: Brackets) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.chars.next()? {
                '\\' => text.extend(['\\', self.chars.next()?]),
                '[' if brackets == Brackets::Shield => self.bracket().map(|()| text.push('['))?,
                '\n' => return None,
                c if c == delimiter => return Some(text),
                c => text.push(c),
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
