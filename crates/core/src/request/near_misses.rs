//! Unknown keys are ignored, so a slip in one that restricts would loosen the gate without a word.

use crate::json::{Json, Location, Misfit};
use crate::text::{Quoted, is_same};

/// Each block, and those of its keys that can restrict a call.
const RESTRICTING: [(&[&str], &[&str]); 9] = [
    (
        &[],
        &[
            "tool_spec",
            "risk_profile",
            "task_context",
            "session_evidence",
            "user_policy",
            "model_constraints",
            "caller",
        ],
    ),
    (&["tool_spec"], &["constraints"]),
    (
        &["risk_profile"],
        &["risk", "requires_approval", "mutating", "remote_impact", "reversible", "hard_rules"],
    ),
    (&["risk_profile", "hard_rules"], &["must_deny", "matched_deny"]),
    (&["task_context"], &["allowed_scope", "task_status"]),
    (&["session_evidence"], &["loop_guard", "consecutive_failures"]),
    (&["session_evidence", "loop_guard"], &["should_continue", "repeat_call_count"]),
    (
        &["user_policy"],
        &["delegation_mode", "delegation_level", "max_auto_risk", "never_auto", "notes"],
    ),
    (&["model_constraints"], &["allowed_decisions", "deny_when_uncertain"]),
];

/// Fails for a key that differs from one of those only in its case, its separators or a last `s`.
pub fn refuse(request: &Json<'_>) -> Result<(), Misfit> {
    for (steps, keys) in RESTRICTING {
        let block = steps.iter().try_fold(request, |node, step| node.get(step));
        let written = block.map(Json::members).unwrap_or_default().iter().map(|(key, _)| *key);
        for written in written.filter(|written| !keys.iter().any(|key| is_same(key, written))) {
            let first = letters(written).next();
            let mut alike = keys.iter().filter(|key| key.bytes().next() == first);
            if let Some(meant) = alike.find(|key| letters(key).eq(letters(written))) {
                let location = steps.iter().fold(Location::default(), |at, step| at.key(step));
                let misfit = Misfit::new(location, format!("unknown key {}", Quoted(written)));
                return Err(misfit.with_help(format!("did you mean `{meant}`?")));
            }
        }
    }
    Ok(())
}

fn letters(key: &str) -> impl Iterator<Item = u8> {
    let ([stem @ .., b's' | b'S'] | stem) = key.as_bytes();
    stem.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}
