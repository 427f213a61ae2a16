//! Calls that the gate gets right only if the hook tells it the truth about a real disk.

use std::path::Path;

use serde_json::{Value, json};

use crate::roots::{NO_COMMITS, git};
use crate::user::{CLAUDE, Reply, User, reply, with};

fn started_in(user: &User, folder: &Path, call: Value) -> Reply {
    let mut hook = user.hook(CLAUDE);
    hook.env("CLAUDE_PROJECT_DIR", folder);
    reply(hook, with(call, json!({"cwd": folder})).to_string())
}

#[test]
fn the_eighth_read_of_a_secret_names_the_loop_and_the_secret() {
    let user = User::new();
    user.write(".ssh/id_rsa", "");
    (0..7).for_each(|_| drop(user.bash("cat ~/.ssh/id_rsa").is("ask")));
    user.bash("cat ~/.ssh/id_rsa").is("ask").says("in a row").says("id_rsa").says("secrets");
}

#[test]
fn the_home_folder_and_those_above_it_are_no_project() {
    let user = User::new();
    for start in [&user.home, user.home.parent().unwrap(), Path::new("/")] {
        let file =
            |tool, path: &str| started_in(&user, start, user.file_call(tool, user.home.join(path)));
        for path in [".config/autostart/a.desktop", ".local/bin/git", "/etc/cron.d/a"] {
            file("Write", path).is("ask");
        }
        for path in [".bash_history", ".config/gh/hosts.yml"] {
            file("Read", path).is("ask");
        }
    }
}

#[test]
fn a_repository_in_the_home_folder_does_not_widen_a_project_below_it() {
    let user = User::new();
    user.write(".git/HEAD", "ref: refs/heads/main\n");
    let below = user.write("drafts/a.md", "").parent().unwrap().to_owned();
    for line in ["echo x >> \"$(git rev-parse --show-toplevel)/notes.md\"", "git stash -u"] {
        started_in(&user, &below, user.shell_call(CLAUDE, line)).is("ask");
    }
    started_in(&user, &below, user.shell_call(CLAUDE, "echo x >> notes.md")).is("allow");
}

#[test]
fn a_commit_in_a_nested_repository_is_held_to_that_ones_branch() {
    let user = User::new();
    user.set_policy("[scope]\nbranches = ['feat/*']");
    user.write("app/.git/HEAD", "ref: refs/heads/feat/x\n");
    user.write("app/vendor/lib/.git/HEAD", "ref: refs/heads/main\n");
    user.bash("git -C vendor/lib commit -m x").is("ask").says("main");
    user.bash("cd vendor/lib && git commit -m x").is("ask").says("main");
    user.bash("git -C src commit -m x").is("allow");
}

#[test]
fn a_stash_does_not_take_an_uncommitted_policy_away() {
    let user = User::new();
    git(&user, &["init", "--quiet"]);
    user.write("app/.toolgate.toml", NO_COMMITS);
    for line in ["git stash -u", "git stash push --include-untracked", "git stash --all"] {
        user.bash(line).is("ask");
    }
}

#[test]
fn geminis_paths_are_judged_as_its_tools_open_them() {
    let user = User::new();
    user.write("app/.npmrc", "");
    user.write("app/.github/workflows/ci.yml", "");
    let file =
        |tool, path| user.send("gemini", &user.call("gemini", tool, json!({"file_path": path})));
    file("read_file", "@.npmrc").is("ask");
    file("read_file", "%2enpmrc").is("ask");
    file("write_file", "@.toolgate.toml").is("ask");
    file("replace", "ci.yml").is("ask");
    file("replace", "src/main.rs").is("allow");
    file("read_file", "@src/main.rs").is("allow");
}

#[test]
fn a_servers_rating_does_not_reach_a_server_with_a_longer_name() {
    let user = User::new();
    user.set_policy("[tools]\n'mcp__docs__*'.effect = 'read'");
    for (server, tool, verdict) in
        [("docs__admin", "purge", "ask"), ("docs", "admin__purge", "allow")]
    {
        let named = json!({"mcp_server": {"name": server, "source": "user"}});
        user.send(CLAUDE, &with(user.call(CLAUDE, "mcp__docs__admin__purge", json!({})), named))
            .is(verdict);
        let named = json!({"mcp_context": {"server_name": server, "tool_name": tool}});
        user.send("gemini", &with(user.call("gemini", tool, json!({})), named)).is(verdict);
    }
}

#[test]
fn a_write_with_half_a_surrogate_pair_is_judged_by_its_path() {
    let user = User::new();
    for (path, verdict) in [("src/a.txt", "allow"), (".git/config", "ask")] {
        let event =
            user.file_call("Write", path).to_string().replace("\"text\"", r#""cut \ud83d""#);
        reply(user.hook(CLAUDE), event).is(verdict);
        assert!(user.recorded("request").last().unwrap().contains(r#""cut \ud83d""#));
        assert!(user.recorded("summary").last().unwrap().ends_with(path));
    }
}

#[test]
fn invisible_characters_are_shown_escaped() {
    let user = User::new();
    for hidden in ['\u{200b}', '\u{200f}', '\u{61c}', '\u{e0041}'] {
        let reason = user.bash(&format!("cat '/etc/a{hidden}b'")).is("ask").reason;
        assert!(reason.contains(&format!("a{}b", hidden.escape_unicode())), "{reason}");
    }
}
