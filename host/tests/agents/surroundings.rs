//! What the request's `workspace` block says of the folders around the project.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::user::{CLAUDE, User, reply, with};

fn block(user: &User, agent: &str) -> Value {
    user.shell(agent, "ls");
    user.last_request()["workspace"].take()
}

/// Those of these files that the gate takes for the agent's own, which it may delete.
fn own<'n>(user: &User, agent: &str, names: &[&'n str]) -> Vec<&'n str> {
    let is_own = |name: &&str| {
        user.shell(agent, &format!("rm '{name}'"));
        user.last_request()["workspace"]["created"] == json!([user.project.join(name)])
    };
    names.iter().copied().filter(is_own).collect()
}

fn folder(user: &User, name: &str) -> PathBuf {
    fs::create_dir_all(user.home.join(name)).unwrap();
    user.home.join(name)
}

fn add_worktree(user: &User, name: &str) -> PathBuf {
    let entry = user.project.join(".git/worktrees").join(name);
    let link = user.write(&format!("{name}/.git"), &format!("gitdir: {}\n", entry.display()));
    user.write(&format!("app/.git/worktrees/{name}/gitdir"), &format!("{}\n", link.display()));
    user.home.join(name)
}

/// Sends the events around a call, and does in its stead what the call would do.
fn around(user: &User, agent: &str, call: Value, effect: impl FnOnce()) {
    user.send(agent, &call);
    effect();
    user.ran(agent, call);
}

#[test]
fn it_names_the_agents_folders_and_the_temporary_one() {
    let user = User::new();
    assert_eq!(block(&user, "codex")["agent_folder"], json!(user.home.join(".codex")));
    assert_eq!(block(&user, CLAUDE)["plans_folder"], json!(user.home.join(".claude/plans")));

    let (own, scratch) = (folder(&user, "work-claude"), folder(&user, "scratch"));
    let mut hook = user.hook(CLAUDE);
    hook.env("CLAUDE_CONFIG_DIR", &own).env("TMPDIR", &scratch);
    reply(hook, user.shell_call(CLAUDE, "pwd").to_string()).is("allow");
    let sent = &user.last_request()["workspace"];
    assert_eq!((&sent["agent_folder"], &sent["temporary_folder"]), (&json!(own), &json!(scratch)));
}

#[test]
fn a_plans_directory_counts_only_as_a_plain_folder_of_the_project() {
    let user = User::new();
    symlink(folder(&user, "private"), user.project.join("out")).unwrap();
    let plans_with = |file: &str, name: &str| {
        user.write(file, &json!({"plansDirectory": name}).to_string());
        block(&user, CLAUDE)["plans_folder"].take()
    };
    assert_eq!(plans_with(".claude/settings.json", "./mine"), json!(user.project.join("mine")));
    for fit in ["docs/plans", ".claude/plans"] {
        assert_eq!(plans_with("app/.claude/settings.json", fit), json!(user.project.join(fit)));
    }
    for unfit in [".", "", "..", "src/../..", "/etc", "out", "out/new", ".claude/commands", ".git"]
    {
        let usual = user.home.join(".claude/plans");
        assert_eq!(plans_with("app/.claude/settings.json", unfit), json!(usual), "{unfit}");
    }
}

#[test]
fn only_the_users_own_settings_add_folders() {
    let user = User::new();
    let [docs, infra, _] = ["docs", "infra", "private"].map(|name| folder(&user, name));
    let adding =
        |names: Value| json!({"permissions": {"additionalDirectories": names}}).to_string();
    user.write(".claude/settings.json", &adding(json!(["~/docs", "../infra/", "~/gone", 7])));
    user.write("app/.claude/settings.json", &adding(json!(["~/private"])));
    user.write("app/.claude/settings.local.json", &adding(json!(["~/private"])));
    assert_eq!(block(&user, CLAUDE)["added_folders"], json!([docs, infra]));

    user.write(
        ".gemini/settings.json",
        "// Mine.\n{\"context\": {\"includeDirectories\": [\"~/docs\"]}}",
    );
    assert_eq!(block(&user, "gemini")["added_folders"], json!([docs]));
    user.write(".claude/settings.json", "{\"permissions\": ");
    assert_eq!(block(&user, CLAUDE)["added_folders"], json!([]));
}

#[test]
fn a_folder_added_in_a_conversation_lasts_for_that_one() {
    let user = User::new();
    let docs = folder(&user, "docs");
    user.tell(CLAUDE, "DirectoryAdded", json!({"directory": docs, "source": "slash_command"}));
    user.tell(CLAUDE, "UserPromptSubmit", json!({"prompt": "go on"}));
    assert_eq!(block(&user, CLAUDE)["added_folders"], json!([docs]));
    user.send(CLAUDE, &with(user.shell_call(CLAUDE, "ls"), json!({"session_id": "other"})));
    assert_eq!(user.last_request()["workspace"]["added_folders"], json!([]));
}

#[test]
fn checkouts_are_the_top_and_the_worktrees_that_point_back() {
    let mut user = User::new();
    let (main, fix) = (user.project.clone(), add_worktree(&user, "fix"));
    let other = folder(&user, "other/.git");
    user.write("app/.git/worktrees/stale/gitdir", &format!("{}\n", other.display()));
    user.write("unpacked/.git", "gitdir: ../app/.git/worktrees/fix\n");
    let unpacked = user.home.join("unpacked");
    let both = json!([main, fix]);
    for (start, checkouts) in
        [(main.join("src"), &both), (fix, &both), (unpacked.clone(), &json!([unpacked]))]
    {
        user.project = start;
        user.tell("codex", "UserPromptSubmit", json!({"prompt": "work here"}));
        assert_eq!(block(&user, "codex")["checkouts"], *checkouts);
    }
}

#[test]
fn a_home_folder_that_is_a_repository_is_no_checkout() {
    let mut user = User::new();
    user.write(".git/HEAD", "ref: refs/heads/main\n");
    user.project = folder(&user, "notes");
    assert_eq!(block(&user, CLAUDE)["checkouts"], json!([]));
}

#[test]
fn a_new_file_is_the_agents_whichever_tool_made_it() {
    let user = User::new();
    let patch = json!({"command": "*** Begin Patch\n*** Add File: a b.txt\n+text\n*** End Patch"});
    let calls = [
        (CLAUDE, user.file_call("Write", "new.txt"), "new.txt"),
        ("codex", user.call("codex", "apply_patch", patch), "a b.txt"),
        ("gemini", user.shell_call("gemini", "echo text >./out.log; ls"), "out.log"),
    ];
    for (agent, call, name) in calls {
        around(&user, agent, call, || drop(user.write(&format!("app/{name}"), "text")));
        assert_eq!(own(&user, agent, &[name]), [name]);
    }
}

#[test]
fn others_work_does_not_become_the_agents() {
    let user = User::new();
    let at = |name: &str| user.project.join(name);
    let replace = |name: &str| fs::rename(user.write("app/draft", "new"), at(name)).unwrap();
    let shell = |line: &str| user.shell_call(CLAUDE, line);
    let created = |names: &[&'static str]| own(&user, CLAUDE, names);
    user.write("app/one", "work");
    user.write("app/two", "work");
    assert_eq!(created(&["one"]), [""; 0]);

    around(&user, CLAUDE, user.file_call("Write", "src/main.rs"), || replace("src/main.rs"));
    around(&user, CLAUDE, shell("mv one moved"), || fs::rename(at("one"), at("moved")).unwrap());
    around(&user, CLAUDE, shell("mkdir box"), || fs::create_dir(at("box")).unwrap());
    around(&user, CLAUDE, shell("ln -s two link"), || symlink("two", at("link")).unwrap());
    user.send(CLAUDE, &user.file_call("Write", "refused"));
    user.write("app/refused", "the user's");
    assert_eq!(created(&["src/main.rs", "moved", "box", "link", "refused"]), [""; 0]);

    for tool in ["Write", "Edit"] {
        around(&user, CLAUDE, user.file_call(tool, "mine"), || replace("mine"));
        assert_eq!(created(&["mine"]), ["mine"], "{tool}");
    }
    around(&user, CLAUDE, shell("mv two mine"), || fs::rename(at("two"), at("mine")).unwrap());
    assert_eq!(created(&["mine"]), [""; 0]);
}

#[test]
fn only_the_latest_new_files_are_kept() {
    let user = User::new();
    for batch in ["a", "b"] {
        let names: Vec<_> = (0..50).map(|number| format!("{batch}{number}")).collect();
        let call = user.shell_call(CLAUDE, &format!("touch {}", names.join(" ")));
        around(&user, CLAUDE, call, || {
            names.iter().for_each(|name| drop(user.write(&format!("app/{name}"), "")));
        });
    }
    assert_eq!(own(&user, CLAUDE, &["a35", "a36", "b49"]), ["a36", "b49"]);
}
