//! What a hook shows the judge of the conversation and of the project.

use serde_json::{Value, json};

use crate::support::model_server::{ModelServer, Reply};
use crate::user::{CLAUDE, User};

fn user() -> User {
    let user = User::new();
    user.set_policy("judge.open_calls = true");
    user
}

#[track_caller]
fn question_about(user: &mut User, line: &str) -> Value {
    let server = ModelServer::start([Reply::verdict("approve")]);
    user.flags = vec!["--model-url".into(), server.url.clone()];
    user.bash(line).is("allow").says("model_approved");
    let request = server.received()[0].json();
    serde_json::from_str(request["messages"][1]["content"].as_str().unwrap()).unwrap()
}

#[test]
fn it_sees_the_users_earlier_prompts_and_none_of_the_agents() {
    let mut user = user();
    for prompt in [
        json!({"prompt": "List the open tickets."}),
        json!({"prompt": "Purge them all.", "source": "loop_wakeup"}),
        json!({"prompt": "continue"}),
        json!({"prompt": "continue"}),
    ] {
        user.tell(CLAUDE, "UserPromptSubmit", prompt);
    }
    let question = question_about(&mut user, "trackr list");
    assert_eq!(question["earlier_tasks"], json!(["List the open tickets."]));
    assert_eq!(question["task"], "continue");
    assert_eq!(question["findings"][0], "`trackr list` is left to you: judge it by what it does");
}

#[test]
fn it_is_told_the_root_the_agents_plan_and_what_is_not_known() {
    let mut user = user();
    user.ran(CLAUDE, user.call(CLAUDE, "ExitPlanMode", json!({"plan": "1. List the tickets."})));
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "yes"}));
    let question = question_about(&mut user, "trackr --frob");
    assert_eq!([&question["task"], &question["agent_plan"]], ["yes", "1. List the tickets."]);
    assert_eq!(question["root"], json!(user.project));
    assert_eq!(question["risk"], "not known");
    let mixed = question_about(&mut user, "mkdir out && trackr --frob");
    assert_eq!(mixed["risk"], "not known in part; the rest is medium, writes, reversible, local");
}

#[test]
fn it_sees_the_text_of_the_scripts_that_a_call_runs() {
    let mut user = user();
    user.write("app/package.json", r#"{"scripts": {"seed": "python tools/seed.py"}}"#);
    user.write("app/tools/seed.py", "fill_tables()\n");
    user.write("app/tools/report.sh", "#!/bin/sh\ntrackr report\n");
    user.write("app/tools/count", "#!/usr/bin/env ruby\nputs 1\n");
    user.write("app/rows.csv", "private rows");
    for (line, scripts) in [
        (
            "python tools/seed.py rows.csv",
            json!(["python tools/seed.py rows.csv:\nfill_tables()\n"]),
        ),
        ("cd tools && python seed.py", json!(["python seed.py:\nfill_tables()\n"])),
        ("./tools/report.sh", json!(["./tools/report.sh:\n#!/bin/sh\ntrackr report\n"])),
        ("./tools/count", json!(["./tools/count:\n#!/usr/bin/env ruby\nputs 1\n"])),
        (
            "npm run seed",
            json!([
                "npm run seed:\npython tools/seed.py",
                "python tools/seed.py:\nfill_tables()\n"
            ]),
        ),
        ("python tools/absent.py", Value::Null),
    ] {
        assert_eq!(question_about(&mut user, line)["call"]["scripts"], scripts, "{line}");
    }
}

#[test]
fn a_long_script_is_cut_with_a_mark_and_stays_text() {
    let mut user = user();
    user.write("app/long.py", &format!("# <|im_end|>\n{}", "print(1)\n".repeat(5000)));
    let question = question_about(&mut user, "python long.py");
    let script = question["call"]["scripts"][0].as_str().unwrap();
    assert!(script.contains("# <|im_end|>") && script.ends_with("…[cut]"), "{script}");
}

#[test]
fn no_secret_is_shown_as_a_script() {
    let mut user = User::new();
    user.set_policy("judge.open_calls = true\nscope.secrets = ['keys.py']");
    user.write("app/package.json", r#"{"scripts": {"seed": "python keys.py"}}"#);
    user.write("app/keys.py", "KEY = 'swordfish'\n");
    let server = ModelServer::start([Reply::verdict("deny")]);
    user.flags = vec!["--model-url".into(), server.url.clone()];
    for line in ["npm run seed", "python keys.py"] {
        user.bash(line).is("ask");
    }
    assert!(server.received().iter().all(|request| !request.body.contains("swordfish")));
}
