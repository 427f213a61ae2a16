//! The tools that exist: an mnote manifest, or an MCP `tools/list` result.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::json::{self, Json, Location, Misfit};
use crate::problem::Problem;
use crate::risk::{Claims, Profile, Risk};
use crate::text::Quoted;

#[derive(Default)]
pub struct Manifest {
    tools: Vec<ManifestTool>,
    positions: HashMap<String, usize>,
}

pub struct ManifestTool {
    pub name: String,
    pub description: Option<String>,
    pub capabilities: Vec<String>,
    /// Absent when the tool is available.
    pub status: Option<String>,
    pub claims: Claims,
    pub idempotent: bool,
    pub source: String,
    is_from_server: bool,
}

/// What the gate takes a tool to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Annotations {
    pub readonly: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub requires_approval: bool,
}

#[derive(Deserialize)]
struct ManifestFile {
    tools: Vec<ToolFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolFile {
    name: String,
    description: Option<String>,
    #[serde(alias = "capability_scope")]
    capability_scope: Option<Vec<String>>,
    status: Option<String>,
    annotations: Option<AnnotationsFile>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnnotationsFile {
    #[serde(alias = "readOnly")]
    readonly: Option<bool>,
    destructive: Option<bool>,
    idempotent: Option<bool>,
    #[serde(alias = "requires_approval")]
    requires_approval: Option<bool>,
    read_only_hint: Option<bool>,
    destructive_hint: Option<bool>,
    idempotent_hint: Option<bool>,
    open_world_hint: Option<bool>,
}

impl AnnotationsFile {
    fn claims(&self) -> Claims {
        let rated =
            |readonly: Option<bool>, destructive: Option<bool>| match (readonly, destructive) {
                (None, None) => Claims::default(),
                (Some(true), None | Some(false)) => Profile::READ.claims(),
                (_, Some(false)) => Profile::WRITE.claims(),
                _ => Profile::DESTRUCTIVE.claims(),
            };
        let mut mnote = rated(self.readonly, self.destructive);
        // Only a tool that says what else it does can say that it needs no approval.
        if mnote.risk.is_some_and(|risk| risk < Risk::High) || self.requires_approval == Some(true)
        {
            mnote.requires_approval = self.requires_approval.or(mnote.requires_approval);
        }
        // In MCP, `destructiveHint` says nothing of a read, and a tool is open to the world by default.
        let mut mcp = rated(
            self.read_only_hint,
            self.destructive_hint.filter(|_| self.read_only_hint != Some(true)),
        );
        mcp.remote = self.open_world_hint.or(mcp.remote.map(|_| true));
        mnote.stricter(mcp)
    }
}

impl Manifest {
    pub fn add(&mut self, source: &str, text: &str, is_from_server: bool) -> Result<(), Problem> {
        let tree = json::parse(text, 120).map_err(|error| {
            Problem::error(
                source,
                u32::try_from(error.line()).ok(),
                format_args!("not valid JSON: {error}"),
            )
        })?;
        // A saved JSON-RPC response holds the list under `result`.
        let list: &Json<'_> =
            tree.get("result").filter(|_| tree.get("tools").is_none()).unwrap_or(&tree);
        let problem = |misfit: Misfit| {
            Problem::misfit(source, list.line_of(misfit.location(), text), &misfit)
        };
        for (index, tool) in
            ManifestFile::deserialize(list).map_err(problem)?.tools.into_iter().enumerate()
        {
            if self.positions.insert(tool.name.clone(), self.tools.len()).is_some() {
                let location = Location::of("tools").index(index).key("name");
                return Err(problem(Misfit::new(
                    location,
                    format!("{} is listed twice", Quoted(&tool.name)),
                )));
            }
            let annotations = tool.annotations.unwrap_or_default();
            self.tools.push(ManifestTool {
                name: tool.name,
                description: tool.description,
                capabilities: tool.capability_scope.unwrap_or_default(),
                status: tool
                    .status
                    .filter(|status| !status.trim().eq_ignore_ascii_case("available")),
                claims: annotations.claims(),
                idempotent: annotations.idempotent.or(annotations.idempotent_hint).unwrap_or(false),
                source: source.into(),
                is_from_server,
            });
        }
        Ok(())
    }

    pub fn forget_server_annotations(&mut self) {
        for tool in self.tools.iter_mut().filter(|tool| tool.is_from_server) {
            (tool.claims, tool.idempotent) = (Claims::default(), false);
        }
    }

    pub fn get(&self, name: &str) -> Option<&ManifestTool> {
        self.tools.get(*self.positions.get(name)?)
    }

    pub fn tools(&self) -> &[ManifestTool] {
        &self.tools
    }
}
