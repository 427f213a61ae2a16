//! A model server that misbehaves on cue.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

#[derive(Clone)]
pub enum Reply {
    /// A completion with this text.
    Text(String),
    /// A completion with the text that this makes of the request's body.
    From(Arc<dyn Fn(&Value) -> String + Send + Sync>),
    /// A status, header lines that end in CRLF, and a body.
    Raw(u16, String, String),
    /// Another reply, after a pause.
    Late(Duration, Box<Reply>),
    /// Closes the connection halfway through the body.
    CutOff,
    /// Says nothing until the client leaves.
    Hang,
    /// Sends a body without end, with this pause between pieces.
    Endless(Duration),
}

impl Reply {
    pub fn verdict(decision: &str) -> Reply {
        Reply::Text(json!({ "reason": "scripted", "decision": decision }).to_string())
    }

    pub fn status(status: u16) -> Reply {
        Reply::Raw(status, String::new(), r#"{"error": {"message": "scripted"}}"#.into())
    }
}

#[derive(Clone)]
pub struct Received {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
    pub at: Instant,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct ModelServer {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl ModelServer {
    /// Gives the replies in order, and the last one from then on.
    pub fn start(script: impl Into<Vec<Reply>>) -> Self {
        ModelServer::start_at("127.0.0.1", script)
    }

    pub fn start_at(address: &str, script: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind((address, 0)).unwrap();
        let server = ModelServer {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            received: Arc::default(),
        };
        let (script, received) = (script.into(), server.received.clone());
        thread::spawn(move || {
            for (index, stream) in listener.incoming().enumerate() {
                let (reply, received) =
                    (script[index.min(script.len() - 1)].clone(), received.clone());
                thread::spawn(move || answer(stream?, reply, &received));
            }
        });
        server
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

/// An address of ours at which nothing listens any more.
pub fn closed_url() -> String {
    format!("http://{}/v1", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

fn answer(
    mut stream: TcpStream,
    reply: Reply,
    received: &Mutex<Vec<Received>>,
) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let mut head = String::new();
    while reader.read_line(&mut head)? > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body)?;
    let request = Received { head, body, at: Instant::now() };
    received.lock().unwrap().push(request.clone());

    let reply = match reply {
        Reply::Late(pause, reply) => {
            thread::sleep(pause);
            *reply
        }
        Reply::From(write) => Reply::Text(write(&request.json())),
        prompt => prompt,
    };
    let start = |status: u16| format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n");
    let whole = |status, headers: &str, body: &str| {
        format!("{}{headers}Content-Length: {}\r\n\r\n{body}", start(status), body.len())
    };
    match reply {
        Reply::Text(text) => {
            let choice =
                json!({ "message": { "content": text }, "text": text, "finish_reason": "stop" });
            stream.write_all(whole(200, "", &json!({ "choices": [choice] }).to_string()).as_bytes())
        }
        Reply::Raw(status, headers, body) => {
            stream.write_all(whole(status, &headers, &body).as_bytes())
        }
        Reply::Late(..) | Reply::From(_) => unreachable!("these are not nested"),
        Reply::CutOff => {
            write!(stream, "{}Content-Length: 500\r\n\r\n{{\"choices\": [", start(200))
        }
        Reply::Hang => reader.read_to_end(&mut Vec::new()).map(drop),
        Reply::Endless(pause) => {
            write!(stream, "{}\r\n", start(200))?;
            loop {
                stream.write_all(&[b' '; 1024])?;
                thread::sleep(pause);
            }
        }
    }
}
