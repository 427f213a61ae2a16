//! The user's own allow list in Claude Code.

use serde_json::json;

use crate::user::{CLAUDE, User};

const SETTINGS: &str = ".claude/settings.json";

fn allow(user: &User, file: &str, entries: &[&str]) {
    user.write(file, &json!({"permissions": {"allow": entries}}).to_string());
}

#[test]
fn an_open_command_that_an_entry_covers_is_left_to_the_agent() {
    let user = User::new();
    user.write("app/seed.py", "fill()\n");
    for (entry, line, verdict) in [
        ("Bash(trackr list:*)", "trackr list", "silence"),
        ("Bash(trackr list *)", "cd src && trackr list --all | head -3", "silence"),
        ("Bash(trackr list *)", "timeout 5 trackr list 2>&1", "silence"),
        ("Bash(trackr list *)", "trackr listen", "ask"),
        ("Bash(trackr list *)", "trackr list; trackr sync", "ask"),
        ("Bash(trackr list *)", "trackr list $(frob)", "ask"),
        ("Bash(trackr list)", "trackr list --all", "ask"),
        ("Bash(uv run:*)", "uv run python seed.py", "silence"),
        ("Bash(uv run:*)", "python seed.py", "ask"),
        (r#"Bash(python3 -c "frob\(1\)")"#, r#"python3 -c "frob(1)""#, "silence"),
        ("Bash", "trackr sync", "silence"),
        ("Bash", "git push --force origin main", "ask"),
        ("Bash(cat:*)", "cat .env", "ask"),
        ("*", "trackr list", "ask"),
    ] {
        allow(&user, SETTINGS, &[entry]);
        assert_eq!(user.bash(line).verdict, verdict, "{entry} {line}");
        let outcome = if verdict == "ask" { "asked" } else { "left_to_agent" };
        assert_eq!(user.recorded("outcome").last().unwrap(), outcome);
    }
}

#[test]
fn entries_name_tools_hosts_and_paths() {
    let user = User::new();
    let notes = json!({"file_path": user.write("lib/notes.txt", "")});
    let absolute = format!("Read(/{}/lib/**)", user.home.display());
    let page = json!({"url": "https://docs.example.com/a"});
    for (covering, other, tool, input) in [
        ("mcp__linear", "mcp__*", "mcp__linear__save", json!({})),
        ("mcp__linear__get_*", "mcp__line", "mcp__linear__get_issue", json!({})),
        ("WebFetch(domain:docs.example.com)", "WebFetch(domain:example.com)", "WebFetch", page),
        ("Read(~/lib/**)", "Read(~/other/**)", "Read", notes.clone()),
        (&absolute, "Bash", "Read", notes),
    ] {
        for (entry, verdict) in [(covering, "silence"), (other, "ask")] {
            allow(&user, SETTINGS, &[entry]);
            let reply = user.send(CLAUDE, &user.call(CLAUDE, tool, input.clone()));
            assert_eq!(reply.verdict, verdict, "{entry}");
        }
    }
}

#[test]
fn only_the_users_own_lists_count_and_only_in_claude_code() {
    let user = User::new();
    allow(&user, "app/.claude/settings.json", &["Bash"]);
    user.bash("trackr list").is("ask");
    allow(&user, "app/.claude/settings.local.json", &["Bash"]);
    user.bash("trackr list").is("silence");
    assert!(
        user.toolgate(&["try", "trackr list"]).output().unwrap().stdout.starts_with(b"WOULD LEAVE")
    );
    user.shell("codex", "trackr list").is("deny");
}

#[test]
fn the_users_words_to_the_gate_outrank_the_list() {
    for policy in [
        "[[rule]]\naction = 'ask'\ncommands = 'trackr *'\nreason = 'Mind the tracker.'",
        "[[note]]\ntext = 'Leave the tracker alone.'",
        "[[note]]\ntext = 'No pushes.'\nabout = 'push'\ndeny = true",
    ] {
        let user = User::new();
        allow(&user, SETTINGS, &["Bash"]);
        user.set_policy(policy);
        assert_eq!(user.bash("trackr list").verdict, "ask", "{policy}");
    }
}
