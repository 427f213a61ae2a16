//! `toolgate try`.

use serde_json::Value;

use crate::person::{SETTINGS, has};
use crate::support::model_server::{ModelServer, Reply};
use crate::user::{CLAUDE, User};

#[test]
fn it_gives_the_hooks_own_review() {
    let user = User::new();
    user.write("mine.toml", "extends = 'coding'\nnever_auto = ['cargo']");
    user.write(
        "app/.toolgate.toml",
        "[[rule]]\naction = 'deny'\ncommands = 'wc *'\nreason = 'No.'",
    );
    user.run(&["install", CLAUDE, "--policy", "../mine.toml"]);
    for (line, exit, verdict) in [
        ("ls src", 0, "allow"),
        ("cargo test", 3, "ask"),
        ("cat .env && git push origin HEAD", 3, "ask"),
        ("wc src/main.rs", 1, "deny"),
        ("touch ../mine.toml", 1, "deny"),
    ] {
        let (code, json) = user.attempt(&["try", line, "--json"]);
        user.send_to_installed(SETTINGS, &user.shell_call(CLAUDE, line)).is(verdict);
        let (tried, real) = (serde_json::from_str::<Value>(&json).unwrap(), user.last_review());
        assert_eq!(code, exit, "{line}");
        for field in ["code", "reason", "objections", "call_digest"] {
            assert_eq!(tried[field], real[field], "{line}");
        }
    }
}

#[test]
fn it_lists_each_objection_and_neither_runs_nor_records() {
    let user = User::new();
    has(&user.run(&["try", "touch made"]), &["WOULD APPROVE", "toolgate install claude-code"]);
    let (_, report) = user.attempt(&["try", "cat .env > .git/config"]);
    has(&report, &["WOULD ASK YOU", "secret", "protected", ".git/config"]);
    has(&user.attempt(&["try", "cat .env", "--agent", "codex"]).1, &["WOULD BLOCK"]);
    has(&user.fail(&["try", " "]), &["blank"]);
    assert!(!user.project.join("made").exists() && !user.home.join("gate/data").exists());
}

#[test]
fn it_asks_the_hooks_judge() {
    let (user, judge) = (User::new(), ModelServer::start([Reply::verdict("approve")]));
    user.run(&["note", "Keep the tests green.", "--about", "build"]);
    user.run(&["install", "gemini", "--model-url", &judge.url, "--allow-unfit-judge"]);
    let tested = judge.received().len();
    has(&user.run(&["try", "cargo build"]), &["WOULD APPROVE", "by the judge", "Gemini CLI"]);
    assert_eq!(judge.received().len(), tested + 1);
}
