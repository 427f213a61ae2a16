//! The store as a hook or the MCP gate writes to it: at once, with no runtime, from many processes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::approvals::{Answer, SignedAnswer};
use crate::audit::deleting;
use crate::entry::{Entry, Involvement, Prepared, trial_write};
use crate::fault::explain;
use crate::outbox::{self, Destination, IS_OWED};
use crate::sql::{Commit, Row, Statement};
use crate::time::Time;
use crate::{DEFAULT_RETENTION_DAYS, DEFAULT_TENANT, RETENTION_VARIABLE, WATCH_SUFFIX, sqlite};

/// A process that finds the store closed reads the whole write-ahead log, and one that folds the log
/// in waits for the disk. At this size, few do the second and the first stays cheap.
const LONGEST_LOG_BYTES: u64 = 512 * 1024;
/// A prime, so that of doors that take turns to write, each comes to prune.
const RECORDS_BETWEEN_PRUNINGS: i64 = 61;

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

    /// Stores the review with its secrets masked, and gives the record's id and whether its request
    /// had any. If this fails, the call must not be approved.
    pub fn record(
        &mut self,
        entry: &Entry<'_>,
        to: Option<&Destination>,
    ) -> Result<(String, bool)> {
        let Prepared { id, is_masked, mut statements, .. } = entry.prepare()?;
        // A question for the inbox goes there, and not with the other records.
        let is_due = !matches!(entry.involvement, Involvement::BoundForInbox);
        statements.extend(to.map(|to| outbox::adding(&id, to, is_due)));
        self.write(&statements)?;
        if self.connection.last_insert_rowid() % RECORDS_BETWEEN_PRUNINGS == 0 {
            // The decision is stored, whatever becomes of this; the next pruning makes up for it.
            self.write(&[self.pruning(entry.door)]).ok();
        }
        Ok((id, is_masked))
    }

    /// No door prunes another's records, since each has a retention setting of its own. A hook prunes
    /// what it recorded while it only watched, too.
    fn pruning(&self, door: &str) -> Statement {
        let condition =
            format!("id < $3 AND door IN ($4, $5) AND key_id IS NULL AND NOT {IS_OWED}");
        let cutoff = Time::days_ago(self.retention_days).first_id();
        let mut delete = deleting(DEFAULT_TENANT, &condition, cutoff);
        delete.values.extend([door.into(), format!("{door}{WATCH_SUFFIX}").into()]);
        delete
    }

    /// Notes what the person at the keyboard said to the question in the record `id`.
    pub fn answer(&mut self, id: &str, answer: Answer) -> Result<()> {
        self.commit(&[noting(id, answer, None), outbox::renewing(id)], Commit::Always)
    }

    /// The same for an answer from a service's inbox, which that service knows already.
    pub fn answer_from_inbox(&mut self, id: &str, signed: &SignedAnswer<'_>) -> Result<()> {
        self.commit(&[noting(id, signed.answer, Some(signed))], Commit::Always)
    }

    /// Fails if the store is damaged anywhere, or if a decision could not be stored at this moment.
    pub fn check(mut self) -> Result<()> {
        sqlite::check_whole(&self.connection, &self.path)?;
        self.write(&trial_write()?)
    }

    /// All of the statements or none.
    pub(crate) fn write(&mut self, statements: &[Statement]) -> Result<()> {
        self.commit(statements, Commit::Quickly)
    }

    fn commit(&mut self, statements: &[Statement], commit: Commit) -> Result<()> {
        let written = sqlite::transact(&mut self.connection, statements, commit);
        let explained = |error| explain(error, &self.path).context("cannot write to the store");
        written.map(drop).map_err(explained)
    }

    pub(crate) fn read(&self, select: &Statement) -> Result<Vec<Row>> {
        sqlite::query(&self.connection, select).map_err(|error| explain(error, &self.path))
    }
}

fn noting(id: &str, answer: Answer, signed: Option<&SignedAnswer<'_>>) -> Statement {
    let mut update = answer.noting(DEFAULT_TENANT, Time::now(), signed);
    update.push_with(" AND id = ? AND key_id IS NULL", id);
    update
}

#[cfg(test)]
mod tests {
    use toolgate_core::Decision;

    use super::*;

    fn record(store: &mut LocalStore, request: &str) -> String {
        record_for(store, request, None)
    }

    fn record_for(
        store: &mut LocalStore,
        request: &str,
        destination: Option<&Destination>,
    ) -> String {
        let failure = Decision::internal_error(request.as_bytes(), "a test", [0; 16]);
        let review = Decision { needs_human: true, ..failure }.into();
        store.record(&Entry::new("mcp", request, &review), destination).unwrap().0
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
                scope.spawn(|| (0..25).for_each(|_| drop(record(&mut open(&folder), "{}"))));
            }
        });
        assert_eq!(count(&open(&folder), "door = 'mcp'"), 200);
    }

    #[cfg(unix)]
    #[test]
    fn its_files_are_private_and_the_log_stays_short() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        (0..300).for_each(|_| drop(record(&mut open(&folder), "{}")));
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
        let mut store = open(&folder);
        (0..3).for_each(|_| drop(record(&mut store, "{}")));
        let age = "UPDATE records SET id = '00' || rowid;
            UPDATE records SET door = 'http' WHERE rowid = 1; UPDATE records SET door = 'codex' WHERE rowid = 2";
        store.connection.execute_batch(age).unwrap();
        (0..RECORDS_BETWEEN_PRUNINGS).for_each(|_| drop(record(&mut store, "{}")));
        assert_eq!(
            (count(&store, "door = 'mcp'"), count(&store, "door <> 'mcp'")),
            (RECORDS_BETWEEN_PRUNINGS, 2)
        );
    }

    #[test]
    fn a_record_is_kept_until_its_service_has_it_with_its_answer() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = open(&folder);
        let to = |tenant: &str| Destination { service: "a".into(), tenant: Some(tenant.into()) };
        record_for(&mut store, "{}", Some(&to("ours")));
        store.connection.execute_batch("UPDATE records SET id = '00'").unwrap();
        store.write(&[store.pruning("mcp")]).unwrap();
        assert!(store.unsent(&to("theirs"), 9).unwrap().is_empty());

        let before_answer = store.unsent(&to("ours"), 9).unwrap();
        store.answer("00", Answer::Yes).unwrap();
        store.mark_sent(&before_answer).unwrap();
        let answered = store.unsent(&to("ours"), 9).unwrap();
        assert_eq!(answered[0].report.answer, Some(Answer::Yes));

        store.mark_sent(&answered).unwrap();
        store.write(&[store.pruning("mcp")]).unwrap();
        assert_eq!(count(&store, "1"), 0);
    }

    #[test]
    fn each_of_two_identical_questions_gets_its_own_answer_once() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = open(&folder);
        let [first, second] = ["{}"; 2].map(|request| record(&mut store, request));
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
