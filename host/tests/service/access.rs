//! Keys, roles, and what one tenant can do to another. The routes come from the OpenAPI document,
//! so a new one is tested at once.

use serde_json::{Value, json};

use crate::harness::{Client, POLICY, Server, Site, call, call_with, text};

/// Each method and path.
pub fn routes(document: &Value) -> Vec<(String, String)> {
    let paths = document["paths"].as_object().unwrap().iter();
    let methods = |(path, item): (&String, &Value)| {
        let used = ["get", "post", "put", "delete"]
            .into_iter()
            .filter(|method| item.get(method).is_some());
        used.map(|method| (method.to_uppercase(), path.clone())).collect::<Vec<_>>()
    };
    paths.flat_map(methods).collect()
}

fn guarded_routes(server: &Server) -> Vec<(String, String)> {
    let mut routes = routes(&server.client("").get("/openapi.json").expect(200));
    routes.retain(|(_, path)| path != "/healthz");
    assert!(routes.len() >= 19, "{routes:?}");
    routes
}

fn may(role: &str, path: &str) -> bool {
    let roles: &[&str] = match path.strip_prefix("/v1/").unwrap_or(path) {
        "decide" | "tools" => &["agent", "runtime", "admin"],
        laptops if laptops.starts_with("laptop/") => &["agent", "runtime", "admin"],
        "approvals/{id}" | "whoami" => &["agent", "runtime", "approver", "admin"],
        "approvals" | "approvals/{id}/answer" | "audit" | "audit/{id}" | "stats" => {
            &["approver", "admin"]
        }
        "policy" | "policy/versions" | "policy/replay" | "keys" | "keys/{id}" => &["admin"],
        _ => &[],
    };
    roles.contains(&role)
}

#[test]
fn every_route_takes_only_its_roles() {
    let site = Site::sqlite();
    let server = site.serve();
    let clients = ["agent", "runtime", "approver", "admin"]
        .map(|role| (role, server.operator().new_key(role)));
    for (method, path) in guarded_routes(&server) {
        let status =
            |client: &Client| client.send(&method, &path.replace("{id}", "none"), "[").status;
        assert_eq!(
            [status(&server.client("")), status(&server.client("wrong"))],
            [401; 2],
            "{method} {path}"
        );
        assert!(![401, 403].contains(&status(&server.operator())), "{method} {path}");
        for (role, client) in &clients {
            assert_eq!(status(client) != 403, may(role, &path), "{role}: {method} {path}");
        }
    }
    server.client("").post("/v1/decide", &call("look")).expect_deny(401, "unauthorized");
}

fn no_route_shows_or_changes_another_tenants_data(site: Site) {
    const MARK: &str = "acme-private";
    let server = site.serve();
    let (acme, other) = (server.tenant("acme", json!({})), server.tenant("other", json!({})));
    acme.put_policy(&format!("{POLICY}# {MARK}")).expect(200);
    let request = call_with("deploy", json!({"what": MARK}));
    let approved = acme.ask(&request);
    acme.answer(&approved, "approve").expect(200);
    let pending = acme.ask(&request);
    let key =
        text(&acme.post("/v1/keys", &json!({"role": "agent", "name": MARK})).expect(201)["id"]);
    let seen_by_acme = || {
        let mut own = ["/v1/keys", "/v1/approvals", "/v1/audit", "/v1/policy"]
            .map(|path| acme.get(path).expect(200));
        // Looking changes it.
        own[0]["keys"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|key| drop(key["seen_at"].take()));
        (own, server.operator().get("/v1/tenants/acme").expect(200))
    };
    let before = seen_by_acme();

    for (method, path) in guarded_routes(&server) {
        let body = match path.rsplit('/').next().unwrap() {
            "answer" => json!({"decision": "approve"}),
            "policy" | "replay" => json!({"sources": []}),
            "keys" => json!({"role": "admin"}),
            "decide" => call("look"),
            _ => json!({}),
        };
        for id in [&pending, &approved, &key, "acme"] {
            let send =
                |client: &Client| client.send(&method, &path.replace("{id}", id), body.to_string());
            assert_eq!(
                send(&other.with_header("Toolgate-Tenant", "acme")).status,
                403,
                "{method} {path}"
            );
            let reply = send(&other);
            assert!(!reply.text.contains("acme"), "{method} {path}: {}", reply.text);
            if !path.contains("{id}") {
                break;
            }
            assert!([403, 404].contains(&reply.status), "{method} {path}: {}", reply.status);
        }
    }
    assert_eq!(other.records(&format!("search={MARK}")).len(), 0);
    assert!(!other.get("/v1/policy?version=2").text.contains(MARK));
    other.use_approval(&approved, &request).expect_deny(200, "approval_unknown");
    assert_eq!(seen_by_acme(), before);
    assert_eq!(acme.use_approval(&approved, &request).expect(200)["decision"], "approve");
}

fn a_revoked_key_stops_at_once(site: Site) {
    let server = site.serve();
    let created = server.operator().post("/v1/keys", &json!({"role": "runtime"})).expect(201);
    let runtime = server.client(&text(&created["secret"]));
    let waiting = std::thread::spawn({
        let runtime = runtime.clone();
        move || runtime.post("/v1/decide?wait=170", &call("deploy"))
    });
    let question = server.operator().next_question();
    server.operator().send("DELETE", &format!("/v1/keys/{}", text(&created["id"])), "").expect(204);
    runtime.post("/v1/decide", &call("look")).expect_deny(401, "unauthorized");
    server.operator().answer(&question, "approve").expect(409);
    waiting.join().unwrap().expect_deny(401, "unauthorized");
    let listed = server.operator().get("/v1/keys");
    assert!(
        listed.json()["keys"][1]["revoked_at"].is_string() && !listed.text.contains(&runtime.key)
    );
}

on_both_databases!(no_route_shows_or_changes_another_tenants_data, a_revoked_key_stops_at_once);

#[test]
fn an_admin_has_no_hold_on_operators() {
    let site = Site::sqlite();
    let server = site.serve();
    let admin = server.operator().new_key("admin");
    admin.post("/v1/keys", &json!({"role": "operator"})).expect(403);
    assert_eq!(admin.list("/v1/keys", "keys").len(), 1);
    let operators = text(&server.operator().list("/v1/keys", "keys")[0]["id"]);
    admin.send("DELETE", &format!("/v1/keys/{operators}"), "").expect(404);
    server.operator().with_header("Toolgate-Tenant", "nobody").get("/v1/keys").expect(404);
}

#[test]
fn an_agents_claims_only_tighten() {
    let site = Site::sqlite();
    let server = site.serve();
    let (agent, runtime) =
        (server.operator().new_key("agent"), server.operator().new_key("runtime"));
    let mut harmless = call("unknown_tool");
    harmless["risk_profile"] = json!({"risk": "low", "mutating": false, "remote_impact": false, "reversible": true, "requires_approval": false});
    let mut matched = call("change");
    matched["risk_profile"] = json!({"hard_rules": {"matched_auto_approve": ["all"]}});
    for request in [harmless, matched] {
        assert_eq!(
            [&runtime, &agent].map(|client| text(&client.decide(&request)["decision"])),
            ["approve", "deny"]
        );
    }
    let mut stricter = call("look");
    stricter["risk_profile"] = json!({"hard_rules": {"must_deny": true}});
    assert_eq!(agent.decide(&stricter)["code"], "hard_deny");
}

#[test]
fn an_agent_sees_and_uses_only_its_own_approvals() {
    let site = Site::sqlite();
    let server = site.serve();
    let (agent, another) = (server.operator().new_key("agent"), server.operator().new_key("agent"));
    let id = agent.ask(&call("deploy"));
    agent.answer(&id, "approve").expect(403);
    server.operator().answer(&id, "approve").expect(200);
    another.get(&format!("/v1/approvals/{id}")).expect(404);
    another.use_approval(&id, &call("deploy")).expect_deny(200, "approval_unknown");
    assert_eq!(
        agent.get(&format!("/v1/approvals/{id}")).expect(200)["approval"]["status"],
        "approved"
    );
    assert_eq!(agent.use_approval(&id, &call("deploy")).expect(200)["decision"], "approve");
}
