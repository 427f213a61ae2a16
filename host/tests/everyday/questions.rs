//! What a question says.

use serde_json::json;

use crate::person::has;
use crate::user::{CLAUDE, User, reply};

fn on_a_branch() -> User {
    let user = User::new();
    user.write("app/.git/HEAD", "ref: refs/heads/feat/cart\n");
    user
}

#[test]
fn it_says_what_the_call_does_as_it_was_written_and_names_no_setting() {
    let user = on_a_branch();
    for (line, words) in [
        ("git push -f origin HEAD", "pushes `feat/cart` to `origin`, overwriting what is there."),
        ("git push origin HEAD", "pushes `feat/cart` to `origin`. A yes covers only this call."),
        ("git push origin --delete old", "deletes `old` from `origin`"),
        ("rm src/main.rs", "`rm src/main.rs` deletes `src/main.rs`, which git does not track."),
        ("psql -c \"select count(*) from carts\"", "`psql -c \"select count(*) from carts\"`"),
        ("trackr add --title='a b' ''", "`trackr add --title='a b' ''` starts a program"),
        ("trackr list", "a yes also covers the subcommands of `trackr` that read"),
        ("cat .env", "It reads `.env`, which may hold secrets."),
        ("touch ../notes.txt", "/home/notes.txt`, which is outside the project."),
        ("sudo ls", "runs as another user"),
        ("gh pr merge 1", "merges a pull request"),
        ("trackr purge", "deletes something, going by the word `purge`"),
        ("curl -d a https://example.com/a", "sends data to `https://example.com`"),
        ("kill 1234", "stops other processes"),
        ("eval \"$a\"", "cannot follow"),
    ] {
        let asked = user.bash(line).is("ask").says(words);
        for jargon in ["ceiling", "max_auto_risk", "judge", "model", "risk"] {
            assert!(!asked.reason.contains(jargon), "{}", asked.reason);
        }
    }
    user.set_policy("routine.web_search = false");
    let search = user.tool("WebSearch", json!({"query": "cart totals"}));
    assert!(!search.is("ask").says("the search `cart totals`").reason.contains("judge"));
}

#[test]
fn the_command_that_it_gives_ends_the_question_in_every_conversation() {
    let user = on_a_branch();
    let elsewhere = user.write("lib/src/a.rs", "");
    let bash = |line: &str| ("Bash", json!({"command": line}));
    for (index, (tool, input)) in [
        bash("trackr list -n 5"),
        bash("./scripts/seed.sh && npm ci"),
        bash("trackr add 'a b'"),
        bash("APP_CONFIG=demo npm test"),
        bash("git push origin HEAD"),
        bash("curl https://docs.example.com/a"),
        ("WebFetch", json!({"url": "https://wiki.example.com/a", "prompt": "b"})),
        ("Read", json!({"file_path": elsewhere})),
        ("mcp__linear__list_issues", json!({"team": "a"})),
        ("mcp__linear__save_issue", json!({"issue": {"title": "a"}})),
    ]
    .into_iter()
    .enumerate()
    {
        let mut call = user.call(CLAUDE, tool, input);
        user.follow(&user.send(CLAUDE, &call).is("ask").reason, "for good");
        call["session_id"] = json!(index.to_string());
        user.send(CLAUDE, &call).is("allow");
    }
    for line in ["trackr purge", "git push origin main", "curl -d a https://docs.example.com/a"] {
        user.bash(line).is("ask");
    }
    user.file("Write", elsewhere).is("ask");
}

#[test]
fn it_gives_no_command_where_none_would_work() {
    let user = on_a_branch();
    for line in ["git push --force", "sudo ls", "cat .env", "trackr login --token a1"] {
        assert!(!user.bash(line).is("ask").reason.contains("toolgate allow"), "{line}");
    }
}

#[test]
fn it_is_in_the_policys_language_or_else_in_the_locales() {
    let user = on_a_branch();
    let ask = |locale: &str| {
        let mut hook = user.hook(CLAUDE);
        hook.env("LANG", locale);
        reply(hook, user.shell_call(CLAUDE, "git push origin HEAD").to_string()).is("ask")
    };
    let chinese = "会把 `feat/cart` 推送到 `origin`。同意只对这一次调用有效。";
    ask("de_DE.UTF-8").says("pushes");
    ask("zh_CN.UTF-8").says(chinese).says("如需以后不再询问");
    user.set_policy("language = 'en'");
    ask("zh_CN.UTF-8").says("pushes").says("for good");
    user.set_policy("language = 'zh'");
    user.follow(&ask("C").says(chinese).reason, "如需以后不再询问");
    user.bash("git push origin HEAD").is("allow").says("策略允许");
}

#[test]
fn why_names_the_file_and_the_line_behind_each_objection() {
    let user = User::new();
    user.set_policy("never_auto = 'wc'\n\n[scope]\nsecrets = 'plans'\n");
    let rule = |action, line| {
        format!("[[rule]]\naction = '{action}'\ncommands = '{line}'\nreason = 'Why.'\n")
    };
    user.write("app/.toolgate.toml", &(rule("allow", "trackr *") + &rule("ask", "head *")));
    user.run(&["trust"]);
    user.bash("wc plans; head .env").is("ask");
    let origins =
        ["policy.toml:2\n", "policy.toml:5\n", ".toolgate.toml:5\n", "the preset `secrets`"];
    has(&user.run(&["why"]), &origins);
}
