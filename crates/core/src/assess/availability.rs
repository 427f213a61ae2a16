//! Whether a caller may use a tool. The listing and the `availability` check both show this one answer.

use serde::{Deserialize, Serialize};

use super::objection::{Ground, Raised};
use crate::code::Code;
use crate::policy::manifest::Annotations;
use crate::policy::{Policy, ToolInfo};
use crate::rating::{Claims, Rating};
use crate::request::Caller;
use crate::text::{Quoted, non_blank};
use crate::tool_name::ToolName;
use crate::wording::Language;

/// What a call does with a tool.
pub struct Use {
    pub writes: bool,
    pub dry_run: Option<bool>,
    pub has_idempotency_key: bool,
}

impl Use {
    pub fn by(caller: &Caller<'_>, rating: Rating) -> Self {
        Use {
            writes: rating.mutating,
            dry_run: caller.dry_run,
            has_idempotency_key: non_blank(caller.idempotency_key).is_some(),
        }
    }

    /// A real call with every per-call field in place, which is what the listing speaks of.
    fn well_formed(rating: Rating) -> Self {
        Use { writes: rating.mutating, dry_run: Some(false), has_idempotency_key: true }
    }
}

fn refused(code: Code, name: &str, message: String) -> Raised {
    Raised { code, ..Ground::Unavailable.raise(name, message) }
}

/// The objection to a name that the profile or the policy disables.
pub fn disabled(policy: &Policy, name: &str, say: Language) -> Option<Raised> {
    let origin = policy.disabled.find(name)?;
    let message = match origin {
        Some(_) => say.disabled_by_policy(Quoted(name)),
        None => say.disabled_by_profile(Quoted(name)),
    };
    Some(refused(Code::ToolDisabled, name, message).stated_at(origin.as_ref()))
}

pub fn refusal(
    policy: &Policy,
    name: ToolName<'_>,
    tool: &ToolInfo<'_>,
    caller: &Caller<'_>,
    call: &Use,
    say: Language,
) -> Option<Raised> {
    let (refuse, id) = (|code, message| Some(refused(code, name.id, message)), Quoted(name.id));
    if policy.manifest.is_some() && tool.listed.is_none() {
        return refuse(Code::ToolUnknown, say.not_in_manifest(id));
    }
    if let Some(refusal) =
        [name.id].into_iter().chain(name.halves()).find_map(|name| disabled(policy, name, say))
    {
        return Some(refusal);
    }
    if let Some(listed) = tool.listed {
        if let Some(status) = &listed.status {
            return refuse(Code::ToolUnavailable, say.not_available(id, Quoted(status)));
        }
        let held = caller.capability_scope.as_deref().unwrap_or_default();
        let mut missing = listed
            .capabilities
            .iter()
            .map(String::as_str)
            .filter(|needed| !held.contains(needed))
            .peekable();
        if missing.peek().is_some() {
            return refuse(
                Code::ToolCapabilityMissing,
                say.lacks_capability(id, say.names(missing)),
            );
        }
    }
    if !call.writes {
        None
    } else if caller.has_shared_read(&policy.settings.levels) && call.dry_run != Some(true) {
        refuse(Code::ToolSharedReadWriteForbidden, say.share_is_for_reading(id))
    } else if let Some(ban) = caller.write_ban(&policy.settings.levels) {
        refuse(Code::ToolWriteForbidden, say.writing_is_banned(id, ban))
    } else if policy.settings.write_protocol && !call.has_idempotency_key {
        refuse(Code::ToolIdempotencyKeyRequired, say.needs_idempotency_key(id))
    } else if policy.settings.write_protocol && call.dry_run.is_none() {
        refuse(Code::ToolDryRunRequired, say.needs_dry_run(id))
    } else {
        None
    }
}

/// Every tool, with whether one caller may use it. Tools that are not enabled stay in view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Listing {
    /// In the manifest's order, or else by name.
    pub tools: Vec<ListedTool>,
}

/// A tool, as one caller sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ListedTool {
    /// Its id.
    pub name: String,
    /// Empty if nothing describes it.
    pub description: String,
    /// The capabilities that a caller needs.
    pub scope: Vec<String>,
    /// What the gate takes it to do.
    pub annotations: Annotations,
    /// For this caller: `available`, `disabled`, `unavailable` or `forbidden`.
    pub status: String,
    /// Whether this caller may use it.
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

pub fn listed(policy: &Policy, name: &str, caller: &Caller<'_>) -> ListedTool {
    let tool = policy.tool(ToolName::new(name));
    let rating = tool.said(Claims::default());
    let (call, say) = (Use::well_formed(rating), policy.settings.language.unwrap_or_default());
    let refusal = refusal(policy, ToolName::new(name), &tool, caller, &call, say);
    let status = match refusal.as_ref().map(|refusal| refusal.code) {
        None => "available",
        Some(Code::ToolDisabled) => "disabled",
        Some(Code::ToolUnavailable) => "unavailable",
        Some(_) => "forbidden",
    };
    // A shell is open to whoever may read, but it can do anything.
    let shown = if tool.is_rated_by_commands() { Rating::UNKNOWN } else { rating };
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
        unavailable_reason: refusal.as_ref().map(|refusal| refusal.code.as_str().into()),
        unavailable_message: refusal.map(|refusal| refusal.message),
    }
}
