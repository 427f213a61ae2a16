//! A whole note as rules, or as the sentences that are not understood.

use super::clause::{self, Clause};
use super::ends::{self, End};
use super::file::NoteFile;
use super::shapes;
use super::tokens::{self, Token};
use super::vocabulary::Class;

/// A longer text is a document, and no note.
const LONGEST_NOTE: usize = 4000;
const LONGEST_SENTENCE: usize = 64;
const LONGEST_REMARK: usize = 14;

#[derive(Default)]
pub struct Parsed<'t> {
    /// With anything unread, these are only the restrictions among the rest.
    pub rules: Vec<NoteFile>,
    pub unread: Vec<&'t str>,
    /// It says that it is about this project.
    pub is_for_project: bool,
    /// It states an end, and nothing says when it was written.
    pub lacks_date: bool,
}

/// The clauses of a sentence, and the words of its reasons.
#[derive(Clone, Default)]
struct Understood<'s> {
    clauses: Vec<Clause>,
    remarks: Vec<&'s Token>,
}

pub fn parse(note: &NoteFile) -> Parsed<'_> {
    let text = note.text.trim();
    let sentences = if text.len() <= LONGEST_NOTE { tokens::sentences(text) } else { Vec::new() };
    let (mut parsed, mut read) = (Parsed::default(), Vec::new());
    for sentence in &sentences {
        match understand(&sentence.tokens, false).or_else(|| understand(&sentence.tokens, true)) {
            Some(understood) => read.push((sentence.text, understood)),
            None => parsed.unread.push(sentence.text),
        }
    }
    let clauses = || read.iter().flat_map(|(_, understood)| &understood.clauses);
    let has_remark = read.iter().any(|(_, understood)| !understood.remarks.is_empty());
    let bans_command = clauses()
        .flat_map(|clause| &clause.rules)
        .any(|rule| !rule.allow && !rule.command.0.is_empty());
    let restricts = clauses().flat_map(|clause| &clause.rules).any(|rule| !rule.allow);
    // In "you may push, but never to main", the second clause is part of the permission.
    let narrows =
        |rule: &NoteFile| !rule.allow && rule.about.0.is_empty() && rule.command.0.is_empty();
    let says = |class| {
        sentences.iter().flat_map(|one| &one.tokens).any(|token| token.passed.contains(&class))
    };
    let is_hedged =
        has_remark || says(Class::Hedge) || clauses().flat_map(|clause| &clause.rules).any(narrows);
    let written = note.written.as_deref().and_then(ends::time_at);
    let time_of = |end: End| end.counted_from(written?);
    // Any end in the note may be meant for its permissions.
    let earliest = clauses().filter_map(|clause| clause.end).map(time_of).min();
    for (text, Understood { clauses: own, remarks }) in &read {
        let mut is_clear = remarks.iter().all(|word| is_beside_the_point(word, clauses()))
            && (restricts || remarks.is_empty());
        for clause in own {
            let rules = match clause.is_aside {
                true if clause.chosen.is_empty() => restricts.then(Vec::new),
                true if !bans_command => clause::rivals_of(&clause.chosen),
                _ => Some(clause.rules.clone()),
            };
            is_clear &=
                rules.is_some() && !(clause.permits() && (is_hedged || earliest == Some(None)));
            parsed.lacks_date |= clause.end.is_some() && written.is_none();
            for mut rule in rules.into_iter().flatten() {
                let end =
                    if rule.allow { earliest.flatten() } else { clause.end.and_then(time_of) };
                rule.until = end.map(ends::spelt);
                spare_chosen(&mut rule, own.iter(), clauses());
                name_this_branch(&mut rule, note.written_on.as_deref());
                if !parsed.rules.contains(&rule) {
                    parsed.rules.push(rule);
                }
            }
        }
        parsed.unread.extend((!is_clear).then_some(*text));
    }
    parsed.unread.extend(sentences.is_empty().then_some(text));
    if !parsed.unread.is_empty() {
        parsed.rules.retain(|rule| !rule.allow);
    }
    parsed.is_for_project =
        says(Class::Here) && (sentences.len() == 1 || clauses().any(Clause::permits));
    parsed
}

/// Splits a sentence into clauses, each as long as the rest allows. It works from the end, so that no
/// stretch of words is read twice.
fn understand(tokens: &[Token], takes_loose_lists: bool) -> Option<Understood<'_>> {
    (tokens.len() <= LONGEST_SENTENCE).then_some(())?;
    // By how many words are left.
    let mut readings = vec![Some(Understood::default())];
    for start in (0..tokens.len()).rev() {
        let (before, words) = tokens.split_at(start);
        let after = |length: usize| readings.get(words.len() - length).and_then(Option::as_ref);
        let reading = match words {
            [first, next, ..]
                if first.class == Class::And
                    && start > 0
                    && super::phrase::may_hold(next)
                    && before.last().is_some_and(|last| !last.joins()) =>
            {
                None
            }
            [first, _, ..] if first.joins() => after(1).cloned(),
            [first, ..] if first.class == Class::Remark => remark(words).and_then(|own| {
                let mut rest = after(own.len())?.clone();
                rest.remarks.extend(own);
                Some(rest)
            }),
            _ if before.last().is_some_and(|last| !last.joins()) => None,
            _ => {
                let is_boundary = |rest: &[Token]| {
                    rest.first().is_none_or(|next| next.joins() || next.class == Class::Remark)
                };
                shapes::fits(words, is_boundary).iter().find_map(|fit| {
                    let rest = after(fit.tokens.len()).filter(|_| {
                        !fit.is_loose() || (takes_loose_lists && fit.is_plain_list())
                    })?;
                    let clause = Clause::of(fit)?;
                    let mut all = rest.clone();
                    all.clauses.insert(0, clause);
                    Some(all)
                })
            }
        };
        readings.push(reading);
    }
    readings.pop().flatten()
}

/// The words of a reason, up to the next comma. None if they may ask for something.
fn remark(words: &[Token]) -> Option<&[Token]> {
    use Class::*;
    let own = words.split(|word| matches!(word.class, Comma | But)).next()?;
    let asks = |word: &Token| {
        word.passed.contains(&Demand)
            || matches!(
                word.class,
                Not | Frozen
                    | Only
                    | Except
                    | Excepted
                    | Until
                    | Without
                    | Ask
                    | Unbidden
                    | Before
                    | Beforehand
                    | Need
                    | Rather
                    | Remember
                    | May
            )
            || matches!(word.text.as_str(), "?" | "？")
    };
    Some(own).filter(|own| own.len() <= LONGEST_REMARK && !own.iter().any(asks))
}

/// A reason that names another deed, file or branch may be about that too: "I'll commit and push".
fn is_beside_the_point<'c>(word: &Token, clauses: impl Iterator<Item = &'c Clause>) -> bool {
    let mut rules = clauses.flat_map(|clause| &clause.rules);
    match word.class {
        Class::Deed if matches!(word.text.as_str(), "read" | "compile") => true,
        Class::Name if word.text.contains(' ') => true,
        Class::Deed | Class::Name | Class::Branches | Class::Files => rules.any(|rule| {
            [&rule.about, &rule.path, &rule.branch, &rule.command]
                .iter()
                .any(|list| list.0.contains(&word.text))
        }),
        _ => true,
    }
}

/// "Use `uv run pytest`, not `pytest`" bans no `pytest` that the chosen command starts.
fn spare_chosen<'c>(
    rule: &mut NoteFile,
    of_sentence: impl Iterator<Item = &'c Clause>,
    of_note: impl Iterator<Item = &'c Clause>,
) {
    let spelt_out =
        of_note.flat_map(|clause| &clause.chosen).filter(|command| command.contains(' '));
    for chosen in of_sentence.flat_map(|clause| &clause.chosen).chain(spelt_out) {
        // "Use `cargo test`, not `cargo test --release`" must not spare the very thing that it bans.
        let is_other = |banned: &String| {
            !banned.starts_with('-')
                && !chosen.split(' ').all(|word| banned.split(' ').any(|own| own == word))
        };
        let banned = &rule.command.0;
        if rule.deny
            && !banned.is_empty()
            && banned.iter().all(is_other)
            && !rule.except_command.0.contains(chosen)
        {
            rule.except_command.0.push(chosen.clone());
        }
    }
}

fn name_this_branch(rule: &mut NoteFile, written_on: Option<&str>) {
    for branch in rule.branch.0.iter_mut().chain(&mut rule.except_branch.0) {
        if let Some(name) = written_on.filter(|_| branch == super::THIS_BRANCH) {
            *branch = name.into();
        }
    }
}
