//! PostgreSQL as teams run it: behind PgBouncer, and with TLS.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::Arc;

use serde_json::json;

use crate::harness::{Site, call, eventually, race, said};
use crate::postgres::Postgres;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn program(name: &str) -> String {
    let path = std::env::var_os("PATH").unwrap();
    let folders = std::env::split_paths(&path).chain([PathBuf::from("/usr/sbin")]);
    let found = folders.map(|folder| folder.join(name)).find(|file| file.is_file());
    found
        .unwrap_or_else(|| panic!("install {name}, or run `cargo xtask test`"))
        .display()
        .to_string()
}

#[test]
fn it_works_behind_pgbouncer_in_transaction_mode() {
    let database = Arc::new(Postgres::own());
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let settings = format!(
        "[databases]\n* = host=127.0.0.1 port={} user=toolgate\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
         listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n",
        database.port
    );
    fs::write(database.path("pgbouncer.ini"), settings).unwrap();
    let mut pgbouncer = database.command(program("pgbouncer"));
    let _pgbouncer = Running(pgbouncer.arg("pgbouncer.ini").stderr(Stdio::null()).spawn().unwrap());
    eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());

    let mut site = Site::on(database.clone());
    let (_, url) = site.postgres.as_mut().unwrap();
    *url = url.replace(&database.port.to_string(), &port.to_string());
    let replicas = race(2, |_| site.serve_with(&[]));
    let admin = replicas[0].tenant("acme", json!({}));
    race(8, |turn| {
        let client = replicas[turn % 2].client(&admin.key);
        (0..25).for_each(|_| assert_eq!(client.decide(&call("look"))["decision"], "approve"));
    });
    let approval = admin.ask(&call("deploy"));
    admin.answer(&approval, "approve").expect(200);
    assert!(
        site.run(&["backup", &site.path("copy.db").display().to_string()]).contains("201 records")
    );
    assert_eq!(
        admin.use_approval(&approval, &call("deploy")).expect(200)["code"],
        "human_approved"
    );
}

#[test]
fn certificates_are_checked_and_shown_as_the_url_or_the_variables_say() {
    let database = Arc::new(Postgres::own());
    let certify = |name: &str, more: &[&str]| {
        let (key, certificate, subject) =
            (format!("{name}.key"), format!("{name}.crt"), format!("/CN={name}"));
        let usual = [
            "req",
            "-x509",
            "-nodes",
            "-newkey",
            "rsa:2048",
            "-subj",
            &subject,
            "-keyout",
            &key,
            "-out",
            &certificate,
        ];
        database.must(&program("openssl"), &[&usual, more].concat());
    };
    let names = ["-addext", "subjectAltName=IP:127.0.0.1"];
    let by_authority =
        ["-CA", "authority.crt", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"];
    certify("authority", &[]);
    certify("signed", &[&names[..], &by_authority].concat());
    certify("self signed", &names);

    let site = Site::on(database.clone());
    let url = site.postgres.as_ref().unwrap().1.clone();
    let open = |host: &str, roots: &str| {
        let file = database.path(&format!("{roots}.crt")).display().to_string().replace(' ', "%20");
        let roots = if roots.is_empty() { String::new() } else { format!("&sslrootcert={file}") };
        let url = format!("{}?sslmode=verify-full{roots}", url.replace("127.0.0.1", host));
        site.toolgate().args(["log", "--database", &url]).output().unwrap()
    };
    assert!(!open("127.0.0.1", "authority").status.success(), "the server has no TLS yet");
    let with = |variables: &[(&str, &str)]| {
        said(&site.toolgate().arg("log").envs(variables.iter().copied()).output().unwrap())
    };
    for variable in
        [("PGSSLMODE", "verify-full"), ("PGREQUIRESSL", "1"), ("PGSSLROOTCERT", "system")]
    {
        assert!(with(&[variable, ("PGPASSWORD", "hunter2")]).contains("TLS"), "{variable:?}");
    }
    assert!(with(&[("PGSERVICE", "gate")]).contains("PGSERVICE"));
    let path = |name: &str| database.path(name).display().to_string();
    let serve = |name: &str| {
        let (certificate, key, clients) =
            (path(&format!("{name}.crt")), path(&format!("{name}.key")), path("authority.crt"));
        let settings = format!(
            "ssl = on\nssl_cert_file = '{certificate}'\nssl_key_file = '{key}'\nssl_ca_file = '{clients}'\n"
        );
        database.crash();
        fs::write(database.path("data/postgresql.auto.conf"), settings).unwrap();
        database.start();
    };
    for (served, trusted, other) in
        [("signed", "authority", "self signed"), ("self signed", "self signed", "authority")]
    {
        serve(served);
        assert_eq!(said(&open("127.0.0.1", trusted)), "No decision matches.\n");
        for (host, roots) in [("localhost", trusted), ("127.0.0.1", other), ("127.0.0.1", "")] {
            let complaint = said(&open(host, roots));
            assert!(
                complaint.contains("Add `sslrootcert=FILE`"),
                "{served} at {host} by {roots}: {complaint}"
            );
        }
    }
    assert!(said(&open("127.0.0.1", "missing")).contains("cannot read certificates"));

    certify("expired", &names);
    let renew = [
        "x509",
        "-in",
        "expired.crt",
        "-signkey",
        "expired.key",
        "-days",
        "0",
        "-out",
        "ended.crt",
    ];
    database.must(&program("openssl"), &renew);
    fs::rename(path("ended.crt"), path("expired.crt")).unwrap();
    serve("expired");
    eventually("a pinned certificate expires", || {
        said(&open("127.0.0.1", "expired")).contains("expired")
    });

    certify("toolgate", &[&names[..], &by_authority].concat());
    fs::write(database.path("data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 cert\n").unwrap();
    serve("signed");
    let (roots, certificate, key) =
        (path("authority.crt"), path("toolgate.crt"), path("toolgate.key"));
    let variables = [("PGSSLROOTCERT", &*roots), ("PGSSLCERT", &certificate), ("PGSSLKEY", &key)];
    assert!(with(&variables[..1]).contains("client certificate"));
    assert_eq!(with(&variables), "No decision matches.\n");
}
