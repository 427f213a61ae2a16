//! Searching a large log, and learning from it.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{DECIDE, Service, in_parallel};
use crate::bench::Bench;
use crate::http::Client;
use crate::process::Process;
use crate::race::{Contender, quantile};
use crate::report::{columns, heading, ratio, row, size, target, time};
use crate::workload::{CODING, shell_call};

const RECORDS: usize = 500_000;
const CONNECTIONS: usize = 32;
const RECURRING_CALLS: usize = 20;
const RUNS: usize = 5;
const ABSENT: &str = "no call has these words";

/// One call in seven is a question. Half of those recur and get a yes. The others are all different,
/// and one in five of them gets a no.
fn call(number: usize) -> (Value, Option<&'static str>) {
    let (turn, file) = (number / 7, format!("/srv/app/src/module_{number}.rs"));
    let tool = |id: &str, params| {
        let mut request = shell_call("");
        request["tool_call"] = json!({"tool_id": id, "params": params});
        request
    };
    let code = "let total = items.iter().map(|item| item.price).sum::<u64>();\n".repeat(5);
    let (mut request, answer) = match number % 7 {
        0 if turn % 2 == 0 => (
            shell_call(&format!("acmectl sync site{}", turn / 2 % RECURRING_CALLS)),
            Some("approve"),
        ),
        0 => {
            let answer = if turn % 10 == 1 { "deny" } else { "approve" };
            (shell_call(&format!("acmectl inspect job{number}")), Some(answer))
        }
        1 | 2 => (tool("Read", json!({"file_path": file})), None),
        3 => {
            (tool("Edit", json!({"file_path": file, "old_string": code, "new_string": code})), None)
        }
        _ => (shell_call(&format!("grep -n total {file} | head -20")), None),
    };
    let goal = "Find out why the totals are wrong, and mend that. ".repeat(20);
    request["task_context"] = json!({"goal": format!("{number}: {goal}")});
    (request, answer)
}

fn fill(service: &Service) -> Result<()> {
    let send = |client: &Client, number| {
        let (request, answer) = call(number);
        let decision = client.json("POST", DECIDE, request)?;
        ensure!(decision["needs_human"] == answer.is_some(), "call {number} got {decision}");
        if let Some(answer) = answer {
            let id = decision["approval"]["id"].as_str().context("there is no approval")?;
            client.json(
                "POST",
                &format!("/v1/approvals/{id}/answer"),
                json!({"decision": answer}),
            )?;
        }
        Ok(())
    };
    service.put_policy("default", CODING)?;
    in_parallel(0..CONNECTIONS, |first| {
        let client = service.operator("default");
        (first..RECORDS).step_by(CONNECTIONS).try_for_each(|number| send(&client, number))
    })
    .map(drop)
}

fn median(command: std::process::Command, expected: &str) -> Result<Duration> {
    let mut process = Process::new(command, &|_| String::new(), expected);
    let mut times = (0..RUNS).map(|_| process.time(1)).collect::<Result<Vec<_>>>()?;
    Ok(quantile(&mut times, 0.5))
}

pub fn run(bench: &Bench) -> Result<()> {
    heading("A log of 500,000 records");
    let service = Service::start(bench)?;
    fill(&service)?;
    let store = &service.store;
    let toolgate = |arguments: &[&str]| {
        let mut command = bench.toolgate(arguments);
        command.arg("--database").arg(store);
        command
    };
    let mut grep = bench.command("grep");
    grep.args(["--count", "--text", "--fixed-strings", "--ignore-case", ABSENT]).arg(store);
    let peer = median(grep, "0")?;
    let search = median(toolgate(&["log", "--search", ABSENT]), "No decision matches.")?;
    let suggest =
        median(toolgate(&["suggest"]), &format!("acmectl sync site{}", RECURRING_CALLS - 1))?;
    let stats = median(toolgate(&["log", "--stats"]), "What asks most")?;

    columns(&["command", "time", "ratio to grep"]);
    for (name, taken) in [
        ("`grep` for the same text in the store's file", peer),
        ("`log --search`, with no match", search),
        ("`suggest`", suggest),
        ("`log --stats`", stats),
    ] {
        row(name, &[time(taken), ratio(taken, peer)]);
    }
    println!("\nThe store takes {}.", size(store.metadata()?.len()));
    let worst = search.max(suggest).as_secs_f64();
    target("the search and `suggest`, in seconds, at worst,", worst, 1.0);
    Ok(())
}
