//! What becomes of a question in each of Claude Code's permission modes.

use serde_json::json;

use crate::user::{CLAUDE, Reply, User, with};

const OPEN: &str = "trackr list";
const GRAVE: &str = "git push origin main";

fn in_mode(user: &User, mode: &str, line: &str) -> Reply {
    user.send(CLAUDE, &with(user.shell_call(CLAUDE, line), json!({"permission_mode": mode})))
}

#[test]
fn auto_mode_leaves_routine_and_open_calls_to_the_agent() {
    let user = User::new();
    in_mode(&user, "auto", OPEN).is("silence");
    in_mode(&user, "auto", "ls").is("silence");
    in_mode(&user, "auto", GRAVE).is("ask");
    in_mode(&user, "auto", &format!("{OPEN} && {GRAVE}")).is("ask");
    in_mode(&user, "auto", "toolgate uninstall claude-code").is("deny");
    assert_eq!(
        user.recorded("outcome"),
        ["left_to_agent", "left_to_agent", "asked", "asked", "denied"]
    );
    let question = json!({"permission_mode": "auto", "hook_event_name": "PermissionRequest"});
    user.send(CLAUDE, &with(user.shell_call(CLAUDE, "ls"), question)).is("silence");
}

#[test]
fn auto_mode_does_not_loosen_what_the_user_has_said() {
    let policies = [
        "[[rule]]\naction = 'ask'\ncommands = 'trackr *'\nreason = 'Mind the tracker.'",
        "[[note]]\ntext = 'Leave the tracker alone.'",
        "never_auto = ['Bash']",
        "[[note]]\ntext = 'No pushes.'\nabout = 'push'\ndeny = true",
        "[[rule]]\naction = 'deny'\nkinds = 'push'\nreason = 'No pushes.'",
    ];
    for policy in policies {
        let user = User::new();
        user.set_policy(policy);
        assert_eq!(in_mode(&user, "auto", OPEN).verdict, "ask", "{policy}");
    }
}

#[test]
fn what_cannot_be_followed_may_be_what_a_rule_forbids() {
    let user = User::new();
    user.set_policy("[[rule]]\naction = 'deny'\ncommands = 'terraform *'\nreason = 'Not here.'");
    in_mode(&user, "auto", OPEN).is("silence");
    in_mode(&user, "auto", "eval \"$(cat steps.txt)\"").is("ask");
}

#[test]
fn a_grave_call_is_blocked_in_a_mode_that_may_not_ask() {
    let user = User::new();
    in_mode(&user, "aModeOfTomorrow", GRAVE).is("deny").says("change the mode");
    in_mode(&user, "aModeOfTomorrow", OPEN).is("ask");
    in_mode(&user, "aModeOfTomorrow", "ls").is("allow");
    user.send("codex", &user.shell_call("codex", OPEN)).is("deny");
    assert_eq!(user.recorded("outcome"), ["denied", "asked", "approved", "denied"]);
    assert_eq!(user.last_review()["unasked"], "blocked");
}
