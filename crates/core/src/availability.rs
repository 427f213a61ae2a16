//! Whether a caller may use a tool. The listing and check 2 both show this one answer.

use serde::{Deserialize, Serialize};

use crate::caller::Caller;
use crate::facts::bare_mcp_name;
use crate::manifest::Annotations;
use crate::policy::{Policy, ToolInfo};
use crate::risk::{Claims, Profile};
use crate::text::{Quoted, non_blank, quoted_list};

pub struct Refusal {
    pub code: &'static str,
    pub reason: String,
}

/// What a call does with a tool.
pub struct Use {
    pub writes: bool,
    pub dry_run: Option<bool>,
    pub has_idempotency_key: bool,
}

impl Use {
    pub fn by(caller: &Caller<'_>, writes: bool) -> Self {
        Use {
            writes,
            dry_run: caller.dry_run,
            has_idempotency_key: non_blank(caller.idempotency_key).is_some(),
        }
    }

    /// A real call with every per-call field in place, which is what the listing speaks of.
    fn well_formed(writes: bool) -> Self {
        Use { writes, dry_run: Some(false), has_idempotency_key: true }
    }
}

/// The refusal for a name that the profile or the policy disables.
pub fn disabled(policy: &Policy, name: &str) -> Option<Refusal> {
    let origin = policy.disabled.find(name)?;
    Some(Refusal {
        code: "tool_disabled",
        reason: format!("{} is disabled by {origin}. Use another tool.", Quoted(name)),
    })
}

pub fn refusal(
    policy: &Policy,
    name: &str,
    tool: &ToolInfo<'_>,
    caller: &Caller<'_>,
    call: &Use,
) -> Option<Refusal> {
    let refuse =
        |code, cause: &str| Some(Refusal { code, reason: format!("{} {cause}", Quoted(name)) });
    if policy.manifest.is_some() && tool.listed.is_none() {
        return refuse("tool_unknown", "is not in the manifest. Use a tool that is listed.");
    }
    if let Some(refusal) =
        [name].into_iter().chain(bare_mcp_name(name)).find_map(|name| disabled(policy, name))
    {
        return Some(refusal);
    }
    if let Some(listed) = tool.listed {
        if let Some(status) = &listed.status {
            return refuse(
                "tool_unavailable",
                &format!("is not available: its status is {}.", Quoted(status)),
            );
        }
        let held = caller.capability_scope.as_deref().unwrap_or_default();
        let mut missing = listed
            .capabilities
            .iter()
            .map(String::as_str)
            .filter(|needed| !held.contains(needed))
            .peekable();
        if missing.peek().is_some() {
            let cause = format!(
                "needs {}, which the caller's capability scope lacks.",
                quoted_list(missing)
            );
            return refuse("tool_capability_missing", &cause);
        }
    }
    if !call.writes {
        None
    } else if caller.has_shared_read() && call.dry_run != Some(true) {
        refuse(
            "tool_shared_read_write_forbidden",
            "writes, and this share is for reading. Only a dry run is allowed.",
        )
    } else if let Some(ban) = caller.write_ban() {
        refuse("tool_write_forbidden", &format!("may write, and {ban}. Only reads are allowed."))
    } else if policy.settings.write_protocol && !call.has_idempotency_key {
        refuse("tool_idempotency_key_required", "writes, so the call needs an `idempotency_key`.")
    } else if policy.settings.write_protocol && call.dry_run.is_none() {
        refuse("tool_dry_run_required", "writes, so the call must set `dry_run` to true or false.")
    } else {
        None
    }
}

/// Every tool, with whether one caller may use it. Tools that are not enabled stay in view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listing {
    pub tools: Vec<ListedTool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListedTool {
    pub name: String,
    pub description: String,
    /// The capabilities that a caller needs.
    pub scope: Vec<String>,
    pub annotations: Annotations,
    /// For this caller: `available`, `disabled`, `unavailable` or `forbidden`.
    pub status: String,
    pub enabled: bool,
    /// The `code` with which the guard refuses the tool.
    pub unavailable_reason: Option<String>,
    /// The same in a sentence.
    pub unavailable_message: Option<String>,
}

pub fn listing(policy: &Policy, caller: &Caller<'_>) -> Listing {
    let names = match &policy.manifest {
        Some(manifest) => manifest.tools().iter().map(|tool| tool.name.as_str()).collect(),
        None => policy.tools.declared(),
    };
    Listing { tools: names.into_iter().map(|name| listed(policy, name, caller)).collect() }
}

fn listed(policy: &Policy, name: &str, caller: &Caller<'_>) -> ListedTool {
    let tool = policy.tool(name);
    let profile = tool.profile(Claims::default());
    let refusal = refusal(policy, name, &tool, caller, &Use::well_formed(profile.mutating));
    let status = match refusal.as_ref().map(|refusal| refusal.code) {
        None => "available",
        Some("tool_disabled") => "disabled",
        Some("tool_unavailable") => "unavailable",
        Some(_) => "forbidden",
    };
    // A shell is open to whoever may read, but it can do anything.
    let shown = if tool.is_rated_by_commands() { Profile::UNKNOWN } else { profile };
    ListedTool {
        name: name.into(),
        description: tool.description().unwrap_or_default().into(),
        scope: tool.listed.map(|listed| listed.capabilities.clone()).unwrap_or_default(),
        annotations: Annotations {
            readonly: !shown.mutating,
            destructive: shown.mutating && shown.irreversible,
            idempotent: tool.listed.is_some_and(|listed| listed.idempotent),
            requires_approval: shown.requires_approval,
        },
        status: status.into(),
        enabled: refusal.is_none(),
        unavailable_reason: refusal.as_ref().map(|refusal| refusal.code.into()),
        unavailable_message: refusal.map(|refusal| refusal.reason),
    }
}
