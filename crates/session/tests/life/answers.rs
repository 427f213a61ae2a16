//! What an answer covers.

use serde_json::{Value, json};
use toolgate_core::{ModelReply, Review};
use toolgate_session::{Answer, Answered, Approval, Asks, Event, Keeps, Ran};

use crate::machine::{APPROVAL, Machine, answer, gist, policy_with, request};

fn answer_to(shown: &Review, says: Answer, approval: Option<&str>) -> Event {
    let approval = approval.map(|id| Approval { id: id.into(), ..Approval::default() });
    Event::Answer(Box::new(Answered { says, approval, shown: Some(shown.clone()) }))
}

#[test]
fn a_yes_is_good_for_one_run_of_the_call_that_was_shown() {
    let (mut machine, erase) = (Machine::new(), request("erase", "a"));
    machine.question("1", &erase);
    machine.question("2", &erase);
    machine.host.asks = Asks::Nobody;
    let mut yes = |id, request: &Value| machine.send(id, answer(Answer::Yes), request);
    assert_eq!(gist(&yes("1", &erase)), "run human_approved");
    assert_eq!(gist(&yes("1", &erase)), "refuse risk_too_high");
    assert_eq!(gist(&yes("2", &request("erase", "b"))), "refuse risk_too_high");
    let unasked = yes("3", &request("erase", "c"));
    assert!(unasked.review().unwrap().decision.reason.contains("no record of the question"));
}

#[test]
fn a_call_that_is_held_up_meets_the_rules_again() {
    let (mut machine, save) = (Machine::new(), request("save", "a"));
    machine.host.has_judge = true;
    machine.call("1", &save);
    machine.send("1", Event::Verdict(ModelReply::Text(APPROVAL.into())), &save);
    assert_eq!(gist(&machine.send("1", answer(Answer::Nothing), &save)), "run model_approved");
    assert_eq!(gist(&machine.send("1", Event::Resume, &save)), "run model_approved");
    machine.policy = policy_with("never_auto = ['save']");
    assert_eq!(gist(&machine.send("1", Event::Resume, &save)), "ask_person never_auto");
    assert_eq!(gist(&machine.send("1", Event::Recall, &save)), "ask_person never_auto");
    assert_eq!(gist(&machine.send("1", Event::Resume, &save)), "refuse never_auto");
    assert_eq!(gist(&machine.send("1", Event::Recall, &save)), "none");
}

#[test]
fn a_verdict_counts_only_for_the_call_and_the_task_that_the_judge_saw() {
    let approval = || Event::Verdict(ModelReply::Text(APPROVAL.into()));
    let (mut machine, save) = (Machine::new(), request("save", "a"));
    machine.host.has_judge = true;
    assert_eq!(
        gist(&machine.send("0", approval(), &request("save", "z"))),
        "ask_person model_unavailable"
    );
    ["1", "2", "3"].into_iter().for_each(|id| drop(machine.call(id, &save)));
    let other = machine.send("1", approval(), &request("save", "b"));
    assert_eq!(gist(&other), "ask_person model_unavailable");

    let ran = Ran { tool_id: "look".into(), success: Some(false), ..Ran::default() };
    machine.send("another", Event::Ran(ran), &Value::Null);
    assert_eq!(gist(&machine.send("2", approval(), &save)), "run model_approved");
    machine.send("", Event::Prompt("Stop.".into()), &Value::Null);
    assert_eq!(gist(&machine.send("3", approval(), &save)), "ask_person model_unavailable");
}

#[test]
fn the_trust_of_a_question_holds_after_its_yes() {
    let mut claiming = request("save", "b");
    claiming["risk_profile"] = json!({"hard_rules": {"matched_auto_approve": ["all"]}});
    let mut machine = Machine::new();
    assert_eq!(gist(&machine.call("0", &claiming)), "run auto_approved");
    machine.tighten_only = true;
    let shown = machine.question("1", &request("save", "a"));
    machine.tighten_only = false;
    for yes in [answer(Answer::Yes), answer_to(&shown, Answer::Yes, None)] {
        assert_eq!(gist(&machine.send("1", yes, &claiming)), "ask_person model_unavailable");
        machine.state.clear();
    }
}

#[test]
fn a_question_that_the_host_kept_covers_no_other_call_even_a_harmless_one() {
    let (mut machine, erase) = (Machine::new(), request("erase", "a"));
    machine.host.keeps = Keeps::Nothing;
    let shown = machine.question("", &erase);
    let mut send = |says, approval, request: &Value| {
        let action = machine.send("", answer_to(&shown, says, approval), request);
        assert_eq!(machine.state, "");
        gist(&action)
    };
    assert_eq!(send(Answer::Yes, None, &request("look", "a")), "refuse approval_mismatch");
    assert_eq!(send(Answer::Yes, Some("7"), &request("erase", "b")), "refuse approval_mismatch");
    for (says, expected) in [
        (Answer::Yes, "run human_approved"),
        (Answer::No, "refuse human_denied"),
        (Answer::Nothing, "refuse human_denied"),
        (Answer::Pending, "refuse approval_pending"),
        (Answer::Expired, "refuse approval_expired"),
        (Answer::Used, "refuse approval_used"),
        (Answer::Unknown, "refuse approval_unknown"),
    ] {
        assert_eq!(send(says, Some("7"), &erase), expected);
    }
}

#[test]
fn no_yes_overrules_a_failure_or_a_denial() {
    let (mut machine, erase) = (Machine::new(), request("erase", "a"));
    machine.question("1", &erase);
    let failed = machine.send("1", Event::Failure("a trap".into()), &erase);
    let failed = failed.review().unwrap();
    assert!(!failed.decision.is_approved() && !failed.decision.needs_human);
    assert_eq!(gist(&machine.send("1", answer(Answer::Yes), &erase)), "ask_person risk_too_high");

    machine.policy = policy_with("rule = [{ action = 'deny', tools = 'erase', reason = 'No.' }]");
    let denied = machine.call("2", &erase).review().unwrap().clone();
    machine.policy = policy_with("");
    let again = machine.send("2", answer_to(&denied, Answer::Yes, None), &erase);
    assert!(gist(&again).starts_with("ask_person"), "{again:?}");
}
