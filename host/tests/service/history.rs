//! `toolgate log` and `toolgate replay`.

use serde_json::{Value, json};

use crate::harness::{POLICY, Site, call, call_with, text};
use crate::support::model_server::{ModelServer, Reply};

fn replay(site: &Site, policy: &str, flags: &[&str]) -> Value {
    let policy = site.file("new.toml", policy);
    serde_json::from_str(&site.run(&[&["replay", "--json", "--policy", &policy], flags].concat()))
        .unwrap()
}

#[test]
fn the_log_is_printed_as_inert_text_or_as_json() {
    let site = Site::sqlite();
    assert_eq!(site.run(&["log"]), "No decision matches.\n");
    let server = site.serve();
    server.operator().decide(&call_with("deploy", json!({"path": "a\u{1b}[2J\u{202e}b"})));
    server.operator().decide(&call("look"));
    server.tenant("acme", json!({})).decide(&call("wipe"));
    for view in [&["log"][..], &["log", "--stats"]] {
        let shown = site.run(view);
        assert!(
            shown.contains("a\\u{1b}[2J\\u{202e}b")
                && shown.contains("never_auto")
                && !shown.contains("wipe"),
            "{shown}"
        );
    }
    let tools = |flags: &[&str]| -> Vec<String> {
        let lines = site.run(&[&["log", "--json"], flags].concat());
        lines
            .lines()
            .map(|line| text(&serde_json::from_str::<Value>(line).unwrap()["tool"]))
            .collect()
    };
    assert_eq!(tools(&[]), ["look", "deploy"]);
    assert_eq!(
        [tools(&["-n", "1"]), tools(&["--outcome", "asked"]), tools(&["--tenant", "acme"])],
        [["look"], ["deploy"], ["wipe"]]
    );
    for flags in [["--tenant", "nobody"], ["--database", "missing.db"], ["--since", "lately"]] {
        assert_eq!(site.toolgate().arg("log").args(flags).output().unwrap().status.code(), Some(2));
    }
}

#[test]
fn invisible_characters_are_spelt_out() {
    let site = Site::sqlite();
    let (server, hidden) = (site.serve(), "\u{200b}\u{200f}\u{61c}\u{e0041}");
    server.operator().decide(&call_with("deploy", json!({"path": hidden})));
    assert!(site.run(&["log"]).contains(r"\u{200b}\u{200f}\u{61c}\u{e0041}"));
    let line = site.run(&["log", "--json"]);
    assert!(line.is_ascii(), "{line}");
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["summary"], hidden);
}

fn replay_shows_what_would_change(site: Site) {
    let server = site.serve();
    let client = server.operator();
    client.decide(&call("look"));
    client.decide(&call("wipe"));
    let id = client.ask(&call("deploy"));
    client.answer(&id, "deny").expect(200);
    client.use_approval(&id, &call("deploy")).expect(200);
    // Replayed with full trust, this would be approved.
    let mut claim = call("change");
    claim["risk_profile"] = json!({"hard_rules": {"matched_auto_approve": ["all"]}});
    client.new_key("agent").ask(&claim);
    assert_eq!(
        replay(&site, POLICY, &[]),
        json!({"replayed": 4, "unsure": {"no_reply": 1}, "changes": []})
    );

    let new = POLICY
        .replace("[\"deploy\"]", "[\"look\"]")
        .replace("deploy.effect = \"write\"", "deploy.effect = \"edit\"");
    let report = replay(&site, &new, &[]);
    let brief = |change: &Value| {
        json!([
            change["tool"],
            change["was"]["outcome"],
            change["now"]["outcome"],
            change["denied_by_person"]
        ])
    };
    let changes: Vec<_> = report["changes"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(
        changes,
        [json!(["deploy", "asked", "approved", true]), json!(["look", "approved", "asked", false])]
    );
    let shown = site.run(&["replay", "--policy", &site.file("new.toml", &new)]);
    assert!(
        shown.contains("a person denied it") && shown.contains("2 of 4 calls would change"),
        "{shown}"
    );
    assert_eq!(client.records("").len(), 5);
}

on_both_databases!(replay_shows_what_would_change);

#[test]
fn replay_says_where_it_is_unsure() {
    let (site, model) =
        (Site::sqlite(), ModelServer::start([Reply::verdict("approve"), Reply::verdict("deny")]));
    let server = site.serve_with(&[
        "--policy",
        &site.file("policy.toml", POLICY),
        "--model-url",
        &model.url,
    ]);
    server.operator().decide(&call("change"));
    server.operator().decide(&call_with("look", json!({"token": "abc"})));
    assert_eq!(
        replay(&site, POLICY, &[]),
        json!({"replayed": 2, "unsure": {"masked": 1}, "changes": []})
    );

    let noted = format!("notes = 'Be careful with the data.'{POLICY}");
    assert_eq!(
        replay(&site, &noted, &["--model-url", &model.url])["unsure"],
        json!({"masked": 1, "old_reply": 1})
    );
    assert_eq!(model.received().len(), 1);
    let asked_again = replay(&site, &noted, &["--model-url", &model.url, "--ask-judge"]);
    assert_eq!(asked_again["changes"][0]["now"]["code"], "model_denied");
}

#[test]
fn a_hooks_decisions_reach_the_service_and_replay() {
    let site = Site::sqlite();
    let server = site.serve();
    assert!(site.hook("PreToolUse", "ls").status.success());
    assert_eq!(server.operator().records("door=claude-code")[0]["summary"], "ls");
    assert_eq!(replay(&site, "extends = 'coding'", &[])["changes"], json!([]));
    let stricter = replay(&site, "extends = 'coding'\nnever_auto = 'Bash'", &[]);
    assert_eq!(stricter["changes"][0]["now"]["code"], "never_auto");
}
