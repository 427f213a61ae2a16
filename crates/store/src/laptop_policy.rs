//! A tenant's policy, as it travels to a laptop.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::KeyRole;
use crate::tenants::PolicySource;

/// All that a laptop needs in order to decide as the tenant would.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LaptopPolicy {
    pub tenant: String,
    pub key_name: String,
    pub key_role: KeyRole,
    pub version: i64,
    pub sources: Vec<PolicySource>,
    pub has_judge: bool,
    /// How long it may go on with this policy while it cannot reach the service.
    pub offline_hours: u32,
}
