//! What follows from a rule's conditions on arguments, and how a reason tells of them.

use super::arguments::{self, Breach, Limit, Value};
use super::fit::Fit;
use super::objection::Raised;
use super::{Case, rules};
use crate::facts::Part;
use crate::json::Json;
use crate::matching::values::{Bound, has_word};
use crate::matching::{Glob, Number};
use crate::policy::Rule;
use crate::policy::file::Action;
use crate::policy::when::{Entry, Test};
use crate::text::{Quoted, clip, paragraph};
use crate::tier::Tier;
use crate::wording::Language;

/// Nobody takes in more at a glance.
const MOST_SENTENCES: usize = 3;
const LONGEST_VALUE: usize = 100;

/// A value is not shown if it or its parameter's name holds one of these.
const SECRET_PIECES: [&str; 11] = [
    "passw",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "api_key",
    "private key",
    "bearer ",
    "authoriz",
    "identified by",
];
/// Nor if one of these is a word of that name.
const SECRET_WORDS: [&str; 11] =
    ["key", "pass", "pwd", "auth", "cookie", "pin", "otp", "cvv", "cvc", "card", "ssn"];
/// A run of letters and digits that is this long may be a key.
const SHORTEST_KEY: usize = 20;

/// Makes an objection grave if its part goes past the limits of the allow rules that are about it, and
/// says whether it did. A user who allows refunds up to 100 has left a larger one neither to the judge,
/// nor to a note or an earlier yes.
pub fn hold(case: &Case<'_>, raised: &mut Raised) -> bool {
    let Some((part, rated)) = raised.part.and_then(|index| case.parts().nth(index)) else {
        return false;
    };
    let bases = &case.facts.bases;
    let broken = rated.rules.iter().filter(|rule| rule.action == Action::Allow);
    let broken = broken.filter_map(|rule| Some((*rule, arguments::breach(rule, part, bases)?)));
    let broken =
        broken.filter(|(rule, _)| is_meant(rule, part) && rules::is_about(rule, part, bases));
    let mut sentences = vec![raised.message.clone()];
    for (rule, breach) in broken.take(MOST_SENTENCES) {
        if sentences.len() == 1 {
            if rules::cover(&rated.rules, part, bases) {
                return false;
            }
            raised.origin.clone_from(&rule.origin);
        }
        let sentence = of_breach(case, part, &breach);
        sentences.extend((!sentences.contains(&sentence)).then_some(sentence));
    }
    if sentences.len() == 1 {
        return false;
    }
    raised.message = paragraph(sentences.iter().map(String::as_str));
    (raised.tier, raised.is_past_limit) = (raised.tier.max(Tier::Grave), true);
    raised.grants.clear();
    true
}

/// A rule for all of a server's tools, with a test of `sql`, sets no limit on a tool that takes none.
fn is_meant(rule: &Rule, part: &Part<'_>) -> bool {
    let keys = rule.params.iter().map(|globs| &globs.key);
    let mut keys = keys.chain(rule.when.iter().map(|tests| &tests.key));
    rule.tools.iter().flatten().any(|glob| glob.as_str() == part.tool.id)
        || keys.any(|key| arguments::is_given(part.params, key))
}

/// The sentence of an ask or deny rule, and then the values by which the part meets it.
pub fn with_values(case: &Case<'_>, rule: &Rule, part: &Part<'_>, sentence: &str) -> String {
    let say = case.language;
    let false_tests = rule.params.iter().filter_map(|globs| {
        Some(say.glob_is_no_test(Quoted(&globs.key), Quoted(globs.false_test.as_ref()?)))
    });
    let met = rule.when.iter().filter_map(|tests| {
        let (value, fit) = arguments::meeting(tests, part, &case.facts.bases)?;
        let (fact, demand) =
            (fact(case, part, &tests.key, value), demand(say, &tests.key, &tests.tests));
        Some(if fit == Fit::Yes { say.meets(fact, demand) } else { say.may_meet(fact, demand) })
    });
    let more: Vec<_> = false_tests.chain(met).take(MOST_SENTENCES).collect();
    paragraph([sentence].into_iter().chain(more.iter().map(String::as_str)))
}

fn of_breach(
    case: &Case<'_>,
    part: &Part<'_>,
    Breach { key, value, limit }: &Breach<'_, '_>,
) -> String {
    let say = case.language;
    let names = |globs: &[Glob]| say.names(globs.iter().map(Glob::as_str));
    let demand = match limit {
        Limit::Tests(tests) => demand(say, key, tests),
        Limit::Globs(Bound::Address, globs) => say.addresses_like(names(globs)),
        Limit::Globs(Bound::Statement, globs) => say.statement_like(names(globs)),
        Limit::OtherParams => return say.has_further_param(Quoted(key)),
        Limit::FalseTest(glob) => return say.glob_is_no_test(Quoted(key), Quoted(glob)),
    };
    say.falls_short(fact(case, part, key, *value), demand)
}

/// Such as "a number of at most 100".
fn demand(say: Language, key: &str, tests: &[Test]) -> String {
    let each = tests.iter().map(|test| match test {
        Test::Min(least) => say.at_least(least.spelling()),
        Test::Max(most) => say.at_most(most.spelling()),
        Test::OneOf(choices) if choices.entries.is_empty() => say.no_value(),
        Test::OneOf(_) if is_secret_name(key) => say.listed_value(),
        Test::OneOf(choices) => {
            let names = say.names(choices.entries.iter().map(Entry::spelling));
            if choices.entries.len() == 1 { names } else { say.one_of(names) }
        }
        Test::Emails(globs) => say.addresses_like(say.names(globs.iter().map(Glob::as_str))),
        Test::ReadsSql => say.reading_statement(),
        Test::Not(inner) => say.other_than(demand(say, key, inner)),
    });
    if tests.is_empty() { say.any_value() } else { say.clauses(each) }
}

/// Such as "`amount` is `5000`". A text keeps its quotes, which tell `"7"` from `7`.
fn fact(case: &Case<'_>, part: &Part<'_>, key: &str, value: Value<'_>) -> String {
    let (say, name) = (case.language, Quoted(key));
    let (Value::Given(value) | Value::Unreadable(value)) = value else {
        return say.is_left_out(name);
    };
    match (value, value.scalar()) {
        (Json::List(_), _) => say.is_list(name),
        (Json::Object(_), _) => say.is_object(name),
        _ if may_be_secret(case, part, key, &value) => say.is_not_shown(name),
        (Json::Text(text), _) => {
            say.has_value(name, Quoted(&format!("\"{}\"", clip(text, LONGEST_VALUE))))
        }
        (_, text) => say.has_value(name, Quoted(text.as_deref().unwrap_or("null"))),
    }
}

fn may_be_secret(case: &Case<'_>, part: &Part<'_>, key: &str, value: &Json<'_>) -> bool {
    let Json::Text(text) = value else {
        // `max_tokens` is a count.
        return Number::of(value).is_some() && is_secret_name(key) && !has_word(key, &["tokens"]);
    };
    // As in `{"name": "DB_PASSWORD", "value": …}`.
    let is_named_beside =
        || has_word(key, &["value"]) && part.params.scalars().iter().any(|it| is_secret_name(it));
    let has_login = text.split("://").skip(1).any(|url| url.contains(['@', '=']));
    let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    is_secret_name(key)
        || sounds_secret(text)
        || has_login
        || runs.any(|run| run.len() >= SHORTEST_KEY)
        || is_named_beside()
        || case.request.evidence.secret_shown == Some(true)
}

fn sounds_secret(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    SECRET_PIECES.iter().any(|piece| text.contains(piece))
}

fn is_secret_name(name: &str) -> bool {
    sounds_secret(name) || has_word(name, &SECRET_WORDS)
}
