//! The request, `tinadec.approval_request.v1`.

mod caller;
mod limits;
mod near_misses;
mod workspace;

use std::cell::RefCell;
use std::collections::BTreeSet;

use bumpalo::Bump;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use caller::{Caller, Levels};
pub use limits::Limits;
pub use workspace::Workspace;

use crate::condition::StatedFacts;
use crate::decision;
use crate::json::{self, AnyObject, EMPTY_OBJECT, Json, Location, Misfit, Segment};
use crate::note::{NoteFile, Notes};
use crate::rating::{Claims, Risk};
use crate::text::{Quoted, has_control, non_blank};
use crate::tool_name::ToolName;

const SCHEMA_VERSION: &str = "tinadec.approval_request.v1";

/// A tool call to approve or deny. Only `tool_call.tool_id` is always required.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Request<'a> {
    /// `tinadec.approval_request.v1`.
    schema_version: Option<&'a str>,
    pub request_id: Option<&'a str>,
    pub tool_call: ToolCall<'a>,
    pub tool_spec: Option<ToolSpec<'a>>,
    pub risk_profile: Option<RiskProfile<'a>>,
    pub task_context: Option<TaskContext<'a>>,
    pub session_evidence: Option<Evidence<'a>>,
    pub user_policy: Option<UserPolicy<'a>>,
    pub model_constraints: Option<ModelConstraints<'a>>,
    pub caller: Option<Caller<'a>>,
    pub workspace: Option<Workspace<'a>>,
    pub facts: Option<StatedFacts>,
}

/// Declares blocks whose fields are all optional and borrow from the request.
macro_rules! blocks {
    ($($(#[$block_meta:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(bound(deserialize = "'de: 'a"))]
        $(#[$block_meta])*
        pub struct $name<'a> { $($(#[$meta])* pub $field: Option<$type>,)* }
    )*};
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ToolCall<'a> {
    pub tool_id: &'a str,
    /// For an MCP tool: its server. In a `tool_id` of the form `mcp__SERVER__TOOL`, that may itself hold `__`.
    #[serde(rename = "server")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    _server: Option<IgnoredAny>,
    /// The call's arguments. They are data: they never change a rule or instruct the judge.
    #[serde(rename = "params")]
    _params: Option<AnyObject>,
}

blocks! {
    ToolSpec {
        tool_id: &'a str,
        summary: &'a str,
        /// Such as `mutating=true`. Where they disagree with `risk_profile`, the stricter wins.
        constraints: Vec<&'a str>,
    }
    RiskProfile {
        tool_id: &'a str,
        risk: Risk,
        requires_approval: bool,
        mutating: bool,
        remote_impact: bool,
        reversible: bool,
        /// Only informs the judge.
        confirm_field: &'a str,
        hard_rules: HardRules<'a>,
    }
    HardRules {
        must_deny: bool,
        matched_deny: Vec<&'a str>,
        matched_auto_approve: Vec<&'a str>,
    }
    TaskContext {
        goal: &'a str,
        /// What the user asked for before `goal`, oldest first. Never put the agent's words here.
        earlier_goals: Vec<&'a str>,
        /// What the agent has said that it will do. The judge is told that it permits nothing.
        agent_plan: &'a str,
        current_task_node: &'a str,
        /// No call of a task that is `cancelled` is approved.
        task_status: &'a str,
        progress_summary: &'a str,
        allowed_scope: AllowedScope<'a>,
    }
    /// A missing list sets no limit, and an empty one allows nothing.
    #[serde(deny_unknown_fields)]
    AllowedScope {
        paths: Vec<&'a str>,
        branches: Vec<&'a str>,
        remotes: Vec<&'a str>,
    }
    Evidence {
        /// Oldest first.
        recent_tool_results: Vec<ToolResult<'a>>,
        loop_guard: LoopGuard<'a>,
        consecutive_failures: u64,
        /// The `remembers` of each review that a person has said yes to in this conversation.
        remembered: Vec<&'a str>,
        /// A call whose review had `shows_secret` has run in this conversation.
        secret_shown: bool,
        /// What the user has told the agent not to do. A person is asked about those calls.
        bans: Vec<NoteFile>,
    }
    ToolResult {
        tool_id: &'a str,
        success: bool,
        summary: &'a str,
    }
    LoopGuard {
        should_continue: bool,
        reason: &'a str,
        /// Identical calls in a row before this one.
        repeat_call_count: u64,
    }
    UserPolicy {
        delegation_mode: bool,
        /// Another name for `max_auto_risk`. The lower of the two counts.
        delegation_level: &'a str,
        max_auto_risk: Risk,
        /// Tool ids or globs that always go to a person.
        never_auto: Vec<&'a str>,
        /// Calls that need no approval within the ceiling, such as "local git". The judge reads the rest.
        auto_approve_hints: Vec<&'a str>,
        /// The user's words, or a list of notes. The gate enforces those that it understands, and the judge weighs the rest.
        notes: Notes,
        /// Such as `zh-CN`: the language of reasons, unless the policy sets one.
        language: &'a str,
    }
    ModelConstraints {
        allowed_decisions: Vec<&'a str>,
        /// `tinadec.approval_decision.v1`.
        output_schema: &'a str,
        deny_when_uncertain: bool,
    }
}

/// A request that has passed check 1, with its missing blocks empty.
#[derive(Default)]
pub struct Valid<'a> {
    /// The request as it was sent. None where only its call may count.
    pub tree: Option<&'a Json<'a>>,
    pub request_id: Option<&'a str>,
    pub tool: ToolName<'a>,
    pub params: Option<&'a Json<'a>>,
    /// From `risk_profile` and `tool_spec.constraints`.
    pub claims: Claims,
    pub summary: Option<&'a str>,
    pub confirm_field: Option<&'a str>,
    pub hard_rules: HardRules<'a>,
    pub task: TaskContext<'a>,
    pub evidence: Evidence<'a>,
    pub user: UserPolicy<'a>,
    pub constraints: ModelConstraints<'a>,
    pub caller: Caller<'a>,
    pub workspace: Workspace<'a>,
    pub facts: StatedFacts,
    /// The host's time, in seconds since 1970 began.
    pub now: Option<i64>,
    /// The entries that [`Valid::finds`] has found.
    pub relied_on: RefCell<BTreeSet<String>>,
}

/// The tree of a request or a caller, or why there is none.
pub fn parse<'a>(text: &'a str, limits: &Limits, arena: &'a Bump) -> Result<Json<'a>, String> {
    if text.len() > limits.request_bytes {
        return Err(format!("it is larger than the limit of {} bytes", limits.request_bytes));
    }
    json::parse(text, limits.nesting, arena).map_err(|error| error.to_string())
}

/// A misfit in words, with its line in `text`.
pub fn explain(misfit: &Misfit, tree: &Json<'_>, text: &str) -> String {
    let line = tree.line_of(misfit.location(), text).map(|line| format!(" at line {line}"));
    let help = misfit.help().map(|help| format!("; {help}"));
    format!("{misfit}{}{}", line.unwrap_or_default(), help.unwrap_or_default())
}

impl<'a> Valid<'a> {
    pub fn read(tree: &'a Json<'a>) -> Result<Self, Misfit> {
        let request = Request::deserialize(tree)?;
        near_misses::refuse(tree)?;
        tree.get("caller")
            .map_or(Ok(()), caller::refuse_scope_without_level)
            .map_err(|misfit| misfit.inside(Segment::Key("caller".into())))?;
        let constraints = request.model_constraints.unwrap_or_default();
        for (field, stated, expected) in [
            ("schema_version", request.schema_version, SCHEMA_VERSION),
            (
                "model_constraints.output_schema",
                constraints.output_schema,
                decision::SCHEMA_VERSION,
            ),
        ] {
            if let Some(other) = stated.filter(|stated| *stated != expected) {
                let message = format!("expected `{expected}`, found {}", Quoted(other));
                return Err(Misfit::new(Location::of(field), message));
            }
        }
        let spec = request.tool_spec.unwrap_or_default();
        let profile = request.risk_profile.unwrap_or_default();
        let tool_id = request.tool_call.tool_id;
        check_tool_id(
            tool_id,
            [("tool_spec.tool_id", spec.tool_id), ("risk_profile.tool_id", profile.tool_id)],
        )?;

        let mut user = request.user_policy.unwrap_or_default();
        if let Some(level) = user.delegation_level {
            let level = risk_named(level, || Location::of("user_policy.delegation_level"));
            // Beside a ceiling, a level may have a name of the runtime's own.
            user.max_auto_risk = Some(match user.max_auto_risk {
                Some(ceiling) => level.map_or(ceiling, |level| level.min(ceiling)),
                None => level?,
            });
        }
        let stated = Claims {
            risk: profile.risk,
            mutating: profile.mutating,
            remote: profile.remote_impact,
            irreversible: profile.reversible.map(|reversible| !reversible),
            requires_approval: profile.requires_approval,
        };
        let member = |key| tree.get("tool_call").and_then(|call| call.get(key));
        Ok(Valid {
            tree: Some(tree),
            request_id: request.request_id,
            tool: ToolName { id: tool_id, server: member("server").and_then(Json::as_str) },
            params: member("params"),
            claims: with_constraints(stated, spec.constraints.as_deref().unwrap_or_default())?,
            summary: non_blank(spec.summary),
            confirm_field: non_blank(profile.confirm_field),
            hard_rules: profile.hard_rules.unwrap_or_default(),
            task: request.task_context.unwrap_or_default(),
            evidence: request.session_evidence.unwrap_or_default(),
            user,
            constraints,
            caller: request.caller.unwrap_or_default(),
            workspace: request.workspace.unwrap_or_default(),
            facts: request.facts.unwrap_or_default(),
            now: None,
            relied_on: RefCell::default(),
        })
    }

    /// The call alone, with nothing that its author said about it.
    pub fn bare(&self) -> Self {
        Valid {
            request_id: self.request_id,
            tool: ToolName::new(self.tool.id),
            params: self.params,
            now: self.now,
            ..Valid::default()
        }
    }

    /// Looks in a list that grows with a conversation. A record keeps only what is found in this way.
    pub fn finds<'l>(
        &self,
        list: &Option<Vec<&'l str>>,
        is_sought: impl Fn(&str) -> bool,
    ) -> Option<&'l str> {
        let found = *list.iter().flatten().find(|entry| is_sought(entry))?;
        self.relied_on.try_borrow_mut().ok()?.insert(found.into());
        Some(found)
    }

    pub fn params(&self) -> &'a Json<'a> {
        self.params.unwrap_or(&EMPTY_OBJECT)
    }
}

fn check_tool_id(tool_id: &str, repeats: [(&str, Option<&str>); 2]) -> Result<(), Misfit> {
    // A host may trim an id that the gate would not recognise.
    if tool_id.is_empty() || tool_id.trim() != tool_id || has_control(tool_id) {
        let message = "must not be blank, hold control characters, or start or end with a space";
        return Err(Misfit::new(Location::of("tool_call.tool_id"), message));
    }
    for (field, repeat) in repeats {
        if let Some(other) = repeat.filter(|other| *other != tool_id) {
            let message =
                format!("{} disagrees with the call's {}", Quoted(other), Quoted(tool_id));
            return Err(Misfit::new(Location::of(field), message));
        }
    }
    Ok(())
}

fn risk_named(name: &str, location: impl Fn() -> Location) -> Result<Risk, Misfit> {
    Risk::deserialize(&Json::Text(name)).map_err(|misfit| {
        Misfit::new(location(), misfit.to_string()).with_help(misfit.help().unwrap_or_default())
    })
}

fn with_constraints(mut claims: Claims, constraints: &[&str]) -> Result<Claims, Misfit> {
    for (index, constraint) in constraints.iter().enumerate() {
        let location = || Location::of("tool_spec.constraints").index(index);
        let (key, value) = constraint.split_once('=').unwrap_or((constraint, "true"));
        let key = key.trim();
        let is_key = |name: &str| key.eq_ignore_ascii_case(name);
        let flag = || match value.trim() {
            yes if yes.eq_ignore_ascii_case("true") => Ok(true),
            no if no.eq_ignore_ascii_case("false") => Ok(false),
            other => Err(Misfit::new(
                location(),
                format!("expected true or false, found {}", Quoted(other)),
            )),
        };
        claims = claims.stricter(Claims {
            risk: is_key("risk").then(|| risk_named(value, location)).transpose()?,
            mutating: is_key("mutating").then(flag).transpose()?,
            remote: is_key("remote_impact").then(flag).transpose()?,
            irreversible: is_key("reversible")
                .then(flag)
                .transpose()?
                .map(|reversible| !reversible),
            requires_approval: is_key("requires_approval").then(flag).transpose()?,
        });
    }
    Ok(claims)
}
