//! The tools that exist: an mnote manifest, or an MCP `tools/list` result.

use std::collections::HashMap;

use bumpalo::Bump;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::json::{self, Json, Location, Misfit, Segment};
use crate::problem::Problem;
use crate::rating::{Claims, Rating, Risk};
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
    lister: Lister,
}

/// Who wrote a list of tools.
#[derive(Clone, Copy, PartialEq)]
pub enum Lister {
    Operator,
    /// An MCP server. Nobody here can mend its list, so a bad entry costs only that tool.
    Server,
}

/// What the gate takes a tool to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Annotations {
    /// It changes nothing.
    pub readonly: bool,
    /// What it changes cannot be undone.
    pub destructive: bool,
    /// A second, identical call changes nothing more.
    pub idempotent: bool,
    /// No call of it is approved merely for being harmless.
    pub requires_approval: bool,
}

#[derive(Deserialize)]
struct ManifestFile {
    #[serde(rename = "tools")]
    _tools: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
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
                (Some(true), None | Some(false)) => Rating::READ.claims(),
                (_, Some(false)) => Rating::WRITE.claims(),
                _ => Rating::DESTRUCTIVE.claims(),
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
    pub fn add(&mut self, source: &str, text: &str, lister: Lister) -> Result<(), Problem> {
        let arena = Bump::new();
        let tree = json::parse(text, 120, &arena).map_err(|error| {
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
        ManifestFile::deserialize(list).map_err(problem)?;
        let Some(Json::List(entries)) = list.get("tools") else { return Ok(()) };
        for (index, entry) in entries.iter().enumerate() {
            let tool = ToolFile::deserialize(entry).and_then(|tool| self.refuse_twin(tool));
            match (tool, lister) {
                (Ok(tool), _) => self.insert(tool, source, lister),
                (Err(misfit), Lister::Operator) => {
                    let misfit = misfit.inside(Segment::Index(index));
                    return Err(problem(misfit.inside(Segment::Key("tools".into()))));
                }
                (Err(misfit), Lister::Server) => {
                    let Some(name) = entry.get("name").and_then(Json::as_str) else { continue };
                    let status = Some(format!("badly listed ({misfit})"));
                    self.insert(
                        ToolFile { name: name.into(), status, ..ToolFile::default() },
                        source,
                        lister,
                    );
                }
            }
        }
        Ok(())
    }

    fn refuse_twin(&self, tool: ToolFile) -> Result<ToolFile, Misfit> {
        match self.get(&tool.name) {
            Some(_) => Err(Misfit::new(
                Location::of("name"),
                format!("{} is listed twice", Quoted(&tool.name)),
            )),
            None => Ok(tool),
        }
    }

    /// Takes the place of an earlier tool of this name.
    fn insert(&mut self, tool: ToolFile, source: &str, lister: Lister) {
        let position = *self.positions.entry(tool.name.clone()).or_insert(self.tools.len());
        let annotations = tool.annotations.unwrap_or_default();
        let tool = ManifestTool {
            name: tool.name,
            description: tool.description,
            capabilities: tool.capability_scope.unwrap_or_default(),
            status: tool.status.filter(|status| !status.trim().eq_ignore_ascii_case("available")),
            claims: annotations.claims(),
            idempotent: annotations.idempotent.or(annotations.idempotent_hint).unwrap_or(false),
            source: source.into(),
            lister,
        };
        match self.tools.get_mut(position) {
            Some(earlier) => *earlier = tool,
            None => self.tools.push(tool),
        }
    }

    pub fn forget_server_annotations(&mut self) {
        for tool in self.tools.iter_mut().filter(|tool| tool.lister == Lister::Server) {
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
