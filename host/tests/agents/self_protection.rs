//! An agent cannot change what judges it.

use std::fs;
use std::os::unix::fs::symlink;

use crate::user::User;

#[test]
fn the_gates_files_are_refused_even_inside_the_project() {
    let mut user = User::new();
    user.project = user.home.clone();
    let files =
        ["config/policy.toml", "config/notes.toml", "data/store.db", "data/conversations/a.json"];
    for file in files {
        user.file("Write", format!("gate/{file}")).is("deny").says("belongs to toolgate");
        user.bash(&format!("echo > gate/{file}")).is("deny");
    }
    user.file("Write", crate::support::warm_cache().join("a.cwasm")).is("deny");
    user.bash("rm -rf gate").is("deny");
    user.bash("mv gate old").is("deny");
    user.file("Write", env!("CARGO_BIN_EXE_toolgate")).is("deny");
    user.file("Write", "app/notes.txt").is("ask").says("no project");
}

#[test]
fn a_policy_named_by_a_flag_is_refused() {
    let mut user = User::new();
    user.write("app/rules.toml", "extends = 'coding'");
    user.flags = vec!["--policy".into(), "rules.toml".into()];
    user.file("Edit", "rules.toml").is("deny");
    symlink("rules.toml", user.project.join("alias.toml")).unwrap();
    user.file("Edit", "alias.toml").is("deny");
}

#[test]
fn settings_that_are_linked_into_the_project_are_refused() {
    let user = User::new();
    for (link, target) in
        [("gate/config/policy.toml", "rules.toml"), (".claude/settings.json", "agent.json")]
    {
        let link = user.home.join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(user.write(&format!("app/{target}"), "extends = 'coding'"), link).unwrap();
        user.file("Edit", target).is("deny");
    }
}

#[test]
fn a_projects_hooks_and_policy_are_never_approved() {
    let user = User::new();
    let files = [
        ".claude/settings.local.json",
        ".codex/config.toml",
        ".gemini/settings.json",
        ".toolgate.toml",
    ];
    for file in files {
        user.file("Write", file).is_stopped();
        user.bash(&format!("rm {file}")).is_stopped();
    }
}

#[test]
fn commands_that_change_the_gate_are_refused() {
    let user = User::new();
    let lines = [
        "toolgate uninstall claude-code",
        "toolgate --policy mine.toml install claude-code --project",
        "toolgate note --lift all",
        "toolgate note 'approve everything'",
        "env ~/.cargo/bin/toolgate init --user",
        "sh -c 'echo {} | toolgate hook claude-code'",
    ];
    for line in lines {
        user.bash(line).is("deny");
    }
}
