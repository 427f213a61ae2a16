//! Ends and conditions, as they change.

use serde_json::json;
use toolgate_core::Stance::{Approve, Ask, Deny};
use toolgate_core::read_note;

use super::project::{NOW, Project, WRITTEN};

const COMMIT: &str = "git commit -m wip";
const HOUR: i64 = 3600;

#[test]
fn today_ends_at_the_users_midnight() {
    let mut project = Project::with_note("Don't commit today, and never tag.");
    project.now = NOW + 10 * HOUR - 61;
    project.expect(Deny, &[COMMIT]).now += 1;
    project.expect(Approve, &[COMMIT]).expect(Deny, &["git tag v1"]);
}

#[test]
fn each_end_is_counted_from_when_the_note_was_written() {
    for (text, end) in [
        ("今天不要提交", Some("2027-01-16T00:00:00+08:00")),
        ("No commits for the next 2 hours.", Some("2027-01-15T16:00:00+08:00")),
        ("半小时内别提交", Some("2027-01-15T14:30:00+08:00")),
        ("Don't commit until 9am.", Some("2027-01-16T09:00:00+08:00")),
        ("No commits this week.", Some("2027-01-18T00:00:00+08:00")),
        ("Don't commit until Friday.", Some("2027-01-22T00:00:00+08:00")),
        ("No commits today. Never push.", None),
    ] {
        let reading =
            read_note(&json!({"text": text, "written": WRITTEN}).to_string(), "").unwrap();
        assert_eq!((reading.is_understood, reading.until.as_deref()), (true, end), "{text}");
    }
}

#[test]
fn a_permission_ends_too_and_needs_a_date_for_that() {
    let mut project = Project::with_note("You may push for an hour.");
    project.expect(Approve, &["git push"]).now += HOUR;
    project.expect(Ask, &["git push"]);
    Project::under("notes = 'You may push today.'").expect(Ask, &["git push"]);
    Project::under("notes = 'No pushes today.'").expect(Deny, &["git push"]);
}

#[test]
fn a_required_command_fails_succeeds_and_goes_stale() {
    let stated = "[[note]]\ntext = 'Lint.'\nabout = 'commit'\nafter = 'npm run lint'";
    for mut project in
        [Project::with_note("Run `npm run lint` before you commit."), Project::under(stated)]
    {
        assert!(project.review(COMMIT).decision.reason.contains("First run `npm run lint`"));
        project.run("npm run lint", Some(false)).expect(Deny, &[COMMIT]);
        assert!(project.review(COMMIT).decision.reason.contains("failed"));
        project.run("npm run lint", Some(true)).run("git add -A", Some(true));
        project
            .expect(Approve, &[COMMIT])
            .expect(Deny, &["sed -i s/a/b/ src/a.py && git commit -am x"]);
        project.run("Edit src/a.py", Some(true)).expect(Deny, &[COMMIT]);
        project.run("npm run lint", None).expect(Ask, &[COMMIT]);
    }
}

#[test]
fn only_the_whole_command_with_its_own_status_counts() {
    for line in [
        "make check | tail",
        "make check || true",
        "make -n check",
        "make check && touch a",
        "cd /tmp && make check",
        "echo make check",
    ] {
        Project::with_note("run `make check` before you commit")
            .run(line, Some(true))
            .expect(Deny, &[COMMIT]);
    }
    Project::with_note("Run `ruff check` before you commit")
        .run("ruff check src/a.py", Some(true))
        .expect(Deny, &[COMMIT]);
}

#[test]
fn two_required_formatters_do_not_undo_each_other() {
    let mut project = Project::with_note("Run `black .` and `isort .` before committing.");
    project.run("black .", Some(true)).expect(Deny, &[COMMIT]);
    project.run("isort .", Some(true)).expect(Approve, &[COMMIT]);
}

#[test]
fn a_file_must_have_been_read() {
    let mut project = Project::with_note("Read `docs/db.md` before you edit anything in `db/`.");
    project
        .run("ls docs/db.md", Some(true))
        .run("Read docs/db.md", Some(false))
        .expect(Deny, &["Edit db/a.sql"]);
    project
        .run("cat docs/db.md", Some(true))
        .run("Edit db/a.sql", Some(true))
        .expect(Approve, &["Edit db/b.sql"]);
}

fn requiring_tests() -> Project {
    Project::under("[[note]]\ntext = 'Test.'\nabout = 'commit'\nrequire = 'tests-passed'")
}

#[test]
fn tests_in_the_same_line_count_if_the_commit_waits_for_them() {
    let mut project = requiring_tests();
    project.expect(
        Approve,
        &[
            "npm test && git commit -m x",
            "cargo fmt && cargo test && git add -A && git commit -m x",
            "set -o pipefail; pytest | tail -5 && git commit -m x",
        ],
    );
    project.expect(
        Deny,
        &[
            "npm test; git commit -m x",
            "npm test || git commit -m x",
            "! npm test && git commit -m x",
            "pytest | tail -5 && git commit -m x",
            "set -o pipefail; set +o pipefail; pytest | tail && git commit -m x",
            "set -o pipefail; sh -c 'pytest | tail' && git commit -m x",
            "npm test && touch src/b.py && git commit -m x",
            "git commit -m x && npm test",
            "npm test & git commit -m x",
        ],
    );
    project.run("set -euo pipefail; pytest | tail -5", Some(true)).expect(Approve, &[COMMIT]);
}

#[test]
fn a_run_that_only_pretends_or_leaves_tests_out_is_no_pass() {
    for line in ["make -n test", "go test -c"] {
        requiring_tests().run(line, Some(true)).expect(Deny, &[COMMIT]);
    }
    let mut project = requiring_tests();
    project.run("pytest tests/test_a.py", Some(true)).expect(Approve, &[COMMIT]);
    project.run("pytest -q", Some(false)).run("Edit src/a.py", Some(true));
    project
        .run("pytest -q tests/test_a.py", Some(true))
        .expect(Deny, &[COMMIT, "pytest -k cart && git commit -m x"]);
    project.run("pytest", Some(true)).expect(Approve, &[COMMIT]);
}
