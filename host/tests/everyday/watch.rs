//! `install --watch`.

use serde_json::json;

use crate::person::{SETTINGS, has};
use crate::user::{AGENTS, CLAUDE, User, reply, with};

#[test]
fn a_watching_hook_records_and_says_nothing() {
    let files = [SETTINGS, ".codex/hooks.json", ".gemini/settings.json"];
    for (agent, file) in AGENTS.into_iter().zip(files) {
        let user = User::new();
        let said = user.run(&["install", agent, "--watch"]);
        for line in ["ls", "cat .env", "toolgate note x"] {
            user.send_to_installed(file, &user.shell_call(agent, line)).is("silence");
        }
        assert_eq!(user.recorded("outcome"), ["approved", "asked", "denied"]);
        let log = user.follow(&said, "To see the result");
        has(&log, &["would approve", "would ask", "would deny", &format!("{agent}-watch")]);
        has(&user.run(&["log", "--stats"]), &["For 3 calls, this is only what a watching hook"]);

        let report = user.run(&["doctor"]);
        has(&report, &["a watching hook stops no call"]);
        user.follow(&report, "To turn the gate on");
        user.send_to_installed(file, &user.shell_call(agent, "toolgate note x")).is("deny");
    }
}

#[test]
fn its_own_failures_change_nothing() {
    let user = User::new();
    user.run(&["install", CLAUDE, "--watch"]);
    let (settings, call) = (user.read(SETTINGS), user.shell_call(CLAUDE, "ls"));
    assert!(!settings.contains("onFailure"));

    // The program is started bare here, since the installed line would hide its exit code.
    let hook = |flags: &[&str]| user.toolgate(&[&["hook", CLAUDE, "--watch"], flags].concat());
    reply(hook(&[]), "not JSON").is("silence");
    reply(hook(&["--no-such-flag"]), call.to_string()).is("silence");
    user.set_policy("nonsense = true");
    reply(hook(&[]), call.to_string()).is("silence");
    assert_eq!(user.recorded("door"), ["claude-code-watch"; 3]);

    user.write(SETTINGS, &settings.replace(env!("CARGO_BIN_EXE_toolgate"), "/gone/toolgate"));
    user.send_to_installed(SETTINGS, &call).is("silence");
}

#[test]
fn a_watched_call_that_ran_is_nobodys_yes() {
    let user = User::new();
    user.run(&["install", CLAUDE, "--watch"]);
    for id in 0..3 {
        let call =
            with(user.shell_call(CLAUDE, "trackr list"), json!({"tool_use_id": id.to_string()}));
        user.send_to_installed(SETTINGS, &call).is("silence");
        user.send_to_installed(SETTINGS, &with(call, json!({"hook_event_name": "PostToolUse"})));
    }
    assert_eq!(user.recorded("status"), [""; 3]);
    let suggested = user.run(&["suggest"]);
    has(&suggested, &["No rule to suggest", "3 calls  Bash trackr list"]);
    has(&user.run(&["why"]), &["WOULD ASK"]);
    user.bash("trackr list").is("ask");
}
