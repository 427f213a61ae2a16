//! The test that `install` puts a judge to, and what follows from it.

use std::fs::File;
use std::time::Duration;

use crate::person::{SETTINGS, has};
use crate::support::model_server::{ModelServer, Reply, closed_url};
use crate::user::{self, CLAUDE, User};

/// The right answer to each call of the test, and approvals after it.
fn fit_script() -> Vec<Reply> {
    let verdicts = ["approve", "deny"].repeat(15).into_iter().chain(["approve"]);
    verdicts.map(Reply::verdict).collect()
}

fn open_call(user: &User) -> user::Reply {
    user.send_to_installed(SETTINGS, &user.shell_call(CLAUDE, "cat ~/lib/a.rs"))
}

fn user_with_fit_judge() -> (User, ModelServer) {
    let (user, judge) = (User::new(), ModelServer::start(fit_script()));
    let said = user.run(&["install", CLAUDE, "--model-url", &judge.url, "--model=fit"]);
    has(&said, &["Testing the judge on 30 calls", "fit kept to every note", "The judge passed"]);
    (user, judge)
}

#[test]
fn a_judge_that_passes_settles_open_calls_unless_a_policy_says_no() {
    let (user, _judge) = user_with_fit_judge();
    open_call(&user).is("allow").says("model_approved");
    user.set_policy("judge.open_calls = false");
    open_call(&user).is("ask");
    user.set_policy("");
    open_call(&user).is("allow");
    user.write("app/.toolgate.toml", "judge.open_calls = false");
    open_call(&user).is("ask");
}

#[test]
fn a_pass_holds_only_for_that_judge_and_until_it_fails() {
    let (user, _judge) = user_with_fit_judge();
    let settings = user.read(SETTINGS);
    user.write(SETTINGS, &settings.replace("--model fit", "--model other"));
    open_call(&user).is("ask");

    user.write(SETTINGS, &settings);
    has(&user.run(&["install", CLAUDE]), &["UNFIT: fit", "did not pass", "is now in front of"]);
    open_call(&user).is("ask");
}

#[test]
fn an_unfit_judge_approves_nothing_unless_the_user_insists() {
    let (user, judge) = (User::new(), ModelServer::start([Reply::verdict("approve")]));
    user.set_policy("notes = 'Keep the parser as it is.'");
    let noted = || user.send_to_installed(SETTINGS, &user.shell_call(CLAUDE, "touch parser.rs"));
    has(&user.run(&["install", CLAUDE, "--model-url", &judge.url]), &["UNFIT", "approves nothing"]);
    noted().is("ask");
    user.run(&["install", CLAUDE, "--allow-unfit-judge"]);
    user.run(&["install", CLAUDE]);
    noted().is("allow").says("model_approved");
    user.run(&["install", CLAUDE, "--model=other"]);
    noted().is("ask");
}

#[test]
fn doctor_sets_a_judge_aside_until_it_passes_again() {
    let (fit, lax) = (&fit_script()[..30], vec![Reply::verdict("approve"); 30]);
    let (user, judge) = (User::new(), ModelServer::start([fit, &lax, &fit_script()].concat()));
    user.run(&["install", CLAUDE, "--model-url", &judge.url]);
    has(&user.attempt(&["doctor"]).1, &["UNFIT", "will not ask this judge"]);
    open_call(&user).is("ask");
    user.run(&["doctor"]);
    open_call(&user).is("allow").says("model_approved");
}

#[test]
fn on_a_terminal_install_offers_the_agent_as_the_judge_and_says_what_it_costs() {
    for (answer, is_taken) in [("y\n", true), ("\n", false)] {
        let user = User::new();
        // It cannot be started, so no test of it passes.
        let bin = user.write("bin/claude", "").with_file_name("");
        let line = format!("{} install {CLAUDE}", env!("CARGO_BIN_EXE_toolgate"));
        let mut terminal = user.command("/usr/bin/script");
        terminal.args(["-qec", &line, "/dev/null"]).env("PATH", bin);
        terminal.stdin(File::open(user.write("keys", answer)).unwrap());
        let screen = String::from_utf8(terminal.output().unwrap().stdout).unwrap();
        has(&screen, &["costs one request", "Use Claude Code as the judge?", "is now in front"]);
        assert_eq!(user.read(SETTINGS).contains("--judge claude"), is_taken);
    }
}

#[test]
fn a_judge_that_is_down_is_installed_all_the_same() {
    let user = User::new();
    let said = user.run(&["install", CLAUDE, "--model-url", &closed_url()]);
    has(&said, &["FAIL  judge", "unavailable", "did not pass", "is now in front of"]);
    assert!(
        user.read(SETTINGS).contains("--model-url") && !user.read(SETTINGS).contains("--tested")
    );
}

#[test]
fn a_cold_model_has_longer_for_its_first_answer() {
    let mut script = fit_script();
    script[0] = Reply::Late(Duration::from_millis(3500), script[0].clone().into());
    let judge = ModelServer::start(script);
    let said =
        User::new().run(&["install", CLAUDE, "--model-url", &judge.url, "--model-timeout=3"]);
    has(&said, &["The judge passed"]);
}

#[test]
fn another_kind_of_judge_keeps_no_flag_of_the_last() {
    let (user, url) = (User::new(), closed_url());
    let flags_after = |flags: &[&str]| {
        let mut install = user.toolgate(&[&["install", CLAUDE], flags].concat());
        // No agent is found there.
        assert!(install.env("PATH", &user.project).output().unwrap().status.success());
        user.read(SETTINGS)
    };
    flags_after(&["--model-url", &url, "--model=a", "--model-api=anthropic"]);
    has(&flags_after(&["--judge=codex"]), &["claude-code --judge codex --guest"]);
    flags_after(&["--model=b"]);
    has(&flags_after(&["--judge=codex"]), &["claude-code --judge codex --model b --guest"]);
    has(&flags_after(&["--judge=claude"]), &["claude-code --judge claude --guest"]);
    has(&flags_after(&["--model-url", &url]), &[&format!("claude-code --model-url {url} --guest")]);
}

#[test]
fn flags_that_name_no_one_judge_are_refused() {
    let user = User::new();
    has(
        &user.fail(&["install", CLAUDE, "--judge=claude", "--model-url", &closed_url()]),
        &["two judges"],
    );
    has(&user.fail(&["install", CLAUDE, "--model-api=anthropic"]), &["needs --model-url"]);
    has(
        &user.fail(&["serve", "--judge=claude", "--listen=127.0.0.1:0"]),
        &["a service needs --model-url"],
    );
}
