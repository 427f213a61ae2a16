//! The params of a `tools/call`.
//!
//! Unlike any other body, they are read whole and written anew. So the server gets exactly what was
//! reviewed, however it would have read a duplicate key or a huge number.

use rmcp::model::{JsonObject, NumberOrString};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::to_raw_value;
use toolgate_local::Call;

use crate::message::Invocation;

/// Only these go on to the server, which might read another key, such as `Arguments`, in their place.
#[derive(Deserialize, Serialize)]
pub struct Params {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<JsonObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Value>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<JsonObject>,
}

/// What a stateless client adds to a call when it comes back with input.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_responses: Option<Value>,
}

#[derive(Deserialize, Serialize)]
struct WithInput<P> {
    #[serde(flatten)]
    params: P,
    #[serde(flatten)]
    input: Input,
}

impl Params {
    /// Also gives the call, which is what the gate reviews of the params.
    pub fn read(request: Invocation) -> serde_json::Result<(Params, Input, Call)> {
        let whole: Option<JsonObject> = request.params.map(|params| params.read()).transpose()?;
        let WithInput::<Params> { params, input } =
            serde_json::from_value(whole.unwrap_or_default().into())?;
        let arguments = to_raw_value(params.arguments.as_ref().unwrap_or(&JsonObject::new()))?;
        let call = Call { tool_id: params.name.clone(), server: None, params: arguments };
        Ok((params, input, call))
    }

    pub fn progress_token(&self) -> Option<NumberOrString> {
        NumberOrString::deserialize(self.meta.as_ref()?.get("progressToken")?).ok()
    }

    pub fn to_request(&self, input: Input) -> Invocation {
        Invocation::new("tools/call", &WithInput { params: self, input })
    }
}
