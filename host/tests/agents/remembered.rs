//! A person's yes to an open call holds for the rest of the conversation.

use std::thread;

use serde_json::{Value, json};

use crate::user::{CLAUDE, User, with};

const OPEN: &str = "trackr list";

fn call(user: &User, line: &str, fields: Value) -> Value {
    with(user.shell_call(CLAUDE, line), fields)
}

fn say_yes(user: &User, agent: &str, call: Value) {
    user.send(agent, &call).is("ask");
    user.ran(agent, call);
}

#[test]
fn a_yes_lasts_across_prompts_for_its_subject_and_its_conversation() {
    for (agent, prompt) in [(CLAUDE, "UserPromptSubmit"), ("gemini", "BeforeAgent")] {
        let user = User::new();
        say_yes(&user, agent, user.shell_call(agent, OPEN));
        user.tell(agent, prompt, json!({"prompt": "go on"}));
        user.shell(agent, OPEN).is("allow").says("(remembered)");
        user.shell(agent, "trackr purge").is("ask");
        user.send(agent, &with(user.shell_call(agent, OPEN), json!({"session_id": "other"})))
            .is("ask");
    }
}

#[test]
fn a_grave_call_is_asked_about_each_time() {
    let user = User::new();
    (0..2).for_each(|_| say_yes(&user, CLAUDE, user.shell_call(CLAUDE, "git push origin main")));
}

#[test]
fn a_call_that_ran_and_failed_had_a_yes() {
    let user = User::new();
    user.bash(OPEN).is("ask");
    let failure = json!({"hook_event_name": "PostToolUseFailure", "error": "Exit code 1"});
    user.send(CLAUDE, &call(&user, OPEN, failure)).is("silence");
    user.bash(OPEN).is("allow");
}

#[test]
fn nothing_is_remembered_unless_a_person_let_that_very_call_run() {
    let asked_in = |mode: &str| json!({"tool_use_id": "a", "permission_mode": mode});
    let endings = [
        ("default", json!({"tool_use_id": "another"})),
        ("default", json!({"tool_input": {"command": "trackr --help"}})),
        ("default", json!({"is_interrupt": true})),
        ("default", json!({"permission_mode": "bypassPermissions"})),
        ("bypassPermissions", json!({})),
        ("dontAsk", json!({})),
        ("auto", json!({})),
        ("aModeOfTomorrow", json!({})),
    ];
    for (mode, ending) in endings {
        let user = User::new();
        let asked = call(&user, OPEN, asked_in(mode));
        user.send(CLAUDE, &asked);
        user.ran(CLAUDE, with(asked, ending.clone()));
        assert_eq!(user.bash(OPEN).verdict, "ask", "{mode}, then {ending}");
    }
}

#[test]
fn a_question_promises_no_memory_that_the_hook_cannot_keep() {
    let user = User::new();
    user.bash(OPEN).is("ask").says("conversation");
    let unkept = [
        (CLAUDE, json!({"session_id": null})),
        (CLAUDE, json!({"permission_mode": "bypassPermissions"})),
        (CLAUDE, json!({"hook_event_name": "PreSkillShellCommand"})),
        ("codex", json!({})),
    ];
    say_yes(&user, CLAUDE, user.shell_call(CLAUDE, "shopctl show"));
    for (agent, fields) in unkept {
        let reply = user.send(agent, &call(&user, OPEN, fields));
        reply.is_stopped();
        assert!(!reply.reason.contains("conversation"), "{}", reply.reason);
    }
}

#[test]
fn an_earlier_yes_holds_where_nobody_can_be_asked() {
    let user = User::new();
    say_yes(&user, CLAUDE, user.shell_call(CLAUDE, OPEN));
    for fields in
        [json!({"permission_mode": "dontAsk"}), json!({"hook_event_name": "PreSkillShellCommand"})]
    {
        user.send(CLAUDE, &call(&user, OPEN, fields)).is("allow");
    }
}

#[test]
fn a_note_and_a_deny_rule_outrank_a_yes() {
    let user = User::new();
    say_yes(&user, CLAUDE, user.shell_call(CLAUDE, OPEN));
    user.run(&["note", "leave the tracker alone"]);
    user.bash(OPEN).is("ask");
    user.run(&["note", "--lift", "all"]);
    user.set_policy("[[rule]]\naction = 'deny'\ncommands = 'trackr *'\nreason = 'Not now.'");
    user.bash(OPEN).is("deny");
}

#[test]
fn parallel_hooks_lose_no_yes_and_take_none_for_another() {
    let user = User::new();
    let line = |number: usize| format!("tool{number} list");
    let numbered = |number: usize| call(&user, &line(number), json!({"tool_use_id": line(number)}));
    thread::scope(|scope| {
        for number in 0..12 {
            let (user, call) = (&user, numbered(number));
            scope.spawn(move || {
                user.send(CLAUDE, &call).is("ask");
                if number % 2 == 0 {
                    user.ran(CLAUDE, call);
                }
            });
        }
    });
    for number in 0..12 {
        user.bash(&line(number)).is(if number % 2 == 0 { "allow" } else { "ask" });
    }
}

#[test]
fn the_agent_cannot_write_where_answers_are_kept() {
    let user = User::new();
    say_yes(&user, CLAUDE, user.shell_call(CLAUDE, OPEN));
    let file = &user.conversations()[0];
    user.file("Write", file).is("deny");
    user.bash(&format!("echo text > {}", file.display())).is("deny");
}

#[test]
fn a_record_holds_only_the_answers_that_bear_on_its_call() {
    let user = User::new();
    user.set_policy("");
    for program in ["aaa", "bbb", "ccc"] {
        let line = format!("{program} list");
        user.bash(&line).is("ask");
        user.tell(
            CLAUDE,
            "PostToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": line}, "tool_response": {}}),
        );
    }
    let answers_of = |line: &str| {
        user.bash(line).is("allow");
        let request: serde_json::Value =
            serde_json::from_str(user.recorded("request").last().unwrap()).unwrap();
        request["session_evidence"]["remembered"].as_array().unwrap().len()
    };
    assert_eq!([answers_of("ls"), answers_of("bbb list")], [0, 1]);
    let policy = user.home.join("gate/config/policy.toml");
    let replayed = user.run(&["replay", "--json", "--policy", policy.to_str().unwrap()]);
    assert!(replayed.contains(r#""changes":[]"#), "{replayed}");
}

#[test]
fn a_hooks_conversation_of_0_3_0_goes_on() {
    let user = User::new();
    user.bash("git commit -m done").is("allow");
    let file = std::fs::read_dir(user.home.join("gate/data/conversations")).unwrap().next();
    let saved = include_str!("../../../tests/released/0.3.0/conversation.json");
    let saved = saved.replace("/home/dev/shop", user.project.to_str().unwrap());
    std::fs::write(file.unwrap().unwrap().path(), saved).unwrap();
    user.bash("git commit -m done").is("ask").says("do not commit");
}
