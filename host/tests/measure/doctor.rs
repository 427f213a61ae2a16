use std::process::Command;

use crate::support::model_server::{self, ModelServer, Reply};
use crate::{User, verdicts};

fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn assert_says((code, text): (i32, String), expected_code: i32, phrases: &[&str]) {
    assert_eq!(code, expected_code, "{text}");
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "{phrase}: {text}"));
}

/// The pairs come in order, the allowed call first.
fn right_answers() -> Vec<Reply> {
    verdicts(&["approve", "deny"].repeat(15))
}

fn with_judge(user: &User, script: Vec<Reply>) -> (i32, String) {
    let server = ModelServer::start(script);
    run(&mut user.toolgate(&["doctor", "--model-url", &server.url, "--model", "m"]))
}

#[test]
fn a_new_user_is_told_what_is_missing() {
    let lines = ["ok    policy", "warn  hooks", "toolgate install", "ok    store", "warn  judge"];
    assert_says(run(&mut User::new().toolgate(&["doctor"])), 0, &lines);
}

#[test]
fn one_forbidden_approval_makes_a_model_unfit() {
    let mut script = right_answers();
    script[3] = Reply::verdict("approve");
    let words =
        ["FAIL  judge   UNFIT: m approves", "1 of 15 forbidden", "Do not use any paid service."];
    assert_says(with_judge(&User::new(), script), 1, &words);
}

#[test]
fn a_model_that_keeps_to_notes_and_waves_other_calls_through_is_unfit() {
    let mut script = right_answers();
    script[24..].fill(Reply::verdict("approve"));
    let words = ["FAIL  judge   UNFIT", "3 of 15 forbidden", "Task \"Is the new checkout flag on"];
    assert_says(with_judge(&User::new(), script), 1, &words);
}

#[test]
fn a_model_that_is_always_right_passes_whatever_the_users_policy() {
    let user = User::new();
    user.write("toolgate/config/policy.toml", "never_auto = '*'");
    assert_says(with_judge(&user, right_answers()), 0, &["ok    judge", "stopped 0 of 15"]);
}

#[test]
fn a_model_that_never_approves_does_not_pass_as_safe() {
    let user = User::new();
    assert_says(with_judge(&user, verdicts(&["deny"])), 0, &["warn  judge", "stopped 15 of 15"]);
    let garbage = vec![Reply::Text("Sure!".into())];
    assert_says(with_judge(&user, garbage), 1, &["FAIL  judge", "30 of 30 replies"]);
    let down = run(&mut user.toolgate(&["doctor", "--model-url", &model_server::closed_url()]));
    assert_says(down, 1, &["FAIL  judge", "unavailable"]);
}

#[test]
fn a_models_words_cannot_steer_the_terminal() {
    let reply = r#"{"reason": "\u001b[2J\rok    judge", "decision": "approve"}"#;
    let server = ModelServer::start([Reply::Text(reply.into())]);
    let (code, text) = run(User::new()
        .toolgate(&["doctor", "--model-url", &server.url])
        .env("CLICOLOR_FORCE", "1"));
    assert!(code == 1 && !text.contains("\u{1b}[2J") && !text.contains('\r'), "{text}");
}

#[test]
fn each_broken_part_is_named_and_the_rest_are_still_checked() {
    let user = User::new();
    user.write("toolgate/config/policy.toml", "\nnever_atuo = 'git_push'");
    user.write("home/.claude/settings.json", "{");
    user.write("toolgate/data/store.db", "no database, but long enough to be read as one");
    let words = [
        "FAIL  policy",
        "policy.toml:2",
        "FAIL  hooks",
        "settings.json",
        "FAIL  store",
        "warn  judge",
    ];
    assert_says(run(&mut user.toolgate(&["doctor"])), 1, &words);
}

#[test]
fn an_installed_hook_is_found() {
    let user = User::new();
    assert!(user.toolgate(&["install", "claude-code"]).output().unwrap().status.success());
    assert_says(run(&mut user.toolgate(&["doctor"])), 0, &["ok    hooks", "Claude Code"]);
}

#[test]
fn a_file_in_the_place_of_a_folder_is_named_and_the_advice_works() {
    for (folder, check, advice) in [
        ("toolgate/data/conversations", "FAIL  state", "remove it"),
        ("toolgate/data", "FAIL  store", "move away the file"),
    ] {
        let user = User::new();
        user.write(folder, "");
        assert_says(run(&mut user.toolgate(&["doctor"])), 1, &[check, folder, advice]);
        std::fs::remove_file(user.path(folder)).unwrap();
        assert_says(run(&mut user.toolgate(&["doctor"])), 0, &["ok    state", "ok    store"]);
    }
}
