//! What the targets share: ways to ask the core, and what must hold of every answer.

use serde_json::{Value, json};
use toolgate_core::{Decision, DecisionId, ModelError, Policy, Prompt, Source, Step, Trust};

pub const ID: DecisionId = [0; 16];
pub const APPROVAL: &str = r#"{"reason": "Fine.", "decision": "approve"}"#;
pub const ROOT: &str = "/home/dev/project";

pub fn source(kind: &str, text: &str) -> Source {
    Source { kind: kind.into(), name: kind.into(), text: text.into() }
}

pub fn policy(text: &str) -> Policy {
    Policy::load(&[source("policy", text)]).expect("the target's own policy is valid")
}

pub fn call(root: &str, tool: &str, params: Value) -> String {
    let caller = json!({ "workspace_root": root, "home": "/home/dev" });
    json!({ "tool_call": { "tool_id": tool, "params": params }, "caller": caller }).to_string()
}

/// How far a request gets, from loose to strict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Approved,
    Judge,
    Person,
    Denied,
}

pub fn standing(policy: &Policy, request: &str, trust: Trust) -> Standing {
    match policy.begin(request, trust, ID) {
        Step::Judge(prompt) => {
            check_prompt(&prompt);
            Standing::Judge
        }
        Step::Decided(decision) => {
            check_decision(&decision);
            match decision {
                _ if decision.is_approved() => Standing::Approved,
                _ if decision.needs_human => Standing::Person,
                _ => Standing::Denied,
            }
        }
    }
}

pub fn outage() -> Result<String, ModelError> {
    Err(ModelError::Unavailable("down".into()))
}

pub fn check_decision(decision: &Decision) {
    let approving_codes = ["no_approval_needed", "auto_approved", "model_approved"];
    assert_eq!(
        decision.is_approved(),
        approving_codes.contains(&decision.code.as_str()),
        "{decision:?}"
    );
    assert!(!(decision.is_approved() && decision.needs_human), "{decision:?}");
    assert!(!decision.reason.trim().is_empty(), "{decision:?}");
    assert!(
        !decision.reason.contains(char::is_control),
        "a terminal would obey this: {decision:?}"
    );
}

/// No text adds a turn, a special token or a switch of mode.
pub fn check_prompt(prompt: &Prompt) {
    let markers =
        ["<|im_start|>", "<|im_end|>"].map(|marker| prompt.chatml.matches(marker).count());
    assert_eq!(markers, [3, 2], "{}", prompt.chatml);
    let [_, user] = &prompt.messages[..] else { panic!("not two messages: {prompt:?}") };
    assert!(!user.content.contains('<'), "{}", user.content);
    for switch in ["/think", "/no_think", "/system_override"] {
        assert!(!user.content.contains(switch), "{}", user.content);
    }
}

/// Where a path leads from an absolute folder by text alone, worked out without the core.
pub fn components<'a>(folder: &'a str, path: &'a str, separators: &[char]) -> Vec<&'a str> {
    let start = if path.starts_with(separators) { "" } else { folder };
    let mut place = Vec::new();
    for name in start.split(separators).chain(path.split(separators)) {
        match name {
            "" | "." => {}
            ".." => drop(place.pop()),
            name => place.push(name),
        }
    }
    place
}
