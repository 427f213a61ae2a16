//! The store as a hook or the MCP gate writes to it: at once, with no runtime, from many processes.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use toolgate::{Decision, Source};

use super::entry::{Entry, policy_digest};
use super::record::Status;
use super::sql::sql;
use super::time::{DAY, Time};
use super::{DEFAULT_RETENTION_DAYS, DEFAULT_TENANT, HTTP_DOOR, RETENTION_VARIABLE, sqlite};

/// A process that finds the store closed reads the whole write-ahead log, and one that folds the log
/// in waits for the disk. At this size, few do the second and the first stays cheap.
const LONGEST_LOG_BYTES: u64 = 512 * 1024;
const RECORDS_BETWEEN_PRUNINGS: i64 = 64;

/// A decision, with what led to it.
pub struct Recorded<'a> {
    /// Where the call came in, such as `claude-code` or `mcp`.
    pub door: &'a str,
    pub request: &'a str,
    pub decision: &'a Decision,
    pub sources: &'a [Source],
    pub model_reply: Option<&'a str>,
}

pub struct LocalStore {
    connection: Connection,
    retention_days: u32,
}

impl LocalStore {
    /// `wait` bounds each wait for another writer.
    pub fn open(path: &Path, wait: Duration) -> Result<Self> {
        let retention_days = match std::env::var(RETENTION_VARIABLE) {
            Ok(days) => days.parse().ok().filter(|days| *days > 0),
            Err(_) => Some(DEFAULT_RETENTION_DAYS),
        };
        let retention_days =
            retention_days.with_context(|| format!("{RETENTION_VARIABLE} must be 1 or more"))?;
        let connection = sqlite::open(path, wait)?;
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let is_short = std::fs::metadata(log).is_ok_and(|log| log.len() < LONGEST_LOG_BYTES);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short)?;
        Ok(LocalStore { connection, retention_days })
    }

    /// Stores the decision with its secrets masked. If this fails, the call must not be approved.
    pub fn record(&self, recorded: &Recorded<'_>) -> Result<()> {
        let entry = Entry {
            tenant: DEFAULT_TENANT,
            door: recorded.door,
            key_id: None,
            tighten_only: false,
            request: recorded.request,
            decision: recorded.decision,
            policy_version: None,
            policy_digest: &policy_digest(recorded.sources),
            model_reply: recorded.model_reply,
            approval_expires_at: None,
        };
        sqlite::execute(&self.connection, &entry.prepare()?.insert)
            .context("cannot write to the store")?;
        if self.connection.last_insert_rowid() % RECORDS_BETWEEN_PRUNINGS == 0 {
            // The decision is stored, whatever becomes of this; the next pruning makes up for it.
            let _ = self.prune();
        }
        Ok(())
    }

    /// Notes what a person said to the latest question about this call, if one is open.
    pub fn answered(&self, call_digest: &str, approved: bool) -> Result<()> {
        let now = Time::now();
        let answer = sql!(
            "UPDATE records SET status = $1, answered_at = $2, answered_by = door
             WHERE tenant = $3 AND outcome = 'asked' AND status IS NULL AND id = (
                 SELECT id FROM records WHERE tenant = $3 AND id >= $4 AND call_digest = $5 AND door <> $6
                 ORDER BY id DESC LIMIT 1)",
            if approved { Status::Used } else { Status::Denied }.as_str(),
            now,
            DEFAULT_TENANT,
            Time(now.0 - DAY).first_id(),
            call_digest,
            HTTP_DOOR,
        );
        sqlite::execute(&self.connection, &answer).map(drop).context("cannot write to the store")
    }

    /// Deletes a few of the oldest records, so that no one process pays for a backlog. The service's
    /// records are left to the service.
    fn prune(&self) -> Result<u64> {
        let prune = sql!(
            "DELETE FROM records WHERE tenant = $1 AND id IN (
                 SELECT id FROM records WHERE tenant = $1 AND id < $2 AND door <> $3 ORDER BY id LIMIT $4)",
            DEFAULT_TENANT,
            Time::days_ago(self.retention_days).first_id(),
            HTTP_DOOR,
            RECORDS_BETWEEN_PRUNINGS * 8,
        );
        sqlite::execute(&self.connection, &prune)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(store: &LocalStore, request: &str) -> Decision {
        let decision = Decision::internal_error(request.as_bytes(), "a test", [0; 16]);
        store
            .record(&Recorded {
                door: "mcp",
                request,
                decision: &decision,
                sources: &[],
                model_reply: None,
            })
            .unwrap();
        decision
    }

    fn count(store: &LocalStore, condition: &str) -> i64 {
        let query = format!("SELECT COUNT(*) FROM records WHERE {condition}");
        store.connection.query_row(&query, [], |row| row.get(0)).unwrap()
    }

    fn open(folder: &tempfile::TempDir) -> LocalStore {
        LocalStore::open(&folder.path().join("new/store.db"), Duration::from_secs(60)).unwrap()
    }

    #[test]
    fn writers_that_race_for_a_new_store_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| (0..25).for_each(|_| drop(record(&open(&folder), "{}"))));
            }
        });
        assert_eq!(count(&open(&folder), "door = 'mcp'"), 200);
    }

    #[cfg(unix)]
    #[test]
    fn its_files_are_private_and_the_log_stays_short() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        (0..300).for_each(|_| drop(record(&open(&folder), "{}")));
        let _held = open(&folder);
        for name in ["store.db", "store.db-wal", "store.db-shm"] {
            let file = folder.path().join("new").join(name).metadata().unwrap();
            assert_eq!(file.permissions().mode() & 0o777, 0o600, "{name}");
            assert!(file.len() < 2 * LONGEST_LOG_BYTES, "{name}");
        }
    }

    #[test]
    fn old_records_go_but_not_the_services() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder);
        (0..2).for_each(|_| drop(record(&store, "{}")));
        let age = "UPDATE records SET id = '00' || rowid; UPDATE records SET door = 'http' WHERE rowid = 1";
        store.connection.execute_batch(age).unwrap();
        (0..RECORDS_BETWEEN_PRUNINGS).for_each(|_| drop(record(&store, "{}")));
        assert_eq!(
            (count(&store, "door = 'mcp'"), count(&store, "door = 'http'")),
            (RECORDS_BETWEEN_PRUNINGS, 1)
        );
    }

    #[test]
    fn an_answer_goes_to_the_latest_question_once() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder);
        let [_, asked, _] = ["1", "1", "2"].map(|request| record(&store, request));
        store.answered(&asked.call_digest, true).unwrap();
        store.answered(&asked.call_digest, false).unwrap();
        assert_eq!(
            (count(&store, "status IS NOT NULL"), count(&store, "status = 'used' AND rowid = 2")),
            (1, 1)
        );
    }

    #[test]
    fn a_newer_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        open(&folder).connection.execute_batch("PRAGMA user_version = 99").unwrap();
        let error =
            LocalStore::open(&folder.path().join("new/store.db"), Duration::ZERO).err().unwrap();
        assert!(format!("{error:#}").contains("version 99"), "{error:#}");
    }
}
