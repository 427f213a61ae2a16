//! `toolgate suggest` proposes no rule that approves more than people saw.

use serde_json::{Value, json};

use crate::harness::{Client, Site, call_with, shell_on};

fn shell(line: &str) -> Value {
    shell_on("work", line)
}

fn answer_often(client: &Client, request: &Value, answers: &[&str]) {
    for answer in answers {
        client.answer(&client.ask(request), answer).expect(200);
    }
}

/// Has people approve each of `approved` once, and puts what is then suggested in force.
fn with_suggestions(approved: &[Value], check: impl FnOnce(&Client, &str)) {
    let (site, base) = (Site::sqlite(), "extends = 'coding'\n");
    let server = site.serve_with(&[]);
    let client = server.operator();
    client.put_policy(base).expect(200);
    approved.iter().for_each(|request| answer_often(&client, request, &["approve"]));
    let suggested = site.run(&["suggest"]);
    client.put_policy(&format!("{base}{suggested}")).expect(200);
    check(&client, &suggested);
}

#[test]
fn a_push_is_allowed_to_no_branch_but_the_one_that_people_saw() {
    let push = |line| move |branch: &str| shell_on(branch, line);
    let (bare, head) = (push("git push"), push("git push origin HEAD"));
    let branches = ["feat/a", "feat/b", "feat/c", "feat/a", "feat/a"];
    let mut approved = [branches.map(bare), branches.map(head)].concat();
    approved.extend(vec![shell_on(Value::Null, "git push origin HEAD"); 3]);
    with_suggestions(&approved, |client, suggested| {
        let decisions = [head("feat/a"), head("feat/b"), head("main"), bare("main")]
            .map(|request| client.decide(&request)["decision"].clone());
        assert_eq!(decisions, ["approve", "deny", "deny", "deny"], "{suggested}");
        assert!(suggested.contains("People approved this 3 times."), "{suggested}");
    });
}

#[test]
fn a_rule_names_the_files_that_people_saw() {
    with_suggestions(&vec![shell("rm -rf build"); 3], |client, suggested| {
        let decisions = ["rm -rf build", "cd src && rm -rf build"]
            .map(|line| client.decide(&shell(line))["decision"].clone());
        assert_eq!(decisions, ["approve", "deny"], "{suggested}");
    });
}

#[test]
fn a_yes_that_may_have_rested_on_the_rest_of_the_line_or_the_caller_gives_no_rule() {
    let mut approved = [
        "cd staging && acmectl apply",
        "DRY_RUN=1 acmectl apply",
        "export TARGET=staging; acmectl apply",
        "timeout 5 acmectl apply",
        "echo staging | acmectl apply",
        "acmectl apply < staging.txt",
        "acmectl apply '\u{200b}'",
    ]
    .map(shell)
    .to_vec();
    for (field, value) in [("cwd", json!("/project/staging")), ("dry_run", json!(true))] {
        approved.push(shell("acmectl apply"));
        approved.last_mut().unwrap()["caller"][field] = value;
    }
    with_suggestions(&[&approved[..]; 3].concat(), |client, suggested| {
        assert!(!suggested.contains("[[rule]]") && suggested.contains("\\u{200b}"), "{suggested}");
        assert_eq!(client.decide(&shell("acmectl apply"))["decision"], "deny");
    });
}

#[test]
fn a_question_whose_call_never_ran_counts_against_a_rule() {
    let site = Site::sqlite();
    for (line, asked) in [("pkill left", 8), ("pkill right", 3)] {
        for turn in 0..asked {
            assert!(site.hook("UserPromptSubmit", "").status.success());
            assert!(site.hook("PreToolUse", line).status.success());
            if turn < 3 {
                assert!(site.hook("PostToolUse", line).status.success());
            }
        }
    }
    let suggested = site.run(&["suggest"]);
    assert_eq!(suggested.matches("[[rule]]").count(), 1, "{suggested}");
    for part in [
        "commands = [\"pkill right\"]",
        "# Asked 8 times, and approved only 3 times: Bash pkill left",
    ] {
        assert!(suggested.contains(part), "{suggested}");
    }
}

#[test]
fn a_yes_that_covered_more_than_its_call_is_suggested_as_that_grant_unless_one_was_refused() {
    let site = Site::sqlite();
    let server = site.serve_with(&[]);
    let client = server.operator();
    client.put_policy("extends = 'coding'").expect(200);
    for (line, answer) in [
        ("acmectl list -n 1", "approve"),
        ("acmectl list -n 2", "approve"),
        ("acmectl list --json", "approve"),
        ("acmectl close 1", "approve"),
        ("acmectl close 2", "approve"),
        ("acmectl close 3", "approve"),
        ("acmectl close 4", "deny"),
    ] {
        let mut request = shell(line);
        request["session_evidence"] = json!({"remembered": []});
        answer_often(&client, &request, &[answer]);
    }
    let suggested = site.run(&["suggest"]);
    assert_eq!(suggested.matches("[[rule]]").count(), 1, "{suggested}");
    assert!(suggested.contains("Asked 4 times, and approved only 3 times"), "{suggested}");
    client.put_policy(&format!("extends = 'coding'\n{suggested}")).expect(200);
    let decisions = ["acmectl list -n 9", "acmectl list --force"]
        .map(|line| client.decide(&shell(line))["decision"].clone());
    assert_eq!(decisions, ["approve", "deny"], "{suggested}");
}

#[test]
fn suggestions_take_effect_and_allow_nothing_else() {
    let site = Site::sqlite();
    let base = "extends = 'coding'\nnever_auto = ['release']\n";
    let policy = site.file("coding.toml", base);
    let server = site.serve_with(&["--policy", &policy]);
    let client = server.operator();
    let fetch = |url: &str| call_with("WebFetch", json!({"url": url}));
    let kept = [
        shell("acmectl sync docs | tail -n 3"),
        shell("git push origin work"),
        fetch("https://example.com/"),
    ];
    for request in &kept {
        answer_often(&client, request, &["approve"; 3]);
    }
    let left = [
        shell("acmectl sync 'a b'"),
        shell("acmectl drop 'x*'"),
        shell("acmectl login --token abc123"),
        shell("sudo acmectl restart"),
        call_with("release", json!({"name": "one"})),
        call_with("mcp__mail__send", json!({})),
    ];
    for request in &left {
        answer_often(&client, request, &["approve"; 3]);
    }
    let (disputed, rare) = (shell("acmectl sync production"), shell("acmectl sync test"));
    answer_often(&client, &disputed, &["approve", "approve", "approve", "deny"]);
    answer_often(&client, &rare, &["approve"; 2]);

    assert!(site.run(&["suggest"]).contains("with --policy"));
    let suggested = site.run(&["suggest", "--policy", &policy]);
    assert_eq!(suggested.matches("[[rule]]").count(), kept.len(), "{suggested}");
    assert!(
        suggested.contains("commands = [\"acmectl sync docs\"]")
            && suggested.contains("# Approved 3 times: release"),
        "{suggested}"
    );
    client.put_policy(&format!("{base}{suggested}")).expect(200);
    for request in &kept {
        assert_eq!(client.decide(request)["code"], "auto_approved", "{request}");
    }
    let wider = [
        shell("acmectl sync docs --all"),
        shell("git push -f origin work"),
        fetch("https://example.com/x"),
    ];
    for request in left.iter().chain(&wider).chain([&disputed, &rare]) {
        assert_eq!(client.decide(request)["decision"], "deny", "{request}");
    }
    assert!(!site.run(&["suggest"]).contains("[[rule]]"));
}
