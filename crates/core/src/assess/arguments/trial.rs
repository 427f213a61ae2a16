//! Puts one value to the tests of a rule's `when`.

use std::cmp::Ordering;

use toolgate_shell::{Query, is_one_statement, sense_of_sql, sense_of_verb};

use crate::assess::fit::Fit;
use crate::facts::{Bases, Part, PathFact};
use crate::json::Json;
use crate::matching::values::{crossed_bound, may_match_value};
use crate::matching::{Glob, Number, PathView, has_wildcard};
use crate::place::climbs;
use crate::policy::when::{Choices, Entry, Test};
use crate::text::is_unprintable;

/// The tests of one parameter of a part.
pub struct Trial<'t> {
    pub key: &'t str,
    pub part: &'t Part<'t>,
    pub bases: &'t Bases,
    /// To an ask or deny rule, `"7"` is the number 7. To an allow rule it is of the wrong type.
    pub tightens: bool,
}

impl Trial<'_> {
    pub fn of_all(&self, tests: &[Test], value: &Json<'_>) -> Fit {
        tests.iter().map(|test| self.of(test, value)).min().unwrap_or(Fit::Yes)
    }

    pub fn of(&self, test: &Test, value: &Json<'_>) -> Fit {
        let fit = match test {
            Test::Min(least) => self.ordered(value, *least, Ordering::is_ge),
            Test::Max(most) => self.ordered(value, *most, Ordering::is_le),
            Test::OneOf(choices) => self.among(choices, value),
            Test::Emails(globs) => value.as_str().map(|address| of_address(globs, address)),
            Test::ReadsSql => value.as_str().map(of_sql),
            Test::Not(tests) => Some(self.of_all(tests, value).negated()),
        };
        fit.unwrap_or(Fit::Maybe)
    }

    fn ordered(&self, value: &Json<'_>, bound: Number, holds: fn(Ordering) -> bool) -> Option<Fit> {
        let in_text = || Number::surely_in(value.as_str().filter(|_| self.tightens)?);
        Some(Fit::when(holds(Number::of(value).or_else(in_text)?.compare(bound)?)))
    }

    /// None if no entry is of the value's type.
    fn among(&self, choices: &Choices, value: &Json<'_>) -> Option<Fit> {
        let equals = |number| self.ordered(value, number, Ordering::is_eq);
        let of_entry = |entry: &Entry| match (entry, value) {
            (Entry::Bool(own), Json::Bool(given)) => Some(Fit::when(own == given)),
            (Entry::Number(own), _) => equals(*own).or_else(|| {
                // It may be that number all the same, so another entry's no must not settle it.
                Number::maybe_in(&value.scalar()?).map(|_| Fit::Maybe)
            }),
            (Entry::Text(own), _) if self.tightens && value.as_str().is_none() => {
                equals(Number::surely_in(own)?)
            }
            _ => None,
        };
        let of_texts = value.as_str().filter(|_| !choices.exact.is_empty());
        let of_texts = of_texts.map(|text| self.of_text(choices, text));
        let best = choices.entries.iter().filter_map(of_entry).chain(of_texts).max()?;
        let may_convert = || {
            let spellings = choices.entries.iter().map(|entry| Glob::any_case(&entry.spelling()));
            let spellings: Vec<_> = spellings.collect();
            value.scalar().is_some_and(|text| may_match_value(&spellings, &text))
        };
        Some(if best == Fit::No && may_convert() { Fit::Maybe } else { best })
    }

    fn of_text(&self, Choices { exact, loose, .. }: &Choices, text: &str) -> Fit {
        if exact.iter().any(|glob| glob.as_str() == text && !has_wildcard(text)) {
            return Fit::Yes;
        }
        // A glob over a whole line or a raw path would let `&&` or `..` carry anything through.
        if self.part.is_command_from(self.key) {
            return Fit::Maybe;
        }
        let is_match = |text: &str| exact.iter().any(|glob| glob.matches(text));
        let paths = || self.part.paths_from(self.key);
        let is_inside = |path: &PathFact<'_>| {
            path.view(self.bases).into_iter().flat_map(PathView::spellings).any(is_match)
        };
        let may_be_inside = |path: &PathFact<'_>| {
            let mut spellings = path.views(self.bases).flat_map(PathView::spellings);
            path.place.is_err() || path.is_glob || spellings.any(|it| may_match_value(loose, it))
        };
        let is_sure = match paths().next() {
            Some(_) => paths().all(is_inside),
            None => is_match(text) && !climbs(text),
        };
        let hides_letters = || text.contains(|c: char| is_unprintable(c) && !c.is_whitespace());
        if is_sure && crossed_bound(exact, self.key, text).is_none() {
            Fit::Yes
        } else if may_match_value(loose, text) || paths().any(may_be_inside) || hides_letters() {
            Fit::Maybe
        } else {
            Fit::No
        }
    }
}

fn of_address(globs: &[Glob], address: &str) -> Fit {
    let address = address.to_ascii_lowercase();
    if globs.iter().any(|glob| glob.matches(&address)) {
        Fit::Yes
    } else {
        Fit::when(may_match_value(globs, &address)).min(Fit::Maybe)
    }
}

fn of_sql(text: &str) -> Fit {
    if !is_one_statement(text) {
        Fit::Maybe
    } else if sense_of_sql(text) == Query::Reads {
        Fit::Yes
    } else if sense_of_verb(text).is_some_and(|verb| verb != Query::Reads) {
        Fit::No
    } else {
        Fit::Maybe
    }
}
