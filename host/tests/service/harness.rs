//! A store with services on it, and clients for them.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::Request;

use crate::postgres::Postgres;
use crate::support;

pub const OPERATOR_KEY: &str = "the-operators-key";
/// `look` is approved, `wipe` denied, `deploy` for a person and `change` for the judge.
pub const POLICY: &str = r#"
delegation_mode = true
max_auto_risk = "medium"
never_auto = ["deploy"]
tools = { look.effect = "read", change.effect = "write", deploy.effect = "write", wipe.effect = "destructive" }
rule = [{ action = "deny", tools = "wipe", reason = "Nothing is wiped." }]
"#;

pub fn call(tool: &str) -> Value {
    call_with(tool, json!({"what": "it"}))
}

pub fn call_with(tool: &str, params: Value) -> Value {
    json!({"tool_call": {"tool_id": tool, "params": params}})
}

/// A shell line in a project that is on `branch`, which may be null.
pub fn shell_on(branch: impl Into<Value>, line: &str) -> Value {
    let mut request = call_with("Bash", json!({"command": line}));
    request["caller"] = json!({"workspace_root": "/project", "current_branch": branch.into()});
    request
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).into()
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came true that {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// All that a process has printed.
pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

/// `command`, in a shell that has run `script` first.
pub fn after_script(script: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{script}; exec \"$0\" \"$@\"")]);
    shell.arg(command.get_program()).args(command.get_args());
    shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

/// A home folder and a database.
pub struct Site {
    home: TempDir,
    pub postgres: Option<(Arc<Postgres>, String)>,
}

impl Site {
    pub fn sqlite() -> Self {
        Site { home: tempfile::tempdir().unwrap(), postgres: None }
    }

    pub fn postgres() -> Self {
        Site::on(Postgres::shared())
    }

    pub fn on(server: Arc<Postgres>) -> Self {
        let url = server.new_database();
        Site { postgres: Some((server, url)), ..Site::sqlite() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn file(&self, name: &str, content: &str) -> String {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name).display().to_string()
    }

    pub fn execute(&self, sql: &str) {
        match &self.postgres {
            Some((server, url)) => drop(server.execute(url, sql)),
            None => rusqlite::Connection::open(self.path("data/store.db"))
                .unwrap()
                .execute_batch(sql)
                .unwrap(),
        }
    }

    /// The number that a query gives.
    pub fn count(&self, sql: &str) -> i64 {
        match &self.postgres {
            Some((server, url)) => server.execute(url, sql).trim().parse().unwrap(),
            None => rusqlite::Connection::open(self.path("data/store.db"))
                .unwrap()
                .query_row(sql, [], |row| row.get(0))
                .unwrap(),
        }
    }

    pub fn toolgate(&self) -> Command {
        let mut command = support::toolgate();
        command.env("TOOLGATE_HOME", self.home.path()).env("TOOLGATE_GUEST_TIMEOUT", "60");
        command.env("TOOLGATE_LOG_LEVEL", "warn");
        command.envs(self.postgres.iter().map(|(_, url)| ("TOOLGATE_DATABASE", url)));
        command
    }

    /// What a command that must succeed prints.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.toolgate().args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn project(&self) -> PathBuf {
        std::fs::create_dir_all(self.path("project")).unwrap();
        self.path("project")
    }

    /// Gives Claude Code's hook an event about a shell line.
    pub fn hook(&self, event: &str, line: &str) -> Output {
        let event = json!({
            "hook_event_name": event, "session_id": "one", "cwd": self.project(), "permission_mode": "default",
            "prompt": "Go on.", "tool_name": "Bash", "tool_input": {"command": line},
        });
        support::run_with_input(self.toolgate().args(["hook", "claude-code"]), event.to_string())
    }

    /// With [`POLICY`].
    pub fn serve(&self) -> Server {
        self.serve_with(&["--policy", &self.file("policy.toml", POLICY)])
    }

    /// Kills the service, and starts it again at the same address once `work` is done.
    pub fn restart(&self, server: Server, work: impl FnOnce()) -> Server {
        let address = server.address().to_owned();
        drop(server);
        work();
        Server::start_at(&mut self.toolgate(), &address)
    }

    pub fn serve_with(&self, flags: &[&str]) -> Server {
        Server::start(self.toolgate().env("TOOLGATE_API_KEY", OPERATOR_KEY).args(flags))
    }
}

pub struct Server {
    pub process: Child,
    pub url: String,
    pub first_key: Option<String>,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        Server::start_at(command, "127.0.0.1:0")
    }

    pub fn start_at(command: &mut Command, address: &str) -> Self {
        let mut process =
            command.args(["serve", "--listen", address]).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = Server { process, url: String::new(), first_key: None };
        for line in lines.map(Result::unwrap) {
            assert!(!line.contains("tg_"), "a log would keep this key: {line}");
            let last_word = line.rsplit(' ').next().unwrap().to_owned();
            if line.starts_with("Listening on ") {
                server.url = last_word;
                return server;
            }
            server.first_key = Some(std::fs::read_to_string(last_word).unwrap().trim().into());
        }
        panic!("the service did not start");
    }

    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn client(&self, key: &str) -> Client {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(180))).build().into();
        Client { agent, url: self.url.clone(), key: key.into(), headers: Vec::new() }
    }

    pub fn operator(&self) -> Client {
        self.client(OPERATOR_KEY)
    }

    /// The admin of a new tenant with [`POLICY`].
    pub fn tenant(&self, id: &str, settings: Value) -> Client {
        self.operator().put(&format!("/v1/tenants/{id}"), &settings).expect(201);
        let admin = self.operator().with_header("Toolgate-Tenant", id).new_key("admin");
        admin.put_policy(POLICY).expect(200);
        admin
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    url: String,
    pub key: String,
    headers: Vec<(String, String)>,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or(Value::Null)
    }

    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json()
    }

    /// A deny with this status and code.
    #[track_caller]
    pub fn expect_deny(&self, status: u16, code: &str) -> Value {
        let decision = self.expect(status);
        assert_eq!(
            (&decision["decision"], &decision["code"]),
            (&json!("deny"), &json!(code)),
            "{decision}"
        );
        decision
    }
}

impl Client {
    pub fn with_header(&self, name: &str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.push((name.into(), value.into()));
        client
    }

    pub fn try_send(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if !self.key.is_empty() {
            request = request.header("Authorization", format!("Bearer {}", self.key));
        }
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let (head, mut body) = match method {
            "POST" | "PUT" => self.agent.run(request.body(body)?),
            _ => self.agent.run(request.body(())?),
        }?
        .into_parts();
        Ok(Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            text: body.read_to_string()?,
        })
    }

    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.try_send(method, path, body.as_ref()).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.send("POST", path, body.to_string())
    }

    pub fn put(&self, path: &str, body: &Value) -> Reply {
        self.send("PUT", path, body.to_string())
    }

    pub fn put_policy(&self, policy: &str) -> Reply {
        self.with_header("Content-Type", "application/toml").send("PUT", "/v1/policy", policy)
    }

    /// A client with a new key of this client's tenant.
    pub fn new_key(&self, role: &str) -> Client {
        let key = text(&self.post("/v1/keys", &json!({"role": role})).expect(201)["secret"]);
        Client { key, headers: Vec::new(), ..self.clone() }
    }

    #[track_caller]
    pub fn decide(&self, request: &Value) -> Value {
        self.post("/v1/decide", request).expect(200)
    }

    /// The id of the approval that the request opens.
    #[track_caller]
    pub fn ask(&self, request: &Value) -> String {
        let decision = self.decide(request);
        assert_eq!(decision["needs_human"], true, "{decision}");
        text(&decision["approval"]["id"])
    }

    pub fn answer(&self, id: &str, decision: &str) -> Reply {
        self.post(&format!("/v1/approvals/{id}/answer"), &json!({"decision": decision}))
    }

    pub fn use_approval(&self, id: &str, request: &Value) -> Reply {
        self.post(&format!("/v1/decide?approval={id}"), request)
    }

    pub fn list(&self, path: &str, field: &str) -> Vec<Value> {
        self.get(path).expect(200)[field].as_array().unwrap().clone()
    }

    pub fn records(&self, query: &str) -> Vec<Value> {
        self.list(&format!("/v1/audit?{query}"), "records")
    }

    /// Waits for an approval to be pending, and gives its id.
    pub fn next_question(&self) -> String {
        eventually("an approval is pending", || {
            !self.list("/v1/approvals", "approvals").is_empty()
        });
        text(&self.list("/v1/approvals", "approvals")[0]["id"])
    }
}

/// Runs `work` on this many threads at once.
pub fn race<T: Send>(threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(threads), &work);
    std::thread::scope(|scope| {
        let run = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        (0..threads)
            .map(run)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
