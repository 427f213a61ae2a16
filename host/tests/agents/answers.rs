//! An agent does not say what the person answered. These are the cases in which a record says yes.

use serde_json::{Value, json};

use crate::user::{CLAUDE, User, with};

const FOR_A_PERSON: &str = "npm publish";

fn call(user: &User, fields: Value) -> Value {
    with(user.shell_call(CLAUDE, FOR_A_PERSON), fields)
}

#[test]
fn only_a_question_whose_call_ran_has_a_yes() {
    let user = User::new();
    let calls = ["a", "b", "c", "d"].map(|id| call(&user, json!({"tool_use_id": id})));
    calls.iter().for_each(|call| drop(user.send(CLAUDE, call).is("ask")));
    let [first, _, third, _] = calls;
    user.ran(CLAUDE, third);
    user.ran(CLAUDE, first);
    assert_eq!(user.recorded("status"), ["used", "", "used", ""]);
}

#[test]
fn a_call_that_ran_where_nobody_is_asked_is_no_yes() {
    let modes = [
        ("default", "default", "used"),
        ("acceptEdits", "acceptEdits", "used"),
        ("auto", "auto", "used"),
        ("bypassPermissions", "bypassPermissions", ""),
        ("dontAsk", "dontAsk", ""),
        ("aModeOfTomorrow", "aModeOfTomorrow", ""),
        ("bypassPermissions", "default", ""),
        ("default", "bypassPermissions", ""),
    ];
    for (asked_in, ran_in, status) in modes {
        let user = User::new();
        user.send(CLAUDE, &call(&user, json!({"permission_mode": asked_in}))).is_stopped();
        user.ran(CLAUDE, call(&user, json!({"permission_mode": ran_in})));
        assert_eq!(user.recorded("status"), [status], "{asked_in}, then {ran_in}");
    }
}

#[test]
fn a_call_that_was_blocked_for_want_of_a_person_is_no_yes_if_it_runs() {
    for (agent, event) in [("codex", "PreToolUse"), (CLAUDE, "PreSkillShellCommand")] {
        let user = User::new();
        user.send(agent, &call(&user, json!({"hook_event_name": event}))).is("deny");
        user.ran(agent, call(&user, json!({})));
        assert_eq!(user.recorded("status"), [""], "{event}");
    }
}

#[test]
fn a_later_approval_is_no_yes_to_an_earlier_question() {
    let user = User::new();
    let call = user.shell_call("gemini", "git commit -m x");
    user.set_policy("[scope]\nbranches = ['topic/*']");
    user.send("gemini", &call).is("ask");
    user.set_policy("");
    user.send("gemini", &call).is("allow");
    user.ran("gemini", call);
    assert_eq!(user.recorded("status"), ["", ""]);
}
