//! The root and its policy, where the agent works somewhere else than the user started it.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::user::{CLAUDE, Reply, User, reply, with};
use crate::workspace::from_folder;

pub const NO_COMMITS: &str =
    "[[rule]]\naction = 'deny'\ncommands = 'git commit *'\nreason = 'Use the script.'\n";

/// Codex starts the hook in the session's folder, wherever the command runs.
fn codex_writes_in(user: &User, folder: &Path) -> Reply {
    user.send("codex", &with(user.shell_call("codex", "echo x > f.txt"), json!({"cwd": folder})))
}

pub fn git(user: &User, arguments: &[&str]) {
    let mut git = user.command("git");
    git.env("PATH", std::env::var_os("PATH").unwrap());
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.invalid"]).args(arguments);
    let output = git.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn with_no_prompt_on_file_codex_is_held_to_the_folder_that_it_works_in() {
    let user = User::new();
    let other = user.write("other/f.txt", "").with_file_name("");
    codex_writes_in(&user, &other).is("deny").says("outside the project");
    codex_writes_in(&user, &user.project.join("src")).is("silence");
    codex_writes_in(&user, &user.project).is("silence");

    let nameless = json!({"cwd": other, "session_id": null});
    user.send("codex", &with(user.shell_call("codex", "echo x > f.txt"), nameless)).is("deny");
}

#[test]
fn a_damaged_file_does_not_let_a_codex_call_choose_the_root() {
    let damages: [fn(&str) -> String; 3] = [
        |text| text[..text.len() / 2].into(),
        |_| String::new(),
        |text| text.replace("\"version\":2", "\"version\":99"),
    ];
    for damage in damages {
        let user = User::new();
        let other = user.write("other/f.txt", "").with_file_name("");
        let prompt_then_damage = || {
            user.tell("codex", "UserPromptSubmit", json!({"prompt": "work here"}));
            let file = user.conversations().remove(0);
            fs::write(&file, damage(&fs::read_to_string(&file).unwrap())).unwrap();
        };
        prompt_then_damage();
        codex_writes_in(&user, &other).is("deny").says("outside the project");

        prompt_then_damage();
        for _ in 0..2 {
            let mut started_there = user.hook("codex");
            started_there.current_dir(&other);
            let call = with(user.shell_call("codex", "echo x > f.txt"), json!({"cwd": other}));
            reply(started_there, call.to_string()).is("deny").says("next prompt");
        }
        user.tell("codex", "UserPromptSubmit", json!({"prompt": "go on"}));
        codex_writes_in(&user, &user.project).is("silence");
    }
}

#[test]
fn an_uncommitted_policy_holds_in_every_worktree() {
    let user = User::new();
    git(&user, &["init", "--quiet"]);
    git(&user, &["add", "src"]);
    git(&user, &["commit", "--quiet", "--message", "Start"]);
    let [inside, beside] = [user.project.join(".claude/worktrees/w"), user.home.join("beside")];
    for worktree in [&inside, &beside] {
        git(&user, &["worktree", "add", "--quiet", worktree.to_str().unwrap()]);
    }
    let commit = |session: &str| {
        with(user.shell_call(CLAUDE, "git commit -m x"), json!({"session_id": session}))
    };
    let started_in = |folder: &Path| {
        let mut hook = user.hook(CLAUDE);
        hook.env("CLAUDE_PROJECT_DIR", folder);
        reply(hook, with(commit(folder.to_str().unwrap()), json!({"cwd": folder})).to_string())
    };
    from_folder(&user, &inside, commit("moved")).is("allow");

    user.write("app/src/.toolgate.toml", NO_COMMITS);
    started_in(&beside).is("allow");
    started_in(&beside.join("src")).is("deny").says("Use the script.");

    fs::rename(user.project.join("src/.toolgate.toml"), user.project.join(".toolgate.toml"))
        .unwrap();
    from_folder(&user, &inside, commit("moved")).is("deny").says("Use the script.");
    for folder in [&inside, &beside, &beside.join("src")] {
        started_in(folder).is("deny").says("Use the script.");
    }
}

#[test]
fn a_claude_code_worktree_keeps_the_policy_whatever_its_link_says() {
    let user = User::new();
    user.write("app/.toolgate.toml", NO_COMMITS);
    let link = user.write("app/.claude/worktrees/w/.git", "gitdir: /nowhere\n");
    from_folder(&user, link.parent().unwrap(), user.shell_call(CLAUDE, "git commit -m x"))
        .is("deny")
        .says("Use the script.");
}
