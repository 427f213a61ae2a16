//! Starting and stopping the service, and its chores.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};

use super::service::Database;
use crate::desk::service::Service;
use crate::desk::service::tenant::{Directory, Factory, LEASE, Workers};
use crate::doors::http;
use crate::options::Shared;
use crate::store::keys::{Role, hash, new_secret};
use crate::store::time::Time;
use crate::store::{DEFAULT_RETENTION_DAYS, DEFAULT_TENANT, RETENTION_VARIABLE, Store};
use crate::terminal::print_error as log_failure;

const KEY_VARIABLE: &str = "TOOLGATE_API_KEY";
const TIDY_EVERY: Duration = Duration::from_millis(250);
const PRUNE_EVERY: Duration = Duration::from_secs(3600);
/// How long calls in flight may take once the service is told to stop.
const GRACE: Duration = Duration::from_secs(10);
const BACKLOG: u32 = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on; port 0 picks a free one
    #[arg(long, env = "TOOLGATE_LISTEN", default_value = "127.0.0.1:7878", value_name = "ADDR")]
    listen: String,
    #[command(flatten)]
    database: Database,
    /// How long records are kept
    #[arg(long, env = RETENTION_VARIABLE, default_value_t = DEFAULT_RETENTION_DAYS, value_name = "DAYS")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    retention_days: u32,
    /// How many tenants' gates stay in memory; the others load when they are called
    #[arg(long, env = "TOOLGATE_LOADED_TENANTS", default_value = "750", value_name = "N")]
    loaded_tenants: NonZeroUsize,
}

pub async fn run(args: Args, shared: &Shared) -> Result<()> {
    let store = Store::open(&args.database.location()?).await?;
    store.add_tenant(DEFAULT_TENANT, "{}").await?;
    let directory = Directory::new(store.clone(), Workers::start()?, args.loaded_tenants.get());
    let service = Arc::new(Service::new(store.clone(), directory, Factory::new(store, shared)?));
    service.factory.check_flags().await?;
    explain_default_policy(&service).await?;
    let listener =
        listen(&args.listen).await.with_context(|| format!("cannot listen on {}", args.listen))?;
    let router = http::router(service.clone())?;
    let stop = stop_signal()?;

    // Last, so that a start that fails does not use up the one showing of the key.
    if let Some(secret) = provide_operator_key(&service.store).await? {
        writeln!(std::io::stdout(), "Operator key (shown only this once): {secret}")?;
    }
    writeln!(std::io::stdout(), "Listening on http://{}", listener.local_addr()?)?;
    start_chores(&service, args.retention_days);

    let mut stopping = service.stopping.subscribe();
    let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap_or_default());
    let server = axum::serve(listener, router)
        .with_graceful_shutdown(async move { drop(stopping.changed().await) });
    let deadline = async {
        stop.await;
        service.stopping.send_replace(true);
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = server => served?,
        () = deadline => {}
    }
    service.store.flush().await
}

/// Says which policy is in force where the store and the flags both have one.
async fn explain_default_policy(service: &Service) -> Result<()> {
    if let Some(latest) = service.store.policy(DEFAULT_TENANT, None).await? {
        let (version, in_force) =
            (latest.version, service.factory.policy_in_force(DEFAULT_TENANT).await?.version);
        let which = if version == in_force {
            "is in force"
        } else {
            "gives way to the files that the flags name"
        };
        writeln!(
            std::io::stderr(),
            "Policy version {version} of the tenant `default`, put through the API, {which}."
        )?;
    }
    Ok(())
}

async fn listen(address: &str) -> Result<TcpListener> {
    let address =
        tokio::net::lookup_host(address).await?.next().context("the name has no address")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket.listen(BACKLOG)?)
}

/// The secret of a new key, if one had to be made.
async fn provide_operator_key(store: &Store) -> Result<Option<String>> {
    if let Some(given) = std::env::var_os(KEY_VARIABLE).filter(|given| !given.is_empty()) {
        let fits_header = |secret: &&str| {
            !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic())
        };
        let secret = given.to_str().map(str::trim).filter(fits_header);
        let secret = secret
            .with_context(|| format!("{KEY_VARIABLE} must be printable ASCII without spaces"))?;
        store.add_key(DEFAULT_TENANT, Role::Operator, KEY_VARIABLE, secret).await?;
        let is_operators =
            store.live_key(&hash(secret)).await?.is_some_and(|(key, _)| key.role == Role::Operator);
        ensure!(
            is_operators,
            "the key in {KEY_VARIABLE} is revoked or is not an operator's: set another"
        );
        return Ok(None);
    }
    if store
        .keys(DEFAULT_TENANT)
        .await?
        .iter()
        .any(|key| key.role == Role::Operator && key.revoked_at.is_none())
    {
        return Ok(None);
    }
    let secret = new_secret()?;
    store.add_key(DEFAULT_TENANT, Role::Operator, "first key", &secret).await?;
    Ok(Some(secret))
}

fn start_chores(service: &Arc<Service>, retention_days: u32) {
    // Ahead of time, so that no request waits for it.
    repeat(service, LEASE / 3, |service| async move {
        service.directory.renew_for(Instant::now() + LEASE).await
    });
    repeat(service, TIDY_EVERY, |service| async move { service.store.tidy().await });
    repeat(service, PRUNE_EVERY, move |service| async move {
        for tenant in service.store.tenants_after(-1).await? {
            service.store.prune(&tenant.id, Time::days_ago(retention_days)).await?;
        }
        Ok(())
    });
}

/// Reports the first of each run of failures.
fn repeat<Chore>(
    service: &Arc<Service>,
    pause: Duration,
    chore: impl Fn(Arc<Service>) -> Chore + Send + 'static,
) where
    Chore: Future<Output = Result<()>> + Send,
{
    let service = service.clone();
    tokio::spawn(async move {
        let mut was_failing = false;
        loop {
            let failure = chore(service.clone()).await.err();
            failure.iter().filter(|_| !was_failing).for_each(log_failure);
            was_failing = failure.is_some();
            tokio::time::sleep(pause).await;
        }
    });
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
