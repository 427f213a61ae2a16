//! What an expression in a justfile comes to, and the commands that it runs.

use std::collections::BTreeMap;

use crate::facts::scripts::steps::{Steps, UNKNOWN, named, unset};

const LONGEST_VALUE: usize = 4096;
const MOST_DEPTH: usize = 8;
/// Terms worked out for one expression. Variables could multiply the work otherwise.
const FUEL: usize = 256;

#[derive(Clone, Copy)]
pub struct Scope<'s> {
    /// Each with its expression.
    pub variables: &'s BTreeMap<String, String>,
    /// Each with its value.
    pub parameters: &'s BTreeMap<&'s str, String>,
}

/// The text between two of the same quotes, if it needs no unescaping.
pub fn between(text: &str, quote: char) -> Option<&str> {
    text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains([quote, '\\']))
}

pub fn literal(text: &str) -> Option<&str> {
    between(text, '"').or_else(|| between(text, '\''))
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Splits at each separator that stands outside quotes and brackets.
pub fn split_outside<'t>(text: &'t str, separators: &'t str) -> impl Iterator<Item = &'t str> {
    let (mut open, mut depth) = (None, 0_usize);
    text.split(move |c: char| {
        match open {
            Some(quote) if quote == c => open = None,
            None if "\"'`".contains(c) => open = Some(c),
            None if "({".contains(c) => depth += 1,
            None if ")}".contains(c) => depth = depth.saturating_sub(1),
            _ => {}
        }
        open.is_none() && depth == 0 && separators.contains(c)
    })
}

/// Each quoted text, with its quote and what stands before it.
fn quotations(mut text: &str) -> impl Iterator<Item = (&str, char, &str)> {
    std::iter::from_fn(move || {
        let (before, rest) = text.split_at_checked(text.find(['"', '\'', '`'])?)?;
        let quote = rest.chars().next()?;
        let (inside, after) = rest.get(1..)?.split_once(quote)?;
        text = after;
        Some((before, quote, inside))
    })
}

/// Adds what stands in backquotes, or is handed to `shell`.
pub fn add_commands(expression: &str, steps: &mut Steps) {
    for (before, quote, inside) in quotations(expression).filter(|(.., inside)| !inside.is_empty())
    {
        if quote == '`' || before.trim_end().ends_with("shell(") {
            steps.push(inside);
        }
    }
}

impl Scope<'_> {
    /// The line with each `{{…}}` filled in.
    pub fn filled(self, line: &str, steps: &mut Steps) -> String {
        let mut pieces = line.split("{{");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |line, piece| {
            let (expression, rest) = piece.split_once("}}").unwrap_or(("", piece));
            line + &self.value(expression, steps) + rest
        })
    }

    pub fn value(self, expression: &str, steps: &mut Steps) -> String {
        add_commands(expression, steps);
        self.sum(expression, 0, &mut { FUEL }, steps)
    }

    fn sum(self, expression: &str, depth: usize, fuel: &mut usize, steps: &mut Steps) -> String {
        let mut path = |text| {
            let terms =
                split_outside(text, "/").map(|term| self.term(term.trim(), depth, fuel, steps));
            terms.collect::<Vec<_>>().join("/")
        };
        let value: String = split_outside(expression, "+").map(&mut path).collect();
        if value.len() <= LONGEST_VALUE { value } else { UNKNOWN.into() }
    }

    fn term(self, term: &str, depth: usize, fuel: &mut usize, steps: &mut Steps) -> String {
        *fuel = fuel.saturating_sub(1);
        if let Some(text) = literal(term).or(self.parameters.get(term).map(String::as_str)) {
            return text.into();
        }
        if *fuel == 0 || depth >= MOST_DEPTH {
            return UNKNOWN.into();
        }
        if let Some(expression) = self.variables.get(term) {
            let scope = Scope { parameters: &BTreeMap::new(), ..self };
            return named(term, scope.sum(expression, depth + 1, fuel, steps));
        }
        steps.is_partial = true;
        let (function, rest) =
            term.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or_default();
        match (function, split_outside(rest, ",").map(str::trim).collect::<Vec<_>>().as_slice()) {
            ("justfile_directory" | "justfile_dir" | "source_directory", _) => ".".into(),
            ("env" | "env_var", [name]) => {
                literal(name).filter(|name| is_name(name)).map_or(UNKNOWN.into(), unset)
            }
            ("env" | "env_var_or_default", [_, default]) => {
                self.sum(default, depth + 1, fuel, steps)
            }
            _ => {
                // Either side of a condition may be a command.
                let texts =
                    quotations(term).filter(|(_, quote, text)| *quote != '`' && text.contains(' '));
                texts
                    .filter(|(before, ..)| !before.ends_with("error("))
                    .for_each(|(.., text)| steps.push(text));
                UNKNOWN.into()
            }
        }
    }
}
