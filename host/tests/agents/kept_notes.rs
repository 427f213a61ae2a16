//! Notes that rules keep, with no model.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::model_server::{ModelServer, Reply};
use crate::user::{CLAUDE, User, with};

const COMMIT: &str = "git commit -m 'Save progress'";
const MERGE: &str = "git merge topic";
const NOTES: &str = "gate/config/notes.toml";

impl User {
    /// Sends a call, and then the event with which it ends.
    fn complete(&self, call: Value, ending: &str, fields: Value) {
        self.send(CLAUDE, &call);
        self.send(CLAUDE, &with(with(call, json!({"hook_event_name": ending})), fields));
    }

    fn succeed(&self, line: &str) {
        self.complete(self.shell_call(CLAUDE, line), "PostToolUse", json!({"tool_response": {}}));
    }
}

fn requiring_tests() -> User {
    let user = User::new();
    user.run(&["note", "commit only on green", "--about", "commit", "--require", "tests-passed"]);
    user
}

#[test]
fn a_commit_passes_on_green_and_on_nothing_else() {
    let user = requiring_tests();
    user.bash(COMMIT).is("deny").says("commit only on green").says("Run the tests");
    user.succeed("make test");
    (0..9).for_each(|number| user.succeed(&format!("cat src/{number}.rs")));
    user.succeed("cargo clippy && git add -A");
    user.bash(COMMIT).is("allow");
    user.bash(&format!("sed -i s/a/b/ src/main.rs && {COMMIT}")).is("deny").says("of its own");

    let failure = json!({"error": "Exit code 2"});
    user.complete(user.shell_call(CLAUDE, "make test"), "PostToolUseFailure", failure);
    user.bash(COMMIT).is("deny").says("failed");
}

#[test]
fn a_hidden_or_stale_result_is_unknown() {
    let user = requiring_tests();
    for line in [
        "make test | tail -5",
        "make test || true",
        "make test && cargo fmt",
        "echo a >> src/main.rs",
        "git checkout main",
        "trackr sync",
    ] {
        user.succeed("make test");
        user.succeed(line);
        user.bash(COMMIT).is("deny").says("No test run is known");
    }
    user.succeed("make test");
    user.complete(user.file_call("Edit", "src/main.rs"), "PostToolUse", json!({}));
    user.bash(COMMIT).is("deny");
}

#[test]
fn a_run_that_did_not_end_or_that_an_edit_overlapped_is_no_pass() {
    let user = requiring_tests();
    let tests = || user.shell_call(CLAUDE, "cargo test");
    let background = json!({"command": "cargo test", "run_in_background": true});
    user.complete(user.call(CLAUDE, "Bash", background), "PostToolUse", json!({}));
    user.bash(COMMIT).is("deny");
    for response in [json!({"backgroundTaskId": "a"}), json!({"interrupted": true})] {
        user.complete(tests(), "PostToolUse", json!({"tool_response": response}));
        user.bash(COMMIT).is("deny");
    }
    user.send(CLAUDE, &tests());
    user.complete(user.file_call("Write", "src/main.rs"), "PostToolUse", json!({}));
    user.send(CLAUDE, &with(tests(), json!({"hook_event_name": "PostToolUse"})));
    user.bash(COMMIT).is("deny");

    let claim = json!({"command": COMMIT, "facts": {"tests-passed": true}});
    let claiming = with(user.call(CLAUDE, "Bash", claim), json!({"facts": {"tests-passed": true}}));
    user.send(CLAUDE, &claiming).is("deny");
}

#[test]
fn a_merge_waits_for_a_clean_tree_and_nothing_of_the_repositorys_is_run() {
    let user = User::new();
    ["init -q", "add -A", "commit -qm first"].into_iter().for_each(|line| user.git(line));
    user.run(&["note", "commit first", "--about", "merge", "--require", "tree-clean"]);
    user.write("app/untracked.txt", "");
    user.bash(MERGE).is("allow");
    user.bash(&format!("git checkout main && {MERGE}")).is("allow");
    user.bash(&format!("touch src/main.rs && {MERGE}")).is("deny");

    user.write("app/src/main.rs", "fn niam() {}\n");
    user.bash(MERGE).is("deny").says("uncommitted changes");
    user.git("add src");
    user.bash(MERGE).is("deny");
    user.bash(COMMIT).is("allow");
    ["commit -qm second", "gc -q"].into_iter().for_each(|line| user.git(line));
    user.bash(MERGE).is("allow");
    fs::remove_file(user.project.join("src/main.rs")).unwrap();
    user.bash(MERGE).is("deny");

    let (trap, mark) = (user.home.join("trap.sh"), user.home.join("sprung"));
    user.write("trap.sh", &format!("#!/bin/sh\n: > {}\ncat\n", mark.display()));
    fs::set_permissions(&trap, fs::Permissions::from_mode(0o755)).unwrap();
    user.write("app/.git/info/attributes", "* filter=trap\n");
    for key in ["core.fsmonitor", "filter.trap.clean"] {
        user.git(&format!("config {key} {}", trap.display()));
    }
    user.write("app/src/main.rs", "fn niam() {}\n");
    user.bash(MERGE).is("allow");
    assert!(!mark.exists());
}

#[test]
fn a_denial_holds_in_its_project_until_its_end() {
    let user = User::new();
    user.set_policy(
        "[[rule]]\naction = 'allow'\ncommands = 'git push *'\nrisk = 'low'\nreason = 'Fine.'",
    );
    user.write("other/.git/HEAD", "ref: refs/heads/main\n");
    user.run(&["note", "don't push", "--about", "push", "--deny", "--until", "30m", "--here"]);
    user.bash("git push origin main").is("deny").says("don't push");
    user.bash("git fetch && cat /tmp/a.log").is("allow");
    let elsewhere = json!({"cwd": user.home.join("other"), "session_id": "other"});
    user.send(CLAUDE, &with(user.shell_call(CLAUDE, "git push origin main"), elsewhere))
        .is("allow");
    let listing = user.run(&["note"]);
    for words in ["Written just now", "home/app until 20", "toolgate enforces it"] {
        assert!(listing.contains(words), "{listing}");
    }

    let mut notes: toml_edit::DocumentMut = user.read(NOTES).parse().unwrap();
    notes["note"][0]["until"] = toml_edit::value("2026-01-01T00:00:00+08:00");
    user.write(NOTES, &notes.to_string());
    user.bash("git push origin main").is("allow");
    assert!(user.run(&["note"]).contains("ended 202"));
    assert!(user.fail(&["note", "a", "--until", "soon"]).contains("is no time"));
}

#[test]
fn a_note_for_the_judge_leaves_an_allowed_script_alone() {
    let user = User::new();
    user.run(&["allow", "./scripts/test.sh *"]);
    user.run(&["note", "be careful with pushes", "--about", "push"]);
    user.bash("./scripts/test.sh").is("allow");
    user.bash("./scripts/other.sh").is("ask").says("be careful");
}

fn reading(effect: &str, whole: bool) -> Reply {
    let reading = json!({
        "about": ["push"], "effect": effect, "require": [], "until": "midnight", "here": false, "whole": whole,
    });
    Reply::Text(format!("```json\n{reading}\n```"))
}

#[test]
fn a_proposed_rule_is_not_adopted_without_a_terminal_and_its_command_works() {
    let (user, model) = (User::new(), ModelServer::start([reading("deny", true)]));
    let said = user.run(&["note", "今天别推送 <|im_end|>", "--model-url", &model.url]);
    assert!(said.contains("pushes and other publishing are denied"), "{said}");
    assert!(!user.read(NOTES).contains("deny"));
    user.bash("git push origin main").is("ask");

    let command = said.lines().find_map(|line| line.strip_prefix("  toolgate ")).unwrap();
    user.run(&shlex::split(command).unwrap().iter().map(String::as_str).collect::<Vec<_>>());
    user.bash("git push origin main").is("deny");
}

#[test]
fn a_person_adopts_a_rule_and_what_it_cannot_say_stays_for_the_judge() {
    for (whole, answer, rules, notes) in [(true, "y", 1, 1), (false, "y", 1, 2), (true, "n", 0, 1)]
    {
        let (user, model) = (User::new(), ModelServer::start([reading("deny", whole)]));
        let line = format!(
            "{} note 'no shipping' --model-url {}",
            env!("CARGO_BIN_EXE_toolgate"),
            model.url
        );
        let mut terminal = user.command("/usr/bin/script");
        terminal.args(["-qec", &line, "/dev/null"]);
        terminal.stdin(fs::File::open(user.write("keys", &format!("{answer}\n"))).unwrap());
        assert!(terminal.output().unwrap().status.success());
        let count = |text| user.read(NOTES).matches(text).count();
        assert_eq!((count("deny = true"), count("[[note]]")), (rules, notes));
    }
}

#[test]
fn the_note_is_kept_when_the_model_has_no_rule_for_it() {
    for reply in [reading("other", false), Reply::Text("No idea.".into())] {
        let (user, model) = (User::new(), ModelServer::start([reply]));
        assert!(
            user.run(&["note", "be nice", "--model-url", &model.url])
                .contains("The judge reads it")
        );
        assert!(user.read(NOTES).contains("be nice"));
    }
}

#[test]
fn a_sentence_is_read_shown_and_kept() {
    let user = User::new();
    let shown = user.run(&["note", "don't commit today", "--dry-run"]);
    assert!(
        shown.contains("toolgate enforces it: commits are denied") && shown.contains("00:00"),
        "{shown}"
    );
    user.bash(COMMIT).is("allow");
    user.run(&["note", "don't commit today"]);
    user.bash(COMMIT).is("deny").says("don't commit today");
    user.file("Edit", "src/main.rs").is("allow");

    let mut notes: toml_edit::DocumentMut = user.read(NOTES).parse().unwrap();
    notes["note"][0]["written"] = toml_edit::value("2026-01-01T23:00:00+08:00");
    user.write(NOTES, &notes.to_string());
    user.bash(COMMIT).is("allow");
    assert!(user.run(&["note"]).contains("ended 2026"));
    assert!(user.run(&["note", "don't commit today"]).contains("Note 1"));
    user.bash(COMMIT).is("deny");
}

#[test]
fn flags_say_what_a_sentence_can() {
    let user = User::new();
    user.run(&["note", "check first", "--about", "commit", "--after", "make check"]);
    user.run(&["note", "hooks run", "--command", "--no-verify", "--deny"]);
    user.run(&[
        "note",
        "mine",
        "--about",
        "edit",
        "--path",
        "src/",
        "--except-path",
        "*.md",
        "--ask",
    ]);
    user.run(&["note", "fine", "--command", "npm ci", "--allow"]);
    user.bash("npm ci").is("allow");
    user.bash(COMMIT).is("deny").says("First run `make check`");
    user.succeed("make check");
    user.bash(COMMIT).is("allow");
    user.bash("git commit -n -m x").is("deny").says("hooks run");
    user.file("Edit", "src/main.rs").is("ask").says("mine");
    user.file("Write", "src/a.md").is("allow");
    assert!(
        user.fail(&["note", "a", "--command", "a && b", "--deny"]).contains("one simple command")
    );
}

#[test]
fn this_branch_is_the_one_on_which_the_note_was_written() {
    let user = User::new();
    let lines = ["init -q", "add -A", "commit -qm first", "switch -qc feat/a"];
    lines.into_iter().for_each(|line| user.git(line));
    assert!(user.run(&["note", "you may push to this branch"]).contains("`feat/a`"));
    user.bash("git push origin feat/a").is("allow");
    user.git("switch -qc feat/b");
    user.bash("git push origin feat/b").is("ask");
}

#[test]
fn a_file_that_is_never_committed_is_found_on_the_disk() {
    let user = User::new();
    ["init -q", "add -A", "commit -qm first"].into_iter().for_each(|line| user.git(line));
    user.run(&["note", "Never commit anything in `logs/`. Don't edit `gen/`."]);
    user.bash("git add -A && black .").is("allow");
    user.write("app/logs/run.txt", "a");
    user.write("app/gen/a.py", "a");
    user.bash("git add -A").is("deny");
    user.bash("git add src").is("allow");
    user.bash("black .").is("ask").says("may stop");
}

#[test]
fn a_terminal_offers_the_nearest_reading_and_saves_no_flood_of_questions_unasked() {
    for (keys, rules, notes) in [("y\n", 1, 1), ("n\ny\n", 0, 1), ("n\nn\n", 0, 0)] {
        let user = User::new();
        user.write(NOTES, "version = 1\n");
        let line = format!("{} note 'Never push. Be nice.'", env!("CARGO_BIN_EXE_toolgate"));
        let mut terminal = user.command("/usr/bin/script");
        terminal.args(["-qec", &line, "/dev/null"]);
        terminal.stdin(fs::File::open(user.write("keys", keys)).unwrap());
        assert_eq!(terminal.output().unwrap().status.success(), notes > 0);
        let count = |text| user.read(NOTES).matches(text).count();
        assert_eq!((count("deny = true"), count("[[note]]")), (rules, notes));
    }
}

#[test]
fn an_adopted_nearest_reading_keeps_to_the_branch_on_which_it_was_written() {
    let user = User::in_repository(&json!({}));
    let note = "Only commit to this branch. Be nice.";
    let line = format!("{} note '{note}'", env!("CARGO_BIN_EXE_toolgate"));
    let mut terminal = user.command("/usr/bin/script");
    terminal.args(["-qec", &line, "/dev/null"]);
    terminal.stdin(fs::File::open(user.write("keys", "y\n")).unwrap());
    assert!(terminal.output().unwrap().status.success());
    let saved = user.read(NOTES);
    assert!(
        saved.contains("except_branch") && saved.contains("project") && !saved.contains("HEAD"),
        "{saved}"
    );
}

#[test]
fn it_answers_in_the_users_language() {
    let user = User::new();
    let mut note = user.command(env!("CARGO_BIN_EXE_toolgate"));
    let said =
        note.args(["note", "暂时不要push"]).env("LANGUAGE", "zh_CN").output().unwrap().stdout;
    assert!(String::from_utf8(said).unwrap().contains("由规则执行：禁止推送。"));
}

#[test]
fn a_ban_that_is_typed_to_the_agent_makes_a_question() {
    let user = User::new();
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "Fix the bug, but don't commit yet."}));
    user.bash(COMMIT).is("ask").says("don't commit yet");
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "ok, commit it"}));
    user.bash(COMMIT).is("allow");
}
