//! A text as sentences of classed words, without the words that say nothing.

use time::Duration;

use super::ends::End;
use super::vocabulary::{self, Class, is_among, is_chinese};

const QUOTES: [(char, char); 7] =
    [('`', '`'), ('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('「', '」'), ('《', '》')];
const LONGEST_NAME: usize = 200;

#[derive(Clone)]
pub struct Token {
    pub class: Class,
    /// A name as it is written, or the key under which the vocabulary has the word.
    pub text: String,
    /// For a name: the word beside it that says what it is, such as "folder".
    pub marker: Option<Class>,
    /// The classes of the words that were passed over just before it, or at its sentence's end.
    pub passed: Vec<Class>,
    /// The end that is stated beside it.
    pub end: Option<End>,
}

pub struct Sentence<'t> {
    pub text: &'t str,
    pub tokens: Vec<Token>,
}

/// A word, a Chinese character, a mark, or all that stands in one pair of quotes.
struct Unit<'t> {
    text: &'t str,
    is_quoted: bool,
    /// Where it ends in the text.
    end: usize,
}

impl Token {
    pub fn new(class: Class, text: &str) -> Token {
        Token { class, text: text.into(), marker: None, passed: Vec::new(), end: None }
    }

    pub fn joins(&self) -> bool {
        matches!(self.class, Class::And | Class::Comma | Class::But)
    }
}

pub fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let (units, mut all, mut start) = (units(text), Vec::new(), 0);
    let is_stop =
        |unit: &Unit<'_>| !unit.is_quoted && class_of_mark(unit.text) == Some(Class::Stop);
    for units in units.split_inclusive(is_stop) {
        let end = units.last().map_or(start, |last| last.end);
        let tokens = without_fillers(named(classed(units)));
        let text = text.get(start..end).unwrap_or_default().trim();
        all.extend((!tokens.is_empty()).then_some(Sentence { text, tokens }));
        start = end;
    }
    all
}

fn class_of_mark(mark: &str) -> Option<Class> {
    Some(match mark {
        "." | "!" | "\n" | "。" | "！" | "?" | "？" => Class::Stop,
        "," | "，" | ":" | "：" | "(" | ")" | "（" | "）" => Class::Comma,
        ";" | "；" | "—" | "–" | "-" | "--" => Class::But,
        "*" | "**" | "#" | "##" | "•" | "\u{feff}" => Class::Filler,
        _ => return None,
    })
}

fn units(text: &str) -> Vec<Unit<'_>> {
    let (mut all, mut rest) = (Vec::new(), text);
    let is_blank = |c: char| c.is_whitespace() && c != '\n';
    let ends_word = |c: char| !(c.is_ascii_graphic() || c == '’') || ",;()!?`\"".contains(c);
    while let Some(first) = rest.trim_start_matches(is_blank).chars().next() {
        rest = rest.trim_start_matches(is_blank);
        let (mark, after) = rest.split_at(first.len_utf8());
        let quoted = QUOTES.iter().find(|(open, _)| *open == first).and_then(|(_, close)| {
            let mut within =
                after.char_indices().take(LONGEST_NAME).take_while(|(_, c)| *c != '\n');
            let (length, _) = within.find(|(_, c)| c == close)?;
            Some((after.get(..length)?.trim(), after.get(length + close.len_utf8()..)?))
        });
        let run = rest.split(ends_word).next().unwrap_or_default();
        let word = run.trim_end_matches(['.', ':']);
        let (unit, after) = match quoted {
            Some(quoted) => quoted,
            None if run.is_empty() => (mark, after),
            None if word.is_empty() => (mark, rest.split_at(run.len()).1),
            None => (without_emphasis(word), rest.split_at(word.len()).1),
        };
        all.push(Unit { text: unit, is_quoted: quoted.is_some(), end: text.len() - after.len() });
        rest = after;
    }
    all
}

/// Markdown's stars, but not those of a glob.
fn without_emphasis(word: &str) -> &str {
    let bare = word.trim_matches('*').trim_end_matches(['.', ':']);
    let is_word = bare.chars().all(|c| c.is_ascii_alphabetic() || "'’-".contains(c));
    if is_word && (!bare.is_empty() || word.ends_with("**")) {
        Some(bare).filter(|bare| !bare.is_empty()).unwrap_or("*")
    } else {
        word
    }
}

fn classed(units: &[Unit<'_>]) -> Vec<(Token, String)> {
    let plain: Vec<_> = units.iter().map(|unit| unit.text.replace('’', "'")).collect();
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(rest @ [unit, ..]) = units.get(at..) {
        let words = rest.iter().zip(plain.get(at..).unwrap_or_default());
        let words = words.take_while(|(unit, _)| !unit.is_quoted).map(|(_, word)| word.as_str());
        let known = vocabulary::longest(words.clone());
        let command =
            command_length(words).filter(|length| known.is_none_or(|(own, _)| own < *length));
        let (length, token) = match (command, known) {
            _ if unit.is_quoted => (1, quoted(unit.text)),
            (Some(length), _) => {
                let words: Vec<_> = rest.iter().take(length).map(|unit| unit.text).collect();
                (length, Token::new(Class::Name, &words.join(" ")))
            }
            (None, Some((length, (class, key)))) => (length, Token::new(class, key)),
            (None, None) => (1, unlisted(unit.text)),
        };
        // In "commit/push" the slash is no folder's.
        let deeds: Option<Vec<_>> = unit.text.split('/').map(deed_of).collect();
        match deeds.filter(|deeds| deeds.len() > 1 && !unit.is_quoted) {
            Some(deeds) => all.extend(deeds.into_iter().map(|deed| (deed, String::new()))),
            None => all.push((token, if length == 1 { unit.text.into() } else { String::new() })),
        }
        at += length;
    }
    all
}

/// How many of these words make a command that has no backticks.
fn command_length<'w>(mut words: impl Iterator<Item = &'w str>) -> Option<usize> {
    // "Just" is far more often the English word.
    let is_program =
        |first: &&str| first.is_ascii() && *first != "just" && is_among("programs", first);
    let mut last = words.next().filter(is_program)?;
    let carries_on = |word: &&'w str| {
        let is_script = std::mem::replace(&mut last, *word) == "run" && word.contains(':');
        is_script || is_flag(word) || is_among("subcommands", word)
    };
    Some(1 + words.take_while(carries_on).count())
}

fn deed_of(text: &str) -> Option<Token> {
    let (length, (class, key)) = vocabulary::longest(text.split(' '))?;
    (class == Class::Deed && length == text.split(' ').count()).then(|| Token::new(class, key))
}

/// `git push` in backticks is the deed, however that is done.
fn quoted(text: &str) -> Token {
    let in_git = format!("git {}", text.strip_prefix("git ").unwrap_or(text));
    deed_of(&in_git).unwrap_or_else(|| Token::new(Class::Name, text))
}

fn unlisted(word: &str) -> Token {
    let is_path = word.contains('/') && !word.contains(|c: char| c.is_ascii_uppercase());
    let class = match class_of_mark(word) {
        // A question says nothing of what the user wants.
        Some(_) if matches!(word, "?" | "？") => Class::Unknown,
        Some(class) => class,
        None if word.bytes().all(|byte| byte.is_ascii_digit()) => Class::Number,
        None if is_path || is_flag(word) || is_file(word) || is_tool(word) => Class::Name,
        None if is_among("bare_folders", word) => Class::Name,
        None => Class::Unknown,
    };
    Token::new(class, word)
}

pub fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.contains(|c: char| c.is_ascii_alphabetic())
}

pub fn is_tool(word: &str) -> bool {
    word.starts_with("mcp__") || word.starts_with("git_") || is_among("tools", word)
}

/// Whether a name is surely a file's or a folder's, and no branch's or function's.
pub fn is_file(name: &str) -> bool {
    let last = name.rsplit('/').next().unwrap_or_default();
    let is_listed = |class| vocabulary::class_of(name) == Some(class);
    let has_extension = last.rsplit_once('.').is_some_and(|(_, end)| is_among("extensions", end));
    let is_like_file =
        last.is_empty() || name.starts_with(['.', '~', '/']) || last.starts_with('.');
    (is_like_file || has_extension || is_listed(Class::Files))
        && !name.is_empty()
        && !is_listed(Class::Unclear)
}

/// Joins "folder", "branch", "page" and "tool" to the name beside them. Each token comes with its one word.
fn named(tokens: Vec<(Token, String)>) -> Vec<Token> {
    let (mut all, mut tokens) = (Vec::<(Token, String)>::new(), tokens.into_iter().peekable());
    while let Some((token, word)) = tokens.next() {
        let marker = token.class;
        if !matches!(marker, Class::Folder | Class::Branch | Class::Page | Class::Tool) {
            all.push((token, word));
            continue;
        }
        let is_plural = word.ends_with('s');
        match name_before(&mut all, marker, is_plural)
            .or_else(|| tokens.next_if(|(next, _)| is_name(next)).map(|(next, _)| next))
        {
            Some(name) => all.push((Token { marker: Some(marker), ..name }, String::new())),
            None if marker == Class::Branch => all.push((token, word)),
            None => all.push((Token::new(Class::Things, ""), word)),
        }
    }
    all.into_iter().map(|(token, _)| token).collect()
}

fn is_name(token: &Token) -> bool {
    matches!(token.class, Class::Name | Class::Branches | Class::Files)
}

/// Takes the name off the end of `all`. In "protected branches" or "a stale branch" there is none.
fn name_before(all: &mut Vec<(Token, String)>, marker: Class, is_plural: bool) -> Option<Token> {
    if all.last().is_some_and(|(last, _)| is_name(last) && last.marker.is_none()) {
        return all.pop().map(|(name, _)| name);
    }
    let is_title = |(token, word): &&(Token, String)| {
        token.class == Class::Unknown
            && word.starts_with(|c: char| c.is_uppercase() || is_chinese(c))
    };
    let length = match (marker, all.as_slice()) {
        (Class::Page, _) => all.iter().rev().take_while(is_title).count(),
        (_, [.., (_, before), (token, word)]) if !is_plural => {
            let is_word = word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let is_definite =
                before.eq_ignore_ascii_case("the") || !before.is_ascii() || before.is_empty();
            let is_free = token.class == Class::Unknown
                || (token.class == Class::Deed && token.text != "remote" && !before.is_empty());
            usize::from(is_word && is_definite && is_free)
        }
        _ => 0,
    };
    let words: Vec<_> = all.drain(all.len() - length..).map(|(_, word)| word).collect();
    let gap = if words.first()?.is_ascii() { " " } else { "" };
    Some(Token::new(Class::Name, &words.join(gap)))
}

/// The end that these tokens start with, and how many of them state it.
fn end_at(tokens: &[Token]) -> Option<(usize, End)> {
    let classes: Vec<_> = tokens.iter().take(4).map(|token| token.class).collect();
    let number = |at: usize| tokens.get(at)?.text.parse::<u32>().ok().map(i64::from);
    let after = |count: i64, unit| Some(End::After(Duration::seconds(count * number(unit)?)));
    // Without "for" or 内, "in two hours" would be when something begins.
    match classes.as_slice() {
        [Class::End, ..] => Some((1, End::Day(vocabulary::end_named(&tokens.first()?.text)?))),
        [Class::Until, Class::Unknown, ..] => Some((2, End::of_clock(&tokens.get(1)?.text)?)),
        [Class::Span, Class::Number, Class::Unit, ..] => Some((3, after(number(1)?, 2)?)),
        [Class::Span, Class::Filler, Class::Unit, ..] => Some((3, after(1, 2)?)),
        [Class::Span, Class::Unit, ..] => Some((2, after(1, 1)?)),
        [Class::Number, Class::Unit, Class::Span, ..] => Some((3, after(number(0)?, 1)?)),
        [Class::Unit, Class::Span, ..] => Some((2, after(1, 0)?)),
        _ => None,
    }
}

fn without_fillers(tokens: Vec<Token>) -> Vec<Token> {
    let (mut all, mut rest) = (Vec::<Token>::new(), tokens.as_slice());
    let (mut passed, mut waiting) = (Vec::new(), None);
    // The number of an item in a list.
    if let [Token { class: Class::Number, .. }, Token { class: Class::Stop, .. }] = rest {
        return all;
    }
    while let [token, after @ ..] = rest {
        let last = all.last_mut().filter(|last| !last.joins());
        let slot = last.map_or(&mut waiting, |last| &mut last.end);
        if let Some((length, end)) = end_at(rest).filter(|_| slot.is_none()) {
            *slot = Some(end);
            rest = rest.get(length..).unwrap_or_default();
            continue;
        }
        match token.class {
            Class::Filler | Class::Stop | Class::Span => {}
            Class::Hedge | Class::Demand | Class::Vague | Class::Toward | Class::Here => {
                passed.push(token.class)
            }
            // "Also" and 也 join clauses. In a reason they would carry a ban over to something else.
            Class::Also => passed.push(Class::Demand),
            _ if token.joins() && all.is_empty() && token.class != Class::And => {}
            Class::Comma if all.last().is_some_and(Token::joins) => {}
            _ if token.joins() => all.push(token.clone()),
            _ => all.push(Token {
                passed: std::mem::take(&mut passed),
                end: waiting.take(),
                ..token.clone()
            }),
        }
        rest = after;
    }
    while all.pop_if(|last| last.class == Class::Comma).is_some() {}
    match all.last_mut() {
        Some(last) if last.end.is_none() || waiting.is_none() => {
            last.passed.append(&mut passed);
            last.end = last.end.or(waiting);
        }
        // "Today." or "Here." may bound the sentence before it.
        _ if waiting.is_some() || !passed.iter().all(|class| *class == Class::Demand) => {
            all.push(Token::new(Class::Unknown, ""));
        }
        _ => {}
    }
    all
}
