//! A policy, requests, and the code that each of them must get.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::Client;

pub const TOML: &str = include_str!("../../policy/gate.toml");
pub const CEDAR: &str = include_str!("../../policy/gate.cedar");
pub const REGO: &str = include_str!("../../policy/gate.rego");
pub const CODING: &str = r#"extends = "coding""#;
const CALLS: &str = include_str!("../../policy/calls.jsonl");
const EXAMPLE: &str = include_str!("../../../examples/merge-request.json");

#[derive(Default)]
pub struct Requests {
    pub texts: Vec<String>,
    codes: Vec<String>,
}

#[derive(Deserialize)]
struct Call {
    code: String,
    risk: String,
    tool_id: String,
    params: Value,
}

#[derive(Deserialize)]
struct Answer {
    decision: String,
    needs_human: bool,
    code: String,
}

pub fn example() -> Value {
    serde_json::from_str(EXAMPLE).expect("the example is JSON")
}

pub fn bare(tool_id: &str, params: Value) -> Value {
    json!({"tool_call": {"tool_id": tool_id, "params": params}})
}

/// A Claude Code `Bash` call in a project.
pub fn shell_call(line: &str) -> Value {
    let mut request = bare("Bash", json!({"command": line}));
    request["caller"] = json!({"workspace_root": "/srv/app", "cwd": "/srv/app"});
    request
}

/// The example request, about another call, and without the note that would send it to the judge.
fn whole(call: &Call) -> Value {
    let (mut request, writes) = (example(), call.risk != "low");
    for block in ["tool_spec", "tool_call", "risk_profile"] {
        request[block]["tool_id"] = json!(call.tool_id);
    }
    request["tool_call"]["params"] = call.params.clone();
    request["tool_spec"]["constraints"][0] = json!(format!("mutating={writes}"));
    request["tool_spec"]["constraints"][2] = json!(format!("requires_approval={writes}"));
    request["risk_profile"]["risk"] = json!(call.risk);
    request["risk_profile"]["mutating"] = json!(writes);
    request["risk_profile"]["requires_approval"] = json!(writes);
    request["user_policy"]["notes"] = json!("");
    // Cedar cannot match a path against prefixes that come with the request.
    request["task_context"]["allowed_scope"] =
        json!({"branches": ["feat/mcp-merge"], "remotes": ["origin"]});
    request
}

impl Requests {
    pub fn new<'a>(requests: impl IntoIterator<Item = (Value, &'a str)>) -> Self {
        let (texts, codes) =
            requests.into_iter().map(|(request, code)| (request.to_string(), code.into())).unzip();
        Requests { texts, codes }
    }

    fn of_calls(request_for: impl Fn(&Call) -> Value) -> Self {
        let calls: Vec<Call> =
            CALLS.lines().map(|line| serde_json::from_str(line).expect("a call")).collect();
        Requests::new(calls.iter().map(|call| (request_for(call), call.code.as_str())))
    }

    /// The calls for the shared policy, each with no other block.
    pub fn bare_calls() -> Self {
        Requests::of_calls(|call| bare(&call.tool_id, call.params.clone()))
    }

    /// The same calls, with every block that Tinadec sends.
    pub fn whole_requests() -> Self {
        Requests::of_calls(whole)
    }

    pub fn mean_bytes(&self) -> u64 {
        (self.texts.iter().map(String::len).sum::<usize>() / self.texts.len()) as u64
    }

    pub fn time_over_http(&self, index: usize, client: &Client, path: &str) -> Result<Duration> {
        // The service does not store a question again while the same one is pending.
        static SENT: AtomicU64 = AtomicU64::new(0);
        let goal = format!("\"goal\":\"{} ", SENT.fetch_add(1, Ordering::Relaxed));
        let request = self.texts[index].replacen("\"goal\":\"", &goal, 1);
        let sent = Instant::now();
        let answer = client.ask("POST", path, request)?;
        let latency = sent.elapsed();
        self.check(index, &answer)?;
        Ok(latency)
    }

    /// Every engine is held to the same answers, so none is timed on easier work.
    pub fn check(&self, index: usize, answer: &str) -> Result<()> {
        let code = self.codes[index].as_str();
        let expected = match code {
            "no_approval_needed" | "auto_approved" | "model_approved" => ("approve", false),
            "hard_deny" | "tool_disabled" => ("deny", false),
            _ => ("deny", true),
        };
        let is_right =
            |got: Answer| got.code == code && (got.decision.as_str(), got.needs_human) == expected;
        ensure!(
            serde_json::from_str(answer).is_ok_and(is_right),
            "request {index} must get {code}, but got {answer}"
        );
        Ok(())
    }
}
