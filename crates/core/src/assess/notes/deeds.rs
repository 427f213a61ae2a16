//! Whether a part does a deed of `data/deeds.toml`, whichever tool or spelling it uses.

use toolgate_shell::{Access, Effect, Runs, Sense};

use super::commands;
use crate::assess::fit::Fit;
use crate::facts::{Part, PathFact};
use crate::json::Json;
use crate::kind::{KINDS, Kind};
use crate::matching::Glob;
use crate::note::{Deed, items};

/// A build with a task or a flag of such a name changes sources.
const REWRITING: [&str; 12] = [
    "fmt", "format", "fix", "write", "gen", "generate", "codegen", "update", "black", "isort",
    "rustfmt", "tidy",
];
const MANIFESTS: [&str; 9] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "requirements*.txt",
    "go.mod",
    "Gemfile",
    "composer.json",
    "pom.xml",
    "build.gradle*",
];

/// With `names_files`, the note is about some files, which are as good as committed once they are staged.
pub fn fit(deed: Deed, names_files: bool, part: &Part<'_>) -> Fit {
    let does = |name| Fit::best(Deed::named(name).map(|other| fit(other, false, part)));
    if is_called_off(deed, part) {
        return Fit::No;
    }
    let beyond_lists = match deed.name {
        "edit" => Fit::when(
            part.paths.iter().any(PathFact::is_written) || rewrites(part) || writes_page(part),
        ),
        "change" => Fit::when(changes(part) && !part.has_effect(Effect::Unknown))
            .max(Fit::when(changes(part)).min(Fit::Maybe)),
        "read" => Fit::when(part.touched_paths().any(is_read) || reads_unnamed(part)),
        "access" => Fit::Yes,
        "commit" if names_files => does("stage"),
        "force-push" => does("git-push").and(|| Fit::when(is_forced(part))),
        "dependency" => adds_dependency(part),
        "publish" => Fit::when(
            part.kinds.has(Kind::Push) && does("git-push") == Fit::No && !has_errand(part),
        ),
        "irreversible" => Fit::when(is_irreversible(part)),
        "reversible" => Fit::when(changes(part) && !is_irreversible(part)),
        "local-git" => {
            Fit::when(part.kinds.has(Kind::Git) && !part.kinds.has(Kind::Remote) && changes(part))
        }
        _ => Fit::No,
    };
    beyond_lists.max(Fit::when(has_kind(deed, part) || is_listed(deed, part)))
}

pub fn has_kind(deed: Deed, part: &Part<'_>) -> bool {
    KINDS.iter().any(|(name, kind)| *name == deed.name && part.kinds.has(*kind))
}

pub fn is_listed(deed: Deed, part: &Part<'_>) -> bool {
    let is_tool = |glob: &str| {
        let glob = Glob::any_case(glob);
        part.all_names().any(|name| glob.matches(name))
    };
    let runs_task = [Effect::Build, Effect::RunsCode, Effect::Publish]
        .into_iter()
        .any(|effect| part.has_effect(effect));
    (changes(part) && deed.list("tools").any(is_tool))
        || items(deed.text("commands")).any(|pattern| commands::may_be(pattern, part))
        || (runs_task && commands::task_words(part).any(|word| deed.has("tasks", word)))
}

/// Aborting a merge is no merge.
fn is_called_off(deed: Deed, part: &Part<'_>) -> bool {
    let is_git_tool = part.all_names().any(|name| matches!(name, "git_merge" | "git_rebase"));
    let word = match part.words() {
        [] => part.params.get("action").and_then(Json::as_str).filter(|_| is_git_tool),
        // Git takes these with nothing else, and as a flag's value they would be mere text.
        [git, _, flag] if git == "git" && flag.starts_with('-') => Some(flag.as_str()),
        _ => None,
    };
    word.is_some_and(|word| deed.has("unless", word))
}

/// Builds and tests change nothing that anyone keeps.
fn changes(part: &Part<'_>) -> bool {
    match part.said {
        Some(said) => said.mutating && !part.is_wrapper && part.tool.sense() != Sense::Reads,
        None => {
            let is_passive = |effect: &Effect| matches!(effect, Effect::Network | Effect::Build);
            !part.effects().iter().all(is_passive)
                || rewrites(part)
                || part.paths.iter().any(PathFact::is_written)
        }
    }
}

/// Whether it is a formatter, a fixer or a generator, which need not name the files that it changes.
pub fn rewrites(part: &Part<'_>) -> bool {
    let flags = || {
        part.words()
            .iter()
            .filter(|word| word.starts_with('-'))
            .map(|flag| flag.trim_start_matches('-'))
    };
    let is_test = part.kinds.has(Kind::Test);
    let by_flag = flags().any(|flag| {
        matches!(
            flag,
            "fix"
                | "write"
                | "autocorrect"
                | "update"
                | "updateSnapshot"
                | "update-snapshots"
                | "snapshot-update"
        ) || (flag == "u" && is_test && !part.words().iter().any(|word| word.starts_with("py")))
            || (flag == "w" && part.paths.iter().any(PathFact::may_be_changed))
    });
    let only_checks = flags().any(|flag| {
        matches!(flag, "check" | "check-only" | "diff" | "dry-run" | "verify-no-changes")
    }) || commands::task_words(part).any(|word| word == "check");
    let by_name = !is_test
        && !only_checks
        && commands::task_words(part).any(|word| REWRITING.contains(&word));
    (part.has_effect(Effect::Build) || part.invocation().is_some()) && (by_flag || by_name)
}

/// A rated tool that changes something and has no kind of its own, as an editor's do.
fn writes_page(part: &Part<'_>) -> bool {
    let verbs = ["write", "edit", "update", "replace", "insert", "append", "save", "patch"];
    let mut words = part.all_names().flat_map(toolgate_shell::words_in);
    part.command.is_none()
        && changes(part)
        && !part.kinds.has(Kind::Git)
        && words.any(|word| verbs.contains(&word.as_str()))
}

pub fn is_read(path: &PathFact<'_>) -> bool {
    matches!(path.access, Access::Read | Access::MayWrite)
}

fn reads_unnamed(part: &Part<'_>) -> bool {
    match &part.command {
        Some(command) => {
            command.sweeps.iter().any(|sweep| sweep.deed == toolgate_shell::Deed::Shows)
        }
        None => {
            part.paths.is_empty()
                && !part.params.members().is_empty()
                && !part.is_wrapper
                && !changes(part)
        }
    }
}

fn is_forced(part: &Part<'_>) -> bool {
    let forces =
        |word: &String| word.starts_with("--force") || word.starts_with('+') || word == "--mirror";
    // `--no-verify` overrides a safeguard too, but overwrites nothing.
    part.kinds.has(Kind::Force)
        && (!part.words().iter().any(|word| word == "--no-verify")
            || crate::facts::plain_words(part.words()).iter().any(forces))
}

fn has_errand(part: &Part<'_>) -> bool {
    part.command.as_ref().is_some_and(|command| command.errand.is_some())
}

fn is_irreversible(part: &Part<'_>) -> bool {
    let is_lasting = [Effect::Delete, Effect::Force, Effect::Publish]
        .into_iter()
        .any(|effect| part.has_effect(effect));
    is_lasting || (changes(part) && part.said.is_some_and(|said| said.irreversible))
}

/// An edit of a manifest may add one, unless it is seen to bring in no new name.
fn adds_dependency(part: &Part<'_>) -> Fit {
    let runs = part.command.as_ref().and_then(|command| command.runs);
    let keeps_list =
        matches!(runs, Some(Runs::DeclaredPackages | Runs::RemovedPackages | Runs::FetchedPackage));
    let is_manifest = |path: &PathFact<'_>| {
        let name = path.written.rsplit(['/', '\\']).next().unwrap_or_default();
        path.is_written() && MANIFESTS.iter().any(|glob| Glob::any_case(glob).matches(name))
    };
    let text = |key| part.params.get(key).and_then(Json::as_str);
    let names = |text| {
        toolgate_shell::words_in(text)
            .into_iter()
            .filter(|word| word.starts_with(char::is_alphabetic))
    };
    let keeps_names = text("old_string").zip(text("new_string")).is_some_and(|(old, new)| {
        let known: std::collections::BTreeSet<_> = names(old).collect();
        names(new).all(|name| known.contains(&name))
    });
    match part.kinds.has(Kind::Install) {
        true => Fit::when(!keeps_list),
        false => Fit::when(part.paths.iter().any(is_manifest) && !keeps_names).min(Fit::Maybe),
    }
}
