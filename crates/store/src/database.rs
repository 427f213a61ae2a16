//! The store as the service and the reports use it: either database behind two async functions.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::spawn_blocking;

use crate::fault::{damaged, explain};
use crate::postgres::Postgres;
use crate::sql::{Commit, Row, Statement, sql};
use crate::sqlite;
use crate::watch::Watch;

pub(crate) const SQLITE_WAIT: Duration = Duration::from_secs(5);
const SQLITE_READERS: usize = 8;
const LONG_LOG_PAGES: i64 = 8192;

#[derive(Clone)]
pub struct Store(Arc<Database>);

enum Database {
    Sqlite(Arc<Sqlite>),
    Postgres(Postgres),
}

struct Sqlite {
    path: PathBuf,
    watch: Watch,
    writer: Arc<Mutex<Connection>>,
    idle_readers: Mutex<Vec<Connection>>,
    readers: Arc<Semaphore>,
}

/// None for the path of a SQLite file.
pub(crate) fn postgres_url(location: &Path) -> Result<Option<&str>> {
    let url = location.to_str().filter(|text| text.contains("://"));
    ensure!(
        url.is_none_or(|url| url.starts_with("postgres")),
        "the database must be a file's path or a postgres:// URL"
    );
    Ok(url)
}

impl Store {
    /// `location` is a `postgres://` URL or the path of a SQLite file.
    pub async fn open(location: &Path) -> Result<Self> {
        let database = match postgres_url(location)? {
            Some(url) => Database::Postgres(Postgres::open(url).await?),
            None => {
                let writer = sqlite::open(location, SQLITE_WAIT)?;
                // Only if `tidy` falls far behind does a commit do its work.
                let pages = 16 * LONG_LOG_PAGES;
                writer.execute_batch(&format!("PRAGMA wal_autocheckpoint = {pages}"))?;
                Database::Sqlite(Arc::new(Sqlite {
                    path: location.into(),
                    watch: Watch::start(location)?,
                    writer: Arc::new(Mutex::new(writer)),
                    idle_readers: Mutex::default(),
                    readers: Arc::new(Semaphore::new(SQLITE_READERS)),
                }))
            }
        };
        Ok(Store(Arc::new(database)))
    }

    /// Whether replicas on other machines may be using it.
    pub fn is_shared(&self) -> bool {
        matches!(*self.0, Database::Postgres(_))
    }

    /// Moves a long write-ahead log into SQLite's file. That waits for the disk, so most of it is
    /// done while writes go on.
    pub async fn tidy(&self) -> Result<()> {
        let Database::Sqlite(database) = &*self.0 else { return Ok(()) };
        let is_due = |row: &mut Row| {
            let (_busy, written, moved): (i64, i64, i64) = (row.take()?, row.take()?, row.take()?);
            Ok(written > LONG_LOG_PAGES && moved < written)
        };
        if self.query(sql!("PRAGMA wal_checkpoint(NOOP)"), is_due).await? == [true] {
            self.flush().await?;
            self.flush().await?;
            // The log starts afresh only once nothing is left in it.
            let _no_writes = database.writer.lock().await;
            self.flush().await?;
        }
        Ok(())
    }

    /// Puts what is committed safely on disk.
    pub async fn flush(&self) -> Result<()> {
        if !self.is_shared() {
            self.query(sql!("PRAGMA wal_checkpoint(PASSIVE)"), |_| Ok(())).await?;
        }
        Ok(())
    }

    pub(crate) async fn query<T>(
        &self,
        statement: Statement,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        match &*self.0 {
            Database::Postgres(database) => {
                database.query(&statement).await?.iter_mut().map(read).collect()
            }
            Database::Sqlite(database) => {
                let (own, turn) =
                    (database.clone(), database.readers.clone().acquire_owned().await?);
                let work = move || {
                    let _turn = turn;
                    own.query(&statement)
                };
                // SQLite has no checksums, so some damage shows only as a row that makes no sense.
                let senseless = |error| damaged(&format!("{error:#}"), &database.path);
                let mut rows = spawn_blocking(work).await??;
                rows.iter_mut().map(|row| read(row).map_err(senseless)).collect()
            }
        }
    }

    /// The last row that the query gives.
    pub(crate) async fn find<T>(
        &self,
        statement: Statement,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query(statement, read).await?.pop())
    }

    /// Runs all of the statements or none, and gives the number of rows that each changed.
    pub(crate) async fn transact(
        &self,
        statements: Vec<Statement>,
        commit: Commit,
    ) -> Result<Vec<u64>> {
        match &*self.0 {
            Database::Postgres(database) => database.transact(&statements, commit).await,
            Database::Sqlite(database) => {
                let (own, mut writer) =
                    (database.clone(), database.writer.clone().lock_owned().await);
                spawn_blocking(move || own.transact(&mut writer, &statements, commit)).await?
            }
        }
    }

    /// True if the statement changed any row.
    pub(crate) async fn change(&self, statement: Statement) -> Result<bool> {
        Ok(self.transact(vec![statement], Commit::Always).await? != [0])
    }

    /// The same for a chore, which is done again if a power cut undoes it.
    pub(crate) async fn change_quickly(&self, statement: Statement) -> Result<bool> {
        Ok(self.transact(vec![statement], Commit::Quickly).await? != [0])
    }
}

impl Sqlite {
    fn query(&self, statement: &Statement) -> Result<Vec<Row>> {
        // A new reader would otherwise open, or make, another store than the writer's.
        self.watch.check(SQLITE_WAIT)?;
        let idle = self.idle_readers.blocking_lock().pop();
        let reader = idle.map_or_else(|| sqlite::open(&self.path, SQLITE_WAIT), Ok)?;
        let rows = sqlite::query(&reader, statement);
        self.idle_readers.blocking_lock().push(reader);
        rows.map_err(|error| explain(error, &self.path))
    }

    fn transact(
        &self,
        writer: &mut Connection,
        statements: &[Statement],
        commit: Commit,
    ) -> Result<Vec<u64>> {
        // The first look keeps a refused call from changing a store that is then put back. The
        // second shows that the commit went to files that still have their names.
        self.watch.check(SQLITE_WAIT)?;
        let changed = sqlite::transact(writer, statements, commit)
            .map_err(|error| explain(error, &self.path))?;
        self.watch.check(SQLITE_WAIT)?;
        Ok(changed)
    }
}
