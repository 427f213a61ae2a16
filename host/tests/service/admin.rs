//! `toolgate admin`, and deleting a tenant.

use std::process::Output;

use serde_json::{Value, json};

use crate::harness::{OPERATOR_KEY, POLICY, Server, Site, call, call_with, said, text};

struct Terminal<'a>(&'a Site, &'a Server);

impl Terminal<'_> {
    fn output(&self, line: &str) -> Output {
        let mut command = self.0.toolgate();
        command.env("TOOLGATE_SERVER_KEY", OPERATOR_KEY).env("TOOLGATE_SERVER", &self.1.url);
        command.current_dir(self.0.path("")).arg("admin").args(line.split(' ')).output().unwrap()
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = self.output(line);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Runs the command that ends a message, with no variable but the key.
    #[track_caller]
    fn follow(&self, message: &str, file: &str) -> String {
        let (_, line) = message.rsplit_once(": toolgate ").unwrap();
        let words = shlex::split(&line.replace("FILE", file)).unwrap();
        let mut command = self.0.toolgate();
        command.env("TOOLGATE_SERVER_KEY", OPERATOR_KEY).current_dir(self.0.path(""));
        let output = command.args(words).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        said(&output)
    }

    #[track_caller]
    fn fails(&self, line: &str, cause: &str) {
        let output = self.output(line);
        assert!(output.status.code() == Some(2) && said(&output).contains(cause), "{output:?}");
    }
}

#[test]
fn tenants_and_keys_are_managed() {
    let site = Site::sqlite();
    let server = site.serve();
    let admin = Terminal(&site, &server);
    site.file("settings.json", "\u{feff}{\"limits\": {\"offline_hours\": 1}}\r\n");
    admin.run("tenant create acme --settings settings.json");
    admin.fails("tenant create acme", "exists already");
    assert!(admin.run("tenant webhook acme https://hooks.example/a --slack").contains("whsec_"));
    site.file(
        "shown.json",
        &admin.run("tenant show acme").replace("\"offline_hours\": 1", "\"offline_hours\": 2"),
    );
    assert_eq!(admin.json("tenant set acme shown.json")["limits"]["offline_hours"], 2);
    assert!(admin.run("tenant list").contains("slack"));
    admin.run("tenant webhook acme --remove");

    let key = admin.json("key create ci --role runtime --tenant acme");
    let runtime = server.client(&text(&key["secret"]));
    assert_eq!(runtime.get("/v1/whoami").expect(200)["tenant"], "acme");
    assert!(admin.run("key list --tenant acme").contains(&text(&key["id"])));
    admin.fails("key revoke ../tenants/acme", "no such key");
    admin.run(&format!("key revoke {} --tenant acme", text(&key["id"])));
    runtime.get("/v1/whoami").expect(401);

    admin.fails("tenant delete acme", "nothing is deleted");
    admin.fails("tenant delete default --yes", "cannot be deleted");
    assert_eq!(admin.json("tenant delete acme --yes"), json!({"deleted": "acme"}));
    admin.fails("tenant show acme", "no such tenant");
}

#[test]
fn a_push_shows_what_would_change_and_can_be_rolled_back() {
    let site = Site::sqlite();
    let server = site.serve_with(&[]);
    let (admin, client) = (Terminal(&site, &server), server.operator());
    site.file("one.toml", POLICY);
    site.file("tools.json", &json!({"tools": [{"name": "look"}, {"name": "deploy"}]}).to_string());
    admin.run("policy push one.toml --manifest tools.json");
    client.decide(&call("look"));
    client.answer(&client.ask(&call("deploy")), "deny").expect(200);

    let looser = POLICY
        .replace("never_auto = [\"deploy\"]", "")
        .replace("deploy.effect = \"write\"", "deploy.effect = \"read\"");
    site.file("two.toml", &looser);
    let preview = admin.run("policy push two.toml --dry-run");
    assert!(
        preview.contains("1 of 2 calls would change: 1 to approved")
            && preview.contains("a person denied it"),
        "{preview}"
    );
    assert_eq!(admin.json("policy show")["version"], 1);
    let pushed = admin.json("policy push two.toml");
    assert_eq!(
        (&pushed["version"], &pushed["replay"]["changes"][0]["tool"]),
        (&json!(2), &json!("deploy"))
    );
    assert_eq!(client.decide(&call("deploy"))["decision"], "approve");
    assert_eq!(client.decide(&call("change"))["code"], "tool_unknown", "the manifest is kept");

    for (policy, cause) in [("never_atuo = []", "bad.toml:1"), ("\n", "empty")] {
        site.file("bad.toml", policy);
        admin.fails("policy push bad.toml", cause);
    }
    assert!(admin.run("policy rollback").contains("Version 3 is in force"));
    assert!(admin.run("policy show").contains("never_auto"));
    client.ask(&call("deploy"));
}

#[test]
fn each_suggested_command_acts_on_its_own_tenant_and_each_message_names_it() {
    let site = Site::sqlite();
    let server = site.serve();
    let admin = Terminal(&site, &server);
    site.file("one.toml", POLICY);
    let pushed = admin.follow(&admin.run("tenant create acme"), "one.toml");
    assert!(pushed.contains("Version 1 is in force in the tenant `acme`"), "{pushed}");
    assert!(admin.follow(&pushed, "").contains("Version 2 is in force in the tenant `acme`"));
    assert_eq!(admin.json("policy show --tenant acme")["sources"], json!([]));
    assert_eq!(admin.json("policy show")["version"], 0);

    let versions = admin.run("policy versions --tenant acme");
    assert!(
        versions.lines().nth(2).unwrap().ends_with("in force") && versions.lines().count() == 5,
        "{versions}"
    );
    for line in [
        "policy show",
        "policy versions",
        "key list",
        "key create a --role agent",
        "approval list",
        "log",
    ] {
        assert!(admin.run(&format!("{line} --tenant acme")).contains("`acme`"), "{line}");
    }
    admin.fails("key revoke 0 --tenant acme", "`acme`");
}

fn a_key_expires_and_its_last_use_is_shown(site: Site) {
    let server = site.serve();
    let admin = Terminal(&site, &server);
    admin.fails("key create old --role agent --expires 2020-01-01", "has passed");
    let key = admin.json("key create laptop --role admin --expires 10m");
    let listed = || admin.json("key list")["keys"][1].clone();
    assert!(listed()["seen_at"].is_null() && listed()["expires_at"].is_string());
    let laptop = server.client(&text(&key["secret"]));
    assert_eq!(laptop.decide(&call("deploy"))["approval"]["expires_at"], key["expires_at"]);
    assert!(listed()["seen_at"].is_string());
    assert_eq!(
        laptop.post("/v1/keys", &json!({"role": "agent"})).expect(201)["expires_at"],
        key["expires_at"]
    );

    let server = site.restart(server, || {
        site.execute("UPDATE api_keys SET expires_at = 1 WHERE name = 'laptop'")
    });
    assert_eq!(
        server.client(&laptop.key).get("/v1/keys").expect(401)["error"],
        "the key has expired"
    );
}

fn the_log_is_searched_by_project_task_asker_and_approver(site: Site) {
    let server = site.serve();
    let admin = Terminal(&site, &server);
    let runtime = server.operator().new_key("runtime");
    let mut request = call("deploy");
    request["caller"] = json!({"workspaceRoot": "/home/dev/shop"});
    request["task_context"] = json!({"earlier_goals": ["Répare le panier"], "goal": "yes"});
    server.operator().new_key("approver").answer(&runtime.ask(&request), "deny").expect(200);
    server.operator().decide(&call("look"));
    assert_eq!(admin.json("log")["records"].as_array().unwrap().len(), 2);
    for filter in [
        "--project SHOP",
        "--task RÉPARE",
        "--asker runt",
        "--approver approver",
        "--outcome asked --since 1h",
    ] {
        let log = admin.run(&format!("log {filter}"));
        assert!(
            log.contains("/home/dev/shop")
                && log.contains("asked, denied")
                && !log.contains("look"),
            "{filter}: {log}"
        );
    }
}

#[test]
fn approvals_are_listed_read_and_answered() {
    let site = Site::sqlite();
    let server = site.serve();
    let (admin, client) = (Terminal(&site, &server), server.operator());
    assert_eq!(admin.run("approval list"), "There are no approvals in the tenant `default`.\n");
    let request = call_with(
        "deploy",
        json!({"path": "\u{1b}[2Jsite\n", "note": format!("{} the end", "x".repeat(500))}),
    );
    let id = client.ask(&request);
    let (listed, shown) = (admin.run("approval list"), admin.run(&format!("approval show {id}")));
    assert!(
        listed.contains(&id) && shown.contains("the end") && !(listed + &shown).contains('\u{1b}')
    );
    assert_eq!(admin.json("approval list")["approvals"][0]["id"], id);
    admin.run(&format!("approval approve {id} --comment Fine."));
    admin.fails(&format!("approval deny {id}"), "answered it");
    assert!(text(&client.use_approval(&id, &request).expect(200)["reason"]).ends_with("Fine."));
}

fn a_deleted_tenant_leaves_nothing_to_a_new_one_of_its_name(site: Site) {
    let (server, replica) = (site.serve(), site.postgres.as_ref().map(|_| site.serve()));
    let replica = replica.as_ref().unwrap_or(&server);
    let kept = server.tenant("kept", json!({}));
    let doomed = replica.client(&server.tenant("acme", json!({})).key);
    for client in [&kept, &doomed] {
        client.decide(&call("look"));
        client.ask(&call("deploy"));
    }
    kept.send("DELETE", "/v1/tenants/acme", "").expect(403);
    server.operator().send("DELETE", "/v1/tenants/acme", "").expect(204);
    server.operator().send("DELETE", "/v1/tenants/acme", "").expect(404);
    doomed.post("/v1/decide", &call("look")).expect_deny(401, "unauthorized");
    let within = replica.operator().with_header("Toolgate-Tenant", "acme");
    within.get("/v1/keys").expect(404);
    for (table, column) in [
        ("tenants", "id"),
        ("api_keys", "tenant"),
        ("policies", "tenant"),
        ("records", "tenant"),
        ("call_words", "of_tenant"),
    ] {
        assert_eq!(
            site.count(&format!("SELECT COUNT(*) FROM {table} WHERE {column} = 'acme'")),
            0,
            "{table}"
        );
    }
    assert_eq!(kept.records("").len(), 2);

    server.operator().put("/v1/tenants/acme", &json!({})).expect(201);
    doomed.get("/v1/keys").expect(401);
    assert_eq!(within.decide(&call("look"))["decision"], "deny");
}

on_both_databases!(
    a_key_expires_and_its_last_use_is_shown,
    the_log_is_searched_by_project_task_asker_and_approver,
    a_deleted_tenant_leaves_nothing_to_a_new_one_of_its_name
);
