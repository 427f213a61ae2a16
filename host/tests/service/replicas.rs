//! Two services on one PostgreSQL.

use std::sync::Arc;

use serde_json::json;

use crate::harness::{OPERATOR_KEY, POLICY, Site, call, eventually, race, text};
use crate::postgres::Postgres;

#[test]
fn ask_on_one_and_answer_on_the_other() {
    let site = Site::postgres();
    let policy = site.file("policy.toml", POLICY);
    // They also race to migrate the empty database.
    let replicas = race(2, |_| site.serve_with(&["--policy", &policy]));
    let runtime = replicas[0].client(&replicas[1].operator().new_key("runtime").key);
    let waiting = std::thread::spawn(move || {
        runtime.post("/v1/decide?wait=170", &call("deploy")).expect(200)
    });
    let person = replicas[1].operator();
    person.answer(&person.next_question(), "approve").expect(200);
    assert_eq!(waiting.join().unwrap()["code"], "human_approved");

    let id = person.ask(&call("deploy"));
    let on = |index: usize| replicas[index % 2].operator();
    let answers = race(6, |index| on(index).answer(&id, "approve").status);
    assert_eq!(answers.iter().filter(|status| **status == 200).count(), 1);
    let uses = race(6, |index| on(index).use_approval(&id, &call("deploy")).expect(200));
    assert_eq!(uses.iter().filter(|decision| decision["decision"] == "approve").count(), 1);
    assert_eq!(on(0).records(""), on(1).records(""));
}

#[test]
fn a_confirmed_change_is_in_force_on_the_other() {
    let site = Site::postgres();
    let (one, other) = (site.serve(), site.serve());
    let admin = one.tenant("acme", json!({}));
    let key = admin.post("/v1/keys", &json!({"role": "runtime"})).expect(201);
    let runtime = other.client(&text(&key["secret"]));
    for (policy, code) in
        [(POLICY, "no_approval_needed"), ("disabled_tools = 'look'", "tool_disabled")].repeat(2)
    {
        admin.put_policy(policy).expect(200);
        assert_eq!(runtime.decide(&call("look"))["code"], code);
    }
    one.operator().put("/v1/tenants/acme", &json!({"limits": {"request_bytes": 10}})).expect(200);
    runtime.post("/v1/decide", &call("look")).expect_deny(413, "invalid_request");
    admin.send("DELETE", &format!("/v1/keys/{}", text(&key["id"])), "").expect(204);
    runtime.post("/v1/decide", &call("look")).expect_deny(401, "unauthorized");
}

#[test]
fn without_its_database_a_replica_approves_nothing_and_then_recovers() {
    let database = Arc::new(Postgres::own());
    let site = Site::on(database.clone());
    let server = site.serve();
    let client = server.client(OPERATOR_KEY);
    assert_eq!(client.decide(&call("look"))["decision"], "approve");
    database.crash();
    client.post("/v1/decide", &call("look")).expect_deny(503, "internal_error");
    eventually("it is unhealthy", || client.get("/healthz").status == 503);
    database.start();
    eventually("it approves again", || {
        client.post("/v1/decide", &call("look")).json()["decision"] == "approve"
    });
    assert_eq!(client.records("").len(), 2);
}
