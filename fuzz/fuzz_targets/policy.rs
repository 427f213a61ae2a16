//! Any text as each kind of source.
#![no_main]

use std::sync::LazyLock;

use serde_json::json;
use toolgate_core::{Policy, Source, Trust};
use toolgate_fuzz::{ID, ROOT, Standing, call, outage, policy, source, standing};

const USER: &str = "
    delegation_mode = true
    max_auto_risk = 'medium'
    disabled_tools = ['drop']
    never_auto = ['git_push']
    scope = { paths = ['.'], secrets = ['.env'], branches = ['dev'] }
    tools = { Bash.effect = 'command', read.effect = 'read', edit.effect = 'edit', write.effect = 'write' }";

/// Calls of every standing, each with the one that the user's policy gives it.
static PROBES: LazyLock<Vec<(String, Standing)>> = LazyLock::new(|| {
    let files = [
        ("read", "a"),
        ("read", ".env"),
        ("edit", "a"),
        ("edit", "../a"),
        ("write", "a"),
        ("drop", "a"),
        ("new", "a"),
    ];
    let files = files.map(|(tool, path)| call(ROOT, tool, json!({ "path": path })));
    let lines = ["git push", "rm -r a", "terraform plan", "git branch main"];
    let lines = lines.map(|line| call(ROOT, "Bash", json!({ "command": line })));
    let user = policy(USER);
    files
        .into_iter()
        .chain(lines)
        .map(|request| (request.clone(), standing(&user, &request, Trust::Full)))
        .collect()
});

fn load(sources: &[Source]) -> Option<Policy> {
    let (loaded, problems) = (Policy::load(sources), Policy::check(sources));
    assert_eq!(loaded.is_err(), problems.iter().any(|problem| problem.is_error), "{problems:?}");
    assert!(
        problems.iter().all(|problem| !problem.message.is_empty() && problem.line != Some(0)),
        "{problems:?}"
    );
    loaded.ok()
}

fn check_listing(policy: &Policy) {
    for tool in policy.tools("{}").expect("an empty caller is valid").tools {
        let request = json!({
            "tool_call": { "tool_id": tool.name },
            "caller": { "dry_run": false, "idempotency_key": "k" },
        });
        let code = policy.finish(&request.to_string(), Trust::Full, outage(), ID).code;
        if code != "invalid_request" {
            let refusal = code.starts_with("tool_").then_some(code);
            assert_eq!(tool.unavailable_reason, refusal, "the listing and the guard disagree");
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for kind in ["policy", "manifest", "limits"] {
        let Some(policy) = load(&[source(kind, text)]) else { continue };
        if kind != "limits" {
            check_listing(&policy);
        }
        for (request, _) in &*PROBES {
            standing(&policy, request, Trust::Full);
        }
    }
    for kind in ["repository-policy", "server-manifest", "profile"] {
        let Some(policy) = load(&[source("policy", USER), source(kind, text)]) else { continue };
        for (request, before) in &*PROBES {
            assert!(
                standing(&policy, request, Trust::Full) >= *before,
                "a {kind} loosened {request}"
            );
        }
    }
});
