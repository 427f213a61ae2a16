//! A store of a release moves to today's format whole, or not at all.

use std::process::Stdio;

use serde_json::Value;

use crate::harness::{Site, eventually};
use crate::released::load_first_store;
use crate::support::repository;

const COPIES: i64 = 6000;

fn version(site: &Site) -> i64 {
    let in_postgres = site.postgres.as_ref().map(|_| "SELECT MAX(version) FROM migrations");
    site.count(in_postgres.unwrap_or("PRAGMA user_version"))
}

fn is_halfway(site: &Site) -> bool {
    if site.postgres.is_none() {
        return site.path("data/store.db-wal").metadata().is_ok_and(|log| log.len() > 100_000);
    }
    0 < site.count(
        "SELECT COUNT(*) FROM pg_stat_activity
         WHERE datname = current_database() AND query LIKE '% call_words %$3%'",
    )
}

fn kill_halfway(site: &Site) {
    let mut migrating = site.toolgate().arg("log").stdout(Stdio::null()).spawn().unwrap();
    eventually("the migration is under way", || is_halfway(site));
    migrating.kill().unwrap();
    migrating.wait().unwrap();
}

fn log(site: &Site, filters: &[&str]) -> Vec<Value> {
    let lines = site.run(&[&["log", "--tenant", "team", "--json"], filters].concat());
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn a_migration_that_is_killed_leaves_the_old_store_and_the_next_one_loses_nothing(site: Site) {
    load_first_store(&site);
    site.execute(&format!(
        "INSERT INTO records
         WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {COPIES})
         SELECT tenant, id || n, at, door, key_id, tighten_only, tool, summary, outcome, code, call_digest,
             policy_version, policy_digest, masked, status, expires_at, answered_at, answered_by, comment,
             decision, model_reply, REPLACE(request, 'src/a.rs', 'copy-' || n || '-{}')
         FROM records, copies WHERE tool = 'look'",
        "x".repeat(2000),
    ));
    kill_halfway(&site);
    assert_eq!((version(&site), site.count("SELECT COUNT(*) FROM records")), (1, COPIES + 3));

    assert_eq!(log(&site, &["--search", &format!("COPY-{COPIES}-")]).len(), 1);
    assert_eq!(version(&site), 3);
    for table in ["records", "call_words"] {
        assert_eq!(site.count(&format!("SELECT COUNT(*) FROM {table}")), COPIES + 3);
    }
}

fn so_does_one_of_the_second_format(site: Site) {
    load_first_store(&site);
    let request = serde_json::json!({
        "tool_call": {"tool_id": "look", "params": {"text": "x".repeat(2000)}},
        "caller": {"workspace_root": "/home/dev/shop"}, "task_context": {"goal": "Fix the Cart"},
    });
    let script =
        std::fs::read_to_string(repository().join("crates/store/src/migrations/2.sql")).unwrap();
    site.execute(&match site.postgres {
        Some(_) => script + "INSERT INTO migrations VALUES (2)",
        None => {
            script.replace(" COLLATE \"C\"", "")
                + "PRAGMA user_version = 2; PRAGMA journal_mode = WAL"
        }
    });
    site.execute(&format!(
        "INSERT INTO records (tenant, id, at, door, tighten_only, tool, summary, outcome, code, call_digest,
             policy_digest, masked, decision, request)
         WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {COPIES})
         SELECT tenant, id || n, at, door, 0, tool, summary, outcome, code, call_digest, policy_digest, 0, decision, '{request}'
         FROM records, copies WHERE tool = 'look';
         INSERT INTO call_words SELECT tenant, id, '' FROM records"
    ));
    kill_halfway(&site);
    assert_eq!((version(&site), site.count("SELECT COUNT(*) FROM records")), (2, COPIES + 3));
    assert_eq!(log(&site, &["--project", "SHOP", "--task", "the cart"]).len() as i64, COPIES);
}

fn an_answer_that_was_collected_counts_once_and_names_its_person(site: Site) {
    load_first_store(&site);
    site.execute(
        "INSERT INTO records (tenant, id, at, door, key_id, tighten_only, tool, summary, outcome, code,
             call_digest, policy_digest, masked, decision, request)
         SELECT tenant, id || '0', at, door, key_id, 0, tool, summary, 'denied', 'human_denied',
             call_digest, policy_digest, 0,
             REPLACE(REPLACE(REPLACE(decision, '\"code\":\"never_auto', '\"code\":\"human_denied'), 'true', 'false'),
                 '\"reason\":\"', '\"reason\":\"A person denied this call, in approval ' || id || '. '),
             request
         FROM records WHERE tool = 'deploy'",
    );
    let denied = log(&site, &["--outcome", "denied", "--tool", "deploy"]);
    assert_eq!(denied.len(), 1);
    assert_eq!(denied[0]["approval"]["answered_by"], "admin (9d48cec521d67e00)");
    assert_eq!(denied[0]["question_id"], log(&site, &["--outcome", "asked"])[0]["id"]);
}

on_both_databases!(
    so_does_one_of_the_second_format,
    a_migration_that_is_killed_leaves_the_old_store_and_the_next_one_loses_nothing,
    an_answer_that_was_collected_counts_once_and_names_its_person,
);
