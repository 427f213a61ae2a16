//! The rules that the core drafts cover what a question said, and its advice to save them is true.

use std::path::Path;

use serde_json::{Value, json};
use toolgate_core::draft::{Caution, Draft, Drafting, Named, Plan, Wish};
use toolgate_core::{Known, ModelError, Policy, Progress, Review, Source, Trust};

#[allow(dead_code, reason = "the cases' expectations are another test's")]
#[path = "../../../tests/cases.rs"]
mod cases;

fn all_cases() -> Vec<cases::Case> {
    cases::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
}

fn coding(more: &str) -> Policy {
    let source = |text: &str| Source { kind: "policy".into(), name: "p".into(), text: text.into() };
    Policy::load(&[source("extends = 'coding'"), source(more)]).unwrap()
}

/// From `[tool id, params]`, or from a line for the `Bash` tool.
fn request(call: impl Into<Value>) -> String {
    let call = match call.into() {
        Value::Array(call) => json!({ "tool_id": call[0], "params": call[1] }),
        line => json!({ "tool_id": "Bash", "params": { "command": line } }),
    };
    let caller =
        json!({ "workspace_root": "/home/dev/shop", "home": "/home/dev", "current_branch": "a" });
    json!({ "tool_call": call, "caller": caller }).to_string()
}

fn review(policy: &Policy, request: &str) -> Review {
    let known = Known { reply: Some(Err(ModelError::absent()).into()), ..Known::default() };
    let Progress::Review(review) = policy.review(request, Trust::Full, &known, [0; 16]) else {
        panic!("{request} is not decided")
    };
    review
}

fn draft(policy: &Policy, wish: Wish, request: &str) -> Draft {
    match policy.draft(&wish, request, Trust::Full, &Known::default()).unwrap() {
        Drafting::Draft(draft) => draft,
        Drafting::LookUp(_) => panic!("there is no disk"),
    }
}

fn toml_of(draft: Draft) -> Option<String> {
    if let Plan::Works(rules) = draft.plan { Some(rules.toml()) } else { None }
}

#[test]
fn a_review_says_that_a_call_can_be_allowed_only_where_the_draft_works() {
    let shared = all_cases().into_iter().filter(|case| case.trust == Trust::Full);
    let shared = shared.map(|case| (Policy::load(&case.sources).unwrap(), vec![case.request]));
    let lines = include_str!("../../shell/tests/lines/risky.txt").lines().map(request);
    let (mut advised, mut wrong) = (0, Vec::new());
    for (policy, requests) in shared.chain([(coding(""), lines.collect())]) {
        for request in requests.iter().filter(|request| review(&policy, request).is_allowable) {
            advised += 1;
            wrong.extend(
                toml_of(draft(&policy, Wish::Question, request))
                    .map_or(Some(request.clone()), |_| None),
            );
        }
    }
    assert!(advised > 200 && wrong.is_empty(), "{advised} were advised, and not: {wrong:#?}");
}

#[test]
fn a_lasting_yes_covers_just_what_a_remembered_one_does() {
    let mut compared = 0;
    for case in all_cases().into_iter().filter(|case| case.name.contains(" cover")) {
        let Some(earlier) = case.expect.get("after_yes_to").map(|call| request(call.clone()))
        else {
            continue;
        };
        if review(&coding(""), &earlier).remembers.is_empty() {
            continue;
        }
        let toml = toml_of(draft(&coding(""), Wish::Question, &earlier)).expect(&case.name);
        let is_covered = review(&coding(&toml), &case.request).decision.is_approved();
        assert_eq!(is_covered, case.native().0.decision.is_approved(), "{}\n{toml}", case.name);
        compared += 1;
    }
    assert!(compared > 40);
}

#[test]
fn a_grave_call_gets_the_highest_risk_that_lets_it_through_and_its_branch() {
    let push = request("git status && git push origin HEAD");
    for (policy, risk) in [("", "medium"), ("max_auto_risk = 'elevated'", "elevated")] {
        let expected = format!(
            "[[rule]]\naction = \"allow\"\ntools = \"Bash\"\ncommands = [\"git push origin HEAD\"]\n\
             branches = [\"a\"]\nremotes = [\"origin\"]\nrisk = \"{risk}\"\n\
             reason = \"The user allowed `git push origin HEAD` on `a`.\"\n"
        );
        assert_eq!(toml_of(draft(&coding(policy), Wish::Question, &push)), Some(expected));
    }
}

#[test]
fn an_answer_lasts_as_a_grant_only_where_its_question_promised_one() {
    let bare = request("trackr list -n 5");
    let mut promised: Value = serde_json::from_str(&bare).unwrap();
    promised["session_evidence"] = json!({ "remembered": [] });
    let toml = |request: &str| toml_of(draft(&coding(""), Wish::Answer, request)).unwrap();
    assert!(toml(&bare).contains("commands = [\"trackr list -n 5\"]"));
    let grant = "grant = { covers = \"reads\", name = \"trackr\" }";
    assert!(toml(&promised.to_string()).contains(grant));
}

#[test]
fn a_rule_bears_on_each_call_that_has_its_command_however_that_stands() {
    let of = |line: &str| draft(&coding(""), Wish::Answer, &request(line));
    let Plan::Works(rules) = of("rm -r src").plan else { panic!("no rule") };
    let bears_on = |line| rules.each[0].marks.iter().all(|mark| of(line).marks.contains(mark));
    assert!(["rm -r src && sudo ls", "timeout 5 rm -r ./src/"].map(bears_on) == [true; 2]);
    assert!(!bears_on("rm -r docs"));
}

#[test]
fn a_named_command_gets_a_risk_only_if_it_needs_one_and_is_warned_of() {
    for (line, sets_risk, caution) in [
        ("trackr list *", false, None),
        ("./scripts/test.sh *", false, None),
        ("node -e *", false, Some(Caution::TooWide)),
        ("git push origin main", true, Some(Caution::Grave)),
        ("git push *", true, Some(Caution::TooWide)),
    ] {
        let draft = draft(&coding(""), Wish::Named(Named::Command(line.into())), &request("ls"));
        assert_eq!(draft.caution, caution, "{line}");
        assert_eq!(toml_of(draft).expect(line).contains("risk ="), sets_risk, "{line}");
    }
}

#[test]
fn a_tool_is_rated_only_where_a_rule_alone_would_not_lift_it() {
    let toml = |name: &str| {
        toml_of(draft(&coding(""), Wish::Named(Named::Tool(name.into())), &request("ls"))).unwrap()
    };
    assert!(!toml("mcp__shop__delete_order").contains("effect"));
    assert!(toml("mcp__shop__delete_*").contains("effect = \"write\""));
}

#[test]
fn a_grant_stands_only_in_an_allow_rule_with_no_condition() {
    let grant = "[[rule]]\nreason = 'A.'\ngrant = { covers = 'tool', name = 'a' }\n";
    for rest in
        ["action = 'deny'", "action = 'allow'\ntools = 'a'", "action = 'allow'\nrisk = 'low'"]
    {
        let source =
            Source { kind: "policy".into(), name: "p".into(), text: format!("{grant}{rest}") };
        assert!(Policy::load(&[source]).is_err(), "{rest}");
    }
}

#[test]
fn a_trusted_repository_grants_commands_and_no_folder() {
    let source = |kind: &str, text: String| Source { kind: kind.into(), name: "p".into(), text };
    for (line, is_approved) in [("trackr list", true), ("cat ~/lib/a.rs", false)] {
        let toml = toml_of(draft(&coding(""), Wish::Question, &request(line))).unwrap();
        let sources = [
            source("policy", "extends = 'coding'".into()),
            source("trusted-repository-policy", toml),
        ];
        let review = review(&Policy::load(&sources).unwrap(), &request(line));
        assert_eq!(review.decision.is_approved(), is_approved, "{line}");
    }
}
