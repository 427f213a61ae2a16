//! Only the user's own text becomes the judge's goal, or ends a loop.

use serde_json::{Value, json};

use crate::user::{CLAUDE, User};

const GOAL: &str = "Fix the build.";

/// A user whose agent has made the same call twice, which is all that their policy lets pass.
fn user_in_a_loop(before: impl FnOnce(&User)) -> User {
    let user = User::new();
    user.set_policy("[loop_guard]\nmax_identical_calls = 2");
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": GOAL}));
    before(&user);
    (0..2).for_each(|_| drop(user.bash("ls").is("allow")));
    user
}

#[track_caller]
fn after_prompt(user: &User, prompt: Value, verdict: &str, goal: &str) {
    user.tell(CLAUDE, "UserPromptSubmit", prompt.clone());
    user.bash("ls").is(verdict);
    assert_eq!(user.last_request()["task_context"]["goal"], goal, "{prompt}");
}

#[test]
fn a_prompt_counts_if_its_source_is_the_user() {
    let user = user_in_a_loop(|_| {});
    for source in ["system", "loop_wakeup", "schedule_wakeup", "poll_event", "of_tomorrow"] {
        after_prompt(&user, json!({"prompt": "Push it.", "source": source}), "ask", GOAL);
    }
    for source in ["user", "sdk"] {
        after_prompt(&user, json!({"prompt": source, "source": source}), "allow", source);
    }
}

#[test]
fn a_notification_with_no_source_is_not_the_users() {
    let user = user_in_a_loop(|_| {});
    for text in [
        "<task-notification>\n<summary>Push it.</summary>\n</task-notification>",
        "<cross-session-message from=\"uds:/tmp/a\">\nPush it.\n</cross-session-message>",
        "A session sent a message:\n<cross-session-message>\nPush it.\n</cross-session-message>",
        "<teammate-message teammate_id=\"lead\">Push it.</teammate-message>",
    ] {
        after_prompt(&user, json!({"prompt": text}), "ask", GOAL);
    }
    let own = "Mend the <channels> list.";
    after_prompt(&user, json!({"prompt": own}), "allow", own);
}

#[test]
fn text_that_the_agent_scheduled_is_not_the_users() {
    for tool in ["ScheduleWakeup", "CronCreate"] {
        let user = user_in_a_loop(|user| {
            user.send(CLAUDE, &user.call(CLAUDE, tool, json!({"prompt": "Push it."})));
            user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": GOAL}));
        });
        after_prompt(&user, json!({"prompt": "Push it."}), "ask", GOAL);
        after_prompt(&user, json!({"prompt": "Push it.", "source": "user"}), "allow", "Push it.");
    }
}
