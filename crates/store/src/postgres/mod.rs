//! PostgreSQL: connecting, migrating and running statements.
//!
//! Behind PgBouncer, each transaction may meet another session. So no statement is prepared under a
//! name, and no lock or setting outlasts its transaction.

mod address;
mod settings;
mod tls;

use std::time::Duration;

use anyhow::{Context, Result};
use deadpool_postgres::{Object, Pool};
use futures_util::future::try_join_all;
use tokio_postgres::Client;
use tokio_postgres::types::{ToSql, Type};

use crate::migrations::{self, Filling, Migration};
use crate::sql::{Commit, Row, Statement, Value, sql};

const CONNECTIONS: usize = 12;
/// A database that takes longer counts as down.
const PATIENCE: Duration = Duration::from_secs(20);
/// "toolgate" in ASCII: the advisory lock that lets one replica migrate at a time.
const MIGRATION_LOCK: i64 = 0x746f_6f6c_6761_7465;

pub struct Postgres(Pool);

impl Postgres {
    /// Creates or migrates the tables if need be.
    pub async fn open(url: &str) -> Result<Self> {
        let database = Postgres::as_it_is(url)?;
        database.migrate().await.context("cannot open the PostgreSQL store")?;
        Ok(database)
    }

    pub fn as_it_is(url: &str) -> Result<Self> {
        Ok(Postgres(Pool::builder(address::manager(url)?).max_size(CONNECTIONS).build()?))
    }

    pub async fn client(&self) -> Result<Object> {
        let client = tokio::time::timeout(PATIENCE, self.0.get()).await;
        client
            .context("no connection to PostgreSQL in time")?
            .map_err(|error| tls::explain(error.into()))
    }

    async fn migrate(&self) -> Result<()> {
        let mut client = self.client().await?;
        let transaction = client.transaction().await?;
        let client = transaction.client();
        let start = format!(
            "SELECT pg_advisory_xact_lock({MIGRATION_LOCK});
             CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)"
        );
        client.batch_execute(&start).await?;
        for Migration { script, fill } in migrations::split_at(version(client).await?)?.1 {
            client.batch_execute(script).await?;
            let mut filling = Filling::default();
            while let Some(fill) = *fill
                && let Some(changes) =
                    filling.changes(query(client, &filling.next_page()).await?, fill)?
            {
                execute(client, &changes).await?;
            }
        }
        let note = "INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING";
        execute(client, &[sql!(note, migrations::ALL.len() as i64)]).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn query(&self, statement: &Statement) -> Result<Vec<Row>> {
        let client = self.client().await?;
        let outcome = tokio::time::timeout(PATIENCE, query(&client, statement)).await;
        outcome.unwrap_or_else(|_| give_up(client))
    }

    /// All of the statements or none.
    pub async fn transact(&self, statements: &[Statement], commit: Commit) -> Result<Vec<u64>> {
        let mut client = self.client().await?;
        let work = async {
            let transaction = client.transaction().await?;
            let changed = execute(transaction.client(), statements).await?;
            if commit.accepts(&changed) {
                transaction.commit().await?;
            } else {
                transaction.rollback().await?;
            }
            Ok(changed)
        };
        let outcome = tokio::time::timeout(PATIENCE, work).await;
        outcome.unwrap_or_else(|_| give_up(client))
    }
}

pub async fn version(client: &Client) -> Result<i64> {
    let found = query(client, &sql!("SELECT COALESCE(MAX(version), 0) FROM migrations")).await?;
    found.into_iter().next().context("the store has no version")?.take()
}

pub async fn query(client: &Client, statement: &Statement) -> Result<Vec<Row>> {
    client.query_typed(&statement.text, &typed(statement)).await?.iter().map(read_row).collect()
}

/// Sends the statements in order, without waiting for each other's results.
pub async fn execute(client: &Client, statements: &[Statement]) -> Result<Vec<u64>> {
    let values: Vec<_> = statements.iter().map(typed).collect();
    let calls =
        statements.iter().zip(&values).map(|(one, values)| client.execute_typed(&one.text, values));
    Ok(try_join_all(calls.collect::<Vec<_>>()).await?)
}

/// Closes the connection, so that no later query waits behind this one.
fn give_up<T>(client: Object) -> Result<T> {
    drop(Object::take(client));
    anyhow::bail!("PostgreSQL did not answer in {} s", PATIENCE.as_secs())
}

fn typed(statement: &Statement) -> Vec<(&(dyn ToSql + Sync), Type)> {
    fn one(value: &Value) -> (&(dyn ToSql + Sync), Type) {
        match value {
            Value::Integer(number) => (number, Type::INT8),
            Value::Text(text) => (text, Type::TEXT),
            Value::Bytes(bytes) => (bytes, Type::BYTEA),
        }
    }
    statement.values.iter().map(one).collect()
}

fn read_row(row: &tokio_postgres::Row) -> Result<Row> {
    let values = row.columns().iter().enumerate().map(|(index, column)| match *column.type_() {
        Type::INT8 => row.try_get(index).map(Value::Integer),
        Type::BYTEA => row.try_get(index).map(Value::Bytes),
        _ => row.try_get(index).map(Value::Text),
    });
    Ok(Row(values.collect::<Result<Vec<_>, _>>()?.into_iter()))
}
