//! What the host knows of the caller.

use serde::Deserialize;

use crate::disk::Resolved;
use crate::json::{Json, Location, Misfit};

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
    /// `planning`, or one of the policy's `levels`: by default `read_write` or `shared_read`. Any other is read-only.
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

/// mnote's own object. Its other keys are ignored, as long as it names a level.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct AccessScope<'a> {
    #[serde(alias = "permissionLevel", borrow)]
    permission_level: Option<&'a str>,
}

/// The names of the permission levels that allow more than reading.
pub struct Levels {
    pub write: Vec<String>,
    pub shared_read: Vec<String>,
}

impl Default for Levels {
    fn default() -> Self {
        Levels { write: vec!["read_write".into()], shared_read: vec!["shared_read".into()] }
    }
}

fn is_among(names: &[String], level: &str) -> bool {
    names.iter().any(|name| name.trim().eq_ignore_ascii_case(level))
}

fn is_planning(level: &str) -> bool {
    level.eq_ignore_ascii_case("planning")
}

/// Fails for an access scope that has keys but no level, since the level's key may be misspelt.
pub fn refuse_scope_without_level(caller: &Json<'_>) -> Result<(), Misfit> {
    for name in ["ai_access_scope", "aiAccessScope"] {
        let members = caller.get(name).map(Json::members).unwrap_or_default();
        let mut keys = members.iter().map(|(key, _)| *key);
        if !members.is_empty()
            && !keys.any(|key| matches!(key, "permission_level" | "permissionLevel"))
        {
            return Err(Misfit::new(Location::of(name), "has no `permissionLevel`"));
        }
    }
    Ok(())
}

impl<'a> Caller<'a> {
    /// Reads a `caller` block on its own.
    pub fn read(block: &'a Json<'a>) -> Result<Self, Misfit> {
        refuse_scope_without_level(block)?;
        Caller::deserialize(block)
    }

    fn permission_levels(&self) -> impl Iterator<Item = &str> {
        let nested = self.ai_access_scope.as_ref().and_then(|scope| scope.permission_level);
        self.permission_level.into_iter().chain(nested).map(str::trim)
    }

    pub fn has_shared_read(&self, levels: &Levels) -> bool {
        self.permission_levels().any(|level| is_among(&levels.shared_read, level))
    }

    pub fn is_planning(&self) -> bool {
        self.permission_levels().any(is_planning)
    }

    /// What forbids this caller every write, dry runs too.
    pub fn write_ban(&self, levels: &Levels) -> Option<&'static str> {
        let is_read_only = |level: &str| {
            !(is_among(&levels.write, level)
                || is_among(&levels.shared_read, level)
                || is_planning(level))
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
