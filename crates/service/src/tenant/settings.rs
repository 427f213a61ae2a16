//! What the operator sets for a tenant.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toolgate_store::DEFAULT_TENANT;
use utoipa::ToSchema;

const REQUESTS_PER_SECOND: u32 = 500;
const REQUESTS_IN_FLIGHT: u32 = 2000;
const APPROVAL_SECONDS: u32 = 900;
const OFFLINE_HOURS: u32 = 12;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The judge. Without one, `default` has that of the flags and any other tenant has none.
    pub model: Option<ModelSettings>,
    pub limits: Limits,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    /// The API's base, ending in `/v1`.
    pub url: String,
    pub name: Option<String>,
    pub api: Option<ModelApi>,
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub timeout_seconds: Option<NonZeroU32>,
    /// The variable in the service's environment that holds the model server's key.
    pub api_key_variable: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelApi {
    Chat,
    Completion,
    Anthropic,
}

/// One that is missing has its default.
#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// 0 sets no limit.
    pub requests_per_second: Option<u32>,
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub requests_in_flight: Option<NonZeroU32>,
    #[schema(value_type = Option<usize>, minimum = 1)]
    pub request_bytes: Option<NonZeroUsize>,
    #[schema(value_type = Option<usize>, minimum = 1)]
    pub guest_memory_bytes: Option<NonZeroUsize>,
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub guest_time_ms: Option<NonZeroU32>,
    /// From the question to the approval's use.
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub approval_seconds: Option<NonZeroU32>,
    /// How long a laptop that cannot reach the service goes on with the policy that it last fetched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline_hours: Option<u32>,
}

impl Limits {
    pub fn requests_per_second(&self, tenant: &str) -> u32 {
        // Until there are other tenants, a limit would protect nobody.
        let usual = if tenant == DEFAULT_TENANT { 0 } else { REQUESTS_PER_SECOND };
        self.requests_per_second.unwrap_or(usual)
    }

    pub fn requests_in_flight(&self) -> u32 {
        self.requests_in_flight.map_or(REQUESTS_IN_FLIGHT, NonZeroU32::get)
    }

    pub fn approval_time(&self) -> Duration {
        Duration::from_secs(self.approval_seconds.map_or(APPROVAL_SECONDS, NonZeroU32::get).into())
    }

    pub fn offline_hours(&self) -> u32 {
        self.offline_hours.unwrap_or(OFFLINE_HOURS)
    }
}
