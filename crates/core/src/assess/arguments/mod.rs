//! What a rule's conditions on arguments make of a part.
//!
//! An allow rule holds only if every value surely passes. An ask or deny rule holds if any value may.

mod trial;
mod values;

use std::borrow::Cow;

use self::trial::Trial;
pub use self::values::{Value, is_given, texts_at};
use self::values::{each_address, unnamed, values_at};
use super::fit::Fit;
use crate::facts::{Bases, Part};
use crate::json::Json;
use crate::matching::values::{Bound, are_all_addresses, crossed_bound, names_recipients};
use crate::matching::{Glob, addresses_in, has_wildcard, is_address_glob};
use crate::policy::when::{ParamTests, Test};
use crate::policy::{ParamGlobs, Rule};

/// Why an allow rule does not hold for a part that it is about.
pub struct Breach<'r, 'a> {
    pub key: String,
    pub value: Value<'a>,
    pub limit: Limit<'r>,
}

pub enum Limit<'r> {
    Tests(&'r [Test]),
    Globs(Bound, &'r [Glob]),
    /// The rule's `other_params` lack the parameter.
    OtherParams,
    /// The rule has this glob in place of a test.
    FalseTest(&'r str),
}

/// For an ask or deny rule: a value that may meet the tests, and whether it surely does.
pub fn meeting<'a>(tests: &ParamTests, part: &Part<'a>, bases: &Bases) -> Option<(Value<'a>, Fit)> {
    let trial = Trial { key: &tests.key, part, bases, tightens: true };
    let fit = |value: &Value<'_>| match value {
        Value::LeftOut if tests.is_optional => Fit::No,
        Value::Given(given) => trial.of_all(&tests.tests, given),
        _ => Fit::Maybe,
    };
    let fits = tested(tests, part.params).into_iter().map(|value| (value, fit(&value)));
    fits.filter(|(_, fit)| *fit != Fit::No).max_by_key(|(_, fit)| *fit)
}

/// For an allow rule: the first of its limits that the part's arguments go past.
pub fn breach<'r, 'a>(rule: &'r Rule, part: &Part<'a>, bases: &Bases) -> Option<Breach<'r, 'a>> {
    if rule.params.is_empty() && rule.when.is_empty() && rule.other_params.is_none() {
        return None;
    }
    let of_tests =
        |tests: &'r ParamTests| failing(tests, &tests.key, tested(tests, part.params), part, bases);
    let of_globs = rule.params.iter().find_map(|globs| overreach(globs, part));
    of_globs.or_else(|| rule.when.iter().find_map(of_tests)).or_else(|| further(rule, part, bases))
}

fn tested<'a>(tests: &ParamTests, params: &Json<'a>) -> Vec<Value<'a>> {
    let values = values_at(params, &tests.key);
    if tests.are_of_addresses() {
        values.into_iter().flat_map(each_address).collect()
    } else {
        values
    }
}

fn failing<'r, 'a>(
    ParamTests { tests, is_optional, .. }: &'r ParamTests,
    key: &str,
    values: Vec<Value<'a>>,
    part: &Part<'_>,
    bases: &Bases,
) -> Option<Breach<'r, 'a>> {
    let trial = Trial { key, part, bases, tightens: false };
    values.into_iter().find_map(|value| {
        let failed = match value {
            Value::LeftOut if *is_optional => return None,
            Value::Given(given) => {
                std::slice::from_ref(tests.iter().find(|test| trial.of(test, &given) != Fit::Yes)?)
            }
            _ => tests,
        };
        Some(Breach { key: key.into(), value, limit: Limit::Tests(failed) })
    })
}

fn overreach<'r, 'a>(globs: &'r ParamGlobs, part: &Part<'a>) -> Option<Breach<'r, 'a>> {
    let ParamGlobs { key, values, false_test, .. } = globs;
    if let Some(glob) = false_test {
        return Some(Breach {
            key: key.clone(),
            value: Value::LeftOut,
            limit: Limit::FalseTest(glob),
        });
    }
    if part.is_command_from(key) || !values.iter().any(|glob| has_wildcard(glob.as_str())) {
        return None;
    }
    texts_at(part.params, key).into_iter().find_map(|text| {
        let Cow::Borrowed(text) = text else { return None };
        let limit = Limit::Globs(crossed_bound(values, key, text)?, values);
        Some(Breach { key: key.clone(), value: Value::Given(Json::Text(text)), limit })
    })
}

/// A parameter that `other_params` lack or, where a rule has none, an address in a parameter that it
/// does not name. A limit on `to` is worth nothing if `cc` takes anybody.
fn further<'r, 'a>(rule: &'r Rule, part: &Part<'a>, bases: &Bases) -> Option<Breach<'r, 'a>> {
    let limits_mail = |ParamGlobs { key, values, .. }: &&ParamGlobs| {
        let mut globs = values.iter().map(Glob::as_str);
        globs.any(|glob| is_address_glob(glob) && (has_wildcard(glob) || names_recipients(key)))
    };
    let mut tests = rule.when.iter().filter(|tests| tests.are_of_addresses()).peekable();
    let mut globs = rule.params.iter().filter(limits_mail).peekable();
    if rule.other_params.is_none() && tests.peek().is_none() && globs.peek().is_none() {
        return None;
    }
    let keys = rule.params.iter().map(|globs| &globs.key);
    let keys = keys.chain(rule.when.iter().map(|tests| &tests.key));
    let keys: Vec<_> = keys.chain(rule.other_params.iter().flatten()).map(String::as_str).collect();
    let mut others = unnamed(part.params, &keys).into_iter();
    if rule.other_params.is_some() {
        let (key, value) = others.next()?;
        return Some(Breach { key, value: Value::Given(value), limit: Limit::OtherParams });
    }
    others.find_map(|(key, value)| {
        let mut texts = Vec::new();
        add_mail(&value, names_recipients(&key), &mut texts);
        texts.into_iter().find_map(|text| {
            let value = Value::Given(Json::Text(text));
            let mut tests = tests.clone();
            let stranger = globs.clone().find(|globs| !are_all_addresses(&globs.values, text));
            let limit = stranger.map(|globs| Limit::Globs(Bound::Address, &globs.values));
            let of_globs = limit.map(|limit| Breach { key: key.clone(), value, limit });
            of_globs.or_else(|| {
                tests.find_map(|it| failing(it, &key, each_address(value), part, bases))
            })
        })
    })
}

/// The texts that may be where mail goes. One that only mentions an address, as a body does, is none.
fn add_mail<'a>(node: &Json<'a>, is_for_recipients: bool, texts: &mut Vec<&'a str>) {
    match node {
        Json::Text(text) if text.contains('@') => {
            texts.extend((is_for_recipients || addresses_in(text).is_some()).then_some(text));
        }
        Json::List(items) => items.iter().for_each(|item| add_mail(item, is_for_recipients, texts)),
        _ => {
            for (name, value) in node.members() {
                add_mail(value, is_for_recipients || names_recipients(name), texts);
            }
        }
    }
}
