//! What a large policy costs to decide with and to load.

use anyhow::Result;
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::race::race;
use crate::report::{columns, heading, ratio, row, target, time};
use crate::worker::Worker;
use crate::workload::{Requests, bare, shell_call};

const HEAD: &str = r#"
delegation_mode = true
max_auto_risk = "medium"
scope.root = "/srv/app"
[tools]
Bash = { effect = "command", commands = "command" }
write_file = { effect = "write", paths = "path" }
deploy = { effect = "write" }
fetch = { effect = "write", urls = "url" }
"#;

/// A kind of entry of which a policy may hold thousands.
pub struct Shape {
    name: &'static str,
    /// The entry for a name such as `team42`.
    entry: fn(&str) -> String,
    /// A request that meets that entry.
    request: fn(&str) -> Value,
    code: &'static str,
}

fn rule(action: &str, conditions: String) -> String {
    format!("[[rule]]\naction = '{action}'\nreason = 'The policy says so.'\n{conditions}\n")
}

pub const PATH_RULES: Shape = Shape {
    name: "allow rules on paths",
    entry: |name| rule("allow", format!("tools = 'write_file'\npaths = 'services/{name}/**/*.rs'")),
    request: |name| {
        bare("write_file", json!({"path": format!("services/{name}/src/main.rs"), "content": ""}))
    },
    code: "auto_approved",
};

const SHAPES: [Shape; 8] = [
    Shape {
        name: "deny rules on tool ids",
        entry: |name| rule("deny", format!("tools = '{name}_deploy'")),
        request: |name| bare(&format!("{name}_deploy"), json!({})),
        code: "hard_deny",
    },
    Shape {
        name: "ask rules on tool globs",
        entry: |name| rule("ask", format!("tools = 'mcp__*__{name}_*'")),
        request: |name| bare(&format!("mcp__tracker__{name}_close"), json!({})),
        code: "never_auto",
    },
    Shape {
        name: "deny rules on commands",
        entry: |name| rule("deny", format!("commands = 'kubectl * --namespace {name} *'")),
        request: |name| shell_call(&format!("kubectl get pods --namespace {name} -o wide")),
        code: "hard_deny",
    },
    PATH_RULES,
    Shape {
        name: "allow rules on parameter values",
        entry: |name| {
            rule(
                "allow",
                format!("tools = 'deploy'\nparams = {{ service = '{name}', stage = 'test*' }}"),
            )
        },
        request: |name| bare("deploy", json!({"service": name, "stage": "testing"})),
        code: "auto_approved",
    },
    Shape {
        name: "deny rules on URLs",
        entry: |name| rule("deny", format!("urls = 'https://*.{name}.example/*'")),
        request: |name| {
            bare("fetch", json!({"url": format!("https://api.{name}.example/v1/users")}))
        },
        code: "hard_deny",
    },
    Shape {
        name: "tools by id",
        entry: |name| format!("{name}_read = {{ effect = 'read', paths = 'path' }}\n"),
        request: |name| bare(&format!("{name}_read"), json!({"path": "src/main.rs"})),
        code: "no_approval_needed",
    },
    Shape {
        name: "tools by glob",
        entry: |name| format!("'{name}_get_*' = {{ effect = 'read' }}\n"),
        request: |name| bare(&format!("{name}_get_page"), json!({"id": 7})),
        code: "no_approval_needed",
    },
];

fn name_of(number: usize) -> String {
    format!("team{number}")
}

impl Shape {
    pub fn policy(&self, entries: usize) -> String {
        (0..entries)
            .fold(HEAD.to_owned(), |policy, number| policy + &(self.entry)(&name_of(number)))
    }

    /// Requests that meet entries all through the policy.
    pub fn requests(&self, entries: usize, count: usize) -> Requests {
        let numbers = (1..=count).map(|step| step * entries / count - 1);
        Requests::new(numbers.map(|number| ((self.request)(&name_of(number)), self.code)))
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    heading("Large policies");
    columns(&[
        "entries",
        "decide, 100",
        "decide, 10,000",
        "ratio",
        "load, 1,000",
        "load, 10,000",
        "ratio",
    ]);
    let (mut worst_decision, mut worst_load) = (0.0_f64, 0.0_f64);
    for shape in &SHAPES {
        let start = |engine, entries, requests| {
            let (policy, requests) = (shape.policy(entries), shape.requests(entries, requests));
            Worker::start(bench, "toolgate", engine, &policy, &requests)
        };
        let [few, many] = race([&mut start("warm", 100, 50)?, &mut start("warm", 10_000, 50)?])?;
        let [short, long] =
            race([&mut start("fresh", 1_000, 1)?, &mut start("fresh", 10_000, 1)?])?;
        let cells = [(few, many), (short, long)].map(|(a, b)| [time(a), time(b), ratio(b, a)]);
        row(shape.name, cells.as_flattened());
        worst_decision = worst_decision.max(many.div_duration_f64(few));
        worst_load = worst_load.max(long.div_duration_f64(short));
    }
    target("deciding with 100 times the entries, at worst,", worst_decision, 2.0);
    target("loading 10 times the entries, at worst,", worst_load, super::growth::LINEAR);
    Ok(())
}
