//! The store as a hook or the MCP gate writes to it: at once, with no runtime, from many processes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use toolgate::{Review, Source};

use super::approvals::Answer;
use super::audit::pruning;
use super::entry::{Entry, Prepared, policy_digest, trial_write};
use super::fault::explain;
use super::record::Status;
use super::sql::{Commit, Statement, sql};
use super::time::Time;
use super::{DEFAULT_RETENTION_DAYS, DEFAULT_TENANT, HTTP_DOOR, RETENTION_VARIABLE, sqlite};

/// A process that finds the store closed reads the whole write-ahead log, and one that folds the log
/// in waits for the disk. At this size, few do the second and the first stays cheap.
const LONGEST_LOG_BYTES: u64 = 512 * 1024;
/// A prime, so that of doors that take turns to write, each comes to prune.
const RECORDS_BETWEEN_PRUNINGS: i64 = 61;

/// A review, with what led to it.
pub struct Recorded<'a> {
    /// Where the call came in, such as `claude-code` or `mcp`.
    pub door: &'a str,
    pub request: &'a str,
    pub review: &'a Review,
    pub sources: &'a [Source],
    pub model_reply: Option<&'a str>,
}

pub struct LocalStore {
    connection: Connection,
    path: PathBuf,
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
        let log = sqlite::side_file(path, "-wal");
        let is_short = std::fs::metadata(log).is_ok_and(|log| log.len() < LONGEST_LOG_BYTES);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short)?;
        Ok(LocalStore { connection, path: path.into(), retention_days })
    }

    /// Stores the review with its secrets masked, and gives the record's id. If this fails, the call
    /// must not be approved.
    pub fn record(&self, recorded: &Recorded<'_>) -> Result<String> {
        let entry = Entry {
            tenant: DEFAULT_TENANT,
            door: recorded.door,
            key_id: None,
            tighten_only: false,
            request: recorded.request,
            review: recorded.review,
            policy_version: None,
            policy_digest: &policy_digest(recorded.sources),
            model_reply: recorded.model_reply,
            approval_expires_at: None,
        };
        let Prepared { id, insert } = entry.prepare()?;
        self.write(&insert)?;
        if self.connection.last_insert_rowid() % RECORDS_BETWEEN_PRUNINGS == 0 {
            // The decision is stored, whatever becomes of this; the next pruning makes up for it.
            let cutoff = Time::days_ago(self.retention_days);
            self.write(&pruning(DEFAULT_TENANT, recorded.door, cutoff)).ok();
        }
        Ok(id)
    }

    /// Notes what a person said to the question in the record `id`. Only the first answer counts.
    pub fn answer(&self, id: &str, answer: Answer) -> Result<()> {
        // The call runs at once, so a yes is used up as it is given.
        let status = match answer {
            Answer::Yes => Status::Used,
            Answer::No => Status::Denied,
        };
        let update = sql!(
            "UPDATE records SET status = $3, answered_at = $4, answered_by = door
             WHERE tenant = $1 AND id = $2 AND door <> $5 AND outcome = 'asked' AND status IS NULL",
            DEFAULT_TENANT,
            id,
            status.as_str(),
            Time::now(),
            HTTP_DOOR,
        );
        self.write(&update)
    }

    /// Fails if the store is damaged anywhere, or if a decision could not be stored at this moment.
    pub fn check(mut self) -> Result<()> {
        sqlite::check_whole(&self.connection, &self.path)?;
        let written = sqlite::transact(&mut self.connection, &trial_write()?, Commit::Always);
        written.map(drop).map_err(|error| self.write_failure(error))
    }

    fn write(&self, statement: &Statement) -> Result<()> {
        let written = sqlite::execute(&self.connection, statement);
        written.map(drop).map_err(|error| self.write_failure(error))
    }

    fn write_failure(&self, error: anyhow::Error) -> anyhow::Error {
        explain(error, &self.path).context("cannot write to the store")
    }
}

#[cfg(test)]
mod tests {
    use toolgate::Decision;

    use super::*;

    fn record(store: &LocalStore, request: &str) -> String {
        let review = Decision::internal_error(request.as_bytes(), "a test", [0; 16]).into();
        let recorded =
            Recorded { door: "mcp", request, review: &review, sources: &[], model_reply: None };
        store.record(&recorded).unwrap()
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
    fn a_door_prunes_its_own_old_records_and_no_other_doors() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder);
        (0..3).for_each(|_| drop(record(&store, "{}")));
        let age = "UPDATE records SET id = '00' || rowid;
            UPDATE records SET door = 'http' WHERE rowid = 1; UPDATE records SET door = 'codex' WHERE rowid = 2";
        store.connection.execute_batch(age).unwrap();
        (0..RECORDS_BETWEEN_PRUNINGS).for_each(|_| drop(record(&store, "{}")));
        assert_eq!(
            (count(&store, "door = 'mcp'"), count(&store, "door <> 'mcp'")),
            (RECORDS_BETWEEN_PRUNINGS, 2)
        );
    }

    #[test]
    fn each_of_two_identical_questions_gets_its_own_answer_once() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder);
        let [first, second] = ["{}"; 2].map(|request| record(&store, request));
        store.answer(&first, Answer::Yes).unwrap();
        store.answer(&second, Answer::No).unwrap();
        store.answer(&first, Answer::No).unwrap();
        assert_eq!(count(&store, &format!("id = '{first}' AND status = 'used'")), 1);
        assert_eq!(count(&store, &format!("id = '{second}' AND status = 'denied'")), 1);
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
