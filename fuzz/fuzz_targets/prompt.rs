//! Any text in each field that the judge is shown.
#![no_main]

use std::sync::LazyLock;

use serde_json::{Value, json};
use toolgate_core::Policy;
use toolgate_fuzz::{ID, check_prompt, policy};

static POLICY: LazyLock<Policy> = LazyLock::new(|| policy("extends = 'coding'"));

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own == text,
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(members) => members.values().any(|member| holds(member, text)),
        _ => false,
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let marked = format!("param:{text}");
    let everywhere = json!({
        "tool_call": { "tool_id": "Bash", "params": { "command": text, "body": marked, format!("k{text}"): [text] } },
        "tool_spec": { "summary": text },
        "risk_profile": { "confirm_field": text },
        "task_context": { "goal": text, "progress_summary": text, "allowed_scope": { "branches": [text] } },
        "session_evidence": { "recent_tool_results": [{ "tool_id": text, "success": true, "summary": text }] },
        "user_policy": { "notes": text, "auto_approve_hints": [text] },
    });
    let as_name = json!({ "tool_call": { "tool_id": text, "params": { "body": marked } } });
    for request in [everywhere, as_name] {
        let Ok(prompt) = POLICY.prompt(&request.to_string(), ID) else { continue };
        check_prompt(&prompt);
        let question = &prompt.messages[1].content;
        let from_brace = &question[question.find('{').expect("the question holds JSON")..];
        let shown = serde_json::Deserializer::from_str(from_brace).into_iter::<Value>().next();
        assert!(
            holds(&shown.unwrap().expect("it parses"), &marked),
            "the call was cut or changed: {question}"
        );
    }
});
