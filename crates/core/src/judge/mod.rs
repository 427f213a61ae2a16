//! The question for the model, and what its reply means.

mod budget;
mod escape;
mod question;
mod verdict;

use serde::{Deserialize, Serialize};

pub use budget::estimate_tokens;

use crate::assess::Case;
use crate::code::Code;
use crate::decision::{DecidedBy, Ruling};
use crate::text::one_line;

const SYSTEM_PROMPT: &str = include_str!("../../data/system-prompt.txt");
const SYSTEM_TOKENS: usize = budget::estimate_own_tokens(SYSTEM_PROMPT);

/// One question for the judge, in the forms that model servers take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Prompt {
    /// For a chat endpoint.
    pub messages: Vec<Message>,
    /// The same messages for a raw completion endpoint. Stop on `<|im_end|>`.
    pub chatml: String,
    /// The JSON Schema of the reply, as JSON text.
    pub verdict_schema: String,
}

/// One turn of a chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Message {
    /// `system` or `user`.
    pub role: String,
    /// The turn's text.
    pub content: String,
}

/// Why there is no reply. The words go into the decision: never put a key in them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelError {
    /// The model is absent, down or late.
    Unavailable(String),
    /// It answered, but the answer is cut off, too long or no completion.
    Invalid(String),
}

impl std::fmt::Display for ModelError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (ModelError::Unavailable(cause) | ModelError::Invalid(cause)) = self;
        f.write_str(cause)
    }
}

impl std::error::Error for ModelError {}

fn fallback(code: Code, reason: String) -> Ruling {
    Ruling::person(code, reason).by(DecidedBy::Fallback)
}

/// The user's message, or the ruling for a call that cannot be shown whole.
pub fn question(case: &Case<'_>) -> Result<String, Ruling> {
    let room =
        case.policy.settings.context_tokens.saturating_sub(SYSTEM_TOKENS + budget::REPLY_TOKENS);
    question::within(case, room).ok_or_else(|| {
        let reason = "The call and the notes are too large to show the judge whole, so a person must decide. \
            Make smaller calls, or raise `judge.context_tokens`.";
        fallback(Code::CallTooLarge, reason.into())
    })
}

pub fn prompt(question: String) -> Prompt {
    let system = SYSTEM_PROMPT.trim_end();
    let chatml = [
        "<|im_start|>system\n",
        system,
        "<|im_end|>\n<|im_start|>user\n",
        &question,
        "<|im_end|>\n<|im_start|>assistant\n",
    ];
    Prompt {
        chatml: chatml.concat(),
        messages: vec![
            Message { role: "system".into(), content: system.into() },
            Message { role: "user".into(), content: question },
        ],
        verdict_schema: verdict::SCHEMA.into(),
    }
}

pub fn ruling(case: &Case<'_>, reply: Result<String, ModelError>) -> Ruling {
    let limit = case.policy.limits.reply_bytes;
    let verdict = reply.and_then(|text| match text.len() {
        length if length > limit => {
            Err(ModelError::Invalid(format!("it is longer than the limit of {limit} bytes")))
        }
        _ => verdict::read(&text).map_err(|cause| ModelError::Invalid(cause.into())),
    });
    let verdict = match verdict {
        Ok(verdict) => verdict,
        Err(error) => {
            let (code, what) = match error {
                ModelError::Unavailable(_) => (Code::ModelUnavailable, "The judge is unavailable"),
                ModelError::Invalid(_) => (Code::ModelInvalid, "The judge's reply is unusable"),
            };
            let cause = one_line(&error.to_string(), 300).into_owned();
            return fallback(code, format!("{what} ({cause}), so a person must decide."));
        }
    };
    let reason = one_line(&verdict.reason, 600);
    if verdict.is_uncertain && case.denies_when_uncertain() {
        fallback(
            Code::ModelUncertain,
            format!("The judge is unsure, so a person must decide: {reason}"),
        )
    } else if verdict.approves {
        Ruling::approve(Code::ModelApproved, format!("The judge approves: {reason}"))
            .by(DecidedBy::Model)
    } else {
        Ruling::person(Code::ModelDenied, format!("The judge denies: {reason}"))
            .by(DecidedBy::Model)
    }
}
