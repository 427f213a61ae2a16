//! Listening, and serving until the process is told to stop.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};

use crate::desk::service::Service;

/// How long calls in flight may take once the service is told to stop.
const GRACE: Duration = Duration::from_secs(10);
const BACKLOG: u32 = 4096;

pub struct Server {
    service: Arc<Service>,
    listener: TcpListener,
    router: Router,
}

impl Server {
    pub async fn bind(service: Arc<Service>, address: &str) -> Result<Server> {
        let listener =
            listen(address).await.with_context(|| format!("cannot listen on {address}"))?;
        Ok(Server { router: super::router(service.clone())?, service, listener })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Serves until `stop` is ready, and then lets the calls in flight finish.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        let Server { service, listener, router } = self;
        let listener =
            listener.tap_io(|connection| connection.set_nodelay(true).unwrap_or_default());
        let watched = service.clone();
        let server = axum::serve(listener, router)
            .with_graceful_shutdown(async move { watched.until_stopping().await });
        let deadline = async {
            stop.await;
            service.begin_stopping();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            served = server => served?,
            () = deadline => {}
        }
        service.flush().await
    }
}

async fn listen(address: &str) -> Result<TcpListener> {
    let address =
        tokio::net::lookup_host(address).await?.next().context("the name has no address")?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket.listen(BACKLOG)?)
}
