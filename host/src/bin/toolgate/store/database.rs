//! The store as the service and the reports use it: either database behind two async functions.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::spawn_blocking;

use super::postgres::Postgres;
use super::sql::{Row, Statement, sql};
use super::sqlite;

const SQLITE_WAIT: Duration = Duration::from_secs(5);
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
    writer: Arc<Mutex<Connection>>,
    idle_readers: Mutex<Vec<Connection>>,
    readers: Arc<Semaphore>,
}

impl Store {
    /// `location` is a `postgres://` URL or the path of a SQLite file.
    pub async fn open(location: &Path) -> Result<Self> {
        let database = match location.to_str().and_then(|url| Some((url, url.split_once("://")?.0)))
        {
            Some((url, scheme)) => {
                ensure!(
                    scheme.starts_with("postgres"),
                    "the database must be a file's path or a postgres:// URL"
                );
                Database::Postgres(Postgres::connect(url).await?)
            }
            None => {
                let writer = sqlite::open(location, SQLITE_WAIT)?;
                // Only if `tidy` falls far behind does a commit do its work.
                writer.execute_batch(&format!(
                    "PRAGMA wal_autocheckpoint = {}",
                    16 * LONG_LOG_PAGES
                ))?;
                Database::Sqlite(Arc::new(Sqlite {
                    path: location.into(),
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
        let is_due = |mut row: Row| {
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
            self.query(sql!("PRAGMA wal_checkpoint(PASSIVE)"), Ok).await?;
        }
        Ok(())
    }

    pub(super) async fn query<T>(
        &self,
        statement: Statement,
        read: impl Fn(Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let rows = match &*self.0 {
            Database::Postgres(database) => database.query(&statement).await?,
            Database::Sqlite(database) => {
                let (database, turn) =
                    (database.clone(), database.readers.clone().acquire_owned().await?);
                let work = move || {
                    let idle = database.idle_readers.blocking_lock().pop();
                    let reader =
                        idle.map_or_else(|| sqlite::open(&database.path, SQLITE_WAIT), Ok)?;
                    let rows = sqlite::query(&reader, &statement);
                    database.idle_readers.blocking_lock().push(reader);
                    drop(turn);
                    rows
                };
                spawn_blocking(work).await??
            }
        };
        rows.into_iter().map(read).collect()
    }

    /// Runs all of the statements or none, and gives the number of rows that each changed.
    pub(super) async fn transact(&self, statements: Vec<Statement>) -> Result<Vec<u64>> {
        Ok(match &*self.0 {
            Database::Postgres(database) => database.transact(&statements).await?,
            Database::Sqlite(database) => {
                let mut writer = database.writer.clone().lock_owned().await;
                spawn_blocking(move || sqlite::transact(&mut writer, &statements)).await??
            }
        })
    }

    /// True if the statement changed any row.
    pub(super) async fn change(&self, statement: Statement) -> Result<bool> {
        Ok(self.transact(vec![statement]).await? != [0])
    }
}
