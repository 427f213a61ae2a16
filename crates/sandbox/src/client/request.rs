//! What is sent to a server.

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use toolgate_core::Prompt;

use super::form::{Dialect, Form};
use super::{ModelApi, ModelOptions};
use crate::Error;

/// The core keeps this much of the context free.
const MAX_TOKENS: u32 = 320;
/// A model's thoughts count too.
const MAX_TOKENS_WITH_THOUGHTS: u32 = 4096;
const ANTHROPIC_VERSION: &str = "2026-10-21";

/// The schema stays text: the order of its keys is the order in which the model must answer.
#[derive(Default, Serialize)]
struct Body<'a> {
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_schema: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { name: &'a str, strict: bool, schema: &'a RawValue },
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    format: OutputFormat<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum OutputFormat<'a> {
    JsonSchema { schema: &'a RawValue },
}

pub fn route(api: ModelApi) -> &'static str {
    match api {
        ModelApi::Chat => "chat/completions",
        ModelApi::Completion => "completions",
        ModelApi::Anthropic => "messages",
    }
}

pub fn headers(options: &ModelOptions) -> Result<HeaderMap, Error> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if options.api == ModelApi::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
    }
    if let Some(key) = options.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
        let mut value = HeaderValue::from_str(&format!("Bearer {key}")).map_err(|_| {
            Error::Input("the model's API key holds a character that no header can".into())
        })?;
        value.set_sensitive(true);
        headers.insert(AUTHORIZATION, value);
    }
    Ok(headers)
}

pub fn body(options: &ModelOptions, prompt: &Prompt, form: Form) -> String {
    let has_room = form.has_room_to_think(options.api);
    let tokens = if has_room { MAX_TOKENS_WITH_THOUGHTS } else { MAX_TOKENS };
    let schema = serde_json::from_str::<&RawValue>(&prompt.verdict_schema).ok();
    let schema = schema.filter(|_| form.dialect.has_schema());
    let response_format =
        schema.map(|schema| ResponseFormat::JsonSchema { name: "verdict", strict: true, schema });
    let mut body = match options.api {
        ModelApi::Chat => {
            Body { fields: chat(prompt, form.dialect, tokens), response_format, ..Body::default() }
        }
        ModelApi::Completion => {
            let fields = json!({
                "prompt": prompt.chatml, "stop": ["<|im_end|>"], "max_tokens": tokens, "temperature": 0,
            });
            Body { fields, response_format, json_schema: schema, ..Body::default() }
        }
        ModelApi::Anthropic => {
            let output_config = schema.map(|schema| OutputConfig {
                format: OutputFormat::JsonSchema { schema },
                effort: (form.dialect == Dialect::Full).then_some("low"),
            });
            Body { fields: anthropic(prompt, tokens), output_config, ..Body::default() }
        }
    };
    if let Some(model) = &options.model {
        body.fields["model"] = json!(model);
    }
    serde_json::to_string(&body).unwrap_or_default()
}

fn chat(prompt: &Prompt, dialect: Dialect, tokens: u32) -> Value {
    let mut fields = if dialect.is_for_reasoning() {
        json!({ "messages": prompt.messages, "max_completion_tokens": tokens })
    } else {
        json!({ "messages": prompt.messages, "max_tokens": tokens, "temperature": 0 })
    };
    if dialect == Dialect::Full {
        fields["chat_template_kwargs"] = json!({ "enable_thinking": false });
        fields["reasoning_effort"] = json!("none");
    }
    fields
}

fn anthropic(prompt: &Prompt, tokens: u32) -> Value {
    let (system, turns): (Vec<_>, Vec<_>) =
        prompt.messages.iter().partition(|message| message.role == "system");
    let system: Vec<_> = system.iter().map(|message| message.content.as_str()).collect();
    json!({ "system": system.join("\n\n"), "messages": turns, "max_tokens": tokens })
}
