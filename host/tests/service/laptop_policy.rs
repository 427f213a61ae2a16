//! A laptop decides by its tenant's policy, with its own disk, and keeps nothing from the tenant's log.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::harness::{OPERATOR_KEY, Site, eventually, said, text};
use crate::laptop::{Heard, Laptop, TEAM_POLICY, team};
use crate::support::model_server::{ModelServer, Reply};

fn decisions_reach_the_log_under_the_keys_name_with_their_answers(site: Site) {
    let (_server, admin, laptop) = team(&site, json!({}));
    laptop.call("ls").is("allow");
    laptop.call("mkfs /dev/example --token hunter2").is("deny").says("Never.");
    laptop.call("trackr list").is("ask").says("a yes also covers");
    laptop.ran("trackr list");
    assert_eq!(admin.records("")[0]["approval"]["status"], "used");
    laptop.call("trackr list").is("allow").says("remembered");

    let records = admin.records("");
    let outcomes: Vec<_> = records.iter().map(|record| text(&record["outcome"])).collect();
    assert_eq!(outcomes, ["approved", "asked", "denied", "approved"]);
    for record in &records {
        assert_eq!(
            json!([record["key_name"], record["door"], record["policy_version"]]),
            json!(["laptop 7", "claude-code", 2])
        );
    }
    assert!(records[2]["masked"] == true && admin.records("search=hunter2").is_empty());
    assert_eq!(admin.list("/v1/approvals", "approvals").len(), 0);

    admin.put_policy(&TEAM_POLICY.replace("mkfs *", "ls*")).expect(200);
    laptop.call("ls").is("deny");
}

#[test]
fn the_service_prunes_a_laptops_records_as_its_own() {
    let site = Site::sqlite();
    let (server, _admin, laptop) = team(&site, json!({}));
    laptop.call("ls").is("allow");
    let _server = site.restart(server, || site.execute("UPDATE records SET id = '00' || id"));
    eventually("it is gone", || site.count("SELECT COUNT(*) FROM call_words") == 0);
}

on_both_databases!(decisions_reach_the_log_under_the_keys_name_with_their_answers);

#[test]
fn links_are_followed_on_the_laptop_and_its_files_only_tighten() {
    let site = Site::sqlite();
    let (_server, _admin, laptop) = team(&site, json!({}));
    fs::write(laptop.site.project().join(".env"), "").unwrap();
    symlink(".env", laptop.site.project().join("notes.txt")).unwrap();
    laptop.call("cat notes.txt").is("ask").says("secrets");

    let allow =
        "[[rule]]\naction = 'allow'\ncommands = 'git push*'\nrisk = 'low'\nreason = 'Mine.'\n";
    let deny = "[[rule]]\naction = 'deny'\ncommands = 'date'\nreason = 'Mine.'\n";
    laptop.site.file(
        "config/policy.toml",
        &format!("extends = 'coding'\nmax_auto_risk = 'critical'\n{allow}{deny}"),
    );
    laptop.site.file("project/.toolgate.toml", allow);
    assert!(
        laptop
            .toolgate(&["note", "No commits.", "--about", "commit", "--deny"])
            .output()
            .unwrap()
            .status
            .success()
    );
    laptop.call("git push origin main").is("ask");
    laptop.call("date").is("deny");
    laptop.call("git commit -m x").is("deny").says("No commits.");
    assert!(
        said(&laptop.toolgate(&["allow", "trackr *"]).output().unwrap()).contains("ask its admin")
    );
    assert!(said(&laptop.toolgate(&["try", "npm publish"]).output().unwrap()).contains("INBOX"));
}

#[test]
fn the_tenants_judge_is_asked_and_the_laptops_is_not() {
    let (theirs, own) = (
        ModelServer::start([Reply::verdict("deny"), Reply::verdict("approve")]),
        ModelServer::start([Reply::verdict("approve")]),
    );
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({"model": {"url": theirs.url}}));
    let call = || {
        Heard::from(
            laptop.hook("claude-code").args(["--model-url", &own.url]),
            &laptop.event("PreToolUse", "trackr list"),
        )
    };
    call().is("ask").says("The judge denies");
    call().is("allow");
    assert_eq!((theirs.received().len(), own.received().len()), (2, 0));
    assert_eq!(admin.records("code=model_approved").len(), 1);
}

#[test]
fn while_the_service_is_away_its_last_policy_holds_and_no_record_is_lost() {
    let site = Site::sqlite();
    let (server, admin, laptop) = team(&site, json!({}));
    let doctor = || said(&laptop.toolgate(&["doctor"]).output().unwrap());
    let server = site.restart(server, || {
        let first = laptop.call("ls").is("allow").says("cannot be reached");
        assert!(text(&first.0["systemMessage"]).contains("cannot be reached"));
        laptop.call("mkfs /dev/example").is("deny").says("Never.");
        laptop.call("npm publish").is("deny").says("inbox");
        laptop.call("trackr list").is("ask");
        laptop.ran("trackr list");
        assert!(doctor().contains("FAIL  server"));
    });
    assert!(laptop.call("pwd").is("allow").0["systemMessage"].is_null());
    let admin = server.client(&admin.key);
    let kept = laptop.site.run(&["log", "--json"]).lines().count();
    assert_eq!((admin.records("").len(), kept), (6, 6));
    assert_eq!(admin.records("search=trackr")[0]["approval"]["status"], "used");

    // A reply that was lost makes the laptop send a record again.
    laptop.site.execute("UPDATE outbox SET is_due = 1");
    assert!(doctor().contains("ok    server"));
    assert_eq!(admin.records("").len(), 6);
}

#[test]
fn a_push_reaches_a_laptop_whose_tenant_is_past_its_limit() {
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({"limits": {"requests_per_second": 1}}));
    admin.put_policy(&TEAM_POLICY.replace("mkfs *", "ls*")).expect(200);
    let flooding = admin.new_key("agent");
    while flooding.post("/v1/decide", &json!({})).status != 429 {}
    laptop.call("ls").is("deny").says("Never.");
}

/// A laptop of a scripted service, which gives `install` a policy, and then these replies.
fn laptop_of(later: Reply) -> (ModelServer, Laptop) {
    let sources = json!([{"kind": "policy", "name": "policy.toml", "text": TEAM_POLICY}]);
    let policy = json!({
        "tenant": "acme", "key_name": "laptop 7", "key_role": "agent", "version": 1, "sources": sources,
        "has_judge": true, "offline_hours": 12,
    });
    let policy = Reply::Raw(200, String::new(), policy.to_string());
    let service = ModelServer::start([policy.clone(), policy, later]);
    let laptop =
        Laptop { site: Site::sqlite(), url: service.url.replace("/v1", ""), key: json!({}) };
    assert!(laptop.install("a-key").status.success());
    (service, laptop)
}

#[test]
fn a_service_that_answers_is_not_taken_for_one_that_is_away() {
    for (status, body) in
        [(429, r#"{"error": "busy"}"#), (503, r#"{"error": "busy"}"#), (429, "<p>Slow down")]
    {
        let (_service, laptop) = laptop_of(Reply::Raw(status, String::new(), body.into()));
        laptop.call("ls").is("deny").says("cannot get the policy");
    }
    laptop_of(Reply::Raw(502, String::new(), "<p>Bad gateway".into())).1.call("ls").is("allow");
}

#[test]
fn a_service_that_hangs_is_waited_for_once() {
    let (service, laptop) = laptop_of(Reply::Hang);
    laptop.call("ls").is("allow").says("cannot be reached");
    laptop.call("pwd").is("allow").says("cannot be reached");
    laptop.call("trackr list").is("ask");
    laptop.ran("trackr list");
    assert_eq!(service.received().len(), 3);
    assert!(said(&laptop.toolgate(&["doctor"]).output().unwrap()).contains("FAIL  server"));
    assert_eq!(service.received().len(), 4);
}

#[test]
fn nothing_is_approved_with_no_policy_an_old_one_or_a_revoked_key() {
    let site = Site::sqlite();
    let (server, admin, laptop) = team(&site, json!({"limits": {"offline_hours": 0}}));
    let server = site.restart(server, || {
        laptop.call("ls").is("deny").says("may not be used any longer");
        let event = laptop.event("PreToolUse", "ls");
        Heard::from(laptop.hook("claude-code").env("TOOLGATE_SERVER_KEY", "another"), &event)
            .is("deny")
            .says("no policy");
    });
    server.operator().put("/v1/tenants/acme", &json!({})).expect(200);
    laptop.call("ls").is("allow");
    let admin = server.client(&admin.key);
    assert_eq!(admin.records("code=internal_error").len(), 2);

    admin.send("DELETE", &format!("/v1/keys/{}", text(&laptop.key["id"])), "").expect(204);
    laptop.call("ls").is("deny").says("revoked");
    drop(server);
    laptop.call("ls").is("deny");
}

#[test]
fn the_agent_cannot_read_the_key() {
    let site = Site::sqlite();
    let (_server, _admin, laptop) = team(&site, json!({}));
    let (secret, folder) = (text(&laptop.key["secret"]), laptop.site.path("config/service-keys"));
    let file = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(
        !fs::read_to_string(laptop.site.path("home/.claude/settings.json"))
            .unwrap()
            .contains(&secret)
    );

    symlink(&file, laptop.site.project().join("notes.txt")).unwrap();
    let (file, folder, config) = (file.display(), folder.display(), laptop.site.path("config"));
    for line in [
        format!("cat {file}"),
        format!("grep -r tg_ {folder}"),
        format!("cat {}/*/*", config.display()),
        "cat notes.txt".into(),
    ] {
        laptop.call(&line).is("deny");
        // Nor can an agent whose own hook has not joined.
        Heard::from(
            &mut laptop.toolgate(&["hook", "claude-code"]),
            &laptop.event("PreToolUse", &line),
        )
        .is("deny");
    }
    assert_ne!(
        laptop.call(&format!("grep -r tg_ {}", config.display())).0["hookSpecificOutput"]["permissionDecision"],
        "allow"
    );
    for line in
        ["echo $TOOLGATE_SERVER_KEY", "env | grep tg_", "printenv", "cat /proc/self/environ"]
    {
        let event = laptop.event("PreToolUse", line);
        Heard::from(laptop.hook("claude-code").env("TOOLGATE_SERVER_KEY", &secret), &event)
            .is("deny");
    }
}

#[test]
fn install_takes_only_a_working_key_that_cannot_answer() {
    let site = Site::sqlite();
    let (_server, _admin, laptop) = team(&site, json!({}));
    for (key, cause) in [("wrong", "unknown or revoked"), (OPERATOR_KEY, "its own questions")] {
        let output = laptop.install(key);
        assert!(!output.status.success() && said(&output).contains(cause), "{output:?}");
    }
    laptop.call("ls").is("allow");
    let decided =
        laptop.toolgate(&["decide", "--server", &laptop.url, "missing.json"]).output().unwrap();
    assert!(said(&decided).contains("calls no service"));
}
