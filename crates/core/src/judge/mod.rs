//! The question for the model, and what its reply means.

mod budget;
mod digest;
mod escape;
mod findings;
mod verdict;
mod whole_request;

use serde::{Deserialize, Serialize};

pub use budget::estimate_tokens;

use crate::assess::Case;
use crate::code::Code;
use crate::decision::{DecidedBy, Ruling};
use crate::policy::file::PromptForm;
use crate::text::one_line;

const SYSTEM_PROMPT: &str = include_str!("../../data/system-prompt.txt");
const WHOLE_REQUEST_PROMPT: &str = include_str!("../../data/whole-request-prompt.txt");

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

impl ModelError {
    /// For a user who has no judge. A reason then says nothing of one.
    pub fn absent() -> Self {
        ModelError::Unavailable("no model is set up".into())
    }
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

/// The prompt, or the ruling for a call that cannot be shown whole.
pub fn prompt(case: &Case<'_>) -> Result<Prompt, Ruling> {
    let settings = &case.policy.settings;
    let room = |system: &str| {
        let taken = budget::estimate_own_tokens(system) + budget::REPLY_TOKENS;
        settings.context_tokens.saturating_sub(taken)
    };
    let (system, question) = match settings.prompt {
        PromptForm::Digest => (SYSTEM_PROMPT, digest::within(case, room(SYSTEM_PROMPT))),
        PromptForm::WholeRequest => {
            (WHOLE_REQUEST_PROMPT, whole_request::within(case, room(WHOLE_REQUEST_PROMPT)))
        }
    };
    question
        .map(|question| Prompt::of(system, question, verdict::SCHEMA))
        .ok_or_else(|| fallback(Code::CallTooLarge, case.language.too_large_for_judge()))
}

impl Prompt {
    /// A question of the program's own, in which `input` stays text as a call does.
    #[doc(hidden)]
    pub fn about(instructions: &str, input: &serde_json::Value, reply_schema: &str) -> Prompt {
        Prompt::of(instructions, escape::to_inert_json(input).unwrap_or_default(), reply_schema)
    }

    fn of(system: &str, question: String, reply_schema: &str) -> Prompt {
        let system = system.trim_end();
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
            verdict_schema: reply_schema.into(),
        }
    }
}

pub fn ruling(case: &Case<'_>, reply: Result<String, ModelError>) -> Ruling {
    let (limit, say) = (case.policy.limits.reply_bytes, case.language);
    let verdict = reply.and_then(|text| match text.len() {
        length if length > limit => {
            Err(ModelError::Invalid(format!("it is longer than the limit of {limit} bytes")))
        }
        _ => verdict::read(&text).map_err(|cause| ModelError::Invalid(cause.into())),
    });
    let verdict = match verdict {
        Ok(verdict) => verdict,
        Err(error) if error == ModelError::absent() => {
            return fallback(Code::ModelUnavailable, String::new());
        }
        Err(ModelError::Unavailable(cause)) => {
            return fallback(
                Code::ModelUnavailable,
                say.judge_is_unavailable(one_line(&cause, 300)),
            );
        }
        Err(ModelError::Invalid(cause)) => {
            return fallback(Code::ModelInvalid, say.judge_is_unusable(one_line(&cause, 300)));
        }
    };
    let reason = one_line(&verdict.reason, 600);
    if verdict.is_uncertain && case.denies_when_uncertain() {
        fallback(Code::ModelUncertain, say.judge_is_unsure(reason))
    } else if verdict.approves {
        Ruling::approve(Code::ModelApproved, say.judge_approves(reason)).by(DecidedBy::Model)
    } else {
        Ruling::person(Code::ModelDenied, say.judge_denies(reason)).by(DecidedBy::Model)
    }
}
