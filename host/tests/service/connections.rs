//! Connections that say nothing, or say it slowly.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::harness::{OPERATOR_KEY, POLICY, Server, Site, after_script, call};

fn connect(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

#[test]
fn connections_without_a_key_do_not_starve_those_with_one() {
    let site = Site::sqlite();
    let mut serve = site.toolgate();
    serve
        .env("TOOLGATE_API_KEY", OPERATOR_KEY)
        .args(["--policy", &site.file("policy.toml", POLICY)]);
    let server = Server::start(&mut after_script("ulimit -n 256", &serve));
    let runtime = server.operator().new_key("runtime");
    let waiting = std::thread::spawn(move || runtime.post("/v1/decide?wait=170", &call("deploy")));
    let question = server.operator().next_question();

    let starts = [
        "",
        "GET /healthz HTTP/1.1\r\n",
        "GET /healthz HTTP/1.1\r\n\r\n",
        "POST /v1/decide HTTP/1.1\r\nAuthorization: Bearer wrong\r\nContent-Length: 9\r\n\r\n{",
    ];
    let crowd: Vec<_> =
        starts.iter().cycle().take(400).map(|start| connect(&server, start)).collect();
    assert_eq!(server.operator().decide(&call("look"))["decision"], "approve");
    // Had the call waited for them to time out, the last of the crowd would be closed too.
    let mut last_silent = &crowd[396];
    last_silent.set_nonblocking(true).unwrap();
    assert_eq!(last_silent.read(&mut [0]).unwrap_err().kind(), std::io::ErrorKind::WouldBlock);

    server.operator().answer(&question, "approve").expect(200);
    assert_eq!(waiting.join().unwrap().expect(200)["code"], "human_approved");
}

#[test]
fn idle_and_slow_connections_are_closed_and_one_that_waits_for_a_person_is_not() {
    let site = Site::sqlite();
    let server = site.serve();
    let runtime = server.operator().new_key("runtime");
    let waiting = std::thread::spawn(move || runtime.post("/v1/decide?wait=170", &call("deploy")));
    let question = server.operator().next_question();

    let keyed = format!("Authorization: Bearer {OPERATOR_KEY}\r\n");
    let streams = [
        (String::new(), ""),
        ("GET /v1/whoami HTT".into(), ""),
        (format!("GET /v1/whoami HTTP/1.1\r\n{keyed}\r\n"), "HTTP/1.1 200"),
        (format!("POST /v1/decide HTTP/1.1\r\n{keyed}Content-Length: 9\r\n\r\n{{"), "HTTP/1.1 400"),
    ]
    .map(|(start, reply)| (connect(&server, &start), reply));
    for (mut stream, reply) in streams {
        let mut heard = String::new();
        stream.read_to_string(&mut heard).unwrap();
        assert!(heard.starts_with(reply), "{heard}");
    }
    server.operator().answer(&question, "deny").expect(200);
    waiting.join().unwrap().expect_deny(200, "human_denied");
}
