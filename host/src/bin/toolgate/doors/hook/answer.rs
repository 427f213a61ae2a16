//! A decision in each agent's own terms.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::{Value, json};
use toolgate::Decision;

use crate::doors::hook::agent::{Agent, Moment};
use crate::terminal::printable;

/// With text on stderr, this stops a call in every agent. Other codes let it go on.
const BLOCK: u8 = 2;

pub enum Answer {
    Silence,
    Json(Value),
    /// For input so broken that there is no telling which JSON the agent expects.
    Block(String),
}

#[derive(Clone, Copy)]
enum Verdict {
    Allow,
    Ask,
    Deny,
}

impl Answer {
    pub fn to_decision(agent: Agent, moment: Moment, decision: &Decision) -> Answer {
        let verdict = match (decision.is_approved(), decision.needs_human) {
            (true, _) => Verdict::Allow,
            (false, true) => Verdict::Ask,
            (false, false) => Verdict::Deny,
        };
        Answer::new(
            agent,
            moment,
            verdict,
            &format!("toolgate ({}): {}", decision.code, decision.reason),
        )
    }

    /// A failure stops a call that waits, and must not disturb any other event.
    pub fn to_failure(agent: Agent, moment: Moment, cause: &str) -> Answer {
        if moment.holds_a_call() {
            Answer::new(agent, moment, Verdict::Deny, &failure(cause))
        } else {
            Answer::Silence
        }
    }

    pub fn to_unknown_event(cause: &str) -> Answer {
        Answer::Block(printable(&failure(cause)))
    }

    fn new(agent: Agent, moment: Moment, verdict: Verdict, reason: &str) -> Answer {
        let reason = printable(reason);
        let before_call = |word: &str, reason: &str| {
            json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": word, "permissionDecisionReason": reason,
            }})
        };
        let permission = |decision: Value| json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}});
        Answer::Json(match (agent, moment, verdict) {
            (_, Moment::Permission, Verdict::Allow) => permission(json!({"behavior": "allow"})),
            (_, Moment::Permission, Verdict::Ask) => return Answer::Silence,
            (_, Moment::Permission, Verdict::Deny) => {
                permission(json!({"behavior": "deny", "message": reason}))
            }

            (Agent::ClaudeCode, _, Verdict::Allow) => before_call("allow", &reason),
            (Agent::ClaudeCode, _, Verdict::Ask) => before_call("ask", &reason),
            (Agent::ClaudeCode | Agent::Codex, _, Verdict::Deny) => before_call("deny", &reason),

            // Codex takes `allow` and `ask` for a broken hook, and runs the call.
            (Agent::Codex, _, Verdict::Allow) => return Answer::Silence,
            (Agent::Codex, _, Verdict::Ask) => {
                let way_on = "This needs the user, whom a Codex hook cannot ask. Do not work around it: \
                              tell them, so that they can run it or allow it in their toolgate policy.";
                before_call("deny", &format!("{reason} {way_on}"))
            }

            (Agent::Gemini, _, Verdict::Allow) => json!({"decision": "allow", "reason": reason}),
            (Agent::Gemini, _, Verdict::Ask) => {
                json!({"decision": "ask", "reason": reason, "systemMessage": reason})
            }
            (Agent::Gemini, _, Verdict::Deny) => json!({"decision": "deny", "reason": reason}),
        })
    }

    pub fn send(self) -> ExitCode {
        match self {
            Answer::Silence => ExitCode::SUCCESS,
            Answer::Json(answer) => match writeln!(io::stdout(), "{answer}") {
                Ok(()) => ExitCode::SUCCESS,
                Err(error) => {
                    Answer::to_unknown_event(&format!("the answer cannot be written: {error}"))
                        .send()
                }
            },
            Answer::Block(reason) => {
                // With stderr closed too, the exit code is all that is left.
                let _ = writeln!(io::stderr(), "{reason}");
                ExitCode::from(BLOCK)
            }
        }
    }
}

fn failure(cause: &str) -> String {
    let cause = cause.split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = cause.trim_end_matches('.');
    format!(
        "toolgate failed, so the call is blocked: {cause}. Tell the user, who can run `toolgate doctor`."
    )
}
