//! A store as one SQLite file, made while it is in use, and a store made of such a file.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use tempfile::TempPath;
use tokio_postgres::{Client, IsolationLevel};

use crate::database::{SQLITE_WAIT, postgres_url};
use crate::fault::explain;
use crate::postgres::{self, Postgres};
use crate::sql::{Row, Statement, Value, sql};
use crate::time::Time;
use crate::{migrations, sqlite};

const ROWS_AT_ONCE: i64 = 200;

/// A table of the store, as SQLite describes it.
struct Table {
    name: String,
    /// Each with its type.
    columns: Vec<(String, String)>,
}

/// Copies the store at `location` as it is at one moment, in the format that it has. Gives the number
/// of records.
pub async fn back_up(location: &Path, file: &Path) -> Result<i64> {
    copy(location, file, &[]).await
}

async fn copy(location: &Path, file: &Path, changes: &[Statement]) -> Result<i64> {
    for taken in [file, &sqlite::side_file(file, "-wal")] {
        ensure!(!taken.exists(), "{} exists already, and is left as it is", taken.display());
    }
    let folder = std::path::absolute(file)?.with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    match postgres_url(location)? {
        Some(url) => copy_from_postgres(url, &draft).await?,
        None => copy_file(location, &draft)?,
    }
    let records = finish(&draft, changes)?;
    draft.persist_noclobber(file).with_context(|| format!("cannot write {}", file.display()))?;
    Ok(records)
}

/// Makes a store at `location`, where there must be none with anything in it. Gives the number of records.
///
/// A backup knows nothing of what happened after it, so what could have been used or revoked since is ended.
pub async fn restore(file: &Path, location: &Path, keeps_keys: bool) -> Result<i64> {
    let approvals = "UPDATE records SET status = 'expired', expires_at = MIN(expires_at, $1)
        WHERE status IN ('pending', 'approved')";
    // The hash goes too, so that an operator who still vouches for their secret can add it anew.
    let keys =
        "UPDATE api_keys SET revoked_at = $1, hash = 'ended ' || id WHERE revoked_at IS NULL";
    let changes = [approvals].into_iter().chain((!keeps_keys).then_some(keys));
    let changes = &Vec::from_iter(changes.map(|update| sql!(update, Time::now())));
    let Some(url) = postgres_url(location)? else { return copy(file, location, changes).await };
    // The backup itself must keep its format.
    let folder = tempfile::tempdir()?;
    let draft = folder.path().join("store.db");
    let records = copy(file, &draft, changes).await?;
    copy_to_postgres(&sqlite::open(&draft, SQLITE_WAIT)?, url).await?;
    Ok(records)
}

fn copy_file(store: &Path, draft: &Path) -> Result<()> {
    ensure!(store.is_file(), "there is no store at {}", store.display());
    let copy = || {
        let source = sqlite::open_as_it_is(store, SQLITE_WAIT)?;
        let (done, _) = migrations::split_at(sqlite::version(&source)?)?;
        ensure!(!done.is_empty(), "it is no store of toolgate's");
        let name = draft.to_str().context("the backup's path is not valid Unicode")?;
        anyhow::Ok(source.execute("VACUUM INTO ?1", [name]).map(drop)?)
    };
    copy()
        .map_err(|error| explain(error, store))
        .with_context(|| format!("cannot copy {}", store.display()))
}

/// Leaves a sound store on the disk.
fn finish(draft: &TempPath, changes: &[Statement]) -> Result<i64> {
    let copy = sqlite::open_as_it_is(draft, SQLITE_WAIT)?;
    sqlite::check_whole(&copy, draft)?;
    changes.iter().try_for_each(|change| sqlite::execute(&copy, change).map(drop))?;
    let records = copy.query_row("SELECT COUNT(*) FROM records", [], |row| row.get(0))?;
    sqlite::use_write_ahead_log(&copy, SQLITE_WAIT)?;
    copy.close().map_err(|(_, error)| error)?;
    File::options().write(true).open(draft)?.sync_all()?;
    Ok(records)
}

async fn copy_from_postgres(url: &str, draft: &Path) -> Result<()> {
    let mut client = Postgres::as_it_is(url)?.client().await?;
    let moment = client.build_transaction().isolation_level(IsolationLevel::RepeatableRead);
    let moment = moment.read_only(true).start().await?;
    let source = moment.client();
    let version = postgres::version(source).await.context("the database has no store")?;

    let copy = sqlite::open_as_it_is(draft, SQLITE_WAIT)?;
    copy.execute_batch("BEGIN")?;
    sqlite::run_migrations(&copy, 0, migrations::split_at(version)?.0)?;
    copy.execute_batch("DELETE FROM clock")?;
    for table in Table::all_in(&copy)? {
        let (name, columns) = (&table.name, table.column_list());
        source
            .batch_execute(&format!("DECLARE rest CURSOR FOR SELECT {columns} FROM {name}"))
            .await?;
        let fetch = sql!(format!("FETCH {ROWS_AT_ONCE} FROM rest"));
        while let rows = postgres::query(source, &fetch).await?
            && !rows.is_empty()
        {
            rows.into_iter()
                .try_for_each(|row| sqlite::execute(&copy, &table.inserting(row)).map(drop))?;
        }
        source.batch_execute("CLOSE rest").await?;
    }
    Ok(copy.execute_batch("COMMIT")?)
}

async fn copy_to_postgres(source: &Connection, url: &str) -> Result<()> {
    let mut client = Postgres::open(url).await?.client().await?;
    let transaction = client.transaction().await?;
    let target = transaction.client();
    let any = sql!("SELECT id FROM tenants UNION ALL SELECT id FROM records LIMIT 1");
    let is_empty = postgres::query(target, &any).await?.is_empty();
    ensure!(is_empty, "the database holds a store already: restore into an empty one");
    target.batch_execute("DELETE FROM clock").await?;
    for table in Table::all_in(source)? {
        table.copy(source, target).await?;
    }
    Ok(transaction.commit().await?)
}

impl Table {
    /// In the order of their making, so a record comes before what refers to it.
    fn all_in(store: &Connection) -> Result<Vec<Table>> {
        let read = |mut row: Row| {
            let name: String = row.take()?;
            let select = sql!("SELECT name, type FROM pragma_table_info($1) ORDER BY cid", &*name);
            let columns = sqlite::query(store, &select)?.into_iter();
            let columns =
                columns.map(|mut row| Ok((row.take()?, row.take()?))).collect::<Result<_>>()?;
            Ok(Table { name, columns })
        };
        let select = sql!(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
        );
        sqlite::query(store, &select)?.into_iter().map(read).collect()
    }

    fn column_list(&self) -> String {
        self.columns.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn inserting(&self, row: Row) -> Statement {
        // SQLite's NULL has no type, and PostgreSQL wants one.
        let typed = |(value, (_, kind)): (Value, &(String, String))| match (value, kind.as_str()) {
            (Value::Text(None), "BIGINT") => Value::Integer(None),
            (Value::Text(None), "BLOB") => Value::Bytes(None),
            (value, _) => value,
        };
        let slots: Vec<_> = (1..=self.columns.len()).map(|number| format!("${number}")).collect();
        let (name, columns, slots) = (&self.name, self.column_list(), slots.join(", "));
        let text = format!("INSERT INTO {name} ({columns}) VALUES ({slots})");
        Statement { text: text.into(), values: row.0.zip(&self.columns).map(typed).collect() }
    }

    async fn copy(&self, source: &Connection, target: &Client) -> Result<()> {
        let (name, columns, mut last) = (&self.name, self.column_list(), i64::MIN);
        let select =
            format!("SELECT rowid, {columns} FROM {name} WHERE rowid > $1 ORDER BY rowid LIMIT $2");
        while let rows = sqlite::query(source, &sql!(select.clone(), last, ROWS_AT_ONCE))?
            && !rows.is_empty()
        {
            let mut inserts = Vec::new();
            for mut row in rows {
                last = row.take()?;
                inserts.push(self.inserting(row));
            }
            postgres::execute(target, &inserts).await?;
        }
        Ok(())
    }
}
