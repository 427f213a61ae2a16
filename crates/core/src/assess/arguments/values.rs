//! Finds the values that a rule names in a call's parameters, and those that it does not name.

use std::borrow::Cow;

use crate::json::Json;
use crate::matching::addresses_in;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// It is missing or null, so the tool's default applies.
    LeftOut,
    Given(Json<'a>),
    /// It does not have the form that the rule looks for.
    Unreadable(Json<'a>),
}

/// Each value under `key`, where a dot steps into an object, through lists too. Some tools ignore the
/// letter case of a name and others do not, so `Amount` counts, and `amount` is still left out.
pub fn values_at<'a>(node: &Json<'a>, key: &str) -> Vec<Value<'a>> {
    let members = match node {
        Json::Null | Json::List([]) => return vec![Value::LeftOut],
        Json::List(items) => return items.iter().flat_map(|item| values_at(item, key)).collect(),
        Json::Object(members) => *members,
        other => return vec![Value::Unreadable(*other)],
    };
    let (mut found, mut is_named, steps) = (Vec::new(), false, key.split_once('.'));
    for (name, value) in members {
        if name.eq_ignore_ascii_case(key) {
            is_named |= *name == key;
            found.push(if let Json::Null = value { Value::LeftOut } else { Value::Given(*value) });
        } else if let Some((first, rest)) = steps.filter(|(it, _)| name.eq_ignore_ascii_case(it)) {
            is_named |= *name == first;
            found.extend(values_at(value, rest));
        }
    }
    found.extend((!is_named).then_some(Value::LeftOut));
    found
}

pub fn is_given(params: &Json<'_>, key: &str) -> bool {
    values_at(params, key).iter().any(|value| !matches!(value, Value::LeftOut))
}

/// Every scalar under `key`, as text.
pub fn texts_at<'a>(params: &Json<'a>, key: &str) -> Vec<Cow<'a, str>> {
    let texts = |value| if let Value::Given(given) = value { given.scalars() } else { Vec::new() };
    values_at(params, key).into_iter().flat_map(texts).collect()
}

/// Each address in a text or a list of texts. With none, the value is as good as left out.
pub fn each_address(value: Value<'_>) -> Vec<Value<'_>> {
    let Value::Given(given) = &value else { return vec![value] };
    let items = if let Json::List(items) = given { items } else { std::slice::from_ref(given) };
    let mut found = Vec::new();
    for item in items {
        match item.as_str().and_then(addresses_in) {
            Some(all) => found.extend(all.into_iter().map(|one| Value::Given(Json::Text(one)))),
            None => found.push(Value::Unreadable(*item)),
        }
    }
    if found.is_empty() { vec![Value::LeftOut] } else { found }
}

/// The parameters that none of `keys` names, each with its full name.
pub fn unnamed<'a>(node: &Json<'a>, keys: &[&str]) -> Vec<(String, Json<'a>)> {
    if let Json::List(items) = node {
        return items.iter().flat_map(|item| unnamed(item, keys)).collect();
    }
    let mut found = Vec::new();
    for (name, value) in node.members().iter().filter(|(name, _)| !keys.contains(name)) {
        let inner = keys.iter().filter_map(|key| key.strip_prefix(name)?.strip_prefix('.'));
        let inner: Vec<_> = inner.collect();
        if inner.is_empty() || value.scalar().is_some() {
            found.push((name.to_string(), *value));
        } else {
            let below = unnamed(value, &inner).into_iter();
            found.extend(below.map(|(own, value)| (format!("{name}.{own}"), value)));
        }
    }
    found
}
