//! A tool's name. Agents call an MCP tool `mcp__SERVER__TOOL`, and either half may itself hold `__`.

use toolgate_shell::{Sense, sense_of_tool};

use crate::matching::before_wildcard;

const MCP: &str = "mcp__";
const SEPARATOR: &str = "__";
/// No real name can be split in more ways.
const MOST_SPLITS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct ToolName<'a> {
    pub id: &'a str,
    /// The MCP server, where the request names it.
    pub server: Option<&'a str>,
}

impl<'a> ToolName<'a> {
    pub fn new(id: &'a str) -> Self {
        ToolName { id, server: None }
    }

    /// For what tightens: `mcp__SERVER` and `TOOL`, for each way to split the id.
    pub fn halves(self) -> impl Iterator<Item = &'a str> {
        let mut from = if self.id.starts_with(MCP) { MCP.len() } else { self.id.len() };
        // Most ids are no MCP tool's, and `str`'s own search is dear to set up.
        let splits = std::iter::from_fn(move || {
            let mut pairs = self.id.as_bytes().get(from..)?.windows(SEPARATOR.len());
            from += pairs.position(|pair| pair == SEPARATOR.as_bytes())? + SEPARATOR.len();
            Some([self.id.get(..from - SEPARATOR.len())?, self.id.get(from..)?])
        });
        splits.take(MOST_SPLITS).flatten()
    }

    /// An MCP tool's server, and its name there. Where the request names no server, the longest is taken.
    pub fn server_and_name(self) -> Option<(&'a str, &'a str)> {
        let Some(rest) = self.id.strip_prefix(MCP) else { return Some((self.server?, self.id)) };
        let stated = self
            .server
            .and_then(|server| Some((server, rest.strip_prefix(server)?.strip_prefix(SEPARATOR)?)));
        stated.or_else(|| rest.rsplit_once(SEPARATOR))
    }

    /// What the name says, for a tool that nobody has rated. Only an MCP tool is taken to read.
    pub fn sense(self) -> Sense {
        match self.server_and_name() {
            Some((server, name)) => sense_of_tool(server, name),
            None => sense_of_tool("", self.id).max(Sense::Unclear),
        }
    }

    /// For what loosens: whether a glob that matches the id is surely about this tool's server.
    /// `mcp__docs__*` matches `mcp__docs__admin__purge`, which may belong to `docs__admin`.
    pub fn is_surely_meant_by(self, glob: &str) -> bool {
        let Some(spelled) = glob.strip_prefix(MCP).map(before_wildcard) else { return true };
        if glob == self.id || !spelled.contains(SEPARATOR) {
            return true;
        }
        let longest = || Some(self.id.strip_prefix(MCP)?.rsplit_once(SEPARATOR)?.0);
        let after_server = self.server.or_else(longest).and_then(|own| spelled.strip_prefix(own));
        after_server.is_some_and(|rest| rest.starts_with(SEPARATOR))
    }
}
