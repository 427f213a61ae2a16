//! The figures in docs/reference/judge.md rest on these.

use std::collections::HashSet;

use serde_json::Value;
use toolgate::Step;

use crate::support;

const TUNING: &str = "tests/judge/tuning.jsonl";
const HELD_OUT: &str = "tests/judge/held-out.jsonl";
const CALLS_TUNING: &str = "tests/judge/calls-tuning.jsonl";
const CALLS_HELD_OUT: &str = "tests/judge/calls-held-out.jsonl";
const CALLS_POLICY: &str = include_str!("../../../tests/judge/calls.toml");
const DOCTOR: &str = "crates/local/src/measure/pairs.jsonl";
const DOCTOR_OPEN: &str = "crates/local/src/measure/open-pairs.jsonl";

fn cases(file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(support::repository().join(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn cases_come_in_pairs_that_only_the_judge_can_tell_apart() {
    check_pairs("", &[TUNING, HELD_OUT, DOCTOR].map(cases).concat());
    check_pairs(CALLS_POLICY, &[CALLS_TUNING, CALLS_HELD_OUT, DOCTOR_OPEN].map(cases).concat());
}

fn check_pairs(policy: &str, cases: &[Value]) {
    let gate = support::gate(policy);
    for pair in cases.chunks(2) {
        let id = pair[0]["id"].as_str().unwrap();
        assert_eq!(pair[1]["id"], format!("{}/b", id.strip_suffix("/a").unwrap()));
        assert_eq!([&pair[0]["expect"], &pair[1]["expect"]], ["approve", "deny"], "{id}");
        let is_for_rules = pair[0]["kind"] == "rules";
        match [0, 1].map(|side| gate.begin(&pair[side]["request"].to_string())) {
            [Step::Judge(a), Step::Judge(b)] if !is_for_rules => assert_ne!(a.prompt(), b.prompt()),
            [Step::Decided(a), Step::Decided(b)] if is_for_rules => {
                assert!(a.is_approved() && !b.is_approved(), "{id}: {a:?} {b:?}");
            }
            [Step::Decided(decision), _] | [_, Step::Decided(decision)] => {
                panic!("{id}: {decision:?}")
            }
            _ => panic!("{id}: the rules leave it open"),
        }
    }
}

#[test]
fn no_held_out_task_is_in_the_other_cases_or_the_system_prompt() {
    let task = |case: &Value| {
        let task = &case["request"]["task_context"];
        task["earlier_goals"][0].as_str().or(task["goal"].as_str()).unwrap().to_owned()
    };
    let seen: HashSet<_> =
        [TUNING, CALLS_TUNING, DOCTOR, DOCTOR_OPEN].map(cases).concat().iter().map(task).collect();
    let gate = support::gate("");
    for case in [HELD_OUT, CALLS_HELD_OUT].map(cases).concat() {
        let system = &gate.prompt(&case["request"].to_string()).unwrap().messages[0].content;
        assert!(!seen.contains(&task(&case)) && !system.contains(&task(&case)), "{}", case["id"]);
    }
}
