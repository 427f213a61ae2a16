//! What differs between MCP's two generations.

use rmcp::model::{
    CallToolResult, ClientCapabilities, ContentBlock, ProtocolVersion, RequestMetaObject,
};
use serde_json::{Value, json};

use crate::body::Body;
use crate::message::Reply;

/// The terms under which one request was made.
#[derive(Clone, Default)]
pub struct Negotiated {
    /// From 2026-07-28 on, each request names its version and capabilities.
    stateless: Option<RequestMetaObject>,
    /// Whether the client can put a form before its user.
    pub can_ask: bool,
}

impl Negotiated {
    /// Up to 2025-11-25: from the capabilities that `initialize` offered, and its result.
    pub fn agreed(capabilities: Option<ClientCapabilities>, result: &Body) -> Self {
        let version: Option<String> = result.get("protocolVersion");
        let has_elicitation = version.as_deref() >= Some(ProtocolVersion::V_2025_06_18.as_str());
        Negotiated { stateless: None, can_ask: has_elicitation && shows_forms(capabilities) }
    }

    /// The terms that a request states itself, if it does.
    pub fn stated(meta: &RequestMetaObject) -> Option<Self> {
        meta.protocol_version().filter(|version| !version.has_initialize())?;
        let mut context = meta.clone();
        context.retain(|key, _| key.starts_with("io.modelcontextprotocol/"));
        Some(Negotiated {
            stateless: Some(context),
            can_ask: shows_forms(meta.client_capabilities()),
        })
    }

    pub fn is_stateless(&self) -> bool {
        self.stateless.is_some()
    }

    /// Params for a request that the gate makes in the client's stead.
    pub fn params(&self) -> Value {
        self.stateless.as_ref().map_or_else(|| json!({}), |meta| json!({ "_meta": meta }))
    }

    /// A failed call that the agent's model gets to read.
    pub fn tool_error(&self, text: String) -> Reply {
        let mut result = CallToolResult::error(vec![ContentBlock::text(text)]);
        result.result_type.take_if(|_| !self.is_stateless());
        Reply::result(&result)
    }
}

/// An `elicitation` capability that names no mode means forms.
fn shows_forms(capabilities: Option<ClientCapabilities>) -> bool {
    capabilities
        .and_then(|all| all.elicitation)
        .is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}
