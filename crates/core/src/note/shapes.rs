//! Lines the words of a sentence up with the shapes that a clause can have.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use super::phrase::{self, Phrase};
use super::tokens::Token;
use super::vocabulary::{self, Class};
use crate::words::words;

/// No clause is looked for beyond this many words, so the work grows only with a text's length.
const LONGEST_CLAUSE: usize = 40;

words! {
    /// Where two shapes fit the same words, the earlier meaning is taken.
    Meaning {
        Ask = "ask", Require = "require", Deny = "deny", Frozen = "frozen", Review = "review",
        Only = "only", Remind = "remind", Choose = "choose", Allow = "allow",
    }
}

enum Slot {
    Word { classes: Vec<Class>, is_optional: bool },
    Phrase(char),
}

static SHAPES: LazyLock<Vec<(Meaning, Vec<Slot>)>> = LazyLock::new(|| {
    let shapes = Meaning::ALL.iter().flat_map(|meaning| {
        vocabulary::shapes(meaning.as_str())
            .map(|shape| (*meaning, shape.split(' ').map(Slot::of).collect()))
    });
    shapes.collect()
});

static AND: LazyLock<Token> = LazyLock::new(|| Token::new(Class::And, ""));

impl Slot {
    fn of(text: &str) -> Slot {
        match text.chars().next().filter(char::is_ascii_uppercase) {
            Some(role) => Slot::Phrase(role),
            None => Slot::Word {
                classes: text.trim_end_matches('?').split('|').filter_map(Class::named).collect(),
                is_optional: text.ends_with('?'),
            },
        }
    }
}

/// One way in which the first words make a clause.
pub struct Fit<'t> {
    pub meaning: Meaning,
    pub tokens: &'t [Token],
    phrases: Vec<(char, Range<usize>)>,
}

impl<'t> Fit<'t> {
    /// All that stands in these roles, as one phrase. None if the shape has none of them.
    pub fn phrase(&self, roles: &str) -> Option<Phrase<'t>> {
        let ranges = self.phrases.iter().filter(|(role, _)| roles.contains(*role));
        let mut tokens = Vec::new();
        for (role, range) in ranges {
            // "`a`, then `b`" are two things to do, and "push only to `a`" is one.
            tokens.extend((*role == 'C' && !tokens.is_empty()).then_some(&*AND));
            tokens.extend(self.tokens.get(range.clone()).unwrap_or_default());
        }
        (!tokens.is_empty()).then(|| Phrase::of(&tokens))
    }

    /// Such as "no commits, pushes, merges".
    pub fn is_plain_list(&self) -> bool {
        !self.tokens.iter().any(|token| {
            matches!(token.class, Class::Use | Class::Name | Class::Branches | Class::Files)
        })
    }

    pub fn is_loose(&self) -> bool {
        ["TA", "X", "N"]
            .into_iter()
            .filter_map(|roles| self.phrase(roles))
            .any(|phrase| phrase.is_loose)
    }
}

/// Each clause that the words may start with, the longest first. `may_end` is given the words that would be left.
pub fn fits<'t>(tokens: &'t [Token], may_end: impl Fn(&[Token]) -> bool) -> Vec<Fit<'t>> {
    let mut all = Vec::new();
    let window = tokens.get(..LONGEST_CLAUSE).unwrap_or(tokens);
    for (meaning, slots) in SHAPES.iter() {
        line_up(slots, window, 0, &mut Vec::new(), &mut |end, phrases| {
            let (own, rest) = tokens.split_at(end);
            if own.last().is_some_and(|last| !last.joins()) && may_end(rest) {
                all.push(Fit { meaning: *meaning, tokens: own, phrases: phrases.into() });
            }
        });
    }
    all.sort_by_key(|fit| Reverse(fit.tokens.len()));
    all
}

type Phrases = [(char, Range<usize>)];

fn line_up(
    slots: &[Slot],
    tokens: &[Token],
    at: usize,
    phrases: &mut Vec<(char, Range<usize>)>,
    found: &mut dyn FnMut(usize, &Phrases),
) {
    #[cfg(test)]
    tests::STEPS.set(tests::STEPS.get() + 1);
    let Some((slot, later)) = slots.split_first() else { return found(at, phrases) };
    let rest = tokens.get(at..).unwrap_or_default();
    match slot {
        Slot::Word { classes, is_optional } => {
            if rest.first().is_some_and(|token| classes.contains(&token.class)) {
                line_up(later, tokens, at + 1, phrases, found);
            }
            if *is_optional {
                line_up(later, tokens, at, phrases, found);
            }
        }
        Slot::Phrase(_) if rest.first().is_none_or(Token::joins) => {}
        Slot::Phrase(role) => {
            let held = rest.iter().take_while(|token| phrase::may_hold(token));
            for (end, _) in (at + 1..).zip(held).filter(|(_, last)| !last.joins()) {
                phrases.push((*role, at..end));
                line_up(later, tokens, end, phrases, found);
                phrases.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::note::{NoteFile, hear, parse};

    thread_local!(pub static STEPS: Cell<usize> = const { Cell::new(0) });

    #[test]
    fn the_work_grows_with_the_length_and_no_faster() {
        let steps = |text: &str| {
            STEPS.set(0);
            parse(&NoteFile::saying(text));
            hear(text, &mut Vec::new());
            STEPS.get()
        };
        for piece in
            ["push, ", "no push or ", "don't push. ", "`a` ", "不要提交，", "test before push and "]
        {
            let (short, long) = (steps(&piece.repeat(100)), steps(&piece.repeat(400)));
            assert!(short > 0 && long <= 6 * short, "{piece}: {short}, then {long}");
        }
    }

    #[test]
    fn each_word_of_a_shape_is_a_class_or_a_role() {
        let shapes = Meaning::ALL.iter().flat_map(|meaning| vocabulary::shapes(meaning.as_str()));
        for word in shapes.flat_map(|shape| shape.split([' ', '|'])) {
            let word = word.trim_end_matches('?');
            assert!(Class::named(word).is_some() || "ATCFXUN".contains(word), "{word}");
        }
    }
}
