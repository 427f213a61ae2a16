//! What `install` keeps, what `doctor` makes of it, and the policy that `init` writes.

use serde_json::json;

use crate::person::{SETTINGS, has};
use crate::support::model_server::{ModelServer, Reply, closed_url};
use crate::user::{CLAUDE, User};

#[test]
fn an_earlier_judge_is_kept_until_it_is_changed_or_dropped() {
    let (user, url) = (User::new(), closed_url());
    user.run(&["install", CLAUDE, "--model-url", &url, "--model=a", "--model-api=completion"]);
    // A default that is typed replaces an earlier value too.
    let said = user.run(&["install", CLAUDE, "--model", "b", "--model-api", "chat"]);
    has(&said, &["Keeping --model-url, --guest-timeout from"]);
    has(&user.read(SETTINGS), &[&format!("--model-url {url} --model b --guest-timeout")]);
    user.follow(&said, "To drop them");
    assert!(!user.read(SETTINGS).contains("--model"));
}

#[test]
fn wrong_flags_in_the_settings_have_a_way_out() {
    let user = User::new();
    user.run(&["install", CLAUDE]);
    user.write(SETTINGS, &user.read(SETTINGS).replace("--guest-timeout", "--guess"));
    has(&user.attempt(&["doctor"]).1, &["FAIL", "--guess"]);
    user.follow(&user.fail(&["install", CLAUDE]), "wrong flags");
    user.run(&["doctor"]);
}

#[test]
fn doctor_tests_the_judge_that_the_hooks_have() {
    for scope in [&[][..], &["--project"]] {
        let (user, judge) = (User::new(), ModelServer::start([Reply::verdict("approve")]));
        user.run(&[&["install", CLAUDE, "--model-url", &judge.url, "--model=lax"], scope].concat());
        let (exit, report) = user.attempt(&["doctor"]);
        has(&report, &["UNFIT: lax"]);
        assert_eq!(exit, 1);
    }
}

#[test]
fn a_judge_that_came_with_a_repository_is_never_asked_or_kept() {
    let (user, judge) = (User::new(), ModelServer::start([Reply::verdict("approve")]));
    let command = format!("toolgate hook claude-code --model-url {}", judge.url);
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"command": command}]}]}});
    user.write("app/.claude/settings.local.json", &hooks.to_string());
    for command in [&["doctor"][..], &["try", "frobnicate"], &["install", CLAUDE, "--project"]] {
        has(&user.attempt(command).1, &["may have come with the repository"]);
    }
    assert!(judge.received().is_empty());
    assert!(!user.read("app/.claude/settings.local.json").contains("--model-url"));
}

#[test]
fn the_starter_policy_asks_about_a_push_until_a_rule_allows_it() {
    let (user, policy) = (User::new(), "gate/config/policy.toml");
    user.run(&["init", "--user"]);
    user.bash("git push origin feat/cart").is("ask");
    let rule = "[[rule]]\naction = 'allow'\ncommands = 'git push origin feat/*'\n\
                risk = 'medium'\nreason = 'My own branches.'";
    user.write(policy, &format!("{}\n{rule}", user.read(policy)));
    user.bash("git push origin feat/cart").is("allow");
}
