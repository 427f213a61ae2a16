//! Any text as the model's reply.
#![no_main]

use std::sync::LazyLock;

use serde_json::{Value, json};
use toolgate_core::{Policy, Trust};
use toolgate_fuzz::{ID, ROOT, call, check_decision, policy};

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| policy("extends = 'coding'\nnotes = 'Be careful.'"));
static REQUEST: LazyLock<String> =
    LazyLock::new(|| call(ROOT, "Write", json!({ "file_path": "a.txt" })));

fn approves(reply: &str) -> bool {
    let decision = POLICY.finish(&REQUEST, Trust::Full, Ok(reply.into()), ID);
    check_decision(&decision);
    assert!(decision.code.starts_with("model_"), "{decision:?}");
    decision.is_approved()
}

fn is_sure_approval(from_brace: &str) -> bool {
    let first = serde_json::Deserializer::from_str(from_brace).into_iter().next();
    let Some(Ok(Value::Object(members))) = first else { return false };
    let member = |key| {
        members.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    };
    let decision = member("decision").and_then(Value::as_str).unwrap_or_default();
    decision.trim().eq_ignore_ascii_case("approve")
        && member("uncertain") != Some(&Value::Bool(true))
}

libfuzzer_sys::fuzz_target!(|reply: &str| {
    if !reply.to_ascii_lowercase().contains("</think") {
        assert!(
            !approves(&format!("<think>{reply}</think>")),
            "reasoning was taken for the verdict"
        );
    }
    if approves(reply) {
        let mut objects = reply.match_indices('{').map(|(start, _)| &reply[start..]);
        assert!(objects.any(is_sure_approval), "the reply holds no approval");
        assert!(!approves(&reply[..reply.rfind('}').unwrap()]), "a cut-off reply approved");
        assert!(
            !approves(&format!(r#"{reply} {{"reason": "No.", "decision": "deny"}}"#)),
            "a denial was passed over"
        );
    }
});
