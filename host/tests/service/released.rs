//! What users stored with a release opens whole. The files in `tests/released` are never edited.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toolgate::{Gate, ModelClient};

use crate::harness::{OPERATOR_KEY, Server, Site, call, call_with};
use crate::support::{SANDBOX, gate, repository, source};

fn file(name: &str) -> PathBuf {
    repository().join("tests/released").join(name)
}

pub fn stored(name: &str) -> String {
    fs::read_to_string(file(name)).unwrap()
}

fn shell(line: &str) -> Value {
    call_with("Bash", json!({"command": line}))
}

/// The dump is SQLite's. Release 0.1.0 made the same tables in PostgreSQL, but for these differences.
fn for_postgres(dump: &str) -> String {
    let tables = dump.split("PRAGMA").next().unwrap().replace("component BLOB", "component BYTEA");
    let tables =
        tables.replace("id TEXT NOT NULL,\n    at ", "id TEXT COLLATE \"C\" NOT NULL,\n    at ");
    tables
        + "CREATE TABLE migrations (version BIGINT PRIMARY KEY); INSERT INTO migrations VALUES (1)"
}

pub fn load_first_store(site: &Site) {
    fs::create_dir(site.path("data")).unwrap();
    let dump = stored("0.1.0/store.sql");
    site.execute(&if site.postgres.is_some() { for_postgres(&dump) } else { dump });
}

fn a_store_keeps_its_tenants_keys_policies_and_records(site: Site) {
    load_first_store(&site);
    let settings = [("TOOLGATE_API_KEY", OPERATOR_KEY), ("TOOLGATE_RETENTION_DAYS", "20000")];
    let server = Server::start(site.toolgate().envs(settings));
    let tenant = server.operator().get("/v1/tenants/team").expect(200);
    assert_eq!(tenant["limits"]["requests_per_second"], 100);

    let admin = server.client("the-teams-key");
    let records = admin.records("");
    let outcomes: Vec<_> = records.iter().map(|record| &record["outcome"]).collect();
    assert_eq!(outcomes, ["asked", "denied", "approved"]);
    let objections = |index: usize| records[index]["decision"]["objections"].as_array().unwrap();
    assert_eq!(objections(0)[0]["message"], records[0]["decision"]["reason"]);
    assert!(objections(2).is_empty());
    assert_eq!(records[0]["approval"]["comment"], "Not today.");
    let found = ["search=off+limits", "outcome=denied"].map(|query| admin.records(query).len());
    assert_eq!(found, [1, 2]);
    assert_eq!(
        admin.get("/v1/policy").expect(200)["sources"][0]["text"],
        stored("0.1.0/policy.toml")
    );

    let again = admin.decide(&call_with("deploy", json!({})));
    assert_eq!(again["code"], "never_auto");
    assert_eq!(again["call_digest"], records[0]["decision"]["call_digest"]);
}

fn a_backup_of_0_2_0_keeps_its_webhook_answers_and_laptops_records(site: Site) {
    // SQLite makes side files beside a file that it opens.
    let backup = site.path("backup.db");
    fs::copy(file("0.2.0/backup.db"), &backup).unwrap();
    site.run(&["restore", backup.to_str().unwrap(), "--keep-keys"]);
    let settings = [("TOOLGATE_API_KEY", OPERATOR_KEY), ("TOOLGATE_RETENTION_DAYS", "20000")];
    let server = Server::start(site.toolgate().envs(settings));
    let tenant = server.operator().get("/v1/tenants/team").expect(200);
    assert_eq!(tenant["limits"]["offline_hours"], 2);
    assert_eq!(tenant["webhook"]["format"], "slack");

    let admin = server.client("the-teams-key");
    assert_eq!(
        admin.get("/v1/policy").expect(200)["sources"][0]["text"],
        stored("0.2.0/policy.toml")
    );
    let records = admin.records("");
    let outcomes: Vec<_> = records.iter().map(|record| &record["outcome"]).collect();
    assert_eq!(outcomes, ["approved", "denied", "asked", "denied", "approved"]);
    assert_eq!([&records[0]["door"], &records[0]["key_name"]], ["claude-code", "laptop 7"]);
    assert_eq!(records[1]["question_id"], records[2]["id"]);
    assert_eq!(records[2]["approval"]["comment"], "Not today.");
    assert_eq!(admin.records("search=PUBLISH").len(), 2);
    assert!(records[0]["project"].is_string());
}

fn a_backup_of_0_3_0_keeps_its_keys_ends_and_who_asked_for_what(site: Site) {
    let backup = site.path("backup.db");
    fs::copy(file("0.3.0/backup.db"), &backup).unwrap();
    site.run(&["restore", backup.to_str().unwrap(), "--keep-keys"]);
    let settings = [("TOOLGATE_API_KEY", OPERATOR_KEY), ("TOOLGATE_RETENTION_DAYS", "20000")];
    let server = Server::start(site.toolgate().envs(settings));
    let team = server.operator().with_header("Toolgate-Tenant", "team");
    assert_eq!(
        team.get("/v1/policy").expect(200)["sources"][0]["text"],
        stored("0.3.0/policy.toml")
    );
    let key = &team.get("/v1/keys").expect(200)["keys"][0];
    assert!(key["name"] == "billing" && key["expires_at"].is_string(), "{key}");
    let records = team.records("project=shop&task=complaints&asker=billing");
    let outcomes: Vec<_> = records.iter().map(|record| &record["outcome"]).collect();
    assert_eq!(outcomes, ["asked", "approved"]);
    assert_eq!(records[0]["approval"]["comment"], "Too much.");
}

on_both_databases!(
    a_backup_of_0_3_0_keeps_its_keys_ends_and_who_asked_for_what,
    a_store_keeps_its_tenants_keys_policies_and_records,
    a_backup_of_0_2_0_keeps_its_webhook_answers_and_laptops_records,
);

/// Each case names a stored policy file of the release, a request, and the code that it must get.
fn decides_as_it_did<const N: usize>(release: &str, cases: [(&str, Value, &str); N]) {
    for (file, request, code) in cases {
        let texts = ["extends = 'coding'".into(), stored(&format!("{release}/{file}.toml"))];
        let gate = Gate::load(&SANDBOX, texts.map(|text| source("policy", &text)).into()).unwrap();
        assert_eq!(gate.decide(&request.to_string(), None::<ModelClient>).code, code, "{request}");
    }
}

#[test]
fn the_policy_notes_and_allowed_rules_of_0_3_0_decide_as_they_did() {
    let mail = |to| call_with("send_email", json!({"to": to, "body": "Hello."}));
    decides_as_it_did(
        "0.3.0",
        [
            ("policy", call_with("refund", json!({"amount": 100})), "auto_approved"),
            ("policy", call_with("refund", json!({"amount": 101})), "never_auto"),
            ("policy", mail("kim@example.com"), "auto_approved"),
            ("policy", mail("ceo@example.com"), "never_auto"),
            ("policy", call_with("query", json!({"text": "select 1"})), "auto_approved"),
            ("policy", shell("touch db/schema.sql"), "hard_deny"),
            ("policy", shell("touch db/README.md"), "auto_approved"),
            ("notes", shell("git push origin main"), "hard_deny"),
            ("notes", shell("git merge topic"), "never_auto"),
            ("notes", shell("make check && git commit -m done"), "auto_approved"),
            ("allowed", shell("trackr show 12"), "auto_approved"),
            ("allowed", shell("docker compose up -d"), "auto_approved"),
        ],
    );
}

#[test]
fn the_policy_notes_and_allowed_rules_of_0_2_0_decide_as_they_did() {
    decides_as_it_did(
        "0.2.0",
        [
            ("policy", shell("cat /srv/handbook/a.md"), "no_approval_needed"),
            ("policy", shell("touch /srv/handbook/a.md"), "out_of_scope"),
            ("policy", shell("touch /tmp/a"), "out_of_scope"),
            ("policy", shell("gh pr view 1"), "auto_approved"),
            ("policy", shell("npm run migrate up"), "never_auto"),
            ("policy", shell("git commit -m done"), "hard_deny"),
            ("policy", call_with("list_files", json!({"folder": ".env"})), "no_approval_needed"),
            ("notes", shell("git push"), "hard_deny"),
            ("notes", shell("git commit -m done"), "hard_deny"),
            ("allowed", shell("trackr list -n 5"), "auto_approved"),
            ("allowed", shell("curl https://docs.rs/a"), "auto_approved"),
        ],
    );
}

#[test]
fn the_policy_and_notes_of_0_1_0_decide_as_they_did() {
    let look = |file| call_with("look", json!({"file": file}));
    let (policy, notes) = (gate(&stored("0.1.0/policy.toml")), stored("0.1.0/notes.toml"));
    for (request, code) in [
        (look("docs/a.md"), "no_approval_needed"),
        (look("src/sample.token"), "no_approval_needed"),
        (look("src/real.token"), "never_auto"),
        (look("README.md"), "out_of_scope"),
        (call("drop_table"), "tool_disabled"),
        (call_with("query", json!({"table": "prod_users"})), "hard_deny"),
        (call_with("WebFetch", json!({"url": "https://a.example.com/x"})), "never_auto"),
        (shell("npm ci"), "auto_approved"),
        (shell("git commit -m done"), "model_unavailable"),
    ] {
        assert_eq!(
            policy.decide(&request.to_string(), None::<ModelClient>).code,
            code,
            "{request}"
        );
    }
    let prompt = gate(&notes).prompt(&call("git_push").to_string()).unwrap();
    assert!(prompt.messages[1].content.contains("don't push today"));
}

#[test]
fn a_tenants_released_component_stays_stored_but_decides_nothing() {
    let site = Site::sqlite();
    let server = site.serve();
    let key = server.tenant("acme", json!({})).key;
    let path = "/v1/tenants/acme/component";
    for release in ["0.1.0", "0.2.0"] {
        let component = fs::read(file(&format!("{release}/component.wasm"))).unwrap();
        let refusal = server.operator().send("PUT", path, component).expect(422);
        assert!(refusal["error"].as_str().unwrap().contains("Build it again"), "{refusal}");
    }
    drop(server);

    let component = fs::read(file("0.2.0/component.wasm")).unwrap();
    let digest = hex::encode(Sha256::digest(&component));
    let bytes = hex::encode(&component);
    site.execute(&format!(
        "UPDATE tenants SET component = x'{bytes}', component_digest = '{digest}' WHERE id = 'acme'"
    ));
    let log = fs::File::create(site.path("log")).unwrap();
    let server = Server::start(site.toolgate().env("TOOLGATE_API_KEY", OPERATOR_KEY).stderr(log));
    let said = fs::read_to_string(site.path("log")).unwrap();
    assert!(said.contains("the tenant `acme` is refused") && !said.contains("`default`"), "{said}");
    let decide = || server.client(&key).post("/v1/decide", &call("look"));
    let refusal = decide().expect_deny(503, "internal_error");
    assert!(refusal["reason"].as_str().unwrap().contains("Build it again"), "{refusal}");
    let kept =
        format!("SELECT COUNT(*) FROM tenants WHERE length(component) = {}", component.len());
    assert_eq!(site.count(&kept), 1);

    server.operator().send("DELETE", path, []).expect(200);
    decide().expect(200);
}
