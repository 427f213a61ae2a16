//! What is stored, and how it is found again.

use serde_json::{Value, json};

use crate::harness::{POLICY, Site, call, call_with, eventually, text};
use crate::support::model_server::{ModelServer, Reply};

fn a_record_holds_all_but_the_secrets(site: Site) {
    let verdict = json!({"reason": "It sends correct horse away.", "decision": "deny"});
    let model = ModelServer::start([Reply::Text(verdict.to_string())]);
    let server = site.serve();
    let tenant = server.tenant("acme", json!({"model": {"url": model.url}}));
    let request = |password, token| {
        call_with("change", json!({"password": password, "line": format!("API_TOKEN={token} go")}))
    };
    let decision = tenant.decide(&request("correct horse", "abc123"));
    assert!(model.received()[0].body.contains("correct horse"));

    let id = text(&decision["approval"]["id"]);
    let reply = tenant.get(&format!("/v1/audit/{id}"));
    let record = reply.expect(200);
    assert!(!reply.text.contains("correct horse") && !reply.text.contains("abc123"), "{record}");
    assert_eq!(record["request"], request("[masked]", "[masked]").to_string());
    assert!(text(&record["model_reply"]).contains("It sends [masked] away."));
    assert_eq!(record["decision"]["decision_id"], decision["decision_id"]);
    assert_eq!((&record["policy_version"], &record["masked"]), (&json!(1), &json!(true)));

    // The approval is for the real call, not for any that looks the same once masked.
    tenant.answer(&id, "approve").expect(200);
    tenant.use_approval(&id, &request("another", "abc123")).expect_deny(200, "approval_mismatch");
}

fn the_log_is_searched_paged_and_counted(site: Site) {
    let server = site.serve();
    let client = server.operator();
    for (tool, path) in [
        ("look", "100%"),
        ("look", "It's 文档"),
        ("deploy", "a_b"),
        ("deploy", "a_b"),
        ("deploy", "axb"),
        ("wipe", "z"),
    ] {
        let mut request = call_with(tool, json!({"path": path}));
        request["task_context"] = json!({"goal": format!("Step {}", client.records("").len())});
        client.decide(&request);
    }
    for (query, count) in [
        ("outcome=asked", 3),
        ("tool=look&door=http", 2),
        ("code=hard_deny", 1),
        ("search=%25", 1),
        ("search=A_B", 2),
        ("search=it%27s+%E6%96%87", 1),
        ("search=nothing+is+wiped", 1),
        ("search=%00%241", 0),
        ("since=1h", 6),
        ("until=1h", 0),
        ("since=2000-01-01&until=2999-01-01T00:00:00Z", 6),
    ] {
        assert_eq!(client.records(query).len(), count, "{query}");
    }
    for query in ["since=lately", "limit=0", "limit=1001", "outcome=fine", "serach=a"] {
        assert!(client.get(&format!("/v1/audit?{query}")).expect(400)["error"].is_string());
    }
    let newest = client.records("limit=4");
    let oldest = client.records(&format!("before={}", text(&newest[3]["id"])));
    assert_eq!(
        (text(&newest[0]["summary"]), oldest.len(), text(&oldest[1]["summary"])),
        ("z".into(), 2, "100%".into())
    );

    let stats = client.get("/v1/stats").expect(200);
    let periods = stats["periods"].as_array().unwrap();
    let total =
        |outcome| periods.iter().map(|period| period[outcome].as_i64().unwrap()).sum::<i64>();
    assert_eq!(["approved", "asked", "denied"].map(total), [2, 3, 1]);
    assert_eq!(
        stats["most_asked"][0],
        json!({"tool": "deploy", "summary": "a_b", "code": "never_auto", "count": 2})
    );
    assert_eq!(
        serde_json::from_str::<Value>(&site.run(&["log", "--stats", "--json"])).unwrap(),
        stats
    );
}

fn the_service_deletes_its_own_old_records_and_none_of_a_hooks(site: Site) {
    let server = site.serve();
    for tool in ["change", "wipe", "look"] {
        server.operator().decide(&call(tool));
    }
    drop(server);
    site.execute("UPDATE records SET id = '00' || id WHERE tool <> 'look'");
    site.execute("UPDATE records SET door = 'claude-code' WHERE tool = 'change'");
    let server = site.serve();
    eventually("the old record is gone", || server.operator().records("tool=wipe").is_empty());
    assert_eq!(server.operator().records("").len(), 2);
}

fn a_store_from_a_newer_release_is_refused(site: Site) {
    drop(site.serve());
    site.execute(if site.postgres.is_some() {
        "INSERT INTO migrations VALUES (99)"
    } else {
        "PRAGMA user_version = 99"
    });
    let output = site.toolgate().arg("log").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("version 99")
            && output.status.code() == Some(2)
    );
}

on_both_databases!(
    a_record_holds_all_but_the_secrets,
    the_log_is_searched_paged_and_counted,
    the_service_deletes_its_own_old_records_and_none_of_a_hooks,
    a_store_from_a_newer_release_is_refused,
);

#[test]
fn a_request_with_half_a_surrogate_pair_keeps_its_summary_and_loses_its_secrets() {
    let site = Site::sqlite();
    let server = site.serve();
    let key = format!("ghp_{}", "aB3".repeat(12));
    let params = format!(r#"{{"path": "a.txt", "content": "\ud83d\n{key}\nTOKEN=\"hunter2\""}}"#);
    let request = format!(r#"{{"tool_call": {{"tool_id": "look", "params": {params}}}}}"#);
    server.operator().send("POST", "/v1/decide", request);
    let line = site.run(&["log", "--json"]);
    let record: Value = serde_json::from_str(&line).unwrap();
    assert_eq!([&record["tool"], &record["summary"]], ["look", "a.txt"]);
    assert!(!line.contains(&key) && !line.contains("hunter2"), "{line}");
}

#[test]
fn a_long_string_is_cut_unless_a_person_must_read_it() {
    let site = Site::sqlite();
    let server = site.serve_with(&["--policy", &site.file("policy.toml", POLICY)]);
    let client = server.operator();
    for (tool, is_cut) in [("look", true), ("deploy", false)] {
        client.decide(&call_with(
            tool,
            json!({"content": format!("{} the end", "x".repeat(50_000))}),
        ));
        let record =
            client.get(&format!("/v1/audit/{}", text(&client.records("")[0]["id"]))).expect(200);
        assert_eq!(
            (record["masked"] == true, text(&record["request"]).contains("the end")),
            (is_cut, !is_cut)
        );
    }
}

#[test]
fn a_long_write_ahead_log_is_moved_into_the_file() {
    let site = Site::sqlite();
    let server = site.serve();
    for turn in 0..9 {
        server
            .operator()
            .ask(&call_with("deploy", json!({"content": " ".repeat(4_000_000 + turn)})));
    }
    eventually("the file has grown", || {
        site.path("data/store.db").metadata().unwrap().len() > 30_000_000
    });
}
