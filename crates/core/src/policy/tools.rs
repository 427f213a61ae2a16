//! What the policy knows of each tool.

use std::collections::BTreeMap;

use super::Policy;
use super::file::{Implicit, ShellKind, ToolEffect, ToolFile};
use super::layer::{Author, Layer};
use super::manifest::ManifestTool;
use crate::kind::Kinds;
use crate::matching::GlobMap;
use crate::rating::{Claims, Rating};
use crate::tool_name::ToolName;

/// What a parameter's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamRole {
    Path,
    ReadPath,
    /// A path only if it looks like one.
    MaybePath,
    Glob,
    Patch,
    Root,
    Cwd,
    Branch,
    Remote,
    Url,
    Command,
    Program,
    Arguments,
    InnerTool,
    Plain,
}

/// The entries under one key, of every file.
#[derive(Default)]
pub struct ToolEntry {
    pub description: Option<String>,
    effect: Option<ToolEffect>,
    claims: Claims,
    is_rated_by_user: bool,
    kinds: Kinds,
    roles: Vec<(String, ParamRole)>,
    shell: Option<ShellKind>,
    implicit: Vec<Implicit>,
    default_remote: Option<String>,
}

pub struct Tools {
    entries: GlobMap<ToolEntry>,
    /// A repository's claims. They only raise the others, and fill no gap.
    raised: GlobMap<Claims>,
}

fn claims_of(tool: &ToolFile) -> Claims {
    let by_effect = match tool.effect {
        Some(ToolEffect::None | ToolEffect::Read) => Rating::READ.claims(),
        Some(ToolEffect::Edit) => Rating::ROUTINE.claims(),
        Some(ToolEffect::Write) => Rating::WRITE.claims(),
        Some(ToolEffect::Destructive) => Rating::DESTRUCTIVE.claims(),
        Some(ToolEffect::Command) | None => Claims::default(),
    };
    let stated = Claims {
        risk: tool.risk,
        mutating: tool.mutating,
        remote: tool.remote_impact,
        irreversible: tool.reversible.map(|reversible| !reversible),
        requires_approval: tool.requires_approval,
    };
    stated.or(by_effect)
}

impl ToolEntry {
    fn overlay(&mut self, tool: &ToolFile) {
        let roles = [
            (&tool.paths, ParamRole::Path),
            (&tool.read_paths, ParamRole::ReadPath),
            (&tool.globs, ParamRole::Glob),
            (&tool.patches, ParamRole::Patch),
            (&tool.root, ParamRole::Root),
            (&tool.cwd, ParamRole::Cwd),
            (&tool.branches, ParamRole::Branch),
            (&tool.remotes, ParamRole::Remote),
            (&tool.urls, ParamRole::Url),
            (&tool.commands, ParamRole::Command),
            (&tool.program, ParamRole::Program),
            (&tool.arguments, ParamRole::Arguments),
            (&tool.inner_tool, ParamRole::InnerTool),
            (&tool.plain, ParamRole::Plain),
        ];
        // The first role under a name counts, so a later file's goes in front.
        let earlier = std::mem::take(&mut self.roles);
        for (names, role) in roles {
            self.roles.extend(names.0.iter().map(|name| (name.clone(), role)));
        }
        self.roles.extend(earlier);
        self.claims =
            if tool.effect.is_some() { claims_of(tool) } else { claims_of(tool).or(self.claims) };
        self.effect = tool.effect.or(self.effect);
        self.description = tool.description.clone().or(self.description.take());
        self.kinds = self.kinds.union(tool.kinds.0.iter().copied().collect());
        self.shell = tool.shell.or(self.shell);
        self.implicit.extend_from_slice(&tool.implicit.0);
        self.default_remote = tool.default_remote.clone().or(self.default_remote.take());
    }
}

impl Tools {
    /// `defaults` count for the keys that no file has.
    pub fn new(layers: &[Layer<'_>], defaults: Option<&BTreeMap<String, ToolFile>>) -> Self {
        let mut entries = BTreeMap::<&str, ToolEntry>::new();
        let mut raised = BTreeMap::<String, Claims>::new();
        for layer in layers {
            for (key, tool) in &layer.file.tools {
                if layer.author.only_tightens() {
                    let claims = raised.entry(key.clone()).or_default();
                    *claims = claims.stricter(claims_of(tool));
                } else {
                    let entry = entries.entry(key).or_default();
                    entry.overlay(tool);
                    entry.is_rated_by_user |=
                        layer.author == Author::Operator && claims_of(tool) != Claims::default();
                }
            }
        }
        for (key, tool) in defaults.into_iter().flatten() {
            entries.entry(key).or_insert_with(|| {
                let mut entry = ToolEntry::default();
                entry.overlay(tool);
                entry
            });
        }
        let entries = entries.into_iter().map(|(key, entry)| (key.into(), entry));
        Tools { entries: GlobMap::new(entries), raised: GlobMap::new(raised) }
    }

    /// The tools that the policy names and rates, in the order of their names.
    pub fn declared(&self) -> Vec<&str> {
        let is_rated =
            |entry: &ToolEntry| entry.effect.is_some() || entry.claims != Claims::default();
        let mut names: Vec<_> = self
            .entries
            .names()
            .filter(|(_, entry)| is_rated(entry))
            .map(|(name, _)| name)
            .collect();
        names.sort_unstable();
        names
    }
}

/// Whose word a tool's rating is.
#[derive(Clone, Copy, PartialEq)]
pub enum Rater {
    Nobody,
    Preset,
    /// A policy file, or a manifest that counts.
    User,
}

/// All that the policy and the manifest say of one tool.
pub struct ToolInfo<'a> {
    entries: Vec<&'a ToolEntry>,
    pub listed: Option<&'a ManifestTool>,
    pub claims: Claims,
    raised: Claims,
}

impl Policy {
    pub(crate) fn tool(&self, name: ToolName<'_>) -> ToolInfo<'_> {
        let mut entries = Vec::new();
        let mut raised = self
            .tools
            .raised
            .matching(name.id)
            .fold(Claims::default(), |all, (_, one)| all.stricter(*one));
        for (key, entry) in self.tools.entries.matching(name.id) {
            if name.is_surely_meant_by(key) {
                entries.push(entry);
            } else {
                raised = raised.stricter(entry.claims);
            }
        }
        let listed = self.manifest.as_ref().and_then(|manifest| manifest.get(name.id));
        let annotated = listed.map(|tool| tool.claims).unwrap_or_default();
        let claims = entries.iter().fold(annotated, |claims, entry| claims.stricter(entry.claims));
        ToolInfo { entries, listed, claims, raised }
    }
}

impl<'a> ToolInfo<'a> {
    /// All that is said of the tool, by the request too, with the cautious value in each gap.
    pub fn said(&self, requested: Claims) -> Rating {
        let mut claims = self.claims;
        if self.is_rated_by_commands() {
            return Rating::READ.raised_by(claims.stricter(requested).stricter(self.raised));
        }
        if self.listed.is_some() {
            // No request can make a read of a listed tool.
            claims.mutating.get_or_insert(true);
        }
        claims.stricter(requested).or_else(Rating::UNKNOWN).raised_by(self.raised)
    }

    pub fn rater(&self) -> Rater {
        let is_stated = |claims: Claims| claims != Claims::default();
        if is_stated(self.raised)
            || self.listed.is_some_and(|tool| is_stated(tool.claims))
            || self.entries.iter().any(|entry| entry.is_rated_by_user)
        {
            Rater::User
        } else if is_stated(self.claims) || self.is_rated_by_commands() {
            Rater::Preset
        } else {
            Rater::Nobody
        }
    }

    /// Whether a policy file says that the tool reads something elsewhere. A manifest's defaults
    /// call every tool remote, so they do not count.
    pub fn is_remote_reader(&self) -> bool {
        let mut stated = self.entries.iter().filter(|entry| entry.is_rated_by_user);
        self.claims.mutating == Some(false) && stated.any(|entry| entry.claims.remote == Some(true))
    }

    pub fn is_known(&self) -> bool {
        self.listed.is_some() || !self.entries.is_empty()
    }

    fn has_only_effect(&self, effect: ToolEffect) -> bool {
        let mut effects = self.entries.iter().filter_map(|entry| entry.effect).peekable();
        effects.peek().is_some() && effects.all(|other| other == effect)
    }

    pub fn is_rated_by_commands(&self) -> bool {
        self.has_only_effect(ToolEffect::Command)
    }

    pub fn is_rated_routine(&self) -> bool {
        self.is_rated_by_commands() || self.claims.requires_approval == Some(false)
    }

    pub fn is_rated_edit(&self) -> bool {
        self.has_only_effect(ToolEffect::Edit)
    }

    pub fn is_bookkeeping(&self) -> bool {
        self.has_only_effect(ToolEffect::None)
    }

    pub fn role_of(&self, param: &str) -> Option<ParamRole> {
        let for_the_rest =
            || self.roles().find(|(name, role)| name == "*" && *role == ParamRole::Plain);
        let named = self.roles().find(|(name, _)| is_same_name(name, param));
        named.or_else(for_the_rest).map(|(_, role)| *role)
    }

    pub fn names_param(&self, param: &str) -> bool {
        self.roles().any(|(name, _)| name == param)
    }

    pub fn has_role(&self, role: ParamRole) -> bool {
        self.roles().any(|(_, other)| *other == role)
    }

    fn roles(&self) -> impl Iterator<Item = &(String, ParamRole)> {
        self.entries.iter().flat_map(|entry| &entry.roles)
    }

    pub fn kinds(&self) -> Kinds {
        self.entries.iter().fold(Kinds::default(), |kinds, entry| kinds.union(entry.kinds))
    }

    pub fn shell(&self) -> ShellKind {
        self.entries.iter().filter_map(|entry| entry.shell).max().unwrap_or(ShellKind::Native)
    }

    pub fn implies(&self, what: Implicit) -> bool {
        self.entries.iter().any(|entry| entry.implicit.contains(&what))
    }

    pub fn default_remote(&self) -> Option<&'a str> {
        self.entries.iter().find_map(|entry| entry.default_remote.as_deref())
    }

    pub fn description(&self) -> Option<&'a str> {
        let own = self.entries.iter().find_map(|entry| entry.description.as_deref());
        own.or(self.listed.and_then(|tool| tool.description.as_deref()))
    }
}

/// Tools often bind `filePath` and `FilePath` to `file_path`.
fn is_same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !matches!(byte, b'_' | b'-'))
            .map(|byte| byte.to_ascii_lowercase())
    }
    a == b || letters(a).eq(letters(b))
}
