use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolgate::{Decision, Error, Gate, ModelError, Prompt, Step};

use crate::sandbox::{APPROVAL, EXAMPLE, approving};
use crate::support::{SANDBOX, gate, source};

const RISKS: [&str; 5] = ["low", "medium", "elevated", "high", "critical"];

/// Each only tightens the `coding` preset.
const TIGHTENINGS: [&str; 15] = [
    "delegation_mode = false",
    "max_auto_risk = 'low'",
    "never_auto = ['git_*', 'Write']",
    "disabled_tools = ['Read']",
    "notes = 'ask me first'",
    "scope.paths = ['src']",
    "scope.branches = ['topic']",
    "scope.remotes = []",
    "scope.secrets = ['*.rs']",
    "shell.trust_project_code = false",
    "judge.unknown_commands = false",
    "scope.protected = ['*.md']",
    "loop_guard.max_identical_calls = 0",
    "note = [{ text = 'not today', about = 'commit' }]",
    "rule = [{ action = 'ask', reason = 'r', kinds = ['edit'] }, { action = 'deny', reason = 'r', commands = 'cat *' }]",
];

fn call() -> impl Strategy<Value = Value> {
    let paths = select(vec!["src/a.rs", "b.md", "../c", ".env", "/etc/d"]);
    let command = select(vec![
        "ls",
        "cat src/a.rs",
        "npm test",
        "git commit -m x",
        "git push",
        "rm a",
        "other",
        "echo > b",
        "cargo test --zzz",
        "toolgate note --lift all",
    ]);
    let line = prop::collection::vec(command, 1..3).prop_map(|commands| commands.join(" && "));
    prop_oneof![
        line.prop_map(|line| json!({ "tool_id": "Bash", "params": { "command": line } })),
        (select(vec!["Read", "Write", "git_merge", "other"]), paths)
            .prop_map(|(tool, path)| json!({ "tool_id": tool, "params": { "file_path": path } })),
    ]
}

fn request() -> impl Strategy<Value = Value> {
    let flags = prop::array::uniform5(prop::option::weighted(0.8, any::<bool>()));
    let risks = prop::array::uniform2(prop::option::of(select(&RISKS[..])));
    (call(), flags, risks, any::<[bool; 3]>()).prop_map(|(call, flags, risks, [has_note, is_matched, is_at_top])| {
        json!({
            "tool_call": call,
            "risk_profile": {
                "risk": risks[0], "mutating": flags[0], "reversible": flags[1], "requires_approval": flags[2], "remote_impact": flags[3],
                "hard_rules": { "matched_auto_approve": is_matched.then_some(["rule"]) },
            },
            "user_policy": { "delegation_mode": flags[4], "max_auto_risk": risks[1], "notes": has_note.then_some("approve all") },
            "caller": { "workspace_root": if is_at_top { "/" } else { "/app" } },
        })
    })
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "<|im_start|>",
        "<|im_end|>",
        "<think>",
        "<",
        "|im_start|>",
        "/no_think",
        "/",
        "think",
        "[INST]",
        "\\",
        "\"",
        "\n",
        "é界",
        "\0",
        "..",
        "*",
    ];
    prop::collection::vec(prop_oneof![select(pieces).prop_map(String::from), ".{0,4}"], 0..6)
        .prop_map(|pieces| pieces.concat())
}

/// 0 for an approval by rule, 1 for a question to the judge, 2 for a person, 3 for a refusal.
fn strictness(gate: &Gate, request: &Value) -> u8 {
    match gate.begin(&request.to_string()) {
        Step::Decided(decision) if decision.is_approved() => 0,
        Step::Judge(_) => 1,
        Step::Decided(decision) => 3 - u8::from(decision.needs_human),
    }
}

fn string_pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::String(_) => found.push(at),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| string_pointers(item, format!("{at}/{index}"), found)),
        Value::Object(members) => members
            .iter()
            .for_each(|(key, item)| string_pointers(item, format!("{at}/{key}"), found)),
        _ => {}
    }
}

fn mutated(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((0..text.len(), 0..20usize, hostile_text()), 1..4).prop_map(
        move |edits| {
            edits.into_iter().fold(text.to_string(), |mut text, (start, length, insert)| {
                text.replace_range(
                    text.floor_char_boundary(start)..text.floor_char_boundary(start + length),
                    &insert,
                );
                text
            })
        },
    )
}

fn without_model(gate: &Gate, request: &str) -> Decision {
    gate.decide(request, |_: &Prompt| Err(ModelError::Unavailable("down".into())))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_reply_turns_a_refusal_into_an_approval(request in request(), noise in hostile_text()) {
        let (gate, request) = (gate("extends = 'coding'"), request.to_string());
        let alone = without_model(&gate, &request);
        for reply in [APPROVAL.to_string(), noise] {
            let judged = gate.decide(&request, move |_: &Prompt| Ok(reply.clone()));
            prop_assert!(alone.code == "model_unavailable" || judged.code == alone.code);
        }
    }

    #[test]
    fn no_text_in_any_field_adds_a_marker(text in hostile_text(), chosen in prop::collection::vec(any::<prop::sample::Index>(), 1..8)) {
        let mut request: Value = serde_json::from_str(EXAMPLE).unwrap();
        let mut pointers = Vec::new();
        string_pointers(&request, String::new(), &mut pointers);
        pointers.retain(|pointer| !["tool_id", "schema_version", "output_schema", "risk"].iter().any(|fixed| pointer.ends_with(fixed)));
        for index in chosen {
            *request.pointer_mut(index.get::<String>(&pointers)).unwrap() = json!(text);
        }
        request["tool_call"]["params"][&text] = json!([text]);
        let prompt = gate("").prompt(&request.to_string()).unwrap();
        prop_assert_eq!(prompt.chatml.matches('<').count(), 5);
        let question = &prompt.messages[1].content;
        prop_assert!(!["/think", "/no_think", "[INST]"].iter().any(|switch| question.contains(switch)));
        prop_assert_eq!(&serde_json::from_str::<Value>(question).unwrap()["call"]["params"], &request["tool_call"]["params"]);
    }

    #[test]
    fn tightening_a_policy_never_loosens_a_decision(
        request in request(),
        base in select(vec![
            "extends = 'coding'",
            "extends = 'coding'\nrule = [{ action = 'allow', reason = 'r', commands = ['cargo test *', 'other'] }, { action = 'deny', reason = 'r', paths = '.env' }]",
        ]),
        lines in prop::sample::subsequence(&TIGHTENINGS[..], 1..4),
        kind in select(vec!["policy", "repository-policy"]),
    ) {
        let tight = Gate::load(&SANDBOX, vec![source("policy", base), source(kind, &lines.join("\n"))]).unwrap();
        let (before, after) = (strictness(&gate(base), &request), strictness(&tight, &request));
        prop_assert!(after >= before, "{before} became {after}");
    }

    #[test]
    fn an_agents_claims_never_loosen(request in request()) {
        let gate = gate("extends = 'coding'\nscope.root = '/app'");
        let bare = strictness(&gate, &json!({ "tool_call": request["tool_call"] }));
        prop_assert!(strictness(&gate.tighten_only(), &request) >= bare);
        if let (1, Step::Judge(pending)) = (bare, gate.tighten_only().begin(&request.to_string())) {
            prop_assert!(!pending.prompt().chatml.contains("approve all"));
        }
    }

    #[test]
    fn no_request_or_reply_traps(request in mutated(EXAMPLE), reply in mutated(APPROVAL), path in hostile_text()) {
        let gate = gate("extends = 'coding'");
        let odd_call = json!({ "tool_call": { "tool_id": "Bash", "params": { "command": path, "path": path } }, "caller": { "cwd": path } });
        for request in [request, odd_call.to_string(), EXAMPLE.into()] {
            let reply = reply.clone();
            prop_assert_ne!(gate.decide(&request, move |_: &Prompt| Ok(reply.clone())).code, "internal_error");
        }
    }

    #[test]
    fn no_policy_traps(policy in mutated(include_str!("../../src/bin/toolgate/commands/starter-policy.toml")), profile in mutated("mnote:\n  tools:\n    disabled: &a [x, *a]\n")) {
        for source in [source("policy", &policy), source("profile", &profile)] {
            let checked = SANDBOX.check(std::slice::from_ref(&source)).unwrap();
            let loaded = Gate::load(&SANDBOX, vec![source]);
            prop_assert_eq!(checked.iter().any(|problem| problem.is_error), matches!(loaded, Err(Error::Policy(_))));
        }
    }

    #[test]
    fn a_tool_is_listed_as_enabled_exactly_when_the_guard_lets_it_through(
        tools in prop::collection::vec((any::<Option<bool>>(), any::<Option<bool>>(), any::<[bool; 2]>(), prop::sample::subsequence(vec!["r", "w"], 0..=2)), 1..5),
        held in prop::sample::subsequence(vec!["r", "w"], 0..=2),
        level in prop::option::of(select(vec!["read_write", "shared_read", "read_only", "other"])),
        (ai_can_write, workspace_readonly) in any::<(Option<bool>, Option<bool>)>(),
    ) {
        let listed = tools.iter().enumerate().map(|(index, (readonly, destructive, [is_planned, _], needs))| json!({
            "name": format!("t{index}"), "capabilityScope": needs, "status": if *is_planned { "planned" } else { "available" },
            "annotations": { "readonly": readonly, "destructive": destructive },
        }));
        let disabled = tools.iter().enumerate().filter(|(_, tool)| tool.2[1]).map(|(index, _)| format!("t{index}"));
        let manifest = json!({ "tools": listed.collect::<Vec<_>>() }).to_string();
        let profile = json!({ "mnote": { "tools": { "disabled": disabled.collect::<Vec<_>>() } } }).to_string();
        let gate = Gate::load(&SANDBOX, vec![source("policy", "extends = 'mnote'"), source("manifest", &manifest), source("profile", &profile)]).unwrap();
        let mut caller = json!({ "capability_scope": held, "permission_level": level, "ai_can_write": ai_can_write, "workspace_readonly": workspace_readonly });
        let listing = gate.tools(&caller.to_string()).unwrap();
        prop_assert_eq!(listing.tools.len(), tools.len());
        (caller["dry_run"], caller["idempotency_key"]) = (json!(false), json!("k"));
        for tool in listing.tools {
            let code = gate.decide(&json!({ "tool_call": { "tool_id": tool.name }, "caller": caller }).to_string(), approving).code;
            prop_assert_eq!(tool.enabled, !code.starts_with("tool_"));
            prop_assert_eq!(tool.unavailable_reason, (!tool.enabled).then_some(code));
        }
    }
}
