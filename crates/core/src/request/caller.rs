//! What the host knows of the caller.

use serde::Deserialize;

use crate::disk::Resolved;

/// What the host knows. An unknown key is an error, since a typo here would loosen the gate.
/// mnote's camelCase spellings are read too.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub struct Caller<'a> {
    /// The project's root, unless the policy sets one.
    #[serde(alias = "workspaceRoot")]
    pub workspace_root: Option<&'a str>,
    /// Where relative paths start. The default is the root.
    pub cwd: Option<&'a str>,
    /// The folder that `~` stands for.
    pub home: Option<&'a str>,
    #[serde(alias = "currentBranch")]
    pub current_branch: Option<&'a str>,
    /// Missing means none.
    #[serde(alias = "capabilityScope")]
    pub capability_scope: Option<Vec<&'a str>>,
    /// `read_write`, `shared_read`, `planning` or `read_only`. Any other is read-only.
    #[serde(alias = "permissionLevel")]
    permission_level: Option<&'a str>,
    #[serde(alias = "aiAccessScope")]
    ai_access_scope: Option<AccessScope<'a>>,
    #[serde(alias = "aiCanWrite")]
    ai_can_write: Option<bool>,
    #[serde(alias = "workspaceReadonly", alias = "workspaceReadOnly")]
    workspace_readonly: Option<bool>,
    #[serde(alias = "dryRun")]
    pub dry_run: Option<bool>,
    #[serde(alias = "idempotencyKey")]
    pub idempotency_key: Option<&'a str>,
    /// For each path that the gate's `paths` function named: the real paths behind it, or null if
    /// the host cannot tell.
    #[serde(alias = "resolvedPaths")]
    pub resolved_paths: Option<Resolved<'a>>,
    /// The gate's own files and folders, which no call may change.
    #[serde(alias = "gatePaths")]
    pub gate_paths: Option<Vec<&'a str>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct AccessScope<'a> {
    #[serde(alias = "permissionLevel", borrow)]
    permission_level: Option<&'a str>,
}

impl Caller<'_> {
    fn permission_levels(&self) -> impl Iterator<Item = &str> {
        let nested = self.ai_access_scope.as_ref().and_then(|scope| scope.permission_level);
        self.permission_level.into_iter().chain(nested).map(str::trim)
    }

    pub fn has_shared_read(&self) -> bool {
        self.permission_levels().any(|level| level.eq_ignore_ascii_case("shared_read"))
    }

    pub fn is_planning(&self) -> bool {
        self.permission_levels().any(|level| level.eq_ignore_ascii_case("planning"))
    }

    /// What forbids this caller every write, dry runs too.
    pub fn write_ban(&self) -> Option<&'static str> {
        let is_read_only = |level: &str| {
            !["read_write", "shared_read", "planning"]
                .iter()
                .any(|other| level.eq_ignore_ascii_case(other))
        };
        if self.permission_levels().any(is_read_only) {
            Some("the caller's permission level is read-only")
        } else if self.ai_can_write == Some(false) {
            Some("`ai_can_write` is false")
        } else if self.workspace_readonly == Some(true) {
            Some("the workspace is read-only")
        } else {
            None
        }
    }
}
