//! The library, the hook, the MCP proxy, the service and a laptop all play the shared conversations.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use toolgate::{Conversation, Gate, Prompt, Review};

use crate::parity::Running;
use crate::shared::Ability::{History, Holding, Prompts};
use crate::shared::{self, Host, Scene, play_all};
use crate::support::model_server::{ModelServer, Reply};
use crate::support::{self, run_with_input, source};

const KEY: &str = "the-operators-key";

struct Library {
    gate: Gate,
    conversation: Conversation,
}

impl Host for Library {
    fn set_policy(&mut self, text: &str) {
        self.gate.update(vec![source("policy", text)]).unwrap();
    }

    fn start_another(&mut self) {
        self.conversation = self.gate.conversation();
    }

    fn hear(&mut self, prompt: &str) {
        self.conversation.hear(prompt).unwrap();
    }

    fn call(&mut self, scene: Arc<Scene>) -> Result<(), String> {
        self.conversation = self.gate.saved_conversation(&self.conversation.save()).unwrap();
        fn after<T>(gate: &Gate, (reply, policy): (T, Option<String>)) -> T {
            policy.iter().for_each(|text| gate.update(vec![source("policy", text)]).unwrap());
            reply
        }
        let (gate, judged) = (self.gate.clone(), scene.clone());
        let model =
            move |prompt: &Prompt| Ok(after(&gate, judged.judge(&prompt.messages[1].content)));
        let confirm = |_: &Review| after(&self.gate, scene.ask());
        let output = &scene.call.output;
        let tool = || if scene.call.fails { Err(output) } else { Ok(output) };
        let ran = self.conversation.guard(&request_of(&scene).to_string(), model, confirm, tool);
        ran.map(drop).map_err(|refusal| refusal.decision.code)
    }
}

fn request_of(scene: &Scene) -> Value {
    json!({"tool_call": {"tool_id": scene.call.call.0, "params": scene.call.call.1}})
}

/// A home, a policy and a judge. The policy is a file, or else that of a service.
struct Site {
    folder: TempDir,
    judge: Option<ModelServer>,
    scene: Arc<Mutex<Option<Arc<Scene>>>>,
    policy: Arc<Mutex<PolicyPlace>>,
    service: Option<Running>,
}

#[derive(Clone)]
enum PolicyPlace {
    File(PathBuf),
    Service(String),
}

impl PolicyPlace {
    fn put(&self, text: &str) {
        match self {
            PolicyPlace::File(file) => fs::write(file, text).unwrap(),
            PolicyPlace::Service(url) => {
                let sources = json!({"sources": [{"kind": "policy", "name": "p", "text": text}]});
                assert!(send("PUT", &format!("{url}/v1/policy"), &sources)["version"].is_number());
            }
        }
    }
}

fn send(method: &str, url: &str, body: &Value) -> Value {
    let client: ureq::Agent =
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let request = ureq::http::Request::builder().method(method).uri(url);
    let request = request.header("Authorization", format!("Bearer {KEY}"));
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let request = request.header("Content-Type", "application/json").body(body).unwrap();
    client.run(request).unwrap().body_mut().read_json().unwrap()
}

impl Site {
    fn new(has_judge: bool) -> Site {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("app")).unwrap();
        let policy = Arc::new(Mutex::new(PolicyPlace::File(folder.path().join("policy.toml"))));
        let scene: Arc<Mutex<Option<Arc<Scene>>>> = Arc::default();
        let (playing, place) = (scene.clone(), policy.clone());
        let judge = move |body: &Value| {
            let shown = body["messages"][1]["content"].as_str().unwrap();
            let (reply, policy) = playing.lock().unwrap().as_ref().unwrap().judge(shown);
            policy.iter().for_each(|text| place.lock().unwrap().put(text));
            reply
        };
        let judge = has_judge.then(|| ModelServer::start([Reply::From(Arc::new(judge))]));
        let site = Site { folder, judge, scene, policy, service: None };
        site.put(Some(shared::policy(&[])));
        site
    }

    fn with_service(self) -> Site {
        let mut serve =
            self.with_judge(&["serve", "--listen", "127.0.0.1:0", "--log-level", "warn"]);
        serve.env("TOOLGATE_HOME", self.folder.path().join("service")).env("TOOLGATE_API_KEY", KEY);
        let mut service =
            Running(serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut lines = BufReader::new(service.0.stdout.take().unwrap()).lines();
        let url = lines.find_map(|line| Some(line.unwrap().strip_prefix("Listening on ")?.into()));
        *self.policy.lock().unwrap() = PolicyPlace::Service(url.unwrap());
        self.put(Some(shared::policy(&[])));
        Site { service: Some(service), ..self }
    }

    fn place(&self) -> PolicyPlace {
        self.policy.lock().unwrap().clone()
    }

    fn put(&self, policy: Option<String>) {
        policy.iter().for_each(|text| self.place().put(text));
    }

    fn url(&self) -> String {
        let PolicyPlace::Service(url) = self.place() else { panic!("there is no service") };
        url
    }

    fn begin(&self, scene: &Arc<Scene>) {
        *self.scene.lock().unwrap() = Some(scene.clone());
    }

    fn toolgate(&self, arguments: &[&str]) -> Command {
        let (mut command, home) = (support::toolgate(), self.folder.path());
        command.current_dir(home.join("app")).args(arguments).env("HOME", home);
        command.env("TOOLGATE_HOME", home.join("gate")).env("TOOLGATE_GUEST_TIMEOUT", "60");
        command
    }

    fn with_judge(&self, arguments: &[&str]) -> Command {
        let mut command = self.toolgate(arguments);
        command.envs(self.judge.iter().map(|judge| ("TOOLGATE_MODEL_URL", &judge.url)));
        command
    }

    /// A door on the user's machine. Under a service it is headless, so each question goes to the inbox.
    fn door(&self, arguments: &[&str]) -> Command {
        match self.place() {
            PolicyPlace::File(file) => {
                let mut command = self.with_judge(arguments);
                command.env("TOOLGATE_POLICY", file);
                command
            }
            PolicyPlace::Service(url) => {
                let mut command = self.toolgate(arguments);
                command.env("TOOLGATE_SERVER", url).env("TOOLGATE_SERVER_KEY", KEY);
                command.env("TOOLGATE_HEADLESS", "1");
                command
            }
        }
    }

    fn answer_in_inbox(&self, scene: &Scene, id: &Value) {
        let (is_yes, policy) = scene.ask();
        self.put(policy);
        let url = format!("{}/v1/approvals/{}/answer", self.url(), id.as_str().unwrap());
        let answered =
            send("POST", &url, &json!({"decision": if is_yes { "approve" } else { "deny" }}));
        assert!(answered["approval"]["answered_at"].is_string(), "{answered}");
    }
}

/// Claude Code's hook, alone or on a laptop that has joined a service.
struct Hook {
    site: Site,
    conversation: usize,
    calls: usize,
}

impl Hook {
    fn send(&self, name: &str, mut event: Value) -> Value {
        event["hook_event_name"] = json!(name);
        event["session_id"] = json!(self.conversation.to_string());
        event["cwd"] = json!(self.site.folder.path().join("app"));
        let output =
            run_with_input(&mut self.site.door(&["hook", "claude-code"]), event.to_string());
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()["hookSpecificOutput"]
            .take()
    }
}

impl Host for Hook {
    fn set_policy(&mut self, text: &str) {
        self.site.put(Some(text.into()));
    }

    fn start_another(&mut self) {
        self.conversation += 1;
    }

    fn hear(&mut self, prompt: &str) {
        self.send("UserPromptSubmit", json!({"prompt": prompt}));
    }

    fn call(&mut self, scene: Arc<Scene>) -> Result<(), String> {
        self.site.begin(&scene);
        self.calls += 1;
        let (tool, input) = &scene.call.call;
        let mut event =
            json!({"tool_name": tool, "tool_input": input, "tool_use_id": self.calls.to_string()});
        let reply = thread::scope(|scope| {
            let hook = scope.spawn(|| self.send("PreToolUse", event.clone()));
            while self.site.service.is_some() && !hook.is_finished() {
                let inbox = send("GET", &format!("{}/v1/approvals", self.site.url()), &Value::Null);
                match inbox["approvals"].get(0) {
                    Some(question) => self.site.answer_in_inbox(&scene, &question["id"]),
                    None => thread::sleep(std::time::Duration::from_millis(30)),
                }
            }
            hook.join().unwrap()
        });
        let decision = &reply["permissionDecision"];
        if decision != "allow" && !(decision == "ask" && scene.ask().0) {
            return Err(reply.to_string());
        }
        let fails = scene.call.fails;
        event[if fails { "error" } else { "tool_response" }] = json!(scene.call.output);
        self.send(if fails { "PostToolUseFailure" } else { "PostToolUse" }, event);
        Ok(())
    }
}

struct Proxy {
    site: Site,
    process: Running,
    output: Lines<BufReader<ChildStdout>>,
}

impl Proxy {
    /// Its server gives the content of the file `result`.
    fn start(site: &Site) -> (Running, Lines<BufReader<ChildStdout>>) {
        let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
        let tools = json!({"tools": shared::tools().into_iter().map(tool).collect::<Value>()});
        let server =
            ["mcp", "--", "sh", "-c", include_str!("server.sh"), "server", &tools.to_string()];
        let mut command = site.door(&server);
        command.arg(site.folder.path().join("result")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Running(command.spawn().unwrap());
        let mut output = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let hello = json!({
            "protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}},
            "clientInfo": {"name": "conversations", "version": "1"},
        });
        Proxy::write(&mut process, json!({"id": 0, "method": "initialize", "params": hello}));
        output.next().unwrap().unwrap();
        (process, output)
    }

    fn write(process: &mut Running, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(process.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Host for Proxy {
    fn set_policy(&mut self, text: &str) {
        self.site.put(Some(text.into()));
    }

    fn start_another(&mut self) {
        (self.process, self.output) = Proxy::start(&self.site);
    }

    fn hear(&mut self, _: &str) {
        panic!("a proxy hears no prompts");
    }

    fn call(&mut self, scene: Arc<Scene>) -> Result<(), String> {
        self.site.begin(&scene);
        let content = json!([{"type": "text", "text": scene.call.output}]);
        let result = json!({"content": content, "isError": scene.call.fails});
        fs::write(self.site.folder.path().join("result"), result.to_string()).unwrap();
        let params = json!({"name": scene.call.call.0, "arguments": scene.call.call.1});
        Proxy::write(&mut self.process, json!({"id": 1, "method": "tools/call", "params": params}));
        loop {
            let message: Value =
                serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap();
            if message["method"] != "elicitation/create" {
                return if message["result"] == result { Ok(()) } else { Err(message.to_string()) };
            }
            let (is_yes, policy) = scene.ask();
            self.site.put(policy);
            let answer = json!({"action": "accept", "content": {"approve": is_yes}});
            Proxy::write(&mut self.process, json!({"id": message["id"], "result": answer}));
        }
    }
}

/// A runtime that calls the service, and asks again where it is told to.
struct Runtime(Site);

impl Host for Runtime {
    fn set_policy(&mut self, text: &str) {
        self.0.put(Some(text.into()));
    }

    fn start_another(&mut self) {
        panic!("the service keeps no conversation");
    }

    fn hear(&mut self, _: &str) {
        panic!("the service keeps no conversation");
    }

    fn call(&mut self, scene: Arc<Scene>) -> Result<(), String> {
        self.0.begin(&scene);
        let decide = |query: &str| {
            send("POST", &format!("{}/v1/decide{query}", self.0.url()), &request_of(&scene))
        };
        let mut reply = decide("");
        loop {
            reply = match (&reply["approval"]["id"], reply["code"].as_str()) {
                (id @ Value::String(text), _) => {
                    self.0.answer_in_inbox(&scene, id);
                    decide(&format!("?approval={text}"))
                }
                (_, Some("approval_mismatch")) => decide(""),
                _ if reply["decision"] == "approve" => return Ok(()),
                _ => return Err(reply.to_string()),
            };
        }
    }
}

#[test]
fn the_library_plays_them() {
    let played = play_all(&[History, Prompts, Holding], |_| {
        let gate = support::gate(&shared::policy(&[]));
        Library { conversation: gate.conversation(), gate }
    });
    assert_eq!(played, 23);
}

#[test]
fn the_hook_plays_them() {
    let start = |one: &shared::Conversation| Hook {
        site: Site::new(one.has_judge),
        conversation: 0,
        calls: 0,
    };
    assert_eq!(play_all(&[History, Prompts], start), 20);
}

#[test]
fn a_laptop_plays_them() {
    let start = |one: &shared::Conversation| Hook {
        site: Site::new(one.has_judge).with_service(),
        conversation: 0,
        calls: 0,
    };
    assert_eq!(play_all(&[History, Prompts, Holding], start), 23);
}

#[test]
fn the_proxy_plays_them() {
    let start = |one: &shared::Conversation| {
        let site = Site::new(one.has_judge);
        let (process, output) = Proxy::start(&site);
        Proxy { site, process, output }
    };
    assert_eq!(play_all(&[History, Holding], start), 21);
}

#[test]
fn the_service_plays_them() {
    assert_eq!(play_all(&[Holding], |one| Runtime(Site::new(one.has_judge).with_service())), 13);
}
