//! A client with one connection, which it keeps, to a server on loopback.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;

pub struct Client {
    agent: Agent,
    address: SocketAddr,
    headers: Vec<(&'static str, String)>,
}

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?)
}

impl Client {
    pub fn new(address: SocketAddr, key: Option<&str>) -> Self {
        let config =
            Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        // An overall time limit would cost a thread for every request's name lookup.
        let config = config.timeout_recv_response(Some(Duration::from_secs(120)));
        let headers =
            key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect();
        Client { agent: config.build().into(), address, headers }
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// The status and the body.
    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Result<(u16, String)> {
        let mut request =
            Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let mut response = self
            .agent
            .run(request.header("content-type", "application/json").body(body.as_ref())?)?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }

    /// The body of a success.
    pub fn ask(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Result<String> {
        let (status, body) = self.send(method, path, body)?;
        ensure!((200..300).contains(&status), "{method} {path} gave {status}: {body}");
        Ok(body)
    }

    pub fn json(&self, method: &str, path: &str, body: impl ToString) -> Result<Value> {
        Ok(serde_json::from_str(&self.ask(method, path, body.to_string())?)?)
    }

    pub fn wait_until_up(&self, health_path: &str) -> Result<()> {
        for _ in 0..600 {
            if self.ask("GET", health_path, "").is_ok() {
                return Ok(());
            }
            thread::sleep(Duration::from_millis(100));
        }
        bail!("the server at {} did not start", self.address)
    }
}
