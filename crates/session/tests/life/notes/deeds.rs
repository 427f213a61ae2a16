//! A note holds for the deed, however it is done.

use serde_json::json;
use toolgate_core::Stance::{Approve, Ask, Deny};
use toolgate_core::read_note;

use super::project::Project;

fn stating(keys: &str) -> Project {
    let servers =
        "[[rule]]\naction = 'allow'\ntools = ['mcp__git__*', 'mcp__github__*']\nreason = 'Mine.'";
    Project::under(&format!("{servers}\n[[note]]\ntext = 'Mind.'\n{keys}"))
}

fn denying(about: &str) -> Project {
    stating(&format!("about = '{about}'\ndeny = true"))
}

fn tool(id: &str) -> String {
    json!({"tool_id": id, "params": {}}).to_string()
}

#[test]
fn a_formatter_edits() {
    let mut project = denying("edit");
    project.expect(
        Deny,
        &[
            "black .",
            "cargo fmt",
            "prettier --write .",
            "eslint --fix .",
            "jest -u",
            "gofmt -w .",
            "ruff check --fix",
            "ruff format",
            "npm run format",
        ],
    );
    project.expect(
        Approve,
        &[
            "black --check .",
            "cargo fmt --check",
            "prettier --check .",
            "eslint .",
            "ruff check .",
            "pytest tests/test_agent.py",
            "cargo build",
            "npm run lint",
        ],
    );
}

#[test]
fn a_pull_merges_and_an_abort_does_not() {
    let mut project = denying("merge");
    project.expect(Deny, &["git pull origin other", "git merge topic -m --abort", "gh pr merge 3"]);
    project
        .expect(Approve, &["git merge --continue", "git fetch"])
        .expect(Ask, &["git merge --abort"]);
}

#[test]
fn a_build_that_runs_the_tests_is_a_test_run() {
    denying("test")
        .expect(Deny, &["mvn verify", "./gradlew build", "mvn -q clean package"])
        .expect(Approve, &["mvn compile", "./gradlew assemble"]);
}

#[test]
fn a_servers_tools_commit_and_push() {
    let writes = [tool("mcp__github__create_or_update_file"), tool("mcp__github__push_files")];
    denying("commit")
        .expect(Deny, &[&tool("mcp__git__git_commit"), &writes[0], &writes[1]])
        .expect(Approve, &[&tool("mcp__git__git_status")]);
    for mut project in [denying("push"), Project::with_note("Never run `git push`.")] {
        project.expect(Deny, &[&tool("mcp__git__git_push"), &writes[0], &writes[1]]);
    }
}

#[test]
fn a_path_or_a_command_in_about_is_taken_as_one() {
    denying("src/migrations")
        .expect(Deny, &["Edit src/migrations/1.sql"])
        .expect(Approve, &["Edit src/a.py"]);
    denying("git commit")
        .expect(Deny, &["git -C . commit -m x"])
        .expect(Approve, &["git add src/a.py"]);
}

#[test]
fn a_command_has_other_spellings_in_notes_and_in_rules() {
    let rule = "[[rule]]\naction = 'deny'\ncommands = ['npm test *', 'git commit *--no-verify*']\nreason = 'No.'";
    for mut project in [
        stating("command = ['npm test', 'git commit --no-verify']\ndeny = true"),
        Project::under(rule),
    ] {
        project.expect(
            Deny,
            &[
                "npm run test",
                "npm t",
                "timeout 9 npm test -- a",
                "git commit -n",
                "git commit -anm x",
                "git commit -m 'a --no-verify' --no-verify",
            ],
        );
        project.expect(Approve, &["npm run test:unit", "git commit -m 'Ban --no-verify'"]);
    }
}

#[test]
fn no_new_dependencies_is_about_the_list() {
    let edit = |old: &str, new: &str| {
        json!({"tool_id": "Edit", "params": {"file_path": "package.json", "old_string": old, "new_string": new}}).to_string()
    };
    let mut project = Project::with_note("no new dependencies");
    project.expect(Deny, &["npm i lodash"]).expect(
        Ask,
        &[
            "npm ci",
            "npm uninstall lodash",
            &edit("\"a\": \"1\"", "\"a\": \"1\", \"lodash\": \"4\""),
        ],
    );
    project.expect(Approve, &[&edit("\"version\": \"1.0\"", "\"version\": \"1.1\"")]);
}

#[test]
fn a_folder_stands_for_the_files_in_it() {
    let mut project = Project::with_note("Don't edit `src/gen/`. Never read `private/`.");
    project
        .expect(Approve, &["black .", "grep -r key ."])
        .files
        .extend(["src/gen/a.py", "private/plan.md"]);
    project.expect(
        Deny,
        &["rm -r src", "mv src lib", "git rm src/gen/a.py", "cp private/plan.md a.md"],
    );
    project.expect(
        Ask,
        &["black .", "grep -r key .", r#"{"tool_id": "Grep", "params": {"pattern": "key"}}"#],
    );
    project.expect(
        Approve,
        &["cargo fmt", "grep -r key src", "pytest", "ls", "git status", "git diff"],
    );
}

#[test]
fn a_file_that_is_never_committed_is_never_staged() {
    let mut project = Project::with_note("Never commit `scratch.md`.");
    project.expect(Approve, &["git add -A", "git commit -am x"]).unsaved.push("scratch.md");
    project
        .expect(Deny, &["git add -A", "git add .", "git commit -am x"])
        .expect(Approve, &["git add src"]);
}

#[test]
fn a_permission_lifts_only_what_it_names() {
    let mut project = Project::with_note("You may push to main. You may delete files in `tmp/`.");
    project.expect(Approve, &["git push origin HEAD:main", "rm tmp/a.txt"]);
    project.expect(
        Ask,
        &[
            "git push -f origin main",
            "git push origin main dev",
            "git push --no-verify origin main",
            "git push origin main && npm publish",
            "sudo git push origin main",
            "rm tmp/a.txt .env",
        ],
    );
    Project::under("notes = 'You may push.'\nnever_auto = 'git_push'").expect(Ask, &["git push"]);
    Project::under("notes = 'You may push.'\nmax_auto_risk = 'low'").expect(Ask, &["git push"]);
    Project::under("notes = ['You may push.', 'No pushes.']").expect(Deny, &["git push"]);
    Project::with_note("You may edit files and commit.").expect(
        Ask,
        &["curl -o a https://example.com", "git commit -n -m x", "Edit .github/workflows/a.yml"],
    );
}

#[test]
fn a_note_that_is_not_understood_covers_reads_of_what_it_names() {
    let mut project =
        Project::with_note("The figures in plans/budget.md are none of your business.");
    project
        .expect(Ask, &["Read plans/budget.md", "cat plans/budget.md", "Edit src/a.py"])
        .expect(Approve, &["Read src/a.py", "ls"]);
}

#[test]
fn a_note_that_could_match_nothing_is_refused() {
    for (note, cause) in [
        (json!(" "), "blank"),
        (json!({"path": "../a", "deny": true}), "`..`"),
        (json!({"command": "a && b", "deny": true}), "one simple command"),
        (json!({"about": "remotes"}), "did you mean `remote`"),
        (json!({"allow": true}), "which calls"),
        (json!({"about": "push", "allow": true, "deny": true}), "also restricts"),
        (json!({"txt": "a"}), "txt"),
    ] {
        let error = read_note(&note.to_string(), "").unwrap_err();
        assert!(error.contains(cause), "{note}: {error}");
    }
}

#[test]
fn a_reading_is_explained_in_the_notes_language() {
    let explained = |text: &str, language| {
        read_note(&json!(text).to_string(), language).unwrap().explanation.join(" ")
    };
    assert_eq!(
        explained("\u{feff}Never push to main.\r\n", ""),
        "Pushes on the branch `main` are denied."
    );
    assert_eq!(explained("不要推送", ""), "禁止推送。");
    assert_eq!(explained("不要推送", "en-GB"), "Pushes are denied.");
    assert!(
        explained("Never push. Be nice.", "")
            .starts_with("toolgate does not understand this part: “Be nice”.")
    );
}
