//! Starting, deciding and listing tools.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{OPERATOR_KEY, Server, Site, call, call_with, text};
use crate::support::model_server::{ModelServer, Reply};
use crate::support::repository;

#[test]
fn with_no_set_up_it_leaves_a_key_in_a_file_once() {
    let site = Site::sqlite();
    let first = Server::start(&mut site.toolgate());
    let key = first.first_key.clone().unwrap();
    let file = site.path("config/service-keys/operator.key").metadata().unwrap();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o077, 0);
    let example = std::fs::read(repository().join("examples/merge-request.json")).unwrap();
    let decision = first
        .client(&key)
        .send("POST", "/v1/decide", example)
        .expect_deny(200, "model_unavailable");
    assert_eq!(decision["request_id"], "apr_v4_004");
    assert_eq!(first.client("").get("/healthz").expect(200)["status"], "ok");
    drop(first);

    let second = Server::start(&mut site.toolgate());
    assert_eq!(second.first_key, None);
    assert_eq!(second.client(&key).records("").len(), 1);
    for file in ["store.db", "store.db-wal"] {
        let stored = std::fs::read(site.path("data").join(file)).unwrap();
        assert!(!String::from_utf8_lossy(&stored).contains(&key));
    }
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let site = Site::sqlite();
    let broken = site.file("broken.toml", "max_auto_risk = 'huge'");
    for (flags, cause) in [
        (["--policy", &broken], "broken.toml:1"),
        (["--database", &broken], "not a database"),
        (["--database", "mysql://user:hunter2@127.0.0.1/x"], "postgres://"),
        (["--listen", "127.0.0.1"], "cannot listen"),
    ] {
        let output = site
            .toolgate()
            .env("TOOLGATE_LISTEN", "127.0.0.1:0")
            .arg("serve")
            .args(flags)
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    }
}

#[test]
fn it_decides_as_the_command_line_does() {
    let (site, model) = (Site::sqlite(), ModelServer::start([Reply::verdict("approve")]));
    let policy = site.file("policy.toml", crate::harness::POLICY);
    let flags = ["--policy", &policy, "--model-url", &model.url];
    let server = site.serve_with(&flags);
    let comparable = |mut decision: Value| {
        decision
            .as_object_mut()
            .unwrap()
            .retain(|field, _| field != "decision_id" && field != "approval");
        decision
    };
    for (tool, code) in [
        ("look", "no_approval_needed"),
        ("wipe", "hard_deny"),
        ("deploy", "never_auto"),
        ("change", "model_approved"),
    ] {
        let served = server.operator().decide(&call(tool));
        assert_eq!(
            (text(&served["code"]), served.get("approval").is_some()),
            (code.into(), tool == "deploy")
        );
        let request = site.file("request.json", &call(tool).to_string());
        let printed =
            site.toolgate().args(["decide", &request]).args(flags).output().unwrap().stdout;
        assert_eq!(comparable(served), comparable(serde_json::from_slice(&printed).unwrap()));
    }
    // The flags' judge is the default tenant's alone.
    assert_eq!(
        server.tenant("other", json!({})).decide(&call("change"))["code"],
        "model_unavailable"
    );
}

fn bad_input_is_denied_and_recorded(site: Site) {
    let server = site.serve();
    let client = server.operator();
    let bodies: [&[u8]; 5] =
        [b"", b"{", b"\xff\xfe", b"{\"a\": \"\0\"}", br#"{"tool_call": {"tool_id": "a\u0000"}}"#];
    for body in bodies {
        client.send("POST", "/v1/decide", body).expect_deny(400, "invalid_request");
    }
    let huge = call_with("look", json!({"text": "x".repeat(5 << 20)}));
    assert!(
        text(&client.post("/v1/decide", &huge).expect_deny(413, "invalid_request")["reason"])
            .contains("4194304")
    );
    assert_eq!(client.records("code=invalid_request").len(), 6);

    for query in ["wait=soon", "wait=601", "aproval=1"] {
        client
            .post(&format!("/v1/decide?{query}"), &call("look"))
            .expect_deny(400, "invalid_request");
    }
    let saved_on_windows = format!("\u{feff}{:#}\r\n", call("look"));
    assert_eq!(
        client.send("POST", "/v1/decide", saved_on_windows).expect(200)["decision"],
        "approve"
    );
}

on_both_databases!(bad_input_is_denied_and_recorded);

#[test]
fn a_tenants_judge_gets_the_key_that_its_settings_name() {
    let (site, model) = (Site::sqlite(), ModelServer::start([Reply::verdict("deny")]));
    let variables = [
        ("TOOLGATE_API_KEY", OPERATOR_KEY),
        ("ACME_KEY", "acme-secret"),
        ("TOOLGATE_MODEL_API_KEY", "ours"),
    ];
    let server = Server::start(site.toolgate().envs(variables));
    let settings = |variable| json!({"model": {"url": model.url, "name": "small", "api_key_variable": variable}});
    assert_eq!(
        server.tenant("acme", settings(json!("ACME_KEY"))).decide(&call("change"))["code"],
        "model_denied"
    );
    server.tenant("keyless", settings(Value::Null)).decide(&call("change"));
    let received = model.received();
    assert!(
        received[0].head.contains("Bearer acme-secret") && !received[1].head.contains("Bearer")
    );
    assert_eq!(received[0].json()["model"], "small");

    server.operator().put("/v1/tenants/acme", &settings(json!("UNSET"))).expect(422);
    server.operator().put("/v1/tenants/acme", &json!({"model": {"url": "file:///x"}})).expect(422);
    server
        .operator()
        .put("/v1/tenants/acme", &json!({"limits": {"request_per_second": 1}}))
        .expect(400);
    server.operator().put("/v1/tenants/Bad%22Id", &json!({})).expect(400);
}

#[test]
fn it_lists_the_tools_of_its_manifest() {
    let site = Site::sqlite();
    let tool = json!({"name": "note.write", "capabilityScope": ["notes"], "status": "available"});
    let server = site.serve_with(&[
        "--manifest",
        &site.file("tools.json", &json!({"tools": [tool]}).to_string()),
    ]);
    let enabled = |caller: &str| {
        server.operator().send("POST", "/v1/tools", caller).expect(200)["tools"][0]["enabled"]
            .clone()
    };
    assert_eq!([enabled(""), enabled(r#"{"capability_scope": ["notes"]}"#)], [false, true]);
    assert!(
        text(&server.operator().post("/v1/tools", &json!({"cwdd": "/"})).expect(400)["error"])
            .contains("cwdd")
    );
}

#[test]
fn metrics_count_decisions_and_few_gates_stay_loaded() {
    let site = Site::sqlite();
    let server = Server::start(
        site.toolgate().env("TOOLGATE_API_KEY", OPERATOR_KEY).env("TOOLGATE_LOADED_TENANTS", "2"),
    );
    let tenants = ["a", "b", "c"].map(|id| server.tenant(id, json!({})));
    for tenant in tenants.iter().chain(&tenants) {
        assert_eq!(tenant.decide(&call("wipe"))["code"], "hard_deny");
    }
    let metrics = server.operator().get("/metrics").text;
    for line in
        ["toolgate_decisions_total{tenant=\"b\",outcome=\"denied\"} 2", "toolgate_loaded_tenants 2"]
    {
        assert!(metrics.lines().any(|own| own == line), "{metrics}");
    }
}

#[test]
fn the_openapi_document_is_whole_and_matches_the_manual() {
    let site = Site::sqlite();
    let reply = site.serve().client("").get("/openapi.json");
    let document = reply.expect(200);
    for reference in
        reply.text.split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next())
    {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
    assert!(document.pointer("/components/schemas/Decision/properties/call_digest").is_some());
    let manual = std::fs::read_to_string(repository().join("docs/reference/service.md")).unwrap();
    for (method, path) in crate::access::routes(&document) {
        assert!(manual.contains(&format!("`{method} {path}")), "{method} {path}");
    }
}

#[test]
fn told_to_stop_it_answers_those_who_wait() {
    let site = Site::sqlite();
    let mut server = site.serve();
    let client = server.operator();
    let waiting = std::thread::spawn(move || client.post("/v1/decide?wait=170", &call("deploy")));
    server.operator().next_question();
    assert!(
        Command::new("sh")
            .args(["-c", "kill $0", &server.process.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    waiting.join().unwrap().expect_deny(200, "never_auto");
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_refusal_leaves_the_connection_usable() {
    let site = Site::sqlite();
    let server = site.serve();
    let stranger = server.client("wrong");
    for size in [10, 2 << 20].repeat(10) {
        stranger.send("POST", "/v1/decide", "x".repeat(size)).expect_deny(401, "unauthorized");
    }
}

#[test]
fn a_tenant_can_have_its_own_component() {
    let (usual, own) = ("changes nothing and", "CHANGES NOTHING AND");
    let mut component = toolgate::COMPONENT.to_vec();
    let at = component.windows(usual.len()).position(|bytes| bytes == usual.as_bytes()).unwrap();
    component[at..at + own.len()].copy_from_slice(own.as_bytes());
    for site in [Site::sqlite(), Site::postgres()] {
        let server = site.serve();
        let key = server.tenant("acme", json!({})).key;
        let change = |server: &Server, method, body: &[u8]| {
            server.operator().send(method, "/v1/tenants/acme/component", body)
        };
        let is_own = |server: &Server, key: &str| {
            text(&server.client(key).decide(&call("look"))["reason"]).contains(own)
        };
        for unfit in [b"text".to_vec(), wat::parse_str("(component)").unwrap()] {
            change(&server, "PUT", &unfit).expect(422);
        }
        assert!(!is_own(&server, &key));
        assert!(change(&server, "PUT", &component).expect(200)["component"].is_string());
        drop(server);

        let server = site.serve();
        assert_eq!([is_own(&server, &key), is_own(&server, OPERATOR_KEY)], [true, false]);
        change(&server, "DELETE", &[]).expect(200);
        assert!(!is_own(&server, &key));
    }
}
