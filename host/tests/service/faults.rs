//! A killed process, a failing store, and tenants that misbehave beside one that does not.

use std::collections::HashSet;
use std::sync::Mutex;

use serde_json::json;

use crate::harness::{Client, Site, call, call_with, eventually, race, text};
use crate::support::model_server::{ModelServer, Reply};

#[track_caller]
fn assert_served(quiet: &Client) {
    assert_eq!(quiet.decide(&call("look"))["decision"], "approve");
}

fn kill_9_under_load_loses_no_answered_decision(site: Site) {
    let answered = Mutex::new(Vec::new());
    for round in 1..=3 {
        let mut server = site.serve();
        let client = server.operator();
        std::thread::scope(|scope| {
            for tool in ["look", "deploy"].repeat(4) {
                let (client, answered) = (&client, &answered);
                scope.spawn(move || {
                    while let Ok(reply) =
                        client.try_send("POST", "/v1/decide", call(tool).to_string().as_bytes())
                    {
                        answered.lock().unwrap().push(text(&reply.expect(200)["decision_id"]));
                    }
                });
            }
            eventually("there is load", || answered.lock().unwrap().len() >= 200 * round);
            server.process.kill().unwrap();
        });
    }
    let log = site.run(&["log", "--json"]);
    let id_of = |line| {
        text(&serde_json::from_str::<serde_json::Value>(line).unwrap()["decision"]["decision_id"])
    };
    let stored: HashSet<_> = log.lines().map(id_of).collect();
    let lost: Vec<_> =
        answered.into_inner().unwrap().into_iter().filter(|id| !stored.contains(id)).collect();
    assert!(lost.is_empty(), "{lost:?}");
}

fn what_cannot_be_stored_is_not_approved(site: Site) {
    let server = site.serve();
    let client = server.operator();
    let id = client.ask(&call("deploy"));
    client.answer(&id, "approve").expect(200);
    let (refuse, mend) = if site.postgres.is_some() {
        (
            "ALTER TABLE records ADD CONSTRAINT broken CHECK (tool = 'none') NOT VALID",
            "ALTER TABLE records DROP CONSTRAINT broken",
        )
    } else {
        (
            "CREATE TRIGGER broken BEFORE INSERT ON records BEGIN SELECT RAISE(ABORT, 'full'); END",
            "DROP TRIGGER broken",
        )
    };
    site.execute(refuse);
    client.post("/v1/decide", &call("look")).expect_deny(503, "internal_error");
    client.use_approval(&id, &call("deploy")).expect_deny(503, "internal_error");
    assert!(client.get("/metrics").text.contains("toolgate_store_failures_total 2"));
    client.get("/healthz").expect(503);
    site.execute(mend);
    client.get("/healthz").expect(200);
    assert_served(&client);
    // The decision was not stored, so the approval was not used up.
    assert_eq!(client.use_approval(&id, &call("deploy")).expect(200)["code"], "human_approved");
    assert_eq!(client.records("").len(), 3);
}

on_both_databases!(
    kill_9_under_load_loses_no_answered_decision,
    what_cannot_be_stored_is_not_approved
);

#[test]
fn a_tenant_whose_guest_spins_is_refused_and_then_throttled() {
    let site = Site::sqlite();
    let server = site.serve();
    let (hostile, quiet) = (server.tenant("hostile", json!({})), server.tenant("quiet", json!({})));
    server
        .operator()
        .put("/v1/tenants/hostile", &json!({"limits": {"guest_time_ms": 500}}))
        .expect(200);
    // Each of these globs is tried at every place in the long name: minutes of work.
    let mut endless = call(&"a".repeat(200_000));
    endless["user_policy"] = json!({"never_auto": vec![format!("*{}b*", "a".repeat(2000)); 200]});
    let mut codes = HashSet::new();
    eventually("it is throttled", || {
        assert_served(&quiet);
        codes.extend(race(4, |_| text(&hostile.post("/v1/decide", &endless).json()["code"])));
        codes.contains("rate_limited")
    });
    assert_eq!(codes, ["internal_error", "rate_limited"].map(String::from).into());
    assert_served(&quiet);
}

#[test]
fn a_hung_model_holds_up_only_its_own_tenant() {
    let (site, model) = (Site::sqlite(), ModelServer::start([Reply::Hang]));
    let server = site.serve();
    let settings = |seconds| json!({"model": {"url": model.url, "timeout_seconds": seconds}, "limits": {"requests_in_flight": 50}});
    let (stuck, quiet) = (server.tenant("stuck", settings(1)), server.tenant("quiet", json!({})));
    stuck.post("/v1/decide", &call("change")).expect_deny(200, "model_unavailable");

    server.operator().put("/v1/tenants/stuck", &settings(600)).expect(200);
    for client in std::iter::repeat_n(stuck.clone(), 50) {
        std::thread::spawn(move || {
            client.try_send("POST", "/v1/decide", call("change").to_string().as_bytes()).is_ok()
        });
    }
    eventually("all of them wait for the model", || model.received().len() == 51);
    stuck.post("/v1/decide", &call("look")).expect_deny(429, "rate_limited");
    assert_served(&quiet);
    // Its people can still reach their inbox.
    assert_eq!(stuck.list("/v1/approvals", "approvals").len(), 1);
}

#[test]
fn a_flood_gets_429_while_others_are_served() {
    let site = Site::sqlite();
    let server = site.serve();
    let (admin, quiet) = (
        server.tenant("loud", json!({"limits": {"requests_per_second": 1}})),
        server.tenant("quiet", json!({})),
    );
    let agent = admin.new_key("agent");
    let replies = race(40, |_| agent.post("/v1/decide", &call("look")));
    let (served, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(served.len() >= 4 && !refused.is_empty(), "{} were served", served.len());
    for reply in &refused {
        reply.expect_deny(429, "rate_limited");
        assert_eq!(reply.headers["retry-after"], "1");
    }
    assert_served(&quiet);
    assert_eq!(admin.records("").len(), served.len());
    let counted = format!("toolgate_throttled_total{{tenant=\"loud\"}} {}", refused.len());
    assert!(server.operator().get("/metrics").text.contains(&counted));
    eventually("it is served again", || agent.post("/v1/decide", &call("look")).status == 200);
}

#[test]
fn a_memory_limit_is_the_tenants_own() {
    let site = Site::sqlite();
    let server = site.serve();
    let small = server.tenant("small", json!({"limits": {"guest_memory_bytes": 4 << 20}}));
    let large = call_with("look", json!({"content": "x".repeat(4_000_000)}));
    small.post("/v1/decide", &large).expect_deny(200, "internal_error");
    assert_served(&small);
    assert_eq!(server.operator().decide(&large)["decision"], "approve");
}

#[test]
fn a_few_huge_requests_are_a_flood_too() {
    let site = Site::sqlite();
    let server = site.serve();
    let tenant = server.tenant("bulky", json!({"limits": {"request_bytes": 1_000_000}}));
    let huge = " ".repeat(999_000) + &call("look").to_string();
    eventually("one is refused", || {
        race(14, |_| tenant.send("POST", "/v1/decide", &huge).status).contains(&429)
    });
}
