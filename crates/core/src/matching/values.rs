//! Globs over the value of a parameter, which a tool may read as a number, a list of addresses or SQL.

use toolgate_shell::{
    Query, is_one_statement, looks_like_sql, sense_of_sql, sense_of_verb, words_in,
};

use super::addresses::{addresses_in, is_address_glob, possible_addresses};
use super::{Glob, Number, has_wildcard};

/// For what tightens: a glob, and the usual spelling of the number that it is.
pub fn tightening_globs(text: &str) -> impl Iterator<Item = Glob> {
    let number = Number::maybe_in(text).map(Number::spelling).filter(|number| number != text);
    [Glob::any_case(text)].into_iter().chain(number.as_deref().map(Glob::any_case))
}

/// For the index: hands `scan` each text in which [`may_match_value`] looks for a glob's pieces.
pub fn scan_value(text: &str, scan: &mut dyn FnMut(&str)) {
    scan(text);
    Number::maybe_in(text).into_iter().for_each(|number| scan(&number.spelling()));
    truth_in(text).into_iter().for_each(&mut *scan);
    if text.contains('+') {
        possible_addresses(text).iter().for_each(|address| scan(address));
    }
}

/// The boolean that a lenient tool, such as one that uses pydantic, takes a text for.
fn truth_in(text: &str) -> Option<&'static str> {
    let is_any = |words: [&str; 6]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    let is_true = is_any(["1", "1.0", "on", "t", "y", "yes"]).then_some("true");
    is_true.or(is_any(["0", "0.0", "off", "f", "n", "no"]).then_some("false"))
}

/// For what tightens: whether the text matches in any way that a tool may read it.
pub fn may_match_value(globs: &[Glob], text: &str) -> bool {
    let number = Number::maybe_in(text).map(Number::spelling);
    globs.iter().any(|glob| {
        let has_address = || possible_addresses(text).iter().any(|address| glob.matches(address));
        glob.matches(text)
            || glob.matches(text.trim())
            || number.as_ref().is_some_and(|number| glob.matches(number))
            || truth_in(text) == Some(glob.as_str())
            || (glob.as_str().contains('@') && has_address())
    })
}

/// What a wildcard must not run across.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Address,
    Statement,
}

/// For what loosens, and a text that one of the globs matches: the bound that it matches only by
/// crossing. `*@acme.com` is no list that ends in such an address, and `SELECT *` is one read.
pub fn crossed_bound(globs: &[Glob], key: &str, text: &str) -> Option<Bound> {
    let mut crossed = None;
    for glob in globs.iter().filter(|glob| glob.matches(text)).map(Glob::as_str) {
        if !has_wildcard(glob) || glob == "*" {
            return None;
        }
        crossed = Some(crossed_by(glob, globs, key, text)?);
    }
    crossed
}

fn crossed_by(glob: &str, all: &[Glob], key: &str, text: &str) -> Option<Bound> {
    let is_mail = text.contains('@')
        && (is_address_glob(glob) || names_recipients(key) || addresses_in(text).is_some());
    if is_mail {
        return (!are_all_addresses(all, text)).then_some(Bound::Address);
    }
    let verb = sense_of_verb(glob);
    let is_shouted = glob.bytes().take(3).all(|byte| byte.is_ascii_uppercase());
    let is_sql = looks_like_sql(text)
        || (verb.is_some() && (is_shouted || has_word(key, &["query", "statement"])))
        || (!text.is_empty() && has_word(key, &["sql"]));
    let stays = || {
        let (meant, found) = (sense_of_sql(&glob.replace(['*', '?'], "x")), sense_of_sql(text));
        is_one_statement(text) && (found == Query::Reads || (verb.is_some() && found == meant))
    };
    (is_sql && !stays()).then_some(Bound::Statement)
}

/// Whether a text is nothing but addresses, each of which matches.
pub fn are_all_addresses(globs: &[Glob], text: &str) -> bool {
    let is_match = |address: &&str| globs.iter().any(|glob| glob.matches(address));
    addresses_in(text).is_some_and(|addresses| addresses.iter().all(is_match))
}

/// Whether a parameter's name says that mail goes to what it holds.
pub fn names_recipients(key: &str) -> bool {
    has_word(key, &["to", "cc", "bcc", "recipient", "recipients", "attendees", "invitees"])
}

pub fn has_word(key: &str, words: &[&str]) -> bool {
    words_in(key).iter().any(|word| words.contains(&word.as_str()))
}

/// Whether a glob was likely meant as a comparison or a negation, as `>100` and `!*@acme.com` are.
pub fn looks_like_test(glob: &str) -> bool {
    let glob = glob.trim();
    let is_number = |text: &str| {
        let digits = text.trim().trim_start_matches(['$', '€', '£', '¥']).replace(',', "");
        Number::maybe_in(&digits).is_some()
    };
    let operand = glob.trim_start_matches(['<', '>', '=', '≤', '≥', '＜', '＞']);
    let starts_with_number = || {
        let unsigned = operand.trim_start_matches([' ', '$', '€', '£', '¥', '-', '+', '.']);
        unsigned.starts_with(|c: char| c.is_ascii_digit()) && !operand.ends_with('>')
    };
    let negated = ["!", "！", "≠", "<>"].iter().find_map(|mark| glob.strip_prefix(mark));
    let is_not = glob.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("not "));
    (operand.len() < glob.len() && starts_with_number())
        || negated.is_some_and(|rest| !rest.trim_matches(['*', '?', '!']).is_empty())
        || (is_not && glob.get(4..).is_some_and(|rest| is_address_glob(rest) || is_number(rest)))
        || glob.strip_suffix('+').is_some_and(is_number)
        || glob.split_once("..").is_some_and(|(from, to)| {
            let to = to.trim_start_matches('=');
            (is_number(from) || from.is_empty()) && (is_number(to) || (to.is_empty() && from != to))
        })
}
