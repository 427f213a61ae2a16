//! Gives each argument of a cmdlet or a built-in to its parameter.

use std::collections::BTreeMap;

use super::literal::Token;
use super::table::{COMMON_PARAMETERS, Deed, Row};

#[derive(Default)]
pub struct Bound {
    /// Each parameter with its values. A switch has an empty one.
    given: BTreeMap<&'static str, Vec<String>>,
    /// A word has no sure place. It is then taken for a path, so that its harm still shows.
    pub is_unsure: bool,
}

impl Bound {
    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.given.get(name).into_iter().flatten().map(String::as_str)
    }

    fn add(&mut self, name: &'static str, value: &str) {
        self.given.entry(name).or_default().push(value.into());
    }

    /// `-Name value`, `-Name:value` and `-Switch`, where a value may be a list.
    pub fn of_cmdlet(row: &Row, tokens: &[Token]) -> Self {
        let (mut bound, mut unnamed) = (Self::default(), Vec::new());
        let parameter_in = |list: &'_ [Token]| {
            let name = list[0].text.strip_prefix('-').filter(|_| !list[0].is_quoted)?;
            name.starts_with(|c: char| !c.is_ascii_digit()).then(|| name.to_owned())
        };
        let mut lists = tokens.split_inclusive(|token| !token.has_comma).peekable();
        while let Some(list) = lists.next() {
            let Some(text) = parameter_in(list) else {
                unnamed.push(list);
                continue;
            };
            let (spelling, value) = cut(&text);
            match (
                parameter(row.parameters, spelling).or(parameter(COMMON_PARAMETERS, spelling)),
                value,
            ) {
                (Some((name, true)), Some(value)) => bound.add(name, value),
                (Some((name, true)), None) => {
                    match lists.next_if(|next| parameter_in(next).is_none()) {
                        Some(values) => bound.give(name, values),
                        None => bound.is_unsure = true,
                    }
                }
                (Some((name, false)), None | Some("$true")) => bound.add(name, ""),
                (Some(("confirm", _)), _) => {}
                _ => bound.is_unsure = true,
            }
        }
        bound.place(row, unnamed);
        bound
    }

    /// `/s`, `/s/q` and `/c:value`.
    pub fn of_switches(row: &Row, tokens: &[Token]) -> Self {
        let (mut bound, mut unnamed) = (Self::default(), Vec::new());
        for list in tokens.chunks(1) {
            let text = &list[0].text;
            // `findstr` takes a dash for a slash, and a program of that name from Git has flags.
            bound.is_unsure |= text.starts_with('-') && row.deed != Deed::Like("echo");
            let Some(text) = text.strip_prefix('/').filter(|_| row.deed != Deed::Like("echo"))
            else {
                unnamed.push(list);
                continue;
            };
            let (spellings, value) = cut(text);
            for spelling in spellings.split('/') {
                match parameter(row.parameters, spelling)
                    .filter(|(_, takes_value)| *takes_value || value.is_none())
                {
                    Some((name, _)) => bound.add(name, value.unwrap_or_default()),
                    None => bound.is_unsure = true,
                }
            }
        }
        bound.place(row, unnamed);
        bound
    }

    fn place(&mut self, row: &Row, unnamed: Vec<&[Token]>) {
        let is_open = |name: &&str| match *name {
            "path" => !self.has("path") && !self.has("literalpath"),
            "words" => !self.has("pattern"),
            name => !self.has(name),
        };
        let open: Vec<_> = row.positions.split_ascii_whitespace().filter(is_open).collect();
        let rest = open.last().and_then(|last| last.strip_suffix('*'));
        for (index, list) in unnamed.into_iter().enumerate() {
            let name = open.get(index).map(|name| name.trim_end_matches('*')).or(rest);
            self.is_unsure |= name.is_none();
            self.give(name.unwrap_or("path"), list);
        }
    }

    fn give(&mut self, name: &'static str, list: &[Token]) {
        // PowerShell reads `1kb`, `0x10` and `1.0` as numbers, whose text may be another.
        let is_in_number =
            |c: char| "0123456789abcdefxkmgtplusny.+-".contains(c.to_ascii_lowercase());
        let is_like_number = |Token { text, is_quoted, .. }: &Token| {
            !is_quoted
                && text
                    .trim_start_matches(['.', '+', '-'])
                    .starts_with(|c: char| c.is_ascii_digit())
                && text.chars().all(is_in_number)
                && !text.parse::<u32>().is_ok_and(|number| number.to_string() == *text)
        };
        self.is_unsure |= list.iter().any(is_like_number) && !matches!(name, "text" | "value");
        list.iter().for_each(|token| self.add(name, &token.text));
    }
}

fn cut(text: &str) -> (&str, Option<&str>) {
    text.split_once(':').map_or((text, None), |(name, value)| (name, Some(value)))
}

/// Its name, and whether it takes a value.
pub fn parameter(parameters: &'static str, spelling: &str) -> Option<(&'static str, bool)> {
    parameters.split_ascii_whitespace().find_map(|entry| {
        let mut spellings = entry.trim_end_matches('=').split('|');
        let name = spellings.clone().next()?;
        spellings
            .any(|one| one.eq_ignore_ascii_case(spelling))
            .then_some((name, entry.ends_with('=')))
    })
}
