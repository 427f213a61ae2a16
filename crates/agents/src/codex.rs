//! Codex's hooks.

use std::time::Duration;

use serde_json::{Value, json};
use toolgate_core::Stance;

use crate::ending::{self, Ending};
use crate::event::Event;
use crate::protocol::{Moment, Protocol, SHELL};
use crate::reply::Reply;

const CANNOT_ASK: &str = "This needs the user, whom a Codex hook cannot ask. Do not work around it: \
                          tell them, so that they can run it or allow it in their toolgate policy.";

pub struct Codex;

impl Protocol for Codex {
    fn events(&self) -> &'static [(&'static str, Moment)] {
        &[
            ("PreToolUse", Moment::BeforeCall),
            ("PermissionRequest", Moment::Permission),
            ("PostToolUse", Moment::AfterCall),
            ("UserPromptSubmit", Moment::Prompt),
        ]
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(600)
    }

    /// Codex shows a running command's wish for the network as that command. To approve the command
    /// is not to grant the network, so that question stays with the person.
    fn is_no_call(&self, moment: Moment, event: &Event<'_>) -> bool {
        moment == Moment::Permission
            && event
                .telling_params()
                .description
                .is_some_and(|text| text.0.starts_with("network-access"))
    }

    fn cannot_ask(&self, moment: Moment) -> Option<&'static str> {
        (moment != Moment::Permission).then_some(CANNOT_ASK)
    }

    /// As a rule Codex sends only a command's output, which must not pass for tests that passed.
    fn ending(&self, event: &Event<'_>) -> Option<Ending> {
        let failure = || ending::leading_exit_code(event.tool_response?);
        (event.tool_name().ok()? == SHELL).then(|| failure().unwrap_or(Ending::NotKnown))
    }

    fn reply(&self, moment: Moment, stance: Stance, reason: &str) -> Reply {
        match (moment, stance) {
            (Moment::Permission, Stance::Approve) => permission(json!({"behavior": "allow"})),
            (Moment::Permission, Stance::Ask) => Reply::Silence,
            (Moment::Permission, Stance::Deny) => {
                permission(json!({"behavior": "deny", "message": reason}))
            }
            // Before a call, Codex takes `allow` and `ask` for a broken hook, and runs the call.
            (_, Stance::Approve) => Reply::Silence,
            (_, Stance::Ask | Stance::Deny) => {
                Reply::permission_decision("PreToolUse", "deny", reason)
            }
        }
    }
}

fn permission(decision: Value) -> Reply {
    Reply::Json(json!({
        "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision},
    }))
}
