//! What a yes covers. A conversation remembers a grant by its key, and a rule makes one last.

use serde::{Deserialize, Deserializer};

use super::file::Texts;
use super::layer::Layer;
use crate::text::Quoted;
use crate::wording::Language;

/// What a grant covers, given its name.
#[derive(Clone, Copy, PartialEq, Deserialize, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cover {
    /// That subcommand or script, with further arguments that show no harm.
    Subcommand,
    /// That unknown program's subcommands that read.
    Reads,
    /// That very shell line, but for its grave commands.
    Line,
    /// An ordinary push of that branch, such as `origin/topic`.
    Push,
    /// Opening, editing or commenting on pull requests or issues, by that command or tool.
    Post,
    /// Any request to that port of this machine.
    Port,
    /// Stopping what listens on that port.
    Listener,
    /// Reading the cluster, account, database or machine that those words choose.
    Target,
    /// That MCP server's tools that read.
    Server,
    /// That MCP server's tools while its page is on that origin, as in `playwright http://localhost:3000`.
    Browser,
    /// That very command, with the same input.
    Command,
    /// Setting those variables to those values.
    Variables,
    /// That build or test, in a folder outside the project.
    Run,
    /// Reading from that scheme, host and port.
    Host,
    /// Reading in that folder, but for its secrets.
    Folder,
    /// Listing that path.
    Listing,
    /// Reading that path.
    Reading,
    /// Every call of that tool, whose name says that it reads.
    Tool,
    /// The call of that tool with these `params`.
    Call,
    /// That command or tool while the agent plans. No rule makes it last.
    #[serde(skip)]
    Trial,
}

/// One thing that a yes to an open call covers.
#[derive(Clone, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub covers: Cover,
    /// The command, variables, host, path or tool. It is no glob.
    pub name: String,
    /// The folders in which a command or a call may start. The default is the project's root.
    #[serde(default, rename = "in", deserialize_with = "texts")]
    #[cfg_attr(feature = "schema", schemars(with = "Texts"))]
    pub folders: Vec<String>,
    /// A call's parameters, as JSON with its keys in order and no spaces.
    pub params: Option<String>,
    /// For a script or an install: a digest of the text that it holds for.
    pub script: Option<String>,
    /// A secret has been shown, so neither a rule nor a yes from before that counts.
    #[serde(skip)]
    pub is_after_secret: bool,
    /// The other grants that would do in its place.
    #[serde(skip)]
    pub others: Vec<Grant>,
    /// What a question calls a run or a trial.
    #[serde(skip)]
    pub shown: String,
}

/// A grant that a rule states.
pub struct Lasting {
    pub grant: Grant,
    pub reason: String,
    /// False for a repository's, which may not widen the scope.
    pub is_users: bool,
}

fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(Texts::deserialize(from)?.0)
}

impl Grant {
    pub fn new(covers: Cover, name: impl Into<String>) -> Self {
        let (folders, others) = (Vec::new(), Vec::new());
        Grant {
            covers,
            name: name.into(),
            folders,
            params: None,
            script: None,
            is_after_secret: false,
            others,
            shown: String::new(),
        }
    }

    pub fn within(self, folders: impl IntoIterator<Item = String>) -> Self {
        Grant { folders: folders.into_iter().collect(), ..self }
    }

    pub fn or(mut self, others: impl IntoIterator<Item = Grant>) -> Self {
        self.others
            .extend(others.into_iter().flat_map(|other| other.and_wider().collect::<Vec<_>>()));
        self
    }

    /// What tells it from every other. Saved conversations hold digests of this, so it cannot change.
    pub fn identity(&self) -> impl Iterator<Item = &str> {
        let tag = match self.covers {
            Cover::Subcommand => "command",
            Cover::Reads => "reads",
            Cover::Line => "line",
            Cover::Push => "push",
            Cover::Post => "post",
            Cover::Port => "port",
            Cover::Listener => "listener",
            Cover::Target => "target",
            Cover::Server => "server",
            Cover::Browser => "browser",
            Cover::Command => "whole",
            Cover::Variables => "variables",
            Cover::Run => "run",
            Cover::Host => "host",
            Cover::Folder => "folder",
            Cover::Listing => "listing",
            Cover::Reading => "reading",
            Cover::Tool => "tool",
            Cover::Call => "call",
            Cover::Trial => "planning",
        };
        let rest = self.folders.iter().chain(&self.params).chain(&self.script).map(String::as_str);
        [tag, &self.name]
            .into_iter()
            .chain(rest)
            .chain(self.is_after_secret.then_some("after a secret"))
    }

    /// Itself, and each grant that would do in its place for the same text.
    pub fn and_wider(&self) -> impl Iterator<Item = Grant> {
        [self].into_iter().chain(&self.others).map(|one| Grant {
            params: one.params.clone(),
            script: self.script.clone(),
            is_after_secret: self.is_after_secret,
            ..Grant::new(one.covers, &one.name).within(one.folders.clone())
        })
    }

    /// As a rule states it: with its folders from `root`, so that it holds in every checkout.
    pub fn lasting(mut self, root: &str) -> Grant {
        for folder in &mut self.folders {
            match folder.strip_prefix(root) {
                Some("") => *folder = ".".into(),
                Some(rest) if rest.starts_with('/') => *folder = rest.trim_matches('/').into(),
                _ => {}
            }
        }
        self.folders.dedup();
        if self.folders == ["."] {
            self.folders.clear();
        }
        self
    }

    /// What a question calls it.
    pub fn words(&self, say: Language) -> String {
        let name = Quoted(&self.name);
        match self.covers {
            Cover::Subcommand => say.with_other_arguments(name),
            Cover::Reads => say.reading_subcommands(name),
            Cover::Line => say.same_line(),
            Cover::Push => say.pushing_to(name),
            Cover::Post => say.posting_by(name),
            Cover::Port => say.requests_to_port(&self.name),
            Cover::Listener => say.stopping_port(&self.name),
            Cover::Target => say.reads_through(name),
            Cover::Server => say.reading_tools(name),
            Cover::Browser => {
                let (server, origin) = self.name.rsplit_once(' ').unwrap_or_default();
                say.browsing(Quoted(server), Quoted(origin))
            }
            Cover::Command => say.same_command(),
            Cover::Variables => say.setting(name),
            Cover::Run => say.running_in(&self.shown, say.names(&self.folders)),
            Cover::Host => say.reading_from(name),
            Cover::Folder => say.reading_in(name),
            Cover::Listing => say.listing(name),
            Cover::Reading => say.reading(name),
            Cover::Tool => say.every_call_of(name),
            Cover::Call => say.same_call_of(name),
            Cover::Trial => say.while_planning(&self.shown),
        }
    }
}

impl Lasting {
    pub fn all_in<'l>(layer: &'l Layer<'_>) -> impl Iterator<Item = Lasting> + 'l {
        layer.file.rule.iter().filter(|_| layer.may_allow).filter_map(|rule| {
            Some(Lasting {
                grant: rule.grant.clone()?.lasting("."),
                reason: rule.reason.trim().into(),
                is_users: !layer.author.only_tightens(),
            })
        })
    }
}
