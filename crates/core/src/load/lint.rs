//! Warnings: what loads, but is likely a mistake.

use std::collections::HashMap;

use super::slips::slips_in;
use super::{arguments, idle_allow};
use crate::json::{Location, Misfit};
use crate::judge;
use crate::kind::KINDS;
use crate::matching::{Glob, has_wildcard};
use crate::note::Deed;
use crate::place::is_anchored;
use crate::policy::file::{Action, RuleFile};
use crate::policy::layer::{Author, Layer};
use crate::policy::manifest::Manifest;
use crate::policy::{Inputs, Policy};
use crate::problem::Problem;
use crate::rating::Claims;
use crate::text::{Quoted, nearest};
use crate::tool_name::ToolName;

/// Small models lose track of longer notes.
const NOTE_TOKENS: usize = 250;

pub fn warnings(policy: &Policy, inputs: &Inputs<'_>) -> Vec<Problem> {
    let mut found = Vec::new();
    let mut strictest = HashMap::new();
    for rule in inputs.layers.iter().flat_map(|layer| &layer.file.rule) {
        let action = strictest.entry(conditions_of(rule)).or_insert(rule.action);
        *action = rule.action.max(*action);
    }
    for layer in inputs.layers.iter().filter(|layer| layer.author != Author::BuiltIn) {
        let mut misfits = long_notes(layer);
        misfits.extend(slips_in(&layer.file));
        misfits.extend(unknown_subjects(policy, layer));
        misfits.extend(project_left_out(layer));
        for (index, rule) in layer.file.rule.iter().enumerate() {
            let is_outranked =
                strictest.get(&conditions_of(rule)).is_some_and(|action| *action > rule.action);
            let cause = never_applies(policy, rule)
                .or(is_outranked.then(|| "a stricter rule has the same conditions".into()));
            misfits.extend(cause.map(|cause| {
                Misfit::new(Location::of("rule").index(index), format!("can never match: {cause}"))
            }));
            misfits.extend(arguments::warnings(policy, index, rule));
            misfits.extend(idle_allow::warnings(policy, layer, index, rule));
        }
        if let Some(manifest) = &policy.manifest {
            let absent =
                layer.file.disabled_tools.0.iter().filter(|name| !is_listed(manifest, name));
            misfits.extend(
                absent.map(|name| not_in_manifest(manifest, Location::of("disabled_tools"), name)),
            );
        }
        if layer.author.only_tightens() {
            misfits.extend(ignored_keys(layer));
        }
        found.extend(misfits.iter().map(|misfit| layer.document.problem(misfit)));
    }
    if let Some(manifest) = &policy.manifest {
        for (profile, names) in &inputs.profiles {
            let absent = names.iter().filter(|name| !is_listed(manifest, name));
            let misfits = absent
                .map(|name| not_in_manifest(manifest, Location::of("mnote.tools.disabled"), name));
            found.extend(misfits.map(|misfit| Problem::misfit(profile, None, &misfit)));
        }
        for tool in manifest
            .tools()
            .iter()
            .filter(|tool| policy.tool(ToolName::new(&tool.name)).claims == Claims::default())
        {
            let message = format!(
                "{} has no annotations that count, so it is a high-risk write",
                Quoted(&tool.name)
            );
            let misfit = Misfit::new(Location::default(), message)
                .with_help("annotate it, or set its `effect` under [tools] in the policy");
            found.push(Problem::misfit(&tool.source, None, &misfit));
        }
    }
    found.into_iter().map(Problem::into_warning).collect()
}

fn conditions_of(rule: &RuleFile) -> String {
    let params: Vec<_> = rule.params.iter().map(|(key, values)| (key, &values.0)).collect();
    let globs: Vec<_> = rule.conditions().collect();
    // An allow rule and a stricter one with the same facts hold at different times.
    let facts = (!rule.require.0.is_empty()).then_some((&rule.require.0, rule.action));
    let kinds = rule.kinds.as_ref().map(|kinds| &kinds.0);
    format!("{globs:?}{kinds:?}{params:?}{:?}{facts:?}", rule.when)
}

fn is_listed(manifest: &Manifest, name: &str) -> bool {
    manifest.get(name).is_some() || {
        let glob = Glob::any_case(name);
        manifest.tools().iter().any(|tool| glob.matches(&tool.name))
    }
}

fn not_in_manifest(manifest: &Manifest, location: Location, name: &str) -> Misfit {
    let misfit = Misfit::new(location, format!("{} is not in the manifest", Quoted(name)));
    match nearest(name, manifest.tools().iter().map(|tool| tool.name.as_str())) {
        Some(meant) => misfit.with_help(format!("did you mean {}?", Quoted(meant))),
        None => misfit,
    }
}

fn never_applies(policy: &Policy, rule: &RuleFile) -> Option<String> {
    if let Some((key, _)) = rule.conditions().find(|(_, globs)| globs.is_some_and(<[_]>::is_empty))
    {
        return Some(format!("`{key}` is empty"));
    }
    if rule.kinds.as_ref().is_some_and(|kinds| kinds.0.is_empty())
        || rule.params.values().any(|values| values.0.is_empty())
    {
        return Some("one of its lists is empty".into());
    }
    let is_compound = |glob: &String| {
        glob.split_whitespace().any(|word| matches!(word, "&&" | "||" | "|" | ";" | ">"))
    };
    if rule.commands.as_ref().is_some_and(|globs| globs.0.iter().all(is_compound)) {
        return Some(
            "`commands` is matched against each simple command, never across an operator".into(),
        );
    }
    let tools = &rule.tools.as_ref()?.0;
    let all_are = |is_listed: &dyn Fn(&str) -> bool| {
        tools.iter().all(|tool| !has_wildcard(tool) && is_listed(tool))
    };
    if policy
        .manifest
        .as_ref()
        .is_some_and(|manifest| !tools.iter().any(|tool| is_listed(manifest, tool)))
    {
        Some("none of its tools is in the manifest".into())
    } else if all_are(&|tool| policy.disabled.find(tool).is_some()) {
        Some("its tools are disabled".into())
    } else if rule.action == Action::Allow
        && all_are(&|tool| policy.never_auto.find(tool).is_some())
    {
        Some("its tools are in `never_auto`".into())
    } else {
        None
    }
}

/// People set `scope.paths` to add a folder, and so take the project away.
fn project_left_out(layer: &Layer<'_>) -> Option<Misfit> {
    let (scope, paths) = (&layer.file.scope, &layer.file.scope.paths.as_ref()?.0);
    let replaces_preset = layer.author == Author::Operator && !layer.file.extends.0.is_empty();
    let are_elsewhere = !paths.is_empty() && paths.iter().all(|path| is_anchored(path.trim()));
    (replaces_preset && are_elsewhere && scope.root.is_none()).then(|| {
        Misfit::new(Location::of("scope.paths"), "puts every project elsewhere out of scope")
            .with_help("to add a folder to the project, leave this key out and write a [[folder]]")
    })
}

fn long_notes(layer: &Layer<'_>) -> Vec<Misfit> {
    let general = layer.file.notes.0.iter().map(|text| judge::estimate_tokens(text)).sum();
    let particular = layer.file.note.iter().enumerate();
    let sizes = particular.map(|(index, note)| {
        (Location::of("note").index(index), judge::estimate_tokens(&note.text))
    });
    let too_long = [(Location::of("notes"), general)]
        .into_iter()
        .chain(sizes)
        .filter(|(_, size)| *size > NOTE_TOKENS);
    let warning = |(location, _)| {
        Misfit::new(location, "too long for a judge to follow")
            .with_help("keep a note to a few sentences, say what each is `about`, and turn the rest into rules")
    };
    too_long.map(warning).collect()
}

/// Such a note covers next to nothing. A glob, or a name with a separator, is plainly meant for tools.
fn unknown_subjects(policy: &Policy, layer: &Layer<'_>) -> Vec<Misfit> {
    let kinds = KINDS.map(|(name, _)| name);
    let is_unknown = |subject: &&String| {
        subject.chars().all(char::is_alphanumeric)
            && Deed::named(subject).is_none()
            && !policy.tool(ToolName::new(subject)).is_known()
    };
    let mut misfits = Vec::new();
    for (index, note) in layer.file.note.iter().enumerate() {
        misfits.extend(note.about.0.iter().filter(is_unknown).map(|subject| {
            let message = format!("{} is no kind of call and no known tool", Quoted(subject));
            let help = format!(
                "it covers only a program of that name; the kinds are {}",
                kinds.join(", ")
            );
            Misfit::new(Location::of("note").index(index).key("about"), message).with_help(help)
        }));
    }
    misfits
}

fn ignored_keys(layer: &Layer<'_>) -> Vec<Misfit> {
    const LOOSENING: [&str; 9] = [
        "extends",
        "folder",
        "language",
        "levels",
        "auto_approve_hints",
        "scope.root",
        "scope.not_secrets",
        "judge.prompt",
        "judge.context_tokens",
    ];
    let is_set = |key: &&str| {
        key.split('.').try_fold(&layer.document.outline.tree, |node, key| node.get(key)).is_some()
    };
    let is_ignored = |rule: &RuleFile| rule.action == Action::Allow && !layer.may_allow;
    let allows = layer.file.rule.iter().enumerate().filter(|(_, rule)| is_ignored(rule));
    let keys = LOOSENING.into_iter().filter(is_set).map(Location::of);
    let message = match layer.author {
        Author::Repository => "ignored, since a repository's policy can only tighten",
        _ => "ignored, since this file can only tighten the service's policy",
    };
    let permits = layer.file.note.iter().enumerate().filter(|(_, note)| note.allow);
    keys.chain(allows.map(|(index, _)| Location::of("rule").index(index)))
        .chain(permits.map(|(index, _)| Location::of("note").index(index)))
        .map(|location| Misfit::new(location, message))
        .collect()
}
