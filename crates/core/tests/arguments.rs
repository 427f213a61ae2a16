//! Conditions on arguments: what they approve for any value, what `check` says, and what `allow` writes.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};
use toolgate_core::draft::{Caution, Draft, Drafting, Named, Plan, Wish};
use toolgate_core::{Known, ModelError, Policy, Progress, Review, Source, Trust};

const WRITES: &str = "delegation_mode = true\nmax_auto_risk = 'medium'\ntools.t.effect = 'write'\n";
const ALLOW_ALL: &str = "[[rule]]\naction = 'allow'\ntools = 't'\nreason = 'All.'\n";

fn rule(action: &str, keys: &str) -> String {
    format!("[[rule]]\naction = '{action}'\ntools = 't'\nreason = 'Why.'\n{keys}\n")
}

fn sources(texts: &[&str]) -> [Source; 1] {
    [Source { kind: "policy".into(), name: "p".into(), text: texts.concat() }]
}

fn load(texts: &[&str]) -> Policy {
    Policy::load(&sources(texts)).unwrap()
}

fn request(tool: &str, params: Value) -> Value {
    json!({ "tool_call": { "tool_id": tool, "params": params } })
}

fn review(policy: &Policy, request: &Value) -> Review {
    let known = Known { reply: Some(Err(ModelError::absent()).into()), ..Known::default() };
    match policy.review(&request.to_string(), Trust::Full, &known, [0; 16]) {
        Progress::Review(review) => review,
        _ => panic!("{request} is not decided"),
    }
}

fn approves(policy: &Policy, params: Value) -> bool {
    review(policy, &request("t", params)).decision.is_approved()
}

fn draft(policy: &Policy, wish: Wish, request: &Value) -> Draft {
    match policy.draft(&wish, &request.to_string(), Trust::Full, &Known::default()).unwrap() {
        Drafting::Draft(draft) => draft,
        Drafting::LookUp(_) => panic!("there is no disk"),
    }
}

/// Values of every type, many of them close to what the tests below name.
fn any_value() -> impl Strategy<Value = Value> {
    let joined = |pieces: &'static [&'static str]| {
        prop::collection::vec(select(pieces), 1..4).prop_map(|pieces| json!(pieces.concat()))
    };
    let scalar = prop_oneof![
        select(vec![json!(null), json!(true), json!(false), json!(7), json!(7.0), json!(u64::MAX)]),
        (-20..130).prop_map(Value::from),
        (-40..260).prop_map(|halves| json!(f64::from(halves) / 2.0)),
        any::<f64>().prop_map(Value::from),
        "\\PC{0,6}".prop_map(Value::from),
        joined(&["7", "0", "1", ".0", "e1", "-", " "]),
        joined(&["usd", "usd", "USD", "eur", " "]),
        joined(&["a@acme.com", "b@acme.com,", "x@other.org", ",", " ", "<", ">", "\"", "%", "\n"]),
        joined(&["SELECT 1 ", "SELECT 1 ", ";", " DROP TABLE t ", " INTO u ", " FROM t "]),
    ];
    let nested = scalar.clone().prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            inner.prop_map(|value| json!({ "v": value })),
        ]
    });
    prop_oneof![3 => scalar, 1 => nested]
}

fn texts(value: &Value) -> Option<Vec<&str>> {
    match value {
        Value::Array(items) => items.iter().map(Value::as_str).collect(),
        other => Some(vec![other.as_str()?]),
    }
}

fn are_colleagues(value: &Value) -> bool {
    let all = texts(value).unwrap_or_default().join(",");
    let is_inside = |after: &str| after.split([',', ' ', '>']).next() == Some("acme.com");
    all.contains('@') && all.split('@').skip(1).all(is_inside) && !all.contains(['%', '\n'])
}

fn is_one_read(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default().trim_matches([' ', ';']);
    text.starts_with("SELECT") && !["DROP", "INTO", ";"].iter().any(|word| text.contains(word))
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

type Description = fn(&Value) -> bool;

/// Each of the policies approves only values that its description holds for, and does approve some.
fn assert_approve_only(policies: &[(String, Description)]) {
    let config = ProptestConfig {
        cases: 800,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    for (rules, is_described) in policies {
        let (policy, approved) = (load(&[WRITES, rules]), std::cell::Cell::new(0));
        let outcome = TestRunner::new(config.clone()).run(&any_value(), |value| {
            let is_approved = approves(&policy, json!({ "v": value }));
            approved.set(approved.get() + usize::from(is_approved));
            prop_assert!(!is_approved || is_described(&value));
            Ok(())
        });
        assert!(outcome.is_ok() && approved.get() > 2, "{rules}{approved:?} {outcome:?}");
    }
}

#[test]
fn for_any_value_an_allow_rule_approves_only_what_it_describes() {
    let tests: [(&str, Description); 9] = [
        ("min = 1, max = 100", |v| v.as_f64().is_some_and(|n| (1.0..=100.0).contains(&n))),
        ("max = 7.5, optional = true", |v| v.is_null() || v.as_f64().is_some_and(|n| n <= 7.5)),
        ("one_of = [7, 'usd', true]", |v| v.as_f64() == Some(7.0) || v == "usd" || v == true),
        ("not = 7", |v| v.as_f64().is_some_and(|n| n != 7.0)),
        ("not = 'usd'", |v| v.as_str().is_some_and(|it| !it.trim().eq_ignore_ascii_case("usd"))),
        ("not = { min = 7 }", |v| v.as_f64().is_some_and(|n| n < 7.0)),
        ("emails = '*@acme.com'", are_colleagues),
        ("not = { emails = '*@other.org' }", |v| {
            texts(v).is_some_and(|all| !all.concat().contains("other.org"))
        }),
        ("sql = 'read'", is_one_read),
    ];
    let allow = |tests| rule("allow", &format!("when.v = {{ {tests} }}"));
    assert_approve_only(&tests.map(|(tests, is_described)| (allow(tests), is_described)));
}

#[test]
fn for_any_value_a_deny_rule_lets_pass_only_what_surely_fails_its_tests() {
    let tests: [(&str, Description); 6] = [
        ("min = 7", |v| as_number(v).is_some_and(|n| n < 7.0)),
        ("one_of = 7", |v| as_number(v).is_some_and(|n| n != 7.0)),
        ("one_of = true", |v| v == false),
        ("not = ['usd', 'eur']", |v| v == "usd" || v == "eur"),
        ("not = { emails = '*@acme.com' }", are_colleagues),
        ("not = { sql = 'read' }", is_one_read),
    ];
    let deny = |tests| rule("deny", &format!("when.v = {{ {tests} }}")) + ALLOW_ALL;
    assert_approve_only(&tests.map(|(tests, is_described)| (deny(tests), is_described)));
}

#[test]
fn for_any_value_a_glob_keeps_to_one_address_statement_or_number() {
    assert_approve_only(&[
        (rule("allow", "params.v = '*@acme.com'"), |v| !v.to_string().contains("other.org")),
        (rule("allow", "params.v = 'SELECT *'"), |v| !v.is_string() || is_one_read(v)),
        (rule("deny", "params.v = 7") + ALLOW_ALL, |v| as_number(v) != Some(7.0)),
    ]);
}

#[test]
fn whole_numbers_that_a_float_cannot_tell_apart_pass_neither_way() {
    let (id, next) = (1u64 << 53, (1u64 << 53) + 1);
    let allowing = load(&[WRITES, &rule("allow", &format!("when.v.max = {id}"))]);
    let denying = load(&[WRITES, ALLOW_ALL, &rule("deny", &format!("when.v.one_of = {id}"))]);
    assert!(approves(&allowing, json!({ "v": id })) && approves(&denying, json!({ "v": id + 2 })));
    assert!(
        !approves(&allowing, json!({ "v": next })) && !approves(&denying, json!({ "v": next }))
    );
}

#[test]
fn a_reason_is_short_and_holds_no_secret() {
    let secret = "Zq8Zq8";
    for (key, value) in [
        ("password", json!(secret)),
        ("accessToken", json!(secret)),
        ("v", json!({ "a": secret })),
        ("v", json!([secret])),
        ("v", json!(format!("ghp_{}", secret.repeat(6)))),
        ("v", json!(format!("postgres://app:{secret}@db/shop"))),
        ("v", json!(format!("ALTER USER a PASSWORD '{secret}'"))),
        ("v", json!("long ".repeat(5000) + secret)),
    ] {
        for action in ["allow", "ask"] {
            let policy = load(&[WRITES, &rule(action, &format!("when.{key}.max = 1"))]);
            let review = review(&policy, &request("t", json!({ key: value })));
            let reason = &review.decision.reason;
            assert!(reason.contains(&format!("`{key}`")) && reason.len() < 400, "{reason}");
            assert!(!format!("{review:?}").contains(secret), "{reason}");
        }
    }
}

#[test]
fn a_reason_does_not_give_away_the_secret_that_a_rule_expects() {
    let policy = load(&[WRITES, &rule("allow", "when.pin.one_of = '4711'")]);
    let reason = review(&policy, &request("t", json!({ "pin": "1" }))).decision.reason;
    assert!(reason.contains("`pin`") && !reason.contains("4711"), "{reason}");
}

#[test]
fn check_names_a_glob_that_compares_or_negates_and_the_policy_still_loads() {
    let problems = |glob: &str| {
        Policy::check(&sources(&[WRITES, &rule("ask", &format!("params.v = '{glob}'"))]))
    };
    for glob in [">100", "<= 0.5", "> $1,000", "==7", "!=usd", "!*@acme.com", "100+", "1..100"] {
        let [problem] = &problems(glob)[..] else { panic!("{glob}") };
        assert!(!problem.is_error && problem.message.contains(glob), "{problem}");
    }
    for glob in ["<script*", "<1@a.org>", "!*", "not found", "..", "../*", "c++", "2027-01", "=*"] {
        assert_eq!(problems(glob), [], "{glob}");
    }
}

#[test]
fn check_warns_of_a_test_that_limits_nothing_or_stops_every_call() {
    for (policy, words) in [
        (format!("tools.t.effect = 'read'\n{}", rule("allow", "when.v.sql = 'read'")), "nothing"),
        ("[[rule]]\naction = 'deny'\nreason = 'A.'\nwhen.v.min = 1".into(), "every call"),
    ] {
        let [problem] = &Policy::check(&sources(&[&policy]))[..] else { panic!("{policy}") };
        assert!(!problem.is_error && problem.message.contains(words), "{problem}");
    }
    let bands = [WRITES, &rule("allow", "when.v.max = 100"), &rule("deny", "when.v.min = 900")];
    assert_eq!(Policy::check(&sources(&bands)), []);
}

#[test]
fn a_test_that_cannot_be_meant_is_an_error() {
    for (action, keys, words) in [
        ("allow", "when.v.maximum = 1", "did you mean `max`"),
        ("allow", "when.v.not.maximum = 1", "did you mean `max`"),
        ("allow", "when.v = '>100'", "expected an object"),
        ("allow", "when.v = {}", "no test"),
        ("allow", "when.v.max = '100'", "must be numbers"),
        ("allow", "when.v.max = inf", "when.v.max"),
        ("allow", "when.v = { min = 2, max = 1 }", "above"),
        ("allow", "when.v = { max = 1, sql = 'read' }", "only one of"),
        ("allow", "when.v.sql = 'write'", "unknown value"),
        ("deny", "when.v.emails = '!*@acme.com'", "one address each"),
        ("deny", "when.v.emails = 'acme.com'", "one address each"),
        ("deny", "when.v.not = { max = 1, optional = true }", "outside `not`"),
        ("deny", "other_params = []", "only an allow rule"),
        ("allow", "when.v.max = 1\nmatch = [{ tool = 't', params.v = 2 }]", "does not match"),
    ] {
        let problems = Policy::load(&sources(&[&rule(action, keys)])).err().expect(keys);
        assert!(problems[0].to_string().contains(words), "{keys}: {}", problems[0]);
    }
}

#[test]
fn allowing_a_call_past_a_limit_allows_that_call_alone() {
    let limit = rule("allow", "when.amount.max = 100");
    let policy = load(&[WRITES, &limit]);
    let asked = request("t", json!({ "amount": 500, "order": "a" }));
    for wish in [Wish::Question, Wish::Answer] {
        let Plan::Works(rules) = draft(&policy, wish, &asked).plan else { panic!("no rule") };
        let policy = load(&[WRITES, &limit, &rules.toml()]);
        assert!(review(&policy, &asked).decision.is_approved());
        assert!(!approves(&policy, json!({ "amount": 501, "order": "a" })));
        assert!(!approves(&policy, json!({ "amount": 500, "order": "a", "iban": "b" })));
    }
    let with_list = draft(&policy, Wish::Question, &request("t", json!({ "amount": [500] })));
    assert!(matches!(with_list.plan, Plan::Fails { wider, .. } if wider.is_empty()));
}

#[test]
fn allowing_the_whole_tool_ends_its_limit_only_with_a_warning() {
    for keys in ["when.amount.max = 100", "other_params = 'amount'"] {
        let wish = Wish::Named(Named::Tool("t".into()));
        let named = draft(&load(&[WRITES, &rule("allow", keys)]), wish, &request("t", json!({})));
        assert!(matches!(named.plan, Plan::Works(_)) && named.caution == Some(Caution::Grave));
    }
}

#[test]
fn no_yes_is_remembered_past_a_limit_and_no_earlier_one_covers_that() {
    let limit = rule("allow", "when.limit.max = 50").replace("'t'", "'mcp__db__list_rows'");
    let policy = load(&["extends = 'coding'\n", &limit]);
    let remembers = review(&policy, &request("mcp__db__list_tables", json!({}))).remembers;
    let after_yes = |tool, params| {
        let mut request = request(tool, params);
        request["session_evidence"] = json!({ "remembered": remembers });
        review(&policy, &request)
    };
    assert!(after_yes("mcp__db__list_views", json!({})).decision.is_approved());
    let past = after_yes("mcp__db__list_rows", json!({ "limit": 9000 }));
    assert!(past.decision.needs_human && past.is_grave && past.remembers.is_empty());
}
