//! Changing a policy while the service runs.

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use crate::harness::{POLICY, Server, Site, call, race, text};

const NO_LOOKING: &str = "disabled_tools = ['look']";

fn a_policy_is_checked_versioned_and_live(site: Site) {
    let server = site.serve();
    let admin = server.operator().new_key("admin");
    let code = || text(&admin.decide(&call("look"))["code"]);
    assert_eq!(code(), "no_approval_needed");

    assert_eq!(admin.put_policy("\nmax_auto_rsk = 'low'").expect(422)["problems"][0]["line"], 2);
    admin.put_policy("").expect(400);
    assert!(admin.send("PUT", "/v1/policy", NO_LOOKING).text.contains("application/toml"));
    admin
        .put("/v1/policy", &json!({"sources": [{"kind": "limits", "name": "x", "text": "{}"}]}))
        .expect(422);
    assert_eq!(code(), "no_approval_needed");

    assert_eq!(admin.put_policy(&format!("\u{feff}{NO_LOOKING}\r\n")).expect(200)["version"], 1);
    assert_eq!(code(), "tool_disabled");
    assert_eq!(admin.get("/v1/policy").headers["etag"], "\"1\"");

    let first = admin.get("/v1/policy?version=0").expect(200);
    assert_eq!(first["sources"][0]["text"], POLICY);
    admin.with_header("If-Match", "\"0\"").put("/v1/policy", &first).expect(412);
    admin.with_header("If-Match", "\"1\"").put("/v1/policy", &first).expect(200);
    assert_eq!(code(), "no_approval_needed");
    let versions: Vec<_> =
        admin.records("").iter().map(|record| record["policy_version"].clone()).collect();
    assert_eq!(versions, [2, 1, 0, 0]);
    admin.get("/v1/policy?version=3").expect(404);
}

fn racing_puts_lose_no_version(site: Site) {
    let server = site.serve();
    let mut versions =
        race(4, |_| server.operator().put_policy(POLICY).expect(200)["version"].as_i64().unwrap());
    versions.sort_unstable();
    assert_eq!(versions, [1, 2, 3, 4]);
    let mut statuses =
        race(4, |_| server.operator().with_header("If-Match", "\"4\"").put_policy(POLICY).status);
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 412, 412, 412]);
}

on_both_databases!(a_policy_is_checked_versioned_and_live, racing_puts_lose_no_version);

#[test]
fn a_put_outlasts_a_restart_but_not_a_changed_file() {
    let site = Site::sqlite();
    let code = |server: Server| text(&server.operator().decide(&call("look"))["code"]);
    site.serve().operator().put_policy(NO_LOOKING).expect(200);
    assert_eq!(code(site.serve()), "tool_disabled");
    assert_eq!(code(site.serve_with(&[])), "tool_disabled");
    assert_eq!(
        code(site.serve_with(&["--policy", &site.file("new.toml", "never_auto = 'look'")])),
        "never_auto"
    );
}

#[test]
fn a_policy_that_is_put_while_the_judge_thinks_counts() {
    let site = Site::sqlite();
    let server = site.serve();
    for (id, policy, code) in [
        ("denying", POLICY.replace("tools = \"wipe\"", "tools = \"change\""), "hard_deny"),
        ("noting", format!("notes = 'Be careful with the data.'{POLICY}"), "model_unavailable"),
    ] {
        let model = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", model.local_addr().unwrap());
        let admin = server.tenant(id, json!({"model": {"url": url}}));
        let caller = admin.clone();
        let waiting = std::thread::spawn(move || caller.decide(&call("change")));
        let (mut thinking, _) = model.accept().unwrap();
        admin.put_policy(&policy).expect(200);
        let verdict = json!({"reason": "Fine.", "decision": "approve"}).to_string();
        let body = json!({"choices": [{"message": {"content": verdict}, "finish_reason": "stop"}]})
            .to_string();
        write!(thinking, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        assert_eq!(waiting.join().unwrap()["code"], code);
        let record =
            admin.get(&format!("/v1/audit/{}", text(&admin.records("")[0]["id"]))).expect(200);
        assert_eq!(record["model_reply"], verdict);
    }
}
