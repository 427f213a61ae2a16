//! What the service says on standard error.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::harness::{OPERATOR_KEY, Server, Site, call, eventually};

#[test]
fn it_logs_requests_and_changes_and_never_a_key() {
    let site = Site::sqlite();
    let mut serve = site.toolgate();
    let settings = [
        ("TOOLGATE_LOG_LEVEL", "trace"),
        ("TOOLGATE_LOG_FORMAT", "json"),
        ("TOOLGATE_API_KEY", OPERATOR_KEY),
    ];
    let server =
        Server::start(serve.envs(settings).stderr(File::create(site.path("log")).unwrap()));
    let admin = server.tenant("acme", json!({}));
    let key = &admin.key;
    admin.get(&format!("/v1/audit/{key}?search={key}"));
    admin.get(&format!("/{key}"));
    admin.with_header("Toolgate-Tenant", key).get("/v1/keys").expect(403);
    server.client("tg_a_wrong_key").post("/v1/decide", &call("look")).expect(401);
    admin.answer(&admin.ask(&call("deploy")), "deny").expect(200);

    let log = || fs::read_to_string(site.path("log")).unwrap();
    eventually("the answer is logged", || {
        log().matches("/answer").count() == 2 && log().ends_with('\n')
    });
    let log = log();
    assert!([OPERATOR_KEY, key, "tg_a_wrong_key"].iter().all(|key| !log.contains(key)), "{log}");
    let lines: Vec<Value> =
        log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let has = |message: &str, wanted: fn(&Value) -> bool| {
        lines.iter().any(|line| line["message"] == message && wanted(line))
    };
    assert!(has("policy put in force", |line| line["span"]["tenant"] == "acme"), "{log}");
    assert!(
        has("served", |line| line["status"] == 401 && line["span"]["route"] == "/v1/decide"),
        "{log}"
    );
}

#[test]
fn a_second_start_says_how_to_sign_in() {
    let site = Site::sqlite();
    assert!(Server::start(&mut site.toolgate()).first_key.is_some());
    let _server = Server::start(site.toolgate().stderr(File::create(site.path("log")).unwrap()));
    assert!(fs::read_to_string(site.path("log")).unwrap().contains("TOOLGATE_API_KEY"));
}

#[test]
fn a_hook_says_once_that_it_does_not_write_to_the_named_database() {
    let site = Site::postgres();
    let replies = ["ls", "pwd"].map(|line| {
        serde_json::from_slice::<Value>(&site.hook("PreToolUse", line).stdout).unwrap()
    });
    assert!(replies[0]["systemMessage"].as_str().unwrap().contains("TOOLGATE_DATABASE"));
    assert!(replies[1]["systemMessage"].is_null());
    assert!(
        replies.iter().all(|reply| reply["hookSpecificOutput"]["permissionDecision"] == "allow")
    );
}
