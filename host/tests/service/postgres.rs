//! A PostgreSQL server of the tests' own.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};

use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    folder: TempDir,
    runs_as_nobody: bool,
    pub port: u16,
    databases: AtomicU32,
}

fn programs() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let debians = glob::glob("/usr/lib/postgresql/*/bin").unwrap().flatten();
    let mut folders = std::env::var_os("POSTGRES_BIN")
        .map(PathBuf::from)
        .into_iter()
        .chain(debians)
        .chain(std::env::split_paths(&path));
    folders
        .find(|folder| folder.join("initdb").is_file())
        .expect("install PostgreSQL, or run `cargo xtask test`, which does")
}

impl Postgres {
    /// One that other tests are using, if there is any.
    pub fn shared() -> Arc<Self> {
        static RUNNING: Mutex<Weak<Postgres>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap();
        running.upgrade().unwrap_or_else(|| {
            let server = Arc::new(Postgres::own());
            *running = Arc::downgrade(&server);
            server
        })
    }

    pub fn own() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let runs_as_nobody = folder.path().metadata().unwrap().uid() == 0;
        if runs_as_nobody {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Postgres { folder, runs_as_nobody, port, databases: AtomicU32::new(0) };
        server.must(
            "initdb",
            &["--no-sync", "--auth=trust", "--username=toolgate", "--encoding=UTF8", "--locale=C"],
        );
        server.start();
        server
    }

    pub fn start(&self) {
        let options =
            format!("-p {} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=300", self.port);
        self.must("pg_ctl", &["start", "--wait", "--log=log", "-o", &options]);
    }

    pub fn crash(&self) {
        self.must("pg_ctl", &["stop", "--mode=immediate"]);
    }

    /// The URL of an empty database.
    pub fn new_database(&self) -> String {
        let url = |name: &str| format!("postgres://toolgate@127.0.0.1:{}/{name}", self.port);
        let name = format!("test{}", self.databases.fetch_add(1, Ordering::Relaxed));
        self.execute(&url("postgres"), &format!("CREATE DATABASE {name}"));
        url(&name)
    }

    /// Gives the values that it prints.
    pub fn execute(&self, url: &str, sql: &str) -> String {
        self.must("psql", &["--no-psqlrc", "--tuples-only", "--command", sql, url])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs in the server's folder, as its user. A program that is not PostgreSQL's has a full path.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(programs().join(program));
        command.env_clear().env("PGDATA", "data").current_dir(self.folder.path());
        if self.runs_as_nobody {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    pub fn must(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // A test may have stopped it.
        self.command("pg_ctl").args(["stop", "--mode=immediate"]).output().ok();
    }
}
