//! PostgreSQL: connecting, migrating and running statements.

use std::time::Duration;

use anyhow::{Context, Result};
use deadpool_postgres::{Manager, Object, Pool};
use futures_util::future::try_join_all;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::NoTls;
use tokio_postgres::config::SslMode;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Commit, Row, Statement, Value};
use super::{MIGRATIONS, migrations_after};

const CONNECTIONS: usize = 12;
/// A database that takes longer counts as down.
const PATIENCE: Duration = Duration::from_secs(20);
/// "toolgate" in ASCII: the advisory lock that lets one replica migrate at a time.
const MIGRATION_LOCK: i64 = 0x746f_6f6c_6761_7465;

pub struct Postgres(Pool);

impl Postgres {
    pub async fn connect(url: &str) -> Result<Self> {
        let mut config: tokio_postgres::Config =
            url.parse().context("the database's URL is not valid")?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        // A machine that needs no TLS may have no root certificates to load.
        let manager = match config.get_ssl_mode() {
            SslMode::Disable => Manager::new(config, NoTls),
            _ => Manager::new(config, tls()?),
        };
        let pool = Pool::builder(manager).max_size(CONNECTIONS).build()?;
        let database = Postgres(pool);
        database.migrate().await.context("cannot open the PostgreSQL store")?;
        Ok(database)
    }

    async fn client(&self) -> Result<Object> {
        Ok(tokio::time::timeout(PATIENCE, self.0.get())
            .await
            .context("no connection to PostgreSQL in time")??)
    }

    async fn migrate(&self) -> Result<()> {
        let mut client = self.client().await?;
        let transaction = client.transaction().await?;
        transaction.execute("SELECT pg_advisory_xact_lock($1)", &[&MIGRATION_LOCK]).await?;
        transaction
            .batch_execute("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
            .await?;
        let version = transaction
            .query_one("SELECT COALESCE(MAX(version), 0) FROM migrations", &[])
            .await?
            .get(0);
        for migration in migrations_after(version)? {
            transaction.batch_execute(migration).await?;
        }
        let note = "INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING";
        transaction.execute(note, &[&(MIGRATIONS.len() as i64)]).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn query(&self, statement: &Statement) -> Result<Vec<Row>> {
        let client = self.client().await?;
        let work = async {
            let prepared = client.prepare_typed_cached(&statement.text, &types(statement)).await?;
            client.query(&prepared, &values(statement)).await?.iter().map(read_row).collect()
        };
        let outcome = tokio::time::timeout(PATIENCE, work).await;
        outcome.unwrap_or_else(|_| give_up(client))
    }

    /// All of the statements or none, sent without waiting for each other's results.
    pub async fn transact(&self, statements: &[Statement], commit: Commit) -> Result<Vec<u64>> {
        let mut client = self.client().await?;
        let work = async {
            let transaction = client.transaction().await?;
            let mut calls = Vec::new();
            for statement in statements {
                let prepared =
                    transaction.prepare_typed_cached(&statement.text, &types(statement)).await?;
                calls.push((prepared, values(statement)));
            }
            let changed = try_join_all(
                calls.iter().map(|(prepared, values)| transaction.execute(prepared, values)),
            )
            .await?;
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

fn tls() -> Result<MakeRustlsConnect> {
    #[allow(deprecated, reason = "the model client uses ring too, which needs only a C compiler")]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_platform_verifier()
        .context("cannot load the root certificates for PostgreSQL's TLS")?;
    Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
}

/// Closes the connection, so that no later query waits behind this one.
fn give_up<T>(client: Object) -> Result<T> {
    drop(Object::take(client));
    anyhow::bail!("PostgreSQL did not answer in {} s", PATIENCE.as_secs())
}

fn types(statement: &Statement) -> Vec<Type> {
    let type_of = |value: &Value| match value {
        Value::Integer(_) => Type::INT8,
        Value::Text(_) => Type::TEXT,
        Value::Bytes(_) => Type::BYTEA,
    };
    statement.values.iter().map(type_of).collect()
}

fn values(statement: &Statement) -> Vec<&(dyn ToSql + Sync)> {
    fn inner(value: &Value) -> &(dyn ToSql + Sync) {
        match value {
            Value::Integer(number) => number,
            Value::Text(text) => text,
            Value::Bytes(bytes) => bytes,
        }
    }
    statement.values.iter().map(inner).collect()
}

fn read_row(row: &tokio_postgres::Row) -> Result<Row> {
    let values = row.columns().iter().enumerate().map(|(index, column)| match *column.type_() {
        Type::INT8 => row.try_get(index).map(Value::Integer),
        Type::BYTEA => row.try_get(index).map(Value::Bytes),
        _ => row.try_get(index).map(Value::Text),
    });
    Ok(Row(values.collect::<Result<Vec<_>, _>>()?.into_iter()))
}
