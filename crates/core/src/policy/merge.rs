//! Lays policy files over each other.

use std::collections::BTreeSet;

use super::built_in::AGENT_TOOLS;
use super::file::{Action, PolicyFile, Texts};
use super::layer::{Author, Layer};
use super::notes::Note;
use super::origin::{Origin, Origins};
use super::restrictions::{readings_of, readings_of_name};
use super::rules::Rules;
use super::tools::Tools;
use super::{Group, Inputs, Lasting, Policy, Protected, ScopeLists, Secrets, Settings};
use crate::matching::{Areas, GlobSet, PathGlob, PathGlobSet};
use crate::problem::Problem;
use crate::rating::Risk;

/// The manifest moves into the policy.
pub fn merge(inputs: &mut Inputs<'_>) -> Result<Policy, Vec<Problem>> {
    let layers = &inputs.layers;
    let mut settings = Settings::default();
    let (mut root, mut scope, mut hints) = (None, ScopeLists::default(), Vec::new());
    let (mut scopes, mut repository_ceiling) = (Vec::new(), None);
    for layer @ Layer { file, author, .. } in layers {
        let lists = scope_lists(layer);
        if author.only_tightens() {
            settings.tighten(file);
            repository_ceiling = repository_ceiling.into_iter().chain(ceiling(file)).min();
            scopes.push(lists);
        } else {
            settings.set(file);
            root = file.scope.root.clone().or(root);
            if lists.paths.is_some() {
                scope.are_paths_preset = *author == Author::BuiltIn;
            }
            scope.paths = lists.paths.or(scope.paths);
            scope.branches = lists.branches.or(scope.branches);
            scope.remotes = lists.remotes.or(scope.remotes);
            scope.paths_origin = lists.paths_origin.or(scope.paths_origin);
            scope.branches_origin = lists.branches_origin.or(scope.branches_origin);
            scope.remotes_origin = lists.remotes_origin.or(scope.remotes_origin);
            scope.folders.extend_from_slice(&file.folder);
            hints.extend_from_slice(&file.auto_approve_hints.0);
        }
    }
    scopes.insert(0, scope);
    for scope in &mut scopes {
        let rooted = scope.paths.as_deref().zip(root.as_deref());
        scope.fixed_areas = rooted.and_then(|(paths, root)| Areas::fixed(paths, root));
    }

    let mut manifest = inputs.manifest.take();
    if let Some(manifest) = manifest.as_mut().filter(|_| !settings.trust_server_annotations) {
        manifest.forget_server_annotations();
    }
    let by_profiles = inputs
        .profiles
        .iter()
        .flat_map(|(_, tools)| tools)
        .flat_map(|tool| readings_of_name(tool))
        .map(|tool| (tool.into(), None));
    let by_policy = tool_names(layers, "disabled_tools", |file| &file.disabled_tools);
    let never_auto = tool_names(layers, "never_auto", |file| &file.never_auto);
    let protected: Vec<_> = layers.iter().filter_map(protected_by).collect();
    let secrets: Vec<_> = layers.iter().filter_map(secrets_of).collect();
    let rules = Rules::new(layers);
    let guards =
        secrets.iter().map(|layer| &layer.globs).chain(protected.iter().map(|one| &one.globs));
    let guards = guards.flat_map(PathGlobSet::globs).chain(rules.guarded_paths());
    let guarded_places: BTreeSet<_> = guards.filter_map(PathGlob::fixed_part).collect();
    let has_agent_tools = settings.routine.has(Group::AgentTools);
    let agent_tools =
        has_agent_tools.then(|| Layer::built_in("built-in", AGENT_TOOLS)).transpose()?;
    Ok(Policy {
        sources: Vec::new(),
        fingerprints: inputs.fingerprints,
        origins: Origins::new(layers),
        limits: inputs.limits,
        settings,
        repository_ceiling,
        never_auto: GlobSet::new(never_auto.map(|entry| (entry.0.clone(), entry))),
        disabled: GlobSet::new(by_profiles.chain(by_policy)),
        hints,
        notes: layers.iter().flat_map(Note::all_in).collect(),
        last_read: Default::default(),
        root,
        scopes,
        guarded_places: guarded_places.into_iter().map(String::from).collect(),
        has_repository_file: layers.iter().any(|layer| layer.author == Author::Repository),
        secrets,
        guards_paths: layers.iter().any(|layer| guards_paths(&layer.file)),
        protected,
        tools: Tools::new(layers, agent_tools.as_ref().map(|layer| &layer.file.tools)),
        rules,
        lasting: layers.iter().flat_map(Lasting::all_in).collect(),
        manifest,
    })
}

/// The entries of one list of tools, from every file.
fn tool_names<'l>(
    layers: &'l [Layer<'_>],
    key: &'l str,
    list: fn(&PolicyFile) -> &Texts,
) -> impl Iterator<Item = (String, Option<Origin>)> {
    layers.iter().flat_map(move |layer| {
        let (entries, origin) = (list(&layer.file).0.iter(), layer.origin(key));
        entries
            .flat_map(|entry| readings_of_name(entry))
            .map(move |name| (name.into(), origin.clone()))
    })
}

fn path_globs(entries: &[String]) -> PathGlobSet {
    PathGlobSet::new(&entries.iter().flat_map(|entry| readings_of(entry)).collect::<Vec<_>>())
}

fn guards_paths(file: &PolicyFile) -> bool {
    let mut guards = file.rule.iter().filter(|rule| rule.action != Action::Allow);
    !file.scope.secrets.0.is_empty()
        || !file.scope.key_files.0.is_empty()
        || !file.scope.protected.0.is_empty()
        || guards.any(|rule| rule.paths.is_some())
}

fn ceiling(file: &PolicyFile) -> Option<Risk> {
    file.max_auto_risk.into_iter().chain(file.delegation_level).min()
}

fn scope_lists(layer: &Layer<'_>) -> ScopeLists {
    let file = &layer.file;
    let list = |texts: &Option<Texts>| texts.as_ref().map(|texts| texts.0.clone());
    ScopeLists {
        paths: list(&file.scope.paths),
        branches: list(&file.scope.branches),
        remotes: list(&file.scope.remotes),
        paths_origin: layer.origin("scope.paths"),
        branches_origin: layer.origin("scope.branches"),
        remotes_origin: layer.origin("scope.remotes"),
        ..ScopeLists::default()
    }
}

fn protected_by(layer: &Layer<'_>) -> Option<Protected> {
    let globs = &layer.file.scope.protected.0;
    (!globs.is_empty()).then(|| Protected {
        globs: path_globs(globs),
        is_preset: layer.author == Author::BuiltIn,
        origin: layer.origin("scope.protected"),
    })
}

fn secrets_of(layer @ Layer { file, author, .. }: &Layer<'_>) -> Option<Secrets> {
    let (globs, key_files) = (&file.scope.secrets.0, &file.scope.key_files.0);
    let exceptions = if author.only_tightens() { &[] } else { file.scope.not_secrets.0.as_slice() };
    let has_any = !globs.is_empty() || !key_files.is_empty() || !exceptions.is_empty();
    has_any.then(|| Secrets {
        globs: path_globs(globs),
        key_files: path_globs(key_files),
        exceptions: PathGlobSet::new(exceptions),
        origin: layer.origin("scope.secrets"),
    })
}

impl Settings {
    fn set(&mut self, file: &PolicyFile) {
        fn set<T>(setting: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *setting = value;
            }
        }
        set(&mut self.delegation_mode, file.delegation_mode.map(Some));
        set(&mut self.max_auto_risk, ceiling(file).map(Some));
        set(&mut self.deny_when_uncertain, file.deny_when_uncertain.map(Some));
        set(&mut self.max_identical_calls, file.loop_guard.max_identical_calls);
        set(&mut self.max_consecutive_failures, file.loop_guard.max_consecutive_failures);
        set(&mut self.reversible_with_note, file.judge.reversible_with_note);
        set(&mut self.unknown_commands, file.judge.unknown_commands);
        set(&mut self.open_calls, file.judge.open_calls);
        set(&mut self.prompt, file.judge.prompt);
        set(&mut self.context_tokens, file.judge.context_tokens);
        set(&mut self.trust_project_code, file.shell.trust_project_code);
        set(&mut self.trust_server_annotations, file.manifest.trust_server_annotations);
        set(&mut self.write_protocol, file.manifest.write_protocol);
        let names = |texts: &Option<Texts>| texts.as_ref().map(|texts| texts.0.clone());
        set(&mut self.levels.write, names(&file.levels.write));
        set(&mut self.levels.shared_read, names(&file.levels.shared_read));
        set(&mut self.remember_answers, file.remember_answers);
        set(&mut self.inbox, file.inbox);
        set(&mut self.language, file.language.map(Some));
        self.routine = self.routine.overlaid(&file.routine);
    }

    /// Takes only the values that are stricter. The context's size is not among them: a smaller one
    /// could crowd out the evidence against a call.
    fn tighten(&mut self, file: &PolicyFile) {
        if file.delegation_mode == Some(false) {
            self.delegation_mode = Some(false);
        }
        if file.deny_when_uncertain == Some(true) {
            self.deny_when_uncertain = Some(true);
        }
        let lower =
            |limit: &mut u64, other: Option<u64>| *limit = other.unwrap_or(u64::MAX).min(*limit);
        lower(&mut self.max_identical_calls, file.loop_guard.max_identical_calls);
        lower(&mut self.max_consecutive_failures, file.loop_guard.max_consecutive_failures);
        self.reversible_with_note &= file.judge.reversible_with_note.unwrap_or(true);
        self.unknown_commands &= file.judge.unknown_commands.unwrap_or(true);
        self.open_calls &= file.judge.open_calls.unwrap_or(true);
        self.trust_project_code &= file.shell.trust_project_code.unwrap_or(true);
        self.trust_server_annotations &= file.manifest.trust_server_annotations.unwrap_or(true);
        self.write_protocol |= file.manifest.write_protocol.unwrap_or(false);
        self.remember_answers &= file.remember_answers.unwrap_or(true);
        self.inbox = self.inbox.max(file.inbox.unwrap_or_default());
        self.routine = self.routine.tightened(&file.routine);
    }
}
