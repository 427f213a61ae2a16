//! The state, as releases have saved it.

use serde_json::{Value, json};
use toolgate_session::{Answer, Event};

use crate::machine::{Machine, answer, gist, load, request};

const RELEASED: &str = include_str!("../../../../tests/released/0.2.0/npm/conversation.json");

#[test]
fn a_conversation_of_format_1_keeps_its_task_and_its_answers() {
    let saved: Value = serde_json::from_str(RELEASED).unwrap();
    let mut of_hook: Value = serde_json::from_str(saved["history"].as_str().unwrap()).unwrap();
    of_hook["version"] = json!(1);
    for state in [RELEASED.into(), format!("\u{feff}{RELEASED}\r\n"), of_hook.to_string()] {
        let mut machine = Machine::new();
        (machine.state, machine.policy) =
            (state, load("extends = \"coding\"\ntools.look.effect = \"read\""));
        machine.call("1", &request("look", "a"));
        assert_eq!(machine.judged["task_context"]["goal"], "Find the open tickets.");
        let state: Value = serde_json::from_str(&machine.state).unwrap();
        assert_eq!(state["history"]["remembered"], of_hook["remembered"]);
    }
}

#[test]
fn a_question_that_waited_in_format_1_can_be_answered() {
    let (mut machine, erase) = (Machine::new(), request("erase", "a"));
    let shown = machine.question("1", &erase);
    machine.state = json!({"version": 1, "held": [["1", shown]]}).to_string();
    assert_eq!(gist(&machine.send("1", answer(Answer::Yes), &erase)), "run human_approved");
}

#[test]
fn a_state_that_cannot_be_read_is_an_error() {
    for state in ["{", "[]", r#"{"version": 2}"#, r#"{"version": 3, "history": {}}"#] {
        let mut machine = Machine::new();
        machine.state = state.into();
        let error = machine.try_send("1", Event::Recall, &Value::Null).unwrap_err();
        assert!(error.starts_with("the saved conversation cannot be read"), "{error}");
    }
}
