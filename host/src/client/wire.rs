//! The bodies of requests and responses.

use std::sync::atomic::{AtomicU8, Ordering};

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Completion, ModelApi, ModelOptions};
use crate::{ModelError, Prompt};

/// The core keeps this much of the context free.
const MAX_TOKENS: u32 = 320;
/// A hosted reasoning model counts its thoughts too.
const MAX_TOKENS_WITH_REASONING: u32 = 4096;

/// Local servers ignore the fields of their rivals, while hosted APIs refuse what they do not know.
/// So a request that is refused is sent again in a plainer form.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// With the fields by which llama.cpp, Ollama and vLLM turn thinking off and take a schema.
    Local,
    Standard,
    /// For hosted reasoning models, which refuse `temperature` and `max_tokens`.
    Reasoning,
}

const DIALECTS: [Dialect; 3] = [Dialect::Local, Dialect::Standard, Dialect::Reasoning];

impl Dialect {
    pub fn plainer(self) -> Option<Dialect> {
        DIALECTS.get(self as usize + 1).copied()
    }
}

#[derive(Default)]
pub struct LearnedDialect(AtomicU8);

impl LearnedDialect {
    pub fn get(&self) -> Dialect {
        DIALECTS[usize::from(self.0.load(Ordering::Relaxed))]
    }

    pub fn set(&self, dialect: Dialect) {
        self.0.store(dialect as u8, Ordering::Relaxed);
    }
}

#[derive(serde::Serialize)]
struct Body<'a> {
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_schema: Option<&'a RawValue>,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { name: &'a str, strict: bool, schema: &'a RawValue },
}

pub fn body(options: &ModelOptions, prompt: &Prompt, dialect: Dialect) -> String {
    let (is_chat, is_local) = (options.api == ModelApi::Chat, dialect == Dialect::Local);
    let mut fields = if is_chat {
        json!({ "messages": prompt.messages })
    } else {
        json!({ "prompt": prompt.chatml, "stop": ["<|im_end|>"] })
    };
    if let Some(model) = &options.model {
        fields["model"] = json!(model);
    }
    if dialect == Dialect::Reasoning && is_chat {
        fields["max_completion_tokens"] = json!(MAX_TOKENS_WITH_REASONING);
    } else {
        fields["temperature"] = json!(0);
        fields["max_tokens"] = json!(MAX_TOKENS);
    }
    if is_local && is_chat {
        fields["chat_template_kwargs"] = json!({ "enable_thinking": false });
        fields["reasoning_effort"] = json!("none");
    }
    // Passed on as text: the order of its keys is the order in which the model must answer.
    let schema = serde_json::from_str::<&RawValue>(&prompt.verdict_schema).ok();
    let format =
        schema.map(|schema| ResponseFormat::JsonSchema { name: "verdict", strict: true, schema });
    let body = Body {
        fields,
        response_format: format.filter(|_| is_chat || is_local),
        json_schema: schema.filter(|_| !is_chat && is_local),
    };
    serde_json::to_string(&body).unwrap_or_default()
}

pub fn completion(body: &[u8], api: ModelApi) -> Result<Completion, ModelError> {
    let invalid = |cause: &str| ModelError::Invalid(cause.into());
    let response: Value =
        serde_json::from_slice(body).map_err(|_| invalid("the server's answer is not JSON"))?;
    let choice = &response["choices"][0];
    match choice["finish_reason"].as_str() {
        Some("length") => return Err(invalid("it is cut off at the token limit")),
        Some("content_filter") => return Err(invalid("the server filtered it")),
        _ => {}
    }
    // Reasoning comes in other fields, and is never the verdict.
    let text = if api == ModelApi::Chat { &choice["message"]["content"] } else { &choice["text"] };
    Ok(Completion {
        text: text
            .as_str()
            .ok_or_else(|| invalid("the server's answer holds no completion"))?
            .into(),
        prompt_tokens: response["usage"]["prompt_tokens"].as_u64(),
        completion_tokens: response["usage"]["completion_tokens"].as_u64(),
    })
}

pub fn error_message(body: &[u8]) -> Option<String> {
    let response: Value = serde_json::from_slice(body).ok()?;
    [&response["error"]["message"], &response["error"], &response["message"]]
        .into_iter()
        .find_map(Value::as_str)
        .map(String::from)
}
