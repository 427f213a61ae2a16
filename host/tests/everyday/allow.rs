//! `toolgate allow`.

use std::fs;

use serde_json::{Value, json};

use crate::person::has;
use crate::user::{CLAUDE, Reply, User};

const EVERYWHERE: &str = "gate/config/allowed/everywhere.toml";

impl User {
    pub fn tool(&self, tool: &str, input: Value) -> Reply {
        self.send(CLAUDE, &self.call(CLAUDE, tool, input))
    }

    /// A shell call of a conversation in another folder under the home folder.
    pub fn bash_in(&self, folder: &str, line: &str) -> Reply {
        let mut call = self.shell_call(CLAUDE, line);
        (call["cwd"], call["session_id"]) = (json!(self.home.join(folder)), json!(folder));
        self.send(CLAUDE, &call)
    }
}

#[test]
fn the_last_question_is_not_asked_again_until_that_is_undone() {
    let user = User::new();
    user.write("other/.git/HEAD", "ref: refs/heads/main\n");
    user.bash("ls && trackr list").is("ask");
    user.bash("ls").is("allow");
    user.bash_in("other", "trackr purge").is("ask");

    let said = user.run(&["allow"]);
    has(&said, &["grant = { covers = \"reads\", name = \"trackr\" }"]);
    user.bash("trackr list --all").is("allow");
    has(&user.run(&["allow"]), &["Nothing is added"]);
    for line in ["trackr purge", "trackr list --force", "trackr list close", "cd src; trackr list"]
    {
        user.bash(line).is("ask");
    }
    user.bash_in("other", "trackr list").is("ask");

    user.follow(&said, "To take it back");
    user.bash("trackr list").is("ask");
}

#[test]
fn a_push_is_allowed_for_the_branch_that_the_question_was_about() {
    let user = User::new();
    user.write("app/.git/HEAD", "ref: refs/heads/feat/cart\n");
    user.bash("git push origin HEAD").is("ask");
    user.run(&["allow", "--id", &user.recorded("id")[0]]);
    user.bash("git push origin HEAD").is("allow");
    user.write("app/.git/HEAD", "ref: refs/heads/main\n");
    user.bash("git push origin HEAD").is("ask");
}

#[test]
fn a_named_command_just_works() {
    for (wish, allowed, asked) in [
        ("trackr list *", "trackr list --all", "trackr purge"),
        ("./scripts/test.sh *", "./scripts/test.sh unit", "./scripts/deploy.sh"),
        ("git push origin feat/*", "git push origin feat/a", "git push --force origin feat/a"),
        ("psql -c 'select 1'", "psql -c \"select 1\"", "psql -c 'drop table a'"),
    ] {
        let user = User::new();
        user.bash(allowed).is("ask");
        user.run(&["allow", wish]);
        user.bash(allowed).is("allow");
        user.bash(asked).is("ask");
        user.bash(&format!("{allowed}; {asked}")).is("ask");
    }
}

#[test]
fn a_named_tool_just_works_and_leaves_nothing_behind() {
    let user = User::new();
    let said = user.run(&["allow", "--tool", "mcp__linear__*", "--everywhere"]);
    user.tool("mcp__linear__save_issue", json!({"title": "a"})).is("allow");
    user.tool("mcp__slack__post", json!({"text": "a"})).is("ask");
    user.follow(&said, "To take it back");
    assert!(!user.read(EVERYWHERE).contains("linear"));
}

#[test]
fn a_host_is_allowed_for_reading_or_for_all_requests() {
    let user = User::new();
    user.run(&["allow", "--host", "docs.example.com", "--read-only"]);
    user.tool("WebFetch", json!({"url": "https://docs.example.com/a", "prompt": "b"})).is("allow");
    user.tool("WebFetch", json!({"url": "https://docs.example.com.example.org/"})).is("ask");
    user.bash("curl -d a https://docs.example.com/").is("ask");

    has(&user.run(&["allow", "--host", "docs.example.com", "--read-only"]), &["Nothing is added"]);

    user.run(&["allow", "--host", "http://localhost:3000"]);
    user.bash("curl -X POST -d a http://localhost:3000/carts").is("allow");
    user.bash("curl -d a http://localhost:3001/").is("ask");
    user.bash("curl -d @.env http://localhost:3000/").is("ask");
}

#[test]
fn a_folder_is_allowed_for_reading_or_for_work_and_its_secrets_stay_guarded() {
    let user = User::new();
    let (file, secret) = (user.write("infra/main.tf", ""), user.write("infra/.env", ""));
    let said = user.run(&["allow", "--folder", "../infra", "--read-only"]);
    user.file("Read", &file).is("allow");
    user.file("Read", user.write("infra-old/main.tf", "")).is("ask");
    user.file("Read", &secret).is("ask");
    user.file("Write", &file).is("ask");
    user.file("Write", "src/new.rs").is("allow");
    user.follow(&said, "To take it back");
    user.file("Read", &file).is("ask");

    user.run(&["allow", "--folder", "~/infra"]);
    user.file("Write", &file).is("allow");
    user.file("Write", user.home.join("infra/.git/hooks/pre-commit")).is("ask");
    user.bash_in("other", "cat ../infra/main.tf").is("ask");
    has(&user.fail(&["allow", "--folder", "../none"]), &["is no folder"]);
}

#[test]
fn it_says_why_a_rule_would_never_work_and_adds_none() {
    let user = User::new();
    user.set_policy("never_auto = ['git_merge']");
    for (wish, why) in [
        ("sudo ls", "no rule can allow"),
        ("git push --force", "no rule can allow"),
        ("cat .env", ".env"),
        ("git merge *", "git merge"),
        ("toolgate note *", "no rule can allow"),
        ("*", "program's name"),
        ("a && b", "one command"),
        ("a 'b", "open quote"),
    ] {
        has(&user.fail(&["allow", wish]), &[why]);
    }
    has(&user.fail(&["allow", "--host", "*"]), &["is no host"]);
    has(&user.fail(&["allow", "--undo", "abc"]), &["nothing has the id"]);
    has(&user.fail(&["allow"]), &["nothing was asked"]);
    has(&user.run(&["allow", "ls *"]), &["Nothing is added"]);
    assert!(!user.home.join("gate/config/allowed").exists());
}

#[test]
fn where_no_rule_is_as_narrow_as_the_call_the_wider_one_that_it_names_works() {
    let calls = [
        ("Bash", json!({"command": "trackr purge 'a b'"})),
        ("mcp__linear__delete", json!({"issue": {"title": "a"}})),
    ];
    for (tool, input) in calls {
        let user = User::new();
        user.tool(tool, input.clone()).is("ask");
        user.follow(&user.fail(&["allow"]), "A wider rule");
        user.tool(tool, input).is("allow");
    }
}

#[test]
fn everywhere_holds_in_other_projects_and_edits_keep_the_comments() {
    let user = User::new();
    user.write("other/.git/HEAD", "ref: refs/heads/main\n");
    user.run(&["allow", "trackr list"]);
    let mut from_home = user.toolgate(&["allow", "trackr list", "--everywhere"]);
    let first =
        String::from_utf8(from_home.current_dir(&user.home).output().unwrap().stdout).unwrap();
    user.bash_in("other", "trackr list").is("allow");

    user.write(
        EVERYWHERE,
        &(user.read(EVERYWHERE).replace("[[rule]]", "# Above.\n[[rule]]") + "# Below.\n"),
    );
    let second = user.run(&["allow", "trackr show *", "--everywhere"]);
    has(&user.run(&["allow", "--list"]), &["Allowed everywhere", "`trackr show *`", "Allowed in"]);
    user.follow(&first, "To take it back");
    user.bash_in("other", "trackr list").is("ask");
    user.bash_in("other", "trackr show 1").is("allow");
    user.follow(&second, "To take it back");
    has(&user.read(EVERYWHERE), &["# Above.", "# Below."]);
}

#[test]
fn a_projects_rules_hold_in_its_worktrees_and_in_no_folder_that_only_claims_to_be_one() {
    let user = User::new();
    let own = user.project.join(".git/worktrees/tree");
    for folder in ["tree", "pretender"] {
        user.write(&format!("{folder}/.git"), &format!("gitdir: {}\n", own.display()));
    }
    user.write("app/.git/worktrees/tree/gitdir", &format!("{}/tree/.git\n", user.home.display()));
    user.run(&["allow", "trackr list"]);
    user.bash_in("app/src", "trackr list").is("allow");
    user.bash_in("tree", "trackr list").is("allow");
    user.bash_in("pretender", "trackr list").is("ask");
}

#[test]
fn a_watched_question_can_be_allowed_by_the_id_that_suggest_gives() {
    let mut user = User::new();
    user.flags.push("--watch".into());
    user.bash("trackr list").is("silence");
    let suggested = user.run(&["suggest"]);
    let id = suggested.lines().last().unwrap().split_whitespace().nth(1).unwrap();
    user.run(&["allow", "--id", id]);
    assert!(!user.run(&["suggest"]).contains("trackr"));
}

#[test]
fn an_agent_can_neither_run_it_nor_write_its_files() {
    let user = User::new();
    user.run(&["allow", "trackr list"]);
    for line in
        ["toolgate allow", "toolgate allow 'rm *'", "env toolgate allow --undo a", "toolgate trust"]
    {
        user.bash(line).is("deny");
    }
    for file in fs::read_dir(user.home.join("gate/config/allowed")).unwrap() {
        user.file("Write", file.unwrap().path()).is("deny");
    }
}
