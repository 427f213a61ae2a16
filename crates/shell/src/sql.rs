//! What SQL does, whichever database runs it. It errs towards finding a change.
//!
//! A parser would have to be told the dialect, and is too large for the editor's build. So
//! this reads only tokens, and gives up wherever two databases may split a text differently.

mod tokens;

use self::tokens::{Token, is_letter, tokens_of};
use crate::programs::table::List;

/// From the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    Reads,
    /// It adds something, or cannot be told to only read.
    Changes,
    ShowsSecrets,
    /// It drops, deletes or overwrites.
    Destroys,
}

/// That of its worst statement.
pub fn sense_of_sql(text: &str) -> Query {
    let text = text.to_ascii_lowercase();
    let Some(tokens) = tokens_of(&text) else { return by_words(&text) };
    let sense = statements(&tokens).map(of_statement).max().unwrap_or(Query::Reads);
    let may_run_text = |token: &Token<'_>| {
        matches!(token, Token::Mark('$') | Token::Word("do" | "exec" | "execute" | "prepare"))
    };
    if sense == Query::Changes && tokens.iter().any(may_run_text) { by_words(&text) } else { sense }
}

/// Whether every database takes the text for one statement.
pub fn is_one_statement(text: &str) -> bool {
    tokens_of(&text.to_ascii_lowercase()).is_some_and(|tokens| statements(&tokens).count() == 1)
}

/// What the first word alone says. None if that is no verb of SQL.
pub fn sense_of_verb(text: &str) -> Option<Query> {
    let verb = words_of(after_comments(text)).next()?.to_ascii_lowercase();
    let lists = [
        (List::SqlReads, Query::Reads),
        (List::SqlChanges, Query::Changes),
        (List::SqlDestroys, Query::Destroys),
    ];
    lists.into_iter().find(|(list, _)| list.holds(&verb)).map(|(_, sense)| sense)
}

/// Whether a text that could as well be a search has a statement in it.
pub fn looks_like_sql(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    after_comments(&text).split(';').map(after_comments).any(|statement| {
        let mut words = words_of(statement);
        match (words.next().unwrap_or_default(), words.next()) {
            ("select", _) => statement.len() > "select".len(),
            ("delete", Some("from")) | ("insert", Some("into")) => true,
            ("drop" | "truncate", Some("table" | "database")) => true,
            ("update", _) => words.any(|word| word == "set") && statement.contains('='),
            ("with", _) => words.next() == Some("as") && statement.contains('('),
            _ => false,
        }
    })
}

fn after_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("--") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_letter(c)).filter(|word| !word.is_empty())
}

/// For a text in which any string or comment may be code.
fn by_words(text: &str) -> Query {
    let has = |list: List| words_of(text).any(|word| list.holds(word));
    if has(List::SqlDestroys) {
        Query::Destroys
    } else if has(List::SqlSecrets) && !has(List::SqlChanges) {
        Query::ShowsSecrets
    } else {
        Query::Changes
    }
}

fn statements<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    tokens.split(|token| *token == Token::Mark(';')).filter(|statement| !statement.is_empty())
}

fn of_statement(tokens: &[Token<'_>]) -> Query {
    use Token::{Mark, Name, Word};
    let (starts_well, rest) = match tokens {
        [Word("show"), Word("create"), rest @ ..] => (true, rest),
        [Word("pragma"), Word(_), Mark('('), ..] => (true, tokens),
        _ => {
            let first = tokens.iter().find(|token| **token != Mark('('));
            (matches!(first, Some(Word(verb)) if List::SqlReads.holds(verb)), tokens)
        }
    };
    let has = |list: List| rest.iter().any(|token| matches!(token, Word(it) if list.holds(it)));
    let names = || {
        rest.iter().flat_map(|token| match token {
            Word(name) | Name(name) => words_of(name),
            _ => words_of(""),
        })
    };
    let shows_all_of_secrets = || {
        let is_star = |pair: &[Token<'_>]| pair[1] == Mark('*') && pair[0] != Mark('(');
        (tokens[0] == Word("table") || tokens.windows(2).any(is_star))
            && names().flat_map(|name| name.split('_')).any(|piece| List::LeakWords.holds(piece))
    };
    let counts_on = rest.windows(2).any(|pair| pair == [Word("next"), Word("value")]);
    let is_known_call = |before: &[Token<'_>]| match before {
        // The name may be of any schema, or the end of a longer one.
        [.., Mark('.' | '$' | '#' | '@'), Word(_)] => false,
        [.., Word(name)] => List::SqlFunctions.holds(name),
        [.., Mark(mark)] => !matches!(mark, '`' | ']' | '$' | '#' | '@'),
        [.., _] => false,
        [] => true,
    };
    let mut calls = (0..tokens.len()).filter(|at| tokens[*at] == Mark('('));
    if has(List::SqlDestroys) {
        Query::Destroys
    } else if !starts_well || has(List::SqlChanges) || counts_on {
        Query::Changes
    } else if names().any(|name| List::SqlSecrets.holds(name)) || shows_all_of_secrets() {
        Query::ShowsSecrets
    } else if calls.all(|at| is_known_call(&tokens[..at])) {
        Query::Reads
    } else {
        Query::Changes
    }
}
