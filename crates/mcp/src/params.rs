//! The params of a `tools/call` or a `resources/read`.
//!
//! Unlike any other body, they are read whole and written anew. So the server gets exactly what was
//! reviewed, however it would have read a duplicate key.

use std::collections::BTreeMap;

use rmcp::model::{JsonObject, NumberOrString};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::to_raw_value;
use toolgate_local::Call;

use crate::body::Body;
use crate::message::Invocation;

pub const CALL_TOOL: &str = "tools/call";
pub const READ_RESOURCE: &str = "resources/read";
/// To a policy, reading a resource is a call of this tool, whose one parameter is `uri`.
pub const RESOURCE_TOOL: &str = "read_resource";

pub type Arguments = BTreeMap<String, Body>;

/// Only these go on to the server, which might read another key, such as `Arguments`, in their place.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Known {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Arguments>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Body>,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<JsonObject>,
}

pub struct Params {
    /// The tool and its arguments, as the gate is shown them.
    pub name: String,
    pub arguments: Arguments,
    known: Known,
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

#[derive(Serialize)]
struct WithInput<'p> {
    #[serde(flatten)]
    known: &'p Known,
    #[serde(flatten)]
    input: Input,
}

impl Params {
    /// Also gives the call, which is what the gate reviews of the params.
    pub fn read(request: Invocation) -> serde_json::Result<(Params, Input, Call)> {
        let missing = <serde_json::Error as serde::de::Error>::missing_field;
        let written = request.params.ok_or_else(|| missing("params"))?;
        written.read::<JsonObject>()?;
        let whole = written.tidied()?;
        let (known, input) = (whole.read::<Known>()?, whole.read()?);
        let params = if request.method == READ_RESOURCE {
            let arguments =
                [("uri".into(), Body::of(known.uri.as_ref().ok_or_else(|| missing("uri"))?))];
            let known = Known { uri: known.uri, meta: known.meta, ..Known::default() };
            Params { name: RESOURCE_TOOL.into(), arguments: arguments.into(), known }
        } else {
            let name = known.name.clone().ok_or_else(|| missing("name"))?;
            let arguments = known.arguments.clone().unwrap_or_default();
            Params { name, arguments, known: Known { uri: None, ..known } }
        };
        let call = Call {
            tool_id: params.name.clone(),
            server: None,
            params: to_raw_value(&params.arguments)?,
        };
        Ok((params, input, call))
    }

    pub fn reads_resource(&self) -> bool {
        self.known.uri.is_some()
    }

    pub fn wants_task(&self) -> bool {
        self.known.task.is_some()
    }

    pub fn progress_token(&self) -> Option<NumberOrString> {
        NumberOrString::deserialize(self.known.meta.as_ref()?.get("progressToken")?).ok()
    }

    pub fn to_request(&self, input: Input) -> Invocation {
        let method = if self.reads_resource() { READ_RESOURCE } else { CALL_TOOL };
        Invocation::new(method, &WithInput { known: &self.known, input })
    }
}
