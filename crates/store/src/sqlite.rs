//! SQLite: opening, migrating and running statements.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, ToSql, TransactionBehavior, params_from_iter};

use crate::fault::{damaged, explain};
use crate::migrations::{self, Filling, Migration};
use crate::sql::{Commit, Row, Statement, Value};

/// Creates or migrates the file if need be. `wait` bounds each wait for another writer.
pub fn open(path: &Path, wait: Duration) -> Result<Connection> {
    let attempt = || -> Result<Connection> {
        if !path.exists() {
            create_private(path)?;
        }
        let mut connection = open_as_it_is(path, wait)?;
        if !migrations::split_at(version(&connection)?)?.1.is_empty() {
            migrate(&mut connection, wait)?;
        }
        Ok(connection)
    };
    attempt()
        .map_err(|error| explain(error, path))
        .with_context(|| format!("cannot open the store {}", path.display()))
}

/// Neither creates nor migrates.
pub fn open_as_it_is(path: &Path, wait: Duration) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(wait)?;
    // Without the second, a sync on macOS stops at the drive's cache.
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA fullfsync = ON")?;
    Ok(connection)
}

/// The path of a file that SQLite keeps beside the store, such as its `-wal`.
pub fn side_file(store: &Path, ending: &str) -> PathBuf {
    let mut path = store.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

/// Reads every page, and fails if one is damaged.
pub fn check_whole(connection: &Connection, path: &Path) -> Result<()> {
    let finding: String = connection
        .query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
        .map_err(|error| explain(error.into(), path))?;
    match finding.lines().last() {
        Some("ok") | None => Ok(()),
        Some(flaw) => Err(damaged(flaw, path)),
    }
}

/// SQLite gives its side files the mode of this one.
fn create_private(path: &Path) -> std::io::Result<()> {
    // Closing any handle of a file drops this process's POSIX locks on it, so the handle is closed
    // before the file has its name.
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    match tempfile::NamedTempFile::new_in(folder)?.into_temp_path().persist_noclobber(path) {
        Err(failure) if failure.error.kind() != std::io::ErrorKind::AlreadyExists => {
            Err(failure.error)
        }
        _ => Ok(()),
    }
}

pub fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

pub fn use_write_ahead_log(connection: &Connection, wait: Duration) -> Result<()> {
    // SQLite does not call the busy handler for this change.
    let start = Instant::now();
    while let Err(error) = connection.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(())) {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || start.elapsed() > wait {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

fn migrate(connection: &mut Connection, wait: Duration) -> Result<()> {
    use_write_ahead_log(connection, wait)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let (done, due) = migrations::split_at(version(&transaction)?)?;
    run_migrations(&transaction, done.len(), due)?;
    Ok(transaction.commit()?)
}

/// Runs `due` on a store at `version`.
pub fn run_migrations(connection: &Connection, version: usize, due: &[Migration]) -> Result<()> {
    for Migration { script, fill } in due {
        connection.execute_batch(&script.replace(" COLLATE \"C\"", "").replace("BYTEA", "BLOB"))?;
        let mut filling = Filling::default();
        while let Some(fill) = *fill
            && let Some(changes) =
                filling.changes(query(connection, &filling.next_page())?, fill)?
        {
            changes.iter().try_for_each(|change| execute(connection, change).map(drop))?;
        }
    }
    Ok(connection.execute_batch(&format!("PRAGMA user_version = {}", version + due.len()))?)
}

impl ToSql for Value {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        match self {
            Value::Integer(number) => number.to_sql(slot),
            Value::Text(text) => text.to_sql(slot),
            Value::Bytes(bytes) => bytes.to_sql(slot),
        }
    }
}

fn prepare<'c>(
    connection: &'c Connection,
    statement: &Statement,
) -> rusqlite::Result<rusqlite::CachedStatement<'c>> {
    // SQLite would number `$2` by where it first stands.
    connection.prepare_cached(&statement.text.replace('$', "?"))
}

/// The number of rows that it changed.
pub fn execute(connection: &Connection, statement: &Statement) -> Result<u64> {
    Ok(prepare(connection, statement)?.execute(params_from_iter(&statement.values))? as u64)
}

/// All of the statements or none.
pub fn transact(
    connection: &mut Connection,
    statements: &[Statement],
    commit: Commit,
) -> Result<Vec<u64>> {
    // With a write-ahead log, either survives the death of the process. The second also waits for the disk.
    connection.execute_batch(match commit {
        Commit::Quickly => "PRAGMA synchronous = NORMAL",
        Commit::Always | Commit::IfEachChanged => "PRAGMA synchronous = FULL",
    })?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let changed = statements.iter().map(|statement| execute(&transaction, statement));
    let changed: Vec<_> = changed.collect::<Result<_>>()?;
    if commit.accepts(&changed) {
        transaction.commit()?;
    }
    Ok(changed)
}

pub fn query(connection: &Connection, statement: &Statement) -> Result<Vec<Row>> {
    let mut prepared = prepare(connection, statement)?;
    let width = prepared.column_count();
    let rows = prepared.query_map(params_from_iter(&statement.values), |row| {
        let value = |index| {
            row.get_ref(index).map(|value| match value {
                ValueRef::Integer(number) => Value::Integer(Some(number)),
                ValueRef::Blob(bytes) => Value::Bytes(Some(bytes.into())),
                // Stored text is UTF-8 with no NUL. Any other is damage, and must not be read as text.
                ValueRef::Text(bytes) => match str::from_utf8(bytes) {
                    Ok(text) if !text.contains('\0') => Value::Text(Some(text.into())),
                    _ => Value::Bytes(Some(bytes.into())),
                },
                ValueRef::Null | ValueRef::Real(_) => Value::Text(None),
            })
        };
        Ok(Row((0..width).map(value).collect::<rusqlite::Result<Vec<_>>>()?.into_iter()))
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::sql;

    #[test]
    fn only_a_quick_commit_does_not_wait_for_the_disk() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = open(&folder.path().join("store.db"), Duration::ZERO).unwrap();
        let note = sql!("UPDATE clock SET revision = (SELECT synchronous FROM pragma_synchronous)");
        for (commit, level) in
            [(Commit::Quickly, 1), (Commit::Always, 2), (Commit::IfEachChanged, 2)]
        {
            transact(&mut store, std::slice::from_ref(&note), commit).unwrap();
            assert_eq!(
                store.query_row("SELECT revision FROM clock", [], |row| row.get(0)),
                Ok(level)
            );
        }
    }
}
