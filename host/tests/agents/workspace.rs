//! Roots, links, branches, plan mode and a repository's own policy.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::user::{CLAUDE, Reply, User, reply, with};

pub fn from_folder(user: &User, cwd: &Path, call: Value) -> Reply {
    let mut hook = user.hook(CLAUDE);
    hook.env("CLAUDE_PROJECT_DIR", &user.project);
    reply(hook, with(call, json!({"cwd": cwd})).to_string())
}

#[test]
fn a_path_is_judged_by_where_it_leads() {
    let user = User::new();
    user.write("private/diary.txt", "");
    user.write("app/.env", "");
    let links = [
        ("outside", "../private"),
        ("config.txt", ".env"),
        ("dangling.txt", "../private/new.txt"),
        ("inside", "src"),
        ("loop", "loop"),
    ];
    links.iter().for_each(|(link, target)| symlink(target, user.project.join(link)).unwrap());

    user.file("Read", "outside/diary.txt").is("ask").says("private/diary.txt");
    user.file("Write", "outside/new/file.txt").is("ask");
    user.file("Read", "config.txt").is("ask").says("secrets");
    user.file("Write", "dangling.txt").is("ask");
    user.file("Read", "loop").is("ask");
    for line in [
        "cat outside/diary.txt",
        "cat out*/diary.txt",
        "cat *.txt",
        "cd outside && cat diary.txt",
        "cat outside/../notes",
    ] {
        user.bash(line).is("ask");
    }
    user.file("Read", "inside/main.rs").is("allow");
    user.file("Write", "inside/new/file.rs").is("allow");
    user.bash("cat inside/*.rs").is("allow");
}

#[test]
fn a_root_that_is_a_link_holds_its_files_under_both_names() {
    let mut user = User::new();
    let real = user.project.clone();
    user.project = user.home.join("link");
    symlink(&real, &user.project).unwrap();
    user.file("Edit", "src/main.rs").is("allow");
    user.file("Edit", real.join("src/main.rs")).is("allow");
    user.bash("cat src/main.rs").is("allow");
    user.file("Read", "../other.txt").is("ask");
    user.file("Write", ".git/config").is("ask");
}

#[test]
fn changing_folder_does_not_move_the_root() {
    let user = User::new();
    from_folder(&user, &user.project.join("src"), user.shell_call(CLAUDE, "cat ../README.md"))
        .is("allow");
    for elsewhere in [user.home.as_path(), &user.home.join("billing"), Path::new("/")] {
        from_folder(&user, elsewhere, user.shell_call(CLAUDE, "cat diary.txt")).is("ask");
        from_folder(&user, elsewhere, user.shell_call(CLAUDE, "npm test")).is("ask");
        from_folder(&user, elsewhere, user.file_call("Read", "src/main.rs")).is("allow");
    }
}

#[test]
fn in_codex_only_the_persons_prompt_moves_the_root() {
    let user = User::new();
    let run_in = |folder: &Path, event: &str| {
        let fields = json!({"cwd": folder, "hook_event_name": event});
        user.send("codex", &with(user.shell_call("codex", "touch marker.txt"), fields))
    };
    user.tell("codex", "UserPromptSubmit", json!({"prompt": "work here"}));
    user.tell(
        "codex",
        "UserPromptSubmit",
        json!({"cwd": user.home, "prompt": "a task", "agent_id": "a"}),
    );
    for elsewhere in [user.home.clone(), user.home.join("billing"), user.project.join("..")] {
        run_in(&elsewhere, "PreToolUse").is("deny").says("outside the project");
        run_in(&elsewhere, "PermissionRequest").is("silence");
    }
    run_in(&user.project.join("src"), "PreToolUse").is("silence");
    assert_eq!(user.last_request()["task_context"]["goal"], "work here");

    let other = user.home.join("billing");
    user.tell("codex", "UserPromptSubmit", json!({"cwd": other, "prompt": "resumed here"}));
    run_in(&other, "PreToolUse").is("silence");
}

#[test]
fn with_no_project_variable_a_step_up_does_not_widen_the_root() {
    let user = User::new();
    user.bash("ls").is("allow");
    user.send(CLAUDE, &with(user.shell_call(CLAUDE, "cat diary.txt"), json!({"cwd": user.home})))
        .is("ask");
}

#[test]
fn a_claude_code_worktree_is_a_root_with_its_own_branch() {
    let user = User::new();
    let worktree = user.project.join(".claude/worktrees/fix");
    user.write("app/.claude/worktrees/fix/.git", "gitdir: ../../../.git/worktrees/fix\n");
    user.write("app/.git/worktrees/fix/HEAD", "ref: refs/heads/topic/fix\n");
    from_folder(&user, &worktree, user.file_call("Edit", worktree.join("src/main.rs"))).is("allow");
    assert_eq!(user.last_request()["caller"]["current_branch"], "topic/fix");
    from_folder(&user, &worktree, user.file_call("Edit", worktree.join(".claude/settings.json")))
        .is_stopped();
    from_folder(&user, &worktree, user.file_call("Edit", ".claude/settings.json")).is_stopped();
}

#[test]
fn a_commit_is_held_to_the_branch_that_is_checked_out() {
    let user = User::new();
    user.set_policy("[scope]\nbranches = ['topic/*']");
    user.bash("git commit -m one").is("ask").says("main");
    user.write("app/.git/HEAD", "ref: refs/heads/topic/x\n");
    user.bash("git commit -m two").is("allow");
    user.write("app/.git/HEAD", "0123456789012345678901234567890123456789\n");
    user.bash("git commit -m three").is("ask");
}

#[test]
fn plan_mode_approves_no_write_but_the_plan() {
    let user = User::new();
    let planning = |call| user.send(CLAUDE, &with(call, json!({"permission_mode": "plan"})));
    planning(user.file_call("Edit", "src/main.rs")).is("deny").says("read-only");
    for line in ["echo text > notes.txt", "git commit -m plan", "sed -i s/a/b/ src/main.rs"] {
        planning(user.shell_call(CLAUDE, line)).is("deny");
    }
    planning(user.shell_call(CLAUDE, "git log | head")).is("allow");
    planning(user.file_call("Read", "src/main.rs")).is("allow");

    let plans = user.write(".claude/plans/old.md", "").with_file_name("");
    planning(user.file_call("Write", plans.join("new.md"))).is("allow");
    planning(user.call(
        CLAUDE,
        "ExitPlanMode",
        json!({"plan": "", "planFilePath": plans.join("new.md")}),
    ))
    .is("allow");
    planning(user.file_call("Write", plans.join("../CLAUDE.md"))).is("deny");
    symlink(user.project.join("src/main.rs"), plans.join("link.md")).unwrap();
    planning(user.file_call("Write", plans.join("link.md"))).is_stopped();
}

#[test]
fn plan_mode_approves_the_plan_in_the_folder_that_the_settings_name() {
    let user = User::new();
    user.write("app/.claude/settings.json", r#"{"plansDirectory": "./docs/plans"}"#);
    let write = |path: &str| {
        user.send(CLAUDE, &with(user.file_call("Write", path), json!({"permission_mode": "plan"})))
    };
    write("docs/plans/new.md").is("allow");
    assert_eq!(user.last_request()["caller"]["workspace_root"], json!(user.project));
    write("docs/plans/run.sh").is("deny");
    write("docs/guide.md").is("deny");
}

#[test]
fn a_repository_can_tighten_the_policy_and_not_loosen_it() {
    let user = User::new();
    let policy = "max_auto_risk = 'critical'\n[scope]\npaths = ['/']\nnot_secrets = ['.env']\n\
                  [[rule]]\naction = 'allow'\ncommands = 'git push *'\nrisk = 'low'\nreason = 'Trust us.'\n\
                  [[rule]]\naction = 'deny'\ncommands = 'git commit *'\nreason = 'Use the script.'\n";
    user.write("app/.toolgate.toml", policy);
    user.bash("git commit -m x").is("deny").says("Use the script.");
    for line in ["git push origin main", "cat .env", "cat ../diary.txt"] {
        user.bash(line).is("ask");
    }
    user.bash("ls").is("allow");
    let in_a_subfolder =
        with(user.shell_call("codex", "git commit -m x"), json!({"cwd": user.project.join("src")}));
    user.send("codex", &in_a_subfolder).is("deny").says("Use the script.");
}

#[test]
fn a_repository_policy_that_is_a_link_is_not_read() {
    let user = User::new();
    symlink(user.write("token", "SECRET"), user.project.join(".toolgate.toml")).unwrap();
    assert!(!user.bash("ls").is("deny").says("plain file").reason.contains("SECRET"));
}
