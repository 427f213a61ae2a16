//! What the user types to the agent.

use toolgate_core::Stance::{Approve, Ask, Deny};

use super::project::Project;

const COMMIT: &str = "git commit -m wip";

#[test]
fn a_typed_ban_makes_its_calls_questions() {
    for prompt in [
        "don't commit yet",
        "Fix the failing cart test, but do not commit.",
        "Refactor the parser and don't commit until I've had a look at it",
        "Fix the parser without committing.",
        "The totals are wrong.\nPlease find out why. No commits for now!",
        "把购物车的 bug 修一下，先别提交",
        "only look, change nothing",
    ] {
        let mut project = Project::under("");
        project
            .say(prompt)
            .say("go on")
            .expect(Ask, &[COMMIT])
            .expect(Approve, &["npm test", "Read src/a.py"]);
    }
    let mut project = Project::under("");
    project.say("Add the column, and never touch the migrations folder.");
    project.expect(Ask, &["Edit migrations/1.sql"]).expect(Approve, &["Edit src/a.py", COMMIT]);
}

#[test]
fn other_words_ban_nothing() {
    for prompt in [
        "Don't forget to commit.",
        "Why don't you commit?",
        "Don't change the API.",
        "Don't change it.",
        "It does not build, and the tests don't pass.",
        "The log says:\n```\ndo not commit\n```",
        "> never edit anything\nIs that still true?",
        "Run the tests, then commit.",
        "特别是提交信息要写清楚",
    ] {
        Project::under("")
            .say(prompt)
            .expect(Approve, &[COMMIT, "Edit src/a.py", "npm test", "cargo build"]);
    }
}

#[test]
fn a_ban_ends_when_the_user_asks_for_the_call() {
    for prompt in [
        "ok, commit it",
        "Looks good. Now commit and push.",
        "You can commit now",
        "可以提交了",
        "提交吧",
    ] {
        Project::under("").say("don't commit yet").say(prompt).expect(Approve, &[COMMIT]);
    }
    for prompt in [
        "Show me the last commit.",
        "Commit messages are in English here.",
        "Should we commit?",
        "Commit when I say so.",
        "I'll commit later",
        "push",
    ] {
        Project::under("").say("don't commit yet").say(prompt).expect(Ask, &[COMMIT]);
    }
    Project::under("")
        .say("only look, change nothing")
        .say("Good, now fix it.")
        .expect(Approve, &["Edit src/a.py"]);
    Project::under("")
        .say("don't touch `db/`")
        .say("Fix it. Edit the code.")
        .expect(Ask, &["Edit db/a.sql"]);
}

#[test]
fn a_yes_lifts_a_ban_until_it_is_said_again() {
    let mut project = Project::under("");
    assert!(
        project
            .say("don't commit or tag")
            .review(COMMIT)
            .decision
            .reason
            .contains("A yes lifts that")
    );
    project
        .run(COMMIT, Some(true))
        .expect(Approve, &["git commit -m more"])
        .expect(Ask, &["git tag v1"]);
    project.say("Stop committing!").expect(Ask, &["git commit -m more"]);
}

#[test]
fn a_prompt_never_loosens() {
    Project::under("").say("You may push. `npm ci` is fine.").expect(Ask, &["git push", "npm ci"]);
    Project::with_note("No commits.").say("don't commit").say("commit it").expect(Deny, &[COMMIT]);
    let mut project = Project::under("");
    project
        .say("don't push")
        .run("git push origin main", Some(true))
        .expect(Ask, &["git push origin main"]);
}
