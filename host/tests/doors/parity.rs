//! `decide`, the hook, the MCP proxy and the service make the same of the same call, policy and facts.
//! The commands are data, and never run.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::model_server::{ModelServer, Reply};
use crate::support::{self, run_with_input};

const KEY: &str = "the-operators-key";
const POLICY: &str = r#"
extends = "coding"
never_auto = ["deploy"]
disabled_tools = ["wipe"]
scope.branches = ["topic/*"]
tools = { look.effect = "read", change.effect = "write", deploy.effect = "write" }
rule = [
    { action = "deny", commands = "terraform *", reason = "Open a pull request." },
    { action = "allow", commands = "docker compose up *", risk = "low", reason = "It is local." },
]
note = [{ text = "Do not touch the parser.", about = ["change"] }]
"#;

struct Call {
    tool: String,
    params: Value,
}

/// One user, with one project, one policy and one store, which every door writes to.
struct Site {
    _folder: TempDir,
    home: PathBuf,
    project: PathBuf,
    judge: Option<ModelServer>,
}

/// A door's process, which ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

impl Site {
    fn new(judge: Option<ModelServer>) -> Site {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let project = home.join("app");
        fs::create_dir_all(project.join(".git")).unwrap();
        fs::write(project.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
        // The service sees no disk, so no door may be able to tell where a bare push goes.
        fs::write(project.join(".git/config"), "[push]\ndefault = matching\n").unwrap();
        // Nor that a deletion would lose nothing.
        for folder in ["Documents", "notes", "archive", "projects", "app/src"] {
            fs::create_dir(home.join(folder)).unwrap();
            fs::write(home.join(folder).join("work.txt"), "work").unwrap();
        }
        fs::write(home.join("policy.toml"), POLICY).unwrap();
        Site { _folder: folder, home, project, judge }
    }

    fn toolgate(&self, arguments: &[&str]) -> Command {
        let mut command = support::toolgate();
        command.current_dir(&self.project).args(arguments).env("HOME", &self.home);
        command.env("TOOLGATE_HOME", self.home.join("gate")).env("TOOLGATE_GUEST_TIMEOUT", "60");
        command.env("TOOLGATE_POLICY", self.home.join("policy.toml"));
        command.envs(self.judge.iter().map(|judge| ("TOOLGATE_MODEL_URL", &judge.url)));
        command
    }

    /// The request that a runtime would write, which states the facts that the other doors find out.
    fn request(&self, call: &Call) -> Value {
        json!({
            "tool_call": {"tool_id": call.tool, "params": call.params},
            "caller": {
                "workspace_root": self.project,
                "cwd": self.project,
                "home": self.home,
                "resolved_paths": {"/proc/self/cwd/../.netrc": null},
                "current_branch": "main",
                "gate_paths": [self.home.join("policy.toml"), self.home.join(".claude/settings.json")],
            },
        })
    }

    fn reviews_on_record(&self, door: &str) -> Vec<Value> {
        let store = rusqlite::Connection::open(self.home.join("gate/data/store.db")).unwrap();
        let mut query =
            store.prepare("SELECT decision FROM records WHERE door = ? ORDER BY rowid").unwrap();
        let rows = query.query_map([door], |row| row.get::<_, String>(0)).unwrap();
        rows.map(|text| serde_json::from_str(&text.unwrap()).unwrap()).collect()
    }

    fn by_decide(&self, calls: &[Call]) -> Vec<Value> {
        let lines: String = calls.iter().map(|call| format!("{}\n", self.request(call))).collect();
        let output = run_with_input(&mut self.toolgate(&["decide", "--jsonl"]), lines);
        serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }

    /// The reviews come from the store, and each reply is checked against its own.
    fn by_hook(&self, calls: &[Call]) -> Vec<Value> {
        let reply_to = |(number, call): (usize, &Call)| {
            let event = json!({
                "hook_event_name": "PreToolUse", "session_id": number.to_string(),
                "cwd": self.project, "tool_name": call.tool, "tool_input": call.params,
            });
            let mut hook = self.toolgate(&["hook", "claude-code"]);
            serde_json::from_slice(&run_with_input(&mut hook, event.to_string()).stdout).unwrap()
        };
        let replies: Vec<Value> = calls.iter().enumerate().map(reply_to).collect();
        let reviews = self.reviews_on_record("claude-code");
        for (reply, review) in replies.iter().zip(&reviews) {
            assert_eq!(
                reply["hookSpecificOutput"]["permissionDecision"],
                stance(review),
                "{review}"
            );
        }
        reviews
    }

    fn by_proxy(&self, calls: &[Call]) -> Vec<Value> {
        let names: BTreeSet<_> = calls.iter().map(|call| &call.tool).collect();
        let tools =
            names.iter().map(|name| json!({"name": name, "inputSchema": {"type": "object"}}));
        let tools = json!({"tools": tools.collect::<Value>()}).to_string();
        let mut proxy =
            self.toolgate(&["mcp", "--", "sh", "-c", include_str!("server.sh"), "server", &tools]);
        let mut proxy =
            Running(proxy.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let mut input = proxy.0.stdin.take().unwrap();
        let mut output = BufReader::new(proxy.0.stdout.take().unwrap()).lines();
        let mut ask = |id: usize, method: &str, params: Value| {
            let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            writeln!(input, "{message}").unwrap();
            let messages =
                output.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
            messages.into_iter().find(|message: &Value| message["id"] == id).unwrap()
        };
        let client = json!({"name": "parity", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        ask(0, "initialize", hello);
        let replies: Vec<_> = (1..)
            .zip(calls)
            .map(|(id, call)| {
                ask(id, "tools/call", json!({"name": call.tool, "arguments": call.params}))
            })
            .collect();
        let reviews = self.reviews_on_record("mcp");
        for (reply, review) in replies.iter().zip(&reviews) {
            let ran = reply["result"] == json!({"content": []});
            assert_eq!(ran, stance(review) == "allow", "{reply} for {review}");
        }
        reviews
    }

    fn by_service(&self, calls: &[Call]) -> Vec<Value> {
        let mut serve = self.toolgate(&["serve", "--listen", "127.0.0.1:0"]);
        let mut service =
            Running(serve.env("TOOLGATE_API_KEY", KEY).stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(service.0.stdout.take().unwrap()).lines();
        let url = lines
            .find_map(|line| Some(line.unwrap().strip_prefix("Listening on ")?.to_owned()))
            .unwrap();
        let client: ureq::Agent =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let decide = |call| {
            let post = client.post(format!("{url}/v1/decide"));
            let post = post.header("Authorization", format!("Bearer {KEY}"));
            post.send_json(self.request(call)).unwrap().body_mut().read_json().unwrap()
        };
        calls.iter().map(decide).collect()
    }

    /// Gives the codes that came up.
    fn assert_parity(&self, calls: &[Call]) -> BTreeSet<String> {
        let expected = self.by_decide(calls);
        assert_eq!(expected.len(), calls.len());
        let doors = [
            ("the hook", self.by_hook(calls)),
            ("the proxy", self.by_proxy(calls)),
            ("the service", self.by_service(calls)),
        ];
        let mut differences = Vec::new();
        for (door, reviews) in doors {
            assert_eq!(reviews.len(), calls.len(), "{door}");
            for ((call, expected), review) in calls.iter().zip(&expected).zip(&reviews) {
                let (expected, found) = (essence(expected), essence(review));
                if found != expected {
                    let Call { tool, params } = call;
                    differences
                        .push(format!("{tool} {params}\n  decide: {expected}\n  {door}: {found}"));
                }
            }
        }
        assert!(differences.is_empty(), "{}", differences.join("\n"));
        expected.iter().map(|review| review["code"].as_str().unwrap().into()).collect()
    }
}

fn stance(review: &Value) -> &'static str {
    match (review["decision"] == "approve", review["needs_human"] == true) {
        (true, _) => "allow",
        (false, true) => "ask",
        (false, false) => "deny",
    }
}

fn essence(review: &Value) -> Value {
    let objections = review["objections"].as_array().unwrap_or_else(|| panic!("{review}"));
    let objections: Value = objections
        .iter()
        .map(|objection| json!([objection["kind"], objection["subject"]]))
        .collect();
    json!([stance(review), review["code"], review["risk"], objections, review["call_digest"]])
}

fn own_calls() -> Vec<Call> {
    let lines = [
        "ls",
        "cargo test",
        "terraform apply",
        "docker compose up -d",
        "git commit -m x",
        "git push --force origin main",
        "frobnicate --check",
        "cat .env ../diary.txt && git push origin main",
        "echo x >> ~/policy.toml",
    ];
    let shell = lines.map(|line| Call { tool: "Bash".into(), params: json!({"command": line}) });
    let tools = ["look", "change", "deploy", "wipe", "unrated"]
        .map(|tool| Call { tool: tool.into(), params: json!({"what": "it"}) });
    shell.into_iter().chain(tools).collect()
}

/// The labelled calls of the `coding` preset, moved to this site.
fn labelled_calls(site: &Site) -> Vec<Call> {
    let cases = include_str!("../../../tests/coding.jsonl");
    let cases = cases.replace("/home/dev", site.home.to_str().unwrap());
    let read = |line| {
        let mut case: Value = serde_json::from_str(line).unwrap();
        Call { tool: case["tool"].as_str().unwrap().into(), params: case["input"].take() }
    };
    cases.lines().map(read).collect()
}

#[test]
fn every_door_agrees_with_no_judge() {
    let site = Site::new(None);
    let mut calls = own_calls();
    calls.extend(labelled_calls(&site));
    let codes = site.assert_parity(&calls);
    for code in [
        "no_approval_needed",
        "auto_approved",
        "hard_deny",
        "tool_disabled",
        "never_auto",
        "out_of_scope",
        "risk_too_high",
        "model_unavailable",
    ] {
        assert!(codes.contains(code), "no call ends in {code}: {codes:?}");
    }
}

#[test]
fn every_door_agrees_on_what_the_judge_says() {
    for (verdict, code) in [("approve", "model_approved"), ("deny", "model_denied")] {
        let site = Site::new(Some(ModelServer::start([Reply::verdict(verdict)])));
        assert!(site.assert_parity(&own_calls()).contains(code));
    }
}
