//! A SQLite store that is deleted, full or damaged: nothing is approved unstored, all that can be read
//! is shown, and the advice that is printed works.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Output};

use serde_json::Value;

use crate::harness::{
    OPERATOR_KEY, POLICY, Server, Site, after_script, call, call_with, eventually, said, text,
};

const PAGE_BYTES: usize = 4096;

fn doctor(site: &Site) -> Output {
    site.toolgate()
        .env("HOME", site.path("home"))
        .current_dir(site.project())
        .arg("doctor")
        .output()
        .unwrap()
}

/// Runs the command that a message gives for setting the store aside.
fn follow(advice: &str) {
    let command = advice.split('`').find(|part| part.starts_with("mkdir ")).expect(advice);
    assert!(Command::new("sh").args(["-c", command]).status().unwrap().success());
}

/// `command`, for which no file can grow past `blocks` of 512 bytes, as on a disk that is full.
fn on_full_disk(command: &Command, blocks: u32) -> Command {
    after_script(&format!("trap '' XFSZ; ulimit -S -f {blocks}"), command)
}

#[test]
fn a_store_that_is_taken_from_under_the_service_gives_503() {
    let takings = [
        "rm store.db*",
        "rm store.db-wal",
        "cp store.db copy && mv copy store.db",
        "cd .. && mv data moved",
        ": > store.db",
    ];
    for taking in takings {
        let site = Site::sqlite();
        let server = site.serve();
        let client = server.operator();
        assert_eq!(client.decide(&call("look"))["decision"], "approve");
        let mut shell = Command::new("sh");
        assert!(
            shell.args(["-c", taking]).current_dir(site.path("data")).status().unwrap().success()
        );
        for _ in 0..10 {
            client.post("/v1/decide", &call("look")).expect_deny(503, "internal_error");
        }
        assert_eq!(client.get("/healthz").status, 503, "{taking}");
    }
}

#[test]
fn a_store_that_is_written_over_in_place_approves_nothing_unstored() {
    let (site, other) = (Site::sqlite(), Site::sqlite());
    for (site, calls) in [(&site, 20), (&other, 200)] {
        let server = site.serve();
        (0..calls).for_each(|_| drop(server.operator().decide(&call("look"))));
        drop(server);
        site.execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    let server = site.serve();
    server.operator().decide(&call("look"));
    fs::write(site.path("data/store.db"), fs::read(other.path("data/store.db")).unwrap()).unwrap();
    server.operator().post("/v1/decide", &call("look")).expect_deny(503, "internal_error");
}

#[test]
fn a_store_that_is_put_back_serves_again() {
    let site = Site::sqlite();
    let server = site.serve();
    fs::rename(site.path("data"), site.path("moved")).unwrap();
    server.operator().post("/v1/decide", &call("look")).expect_deny(503, "internal_error");
    fs::rename(site.path("moved"), site.path("data")).unwrap();
    server.operator().get("/healthz").expect(200);
    assert_eq!(server.operator().decide(&call("look"))["decision"], "approve");
    assert_eq!(server.operator().records("").len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_health_check_until_there_is_room() {
    use rustix::process::{Pid, Resource, getrlimit, prlimit};
    let site = Site::sqlite();
    let mut serve = site.toolgate();
    serve
        .env("TOOLGATE_API_KEY", OPERATOR_KEY)
        .args(["--policy", &site.file("policy.toml", POLICY)]);
    let server = Server::start(&mut on_full_disk(&serve, 1000));
    let (client, mut approved) = (server.operator(), 0);
    eventually("the disk is full", || {
        let status = client.post("/v1/decide", &call("look")).status;
        approved += usize::from(status == 200);
        status == 503
    });
    client.get("/healthz").expect(503);
    let process = Pid::from_child(&server.process);
    prlimit(Some(process), Resource::Fsize, getrlimit(Resource::Fsize)).unwrap();
    client.get("/healthz").expect(200);
    assert_eq!(client.records("").len(), approved);
}

#[test]
fn doctor_names_a_full_disk() {
    let site = Site::sqlite();
    assert!(site.hook("PreToolUse", "ls").status.success());
    let mut command = site.toolgate();
    command.env("HOME", site.path("home")).arg("doctor");
    let output = on_full_disk(&command, 0).current_dir(site.project()).output().unwrap();
    let said = said(&output);
    assert!(said.contains("FAIL  store") && said.contains("free some space"), "{said}");
    assert_eq!((output.status.code(), doctor(&site).status.code()), (Some(1), Some(0)));
}

#[test]
fn a_hook_and_doctor_name_the_way_out_of_a_garbage_store() {
    let hook = |site: &Site| site.hook("PreToolUse", "ls");
    for meet in [hook, doctor] {
        let site = Site::sqlite();
        fs::create_dir(site.path("data")).unwrap();
        site.file("data/store.db", &"no database ".repeat(100));
        let output = meet(&site);
        follow(&said(&output));
        assert!(!said(&hook(&site)).contains("deny") && doctor(&site).status.success());
        assert_eq!(site.run(&["log", "--json"]).lines().count(), 1);
    }
}

#[test]
fn one_bad_page_costs_only_the_records_on_it() {
    let site = Site::sqlite();
    let server = site.serve();
    for number in 0..151 {
        let content = "x".repeat(if number == 75 { 10_000 } else { 10 });
        server
            .operator()
            .decide(&call_with("look", serde_json::json!({"path": number, "content": content})));
    }
    drop(server);
    site.execute("PRAGMA wal_checkpoint(TRUNCATE)");
    let store = site.path("data/store.db");
    let sound = fs::read(&store).unwrap();
    // The first and last page of each kind, in the table and in its index, with the rows on each.
    let pages: Vec<(usize, usize)> = {
        let connection = rusqlite::Connection::open(&store).unwrap();
        let select = "SELECT pageno, CASE WHEN name <> 'records' THEN 0 WHEN pagetype = 'leaf' THEN ncell ELSE 1 END
            FROM dbstat WHERE pageno IN (
                SELECT MIN(pageno) FROM dbstat GROUP BY name, pagetype
                UNION SELECT MAX(pageno) FROM dbstat GROUP BY name, pagetype
            ) AND (name = 'sqlite_autoindex_records_1' OR (name = 'records' AND pagetype <> 'internal'))";
        let number = |row: &rusqlite::Row, column| row.get::<_, u32>(column).map(|n| n as usize);
        let mut select = connection.prepare(select).unwrap();
        let rows = select.query_map([], |row| Ok((number(row, 0)?, number(row, 1)?)));
        rows.unwrap().map(Result::unwrap).collect()
    };
    assert!(pages.len() >= 7, "{pages:?}");
    for (page, lost) in pages {
        let mut damaged = sound.clone();
        damaged[(page - 1) * PAGE_BYTES..page * PAGE_BYTES].fill(0);
        fs::write(&store, damaged).unwrap();
        let output = site.toolgate().args(["log", "--json"]).output().unwrap();
        let id_of = |line| text(&serde_json::from_str::<Value>(line).unwrap()["id"]);
        let ids: Vec<_> = str::from_utf8(&output.stdout).unwrap().lines().map(id_of).collect();
        assert_eq!(BTreeSet::from_iter(&ids).len(), 151 - lost, "page {page}");
        assert!(ids.is_sorted_by(|newer, older| newer > older), "page {page}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot be read"), "page {page}");
    }
    // `suggest` reads only the questions, and stops if any of them may be missing.
    fs::write(&store, &sound).unwrap();
    let page = site.count("SELECT rootpage FROM sqlite_schema WHERE name = 'questions'") as usize;
    let mut damaged = sound;
    damaged[(page - 1) * PAGE_BYTES..page * PAGE_BYTES].fill(0);
    fs::write(&store, damaged).unwrap();
    assert_eq!(site.toolgate().arg("suggest").output().unwrap().status.code(), Some(2));
    let output = doctor(&site);
    assert!(output.status.code() == Some(1) && said(&output).contains("FAIL  store"));
    follow(&said(&output));
    assert!(doctor(&site).status.success());
}
