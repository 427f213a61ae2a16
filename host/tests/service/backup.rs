//! A backup of a live store, restored to either database.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::harness::{Site, call, said};
use crate::released::load_first_store;

fn a_live_store_is_backed_up_and_restored_to_either_database(site: Site) {
    let server = site.serve();
    let admin = server.tenant("acme", json!({"limits": {"requests_per_second": 0}}));
    let approval = admin.ask(&call("deploy"));
    admin.answer(&approval, "approve").expect(200);
    let (file, is_done) =
        (site.path("backups/one.db").display().to_string(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                admin.decide(&call("look"));
            }
        });
        let output = site.toolgate().args(["backup", &file]).output();
        is_done.store(true, Ordering::Relaxed);
        assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    });
    let refusal =
        |site: &Site, command| said(&site.toolgate().args([command, &*file]).output().unwrap());
    assert!(refusal(&site, "backup").contains("exists already"));
    assert!(refusal(&site, "restore").contains("already"));

    for target in [Site::sqlite(), Site::postgres()] {
        target.run(&["restore", &file, "--keep-keys"]);
        let restored = target.serve();
        let same_key = restored.client(&admin.key);
        assert_eq!(same_key.get("/v1/policy").expect(200), admin.get("/v1/policy").expect(200));
        assert_eq!(
            same_key.records("search=deploy")[0]["decision"],
            admin.records("search=deploy")[0]["decision"]
        );
        same_key.use_approval(&approval, &call("deploy")).expect_deny(200, "approval_expired");
    }
}

fn a_restore_ends_every_key_but_the_one_that_the_operator_gives_again(site: Site) {
    let source = Site::sqlite();
    let admin = source.serve().tenant("acme", json!({}));
    let file = source.path("backup.db").display().to_string();
    source.run(&["backup", &file]);
    assert!(site.run(&["restore", &file]).contains("--keep-keys"));
    let restored = site.serve();
    restored.client(&admin.key).get("/v1/policy").expect(401);
    let keys = restored.operator().with_header("Toolgate-Tenant", "acme").list("/v1/keys", "keys");
    assert!(keys.len() == 1 && keys[0]["revoked_at"].is_string());
}

fn a_backup_before_an_upgrade_leaves_both_in_the_old_format(site: Site) {
    load_first_store(&site);
    let file = site.path("old.db").display().to_string();
    assert!(site.run(&["backup", &file]).contains("3 records"));
    let in_postgres = site.postgres.as_ref().map(|_| "SELECT MAX(version) FROM migrations");
    assert_eq!(site.count(in_postgres.unwrap_or("PRAGMA user_version")), 1);

    let target = Site::postgres();
    target.run(&["restore", &file]);
    assert_eq!(target.run(&["log", "--tenant", "team", "--json"]).lines().count(), 3);
    let backup = rusqlite::Connection::open(file).unwrap();
    assert_eq!(backup.query_row("PRAGMA user_version", [], |row| row.get(0)), Ok(1));
}

on_both_databases!(
    a_restore_ends_every_key_but_the_one_that_the_operator_gives_again,
    a_live_store_is_backed_up_and_restored_to_either_database,
    a_backup_before_an_upgrade_leaves_both_in_the_old_format,
);

#[test]
fn what_is_no_backup_restores_nothing() {
    let site = Site::sqlite();
    for file in [site.file("empty", ""), site.file("text", &"words ".repeat(900)), "missing".into()]
    {
        let output = site.toolgate().args(["restore", &file]).output().unwrap();
        assert!(
            output.status.code() == Some(2) && !site.path("data/store.db").exists(),
            "{output:?}"
        );
    }
}
