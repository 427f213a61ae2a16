//! What the words of a line show that is not literal.

use super::literal::Token;
use super::meaning::{Feed, Meaning};
use super::table;
use crate::programs::table::{List, find};
use crate::word::{among, is_reserved};
use crate::{Dialect, Effect, Obstacle};

const DOWNLOADS: &str = "iwr irm curl wget webrequest restmethod downloadstring";
const COMPUTED: &str = "…";
const HOMES: &str = "$home $env:userprofile %userprofile%";

/// The commands that may stand in the text: at the start of each piece, and where a piece names one
/// of the shell's own, as `if exist a del a` does.
pub fn commands(text: &str, dialect: Dialect) -> impl Iterator<Item = Meaning> {
    let pieces = text.split(|c| "\n;&|(){}<>".contains(c));
    pieces.flat_map(move |piece| {
        let words = piece.split(|c: char| c.is_whitespace() || is_reserved(c) || is_quote(c));
        let words = words.flat_map(|word| {
            let (own, rest) = word.split_at(table::end_of_own(word, dialect).unwrap_or(0));
            [own, rest]
        });
        let tokens: Vec<_> = words.filter(|word| !word.is_empty()).map(token).collect();
        let is_own =
            |token: &Token| table::own(&token.text.to_ascii_lowercase(), dialect).is_some();
        let is_known = tokens.first().is_some_and(|first| find(&first.text).is_some());
        let later = tokens.iter().position(is_own).filter(|place| *place > 0 && !is_known);
        let places = [0].into_iter().chain(later).filter(|place| *place < tokens.len());
        let guess = |place: usize| {
            let (meaning, _) = Meaning::of(&tokens[place..], dialect, Feed::Nothing, false);
            // The line is opaque already. But no disk can show that a computed path holds nothing of value.
            let deletes = meaning.words.first().is_some_and(|program| program.is("rm"));
            let is_computed = meaning.words.iter().any(|word| word.text.contains(COMPUTED));
            Meaning {
                obstacle: (deletes && is_computed).then_some(Obstacle::ComputedPath),
                ..meaning
            }
        };
        places.map(guess).collect::<Vec<_>>()
    })
}

fn is_quote(c: char) -> bool {
    matches!(c, '\'' | '"' | ',' | '\u{2018}'..='\u{201e}')
}

/// The word without escapes, and with a mark for each name of a path that a variable gives.
fn token(word: &str) -> Token {
    let word = word.replace(['`', '^'], "").replace('\u{2013}', "-").replace('\u{2014}', "--");
    let names = word.trim_start_matches('@').split_inclusive(['/', '\\']).map(|step| {
        let name = step.trim_end_matches(['/', '\\']);
        match name {
            _ if among(HOMES, &name.to_ascii_lowercase()) => step.replace(name, "~"),
            _ if name.eq_ignore_ascii_case("$profile") => {
                r"~\Documents\PowerShell\profile.ps1".into()
            }
            _ if name.starts_with(['$', '%']) => step.replace(name, COMPUTED),
            _ => step.into(),
        }
    });
    Token { text: names.collect(), ..Token::default() }
}

/// The harm that no single command shows, with the word that shows it.
pub fn signs(text: &str) -> Vec<(Effect, String)> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let lower = text.to_ascii_lowercase();
    let names = || lower.split(|c| !is_in_name(c));
    let runs_text = names().any(|name| name == "iex") || lower.contains("invoke-expression");
    let download = names().find(|name| runs_text && among(DOWNLOADS, name));
    let is_read = |rest: &&str| !rest.trim_start_matches(is_in_name).trim_start().starts_with('=');
    let of_powershell = lower
        .split("env:")
        .skip(1)
        .filter(is_read)
        .filter_map(|rest| rest.split(|c| !is_in_name(c)).next());
    let of_cmd = lower.split('%').skip(1).step_by(2).filter(|name| name.chars().all(is_in_name));
    let secret = of_powershell
        .chain(of_cmd)
        .map(str::to_ascii_uppercase)
        .find(|name| List::SecretVariables.holds(name));
    let call = |names: &[&str]| {
        names
            .iter()
            .find(|name| lower.contains(**name))
            .map(|name| name.trim_matches([':', '.', '(']).into())
    };
    let signs = [
        (
            Effect::ChangesMachine,
            download.map(String::from).or(call(&["::setenvironmentvariable("])),
        ),
        (Effect::Secrets, secret.or(call(&["::getenvironmentvariables("]))),
        (Effect::Delete, call(&["::delete(", ".delete("])),
    ];
    signs.into_iter().filter_map(|(effect, word)| Some((effect, word?))).collect()
}
