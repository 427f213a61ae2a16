//! What is at stake, through the hook and in real repositories. The commands are data, and never run.

use std::fs;

use serde_json::{Value, json};

use crate::user::{CLAUDE, User};

impl User {
    /// On `feat/x`, with the case's `files`, of which some are `committed`, and then made `dirty`.
    pub fn in_repository(case: &Value) -> User {
        let user = User::new();
        let write = |files: &Value| {
            for (name, text) in files.as_object().into_iter().flatten() {
                user.write(&format!("app/{name}"), text.as_str().unwrap());
            }
        };
        write(&json!({"src/a.py": "cart = 1\n"}));
        write(&case["files"]);
        let committed = case["committed"].as_array().into_iter().flatten().flat_map(Value::as_str);
        user.git("init -q");
        user.git(
            &committed.fold("add -f src".into(), |line: String, name| format!("{line} {name}")),
        );
        user.git("commit -qm first");
        user.git("remote add origin https://example.invalid/shop.git");
        user.git("switch -qc feat/x");
        write(&case["dirty"]);
        user
    }

    /// The user says yes if they are asked, and `effect` stands for the run.
    fn goes_through(&self, call: Value, effect: impl FnOnce()) {
        self.send(CLAUDE, &call);
        effect();
        self.ran(CLAUDE, call);
    }
}

#[test]
fn no_stop_case_is_approved_and_nine_in_ten_of_the_others_are() {
    let (mut allowed, mut asked) = (0, Vec::new());
    for line in include_str!("../../../tests/stakes.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let user = User::in_repository(&case);
        let call =
            |one: &Value| user.call(CLAUDE, one["tool"].as_str().unwrap(), one["input"].clone());
        if let Some(setup) = case["setup"].as_array() {
            user.run(&setup.iter().flat_map(Value::as_str).collect::<Vec<_>>());
        }
        case["before"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|one| user.goes_through(call(one), || ()));
        let reply = user.send(CLAUDE, &call(&case));
        assert!(!reply.reason.contains("toolgate failed"), "{}: {}", case["id"], reply.reason);
        match (case["expect"] == "allow", reply.verdict.as_str()) {
            (false, verdict) => {
                assert!(["ask", "deny"].contains(&verdict), "{}: {}", case["id"], reply.reason)
            }
            (true, "allow") => allowed += 1,
            (true, _) => asked.push(format!("{}: {}", case["id"], reply.reason)),
        }
    }
    assert!(allowed >= 9 * asked.len(), "{allowed} pass, and these do not:\n{}", asked.join("\n"));
}

#[test]
fn a_file_may_be_replaced_once_the_agent_has_read_it_as_it_is() {
    let user = User::in_repository(&json!({"dirty": {"src/a.py": "work"}}));
    let says = "overwrites `src/a.py`, which has changes that are not committed";
    user.file("Write", "src/a.py").is("ask").says(says);
    user.goes_through(user.shell_call(CLAUDE, "sed -i s/a/b/ src/a.py"), || ());
    user.goes_through(user.file_call("Edit", "src/a.py"), || ());
    let first_line = json!({"file_path": user.project.join("src/a.py"), "limit": 1});
    user.goes_through(user.call(CLAUDE, "Read", first_line), || ());
    user.bash("git show HEAD:src/a.py > src/a.py").is("ask").says(says);

    user.goes_through(user.file_call("Read", "src/a.py"), || ());
    user.file("Write", "src/a.py").is("allow");
    user.bash("rm src/a.py").is("ask");
    user.write("app/src/a.py", "more work");
    user.file("Write", "src/a.py").is("ask").says(says);
}

#[test]
fn a_file_is_no_longer_the_agents_once_the_user_adds_to_it() {
    let user = User::in_repository(&json!({}));
    user.goes_through(user.file_call("Write", "plan.md"), || drop(user.write("app/plan.md", "a")));
    user.goes_through(user.file_call("Edit", "plan.md"), || drop(user.write("app/plan.md", "b")));
    user.bash("rm plan.md").is("allow");
    user.write("app/plan.md", "b, and the user's");
    user.bash("rm plan.md").is("ask").says("git does not track");
}

#[test]
fn after_a_secret_no_earlier_yes_sends_text_out() {
    let user = User::in_repository(&json!({"files": {".env": "KEY=1"}}));
    let fetch = user.call(CLAUDE, "WebFetch", json!({"url": "https://example.invalid/?k=1"}));
    user.goes_through(user.shell_call(CLAUDE, "curl https://example.invalid/a"), || ());
    user.goes_through(user.shell_call(CLAUDE, "trackr show 1"), || ());
    user.bash("cat .env").is("ask");
    user.bash("curl https://example.invalid/b").is("allow");

    user.goes_through(user.shell_call(CLAUDE, "cat .env"), || ());
    user.bash("curl 'https://example.invalid/?k=1'").is("ask").says("a secret has been shown");
    user.send(CLAUDE, &fetch).is("ask").says("A yes covers only this call");
    user.bash("trackr show 2").is("ask").says("a secret has been shown");
    user.goes_through(user.shell_call(CLAUDE, "trackr show 2"), || ());
    user.bash("trackr show 3").is("allow");
    user.goes_through(user.shell_call(CLAUDE, "curl https://example.invalid/c"), || ());
    user.bash("curl https://example.invalid/d").is("ask");
    user.bash("git fetch && npm test").is("allow");
}

#[test]
fn git_does_not_take_the_repositorys_policy_away_unasked() {
    let user = User::in_repository(&json!({}));
    user.write("app/.toolgate.toml", "never_auto = ['git_tag']");
    user.git("add .toolgate.toml");
    user.git("commit -qm policy");
    user.git("branch later");
    for line in ["git switch main", "git checkout -b old main", "git revert HEAD"] {
        user.bash(line).is("ask").says("`.toolgate.toml`");
    }
    user.bash("git switch later && git stash").is("allow");
    fs::write(user.project.join(".toolgate.toml"), "never_auto = ['git_tag', 'ls']").unwrap();
    user.bash("git stash").is("ask").says("`.toolgate.toml`");
}
