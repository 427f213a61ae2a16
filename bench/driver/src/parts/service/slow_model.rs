//! A model server that holds every call until it is told to answer.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct SlowModel(TcpListener);

pub struct HeldCall(TcpStream);

impl SlowModel {
    pub fn start() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok(SlowModel(listener))
    }

    /// A tenant's `model` setting.
    pub fn setting(&self, timeout_seconds: u64) -> Result<Value> {
        let url = format!("http://{}/v1", self.0.local_addr()?);
        Ok(json!({"url": url, "name": "slow", "api": "chat", "timeout_seconds": timeout_seconds}))
    }

    /// Returns once this many calls wait at the same time.
    pub fn hold(&self, count: usize) -> Result<Vec<HeldCall>> {
        let (start, mut calls) = (Instant::now(), Vec::new());
        while calls.len() < count {
            let held = calls.len();
            ensure!(start.elapsed() < PATIENCE, "only {held} of {count} calls reached the model");
            match self.0.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    thread::sleep(Duration::from_millis(1))
                }
                accepted => calls.push(HeldCall::read(accepted?.0)?),
            }
        }
        Ok(calls)
    }
}

impl HeldCall {
    fn read(stream: TcpStream) -> Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let (mut reader, mut length) = (BufReader::new(&stream), 0);
        let head = reader.by_ref().lines().take_while(|line| !matches!(line.as_deref(), Ok("")));
        for header in head {
            let header = header?.to_lowercase();
            length = header.strip_prefix("content-length: ").map_or(Ok(length), str::parse)?;
        }
        io::copy(&mut reader.take(length), &mut io::sink())?;
        Ok(HeldCall(stream))
    }

    pub fn approve(mut self) -> Result<()> {
        let verdict =
            json!({"reason": "The call fits the task.", "decision": "approve"}).to_string();
        let body = json!({"choices": [{"message": {"content": verdict}, "finish_reason": "stop"}]})
            .to_string();
        let length = body.len();
        let head =
            format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n");
        Ok(self.0.write_all((head + &body).as_bytes())?)
    }
}
