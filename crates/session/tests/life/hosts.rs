//! What becomes of a question, by what the host can do.

use serde_json::{Value, json};
use toolgate_session::{Action, Asks, Called, Event, Host, Keeps, Ran};

use crate::machine::{Machine, gist, policy_with, request};

fn hook(asks: Asks) -> Host {
    Host { asks, keeps: Keeps::Answers, is_hook: true, ..Host::default() }
}

#[test]
fn a_question_goes_where_the_host_can_take_it_and_says_so() {
    let (classifier, inbox) = (Host { has_classifier: true, ..hook(Asks::Agent) }, true);
    let sandbox = Host { has_sandbox: true, ..hook(Asks::Nobody) };
    for (host, open, grave) in [
        (hook(Asks::Agent), "ask_person", "ask_person"),
        (hook(Asks::Nobody), "refuse blocked", "refuse blocked"),
        (hook(Asks::Unattended), "ask_person", "ask_person"),
        (hook(Asks::Unsure), "ask_person", "refuse blocked"),
        (classifier, "leave_to_agent left_to_agent", "ask_person"),
        (sandbox, "leave_to_agent left_to_agent", "refuse blocked"),
        (Host { has_judge: true, ..sandbox }, "leave_to_agent left_to_agent", "refuse blocked"),
        (Host { has_inbox: inbox, ..sandbox }, "ask_inbox", "ask_inbox"),
        (Host { has_inbox: inbox, ..hook(Asks::Agent) }, "ask_person", "ask_person"),
        (Host { has_inbox: inbox, ..hook(Asks::Unattended) }, "ask_inbox", "ask_inbox"),
        (Host { only_watches: true, ..hook(Asks::Nobody) }, "leave_to_agent", "leave_to_agent"),
    ] {
        let outcome = |tool| {
            let mut machine = Machine::new();
            machine.host = host;
            let action = json!(machine.call("1", &request(tool, "a")));
            let (name, review) = action.as_object().unwrap().iter().next().unwrap();
            format!("{name} {}", review["unasked"].as_str().unwrap_or_default()).trim().to_owned()
        };
        assert_eq!([outcome("tally"), outcome("erase")], [open, grave], "{host:?}");
    }
}

#[test]
fn no_approval_skips_a_classifier() {
    let mut machine = Machine::new();
    machine.host = Host { has_classifier: true, ..hook(Asks::Agent) };
    assert_eq!(
        gist(&machine.call("1", &request("look", "a"))),
        "leave_to_agent no_approval_needed"
    );
}

#[test]
fn the_users_own_rule_is_never_left_to_a_classifier() {
    let mut machine = Machine::new();
    machine.host = Host { has_classifier: true, ..hook(Asks::Agent) };
    machine.policy = policy_with("never_auto = ['tally']");
    machine.question("1", &request("tally", "a"));
}

#[test]
fn a_call_that_runs_is_a_yes_only_if_a_person_let_it_run_as_it_was_shown() {
    let (tally, shown) = (request("tally", "a"), Some("as shown".to_owned()));
    let allowed = Ran { params: shown.clone(), was_allowed: true, ..Ran::default() };
    for (asks, ran, is_yes, is_remembered) in [
        (Asks::Agent, allowed.clone(), true, true),
        (Asks::Agent, Ran { is_interrupted: true, ..allowed.clone() }, true, false),
        (Asks::Agent, Ran { params: Some("edited".into()), ..allowed.clone() }, false, false),
        (Asks::Agent, Ran { was_allowed: false, ..allowed.clone() }, false, false),
        (Asks::Unattended, allowed.clone(), false, false),
    ] {
        let mut machine = Machine::new();
        machine.host = hook(asks);
        let called = Called { params: shown.clone(), ..Called::default() };
        let asked = machine.send("1", Event::Call(called), &tally);
        let decision = &asked.review().unwrap().decision;
        assert_eq!(decision.reason.contains("a yes also covers"), asks == Asks::Agent);
        let noted = machine.send("1", Event::Ran(ran), &Value::Null);
        assert_eq!(noted == Action::RecordYes(decision.decision_id.clone()), is_yes);
        machine.host = hook(Asks::Nobody);
        assert_eq!(gist(&machine.call("2", &tally)) == "run remembered", is_remembered);
    }
}

#[test]
fn a_requests_own_evidence_stands_in_unless_the_agent_wrote_it() {
    let mut stated = request("look", "a");
    stated["task_context"] = json!({"goal": "Its own.", "task_status": "running"});
    for (tighten_only, goal) in [(false, "Its own."), (true, "The user's.")] {
        let mut machine = Machine::new();
        machine.tighten_only = tighten_only;
        machine.send("", Event::Prompt("The user's.".into()), &Value::Null);
        machine.call("1", &stated);
        assert_eq!(machine.judged["task_context"], json!({"goal": goal, "task_status": "running"}));
    }
    assert_eq!(gist(&Machine::new().call("1", &json!([]))), "refuse invalid_request");
}
