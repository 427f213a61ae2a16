//! Listening, and serving until the process is told to stop.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutStream;

use super::connections::{Strangers, Visit};
use crate::Service;

/// How long calls in flight may take once the service is told to stop.
const GRACE: Duration = Duration::from_secs(10);
/// How long a connection may take to send the head of its next request, or to take more of a reply.
const PATIENCE: Duration = Duration::from_secs(20);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);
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
        let (strangers, mut connections, mut stop) = (Strangers::new(), JoinSet::new(), pin!(stop));
        loop {
            let (stream, visit) = tokio::select! {
                accepted = accept(&listener, &strangers) => accepted,
                () = &mut stop => break,
            };
            connections.spawn(serve(stream, visit, router.clone(), service.clone()));
            while connections.try_join_next().is_some() {}
        }
        drop(listener);
        tracing::info!("stopping");
        // This ends every wait for a person.
        service.stopping.send_replace(true);
        let all_closed = async { while connections.join_next().await.is_some() {} };
        tokio::time::timeout(GRACE, all_closed).await.ok();
        service.store.flush().await
    }
}

async fn accept(listener: &TcpListener, strangers: &Arc<Strangers>) -> (TcpStream, Arc<Visit>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => return (stream, strangers.receive().await),
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                strangers.dismiss_oldest();
                tokio::time::sleep(AFTER_FAILED_ACCEPT).await;
            }
        }
    }
}

/// How a connection ends is its client's business, so no error is kept.
async fn serve(stream: TcpStream, visit: Arc<Visit>, router: Router, service: Arc<Service>) {
    stream.set_nodelay(true).ok();
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(PATIENCE));
    let router = TowerToHyperService::new(router);
    let respond = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(visit.clone());
        router.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .serve_connection(TokioIo::new(Box::pin(stream)), respond);
    let mut connection = pin!(connection);
    tokio::select! {
        _ = &mut connection => {}
        () = visit.until_dismissed() => {}
        () = service.until_stopping() => {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
        }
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
