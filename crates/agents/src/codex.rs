//! Codex's hooks.

use std::time::Duration;

use serde_json::{Value, json};
use toolgate_core::Stance;

use crate::codex_turn::Turn;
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

    /// To answer its prompt about a command or a patch is to let that out of the sandbox. Where the
    /// turn is not known, the reason that the model gives for leaving it shows as much.
    fn has_classifier(&self, moment: Moment, event: &Event<'_>) -> bool {
        moment == Moment::Permission
            && Turn::of(event).map_or_else(
                || event.telling_params().description.is_some(),
                |turn| turn.has_reviewer() || (turn.is_sandboxed() && is_for_sandbox(event)),
            )
    }

    /// With no sandbox, Codex asks about next to nothing, whatever its policy for approvals.
    fn has_sandbox(&self, moment: Moment, event: &Event<'_>) -> bool {
        let holds = |turn: Turn| {
            turn.is_sandboxed() && (is_for_sandbox(event) || turn.asks_for_approvals())
        };
        moment == Moment::BeforeCall && Turn::of(event).is_some_and(holds)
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

/// Its other tools, such as an MCP server's, run outside the sandbox.
fn is_for_sandbox(event: &Event<'_>) -> bool {
    event.tool_name().is_ok_and(|tool| [SHELL, "apply_patch"].contains(&tool))
}

fn permission(decision: Value) -> Reply {
    Reply::Json(json!({
        "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision},
    }))
}
