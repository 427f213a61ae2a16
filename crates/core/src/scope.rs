//! Where a call may reach: scope lists, secrets, protected files and the gate's own.

use toolgate_shell::{Access, Effect, Target};

use crate::case::Case;
use crate::facts::PathFact;
use crate::matching::{Areas, Glob, PathView, has_wildcard, is_plain_url};
use crate::place::Place;
use crate::text::{Quoted, quoted_list};

/// One list of each scope that has it: the policy's, a repository's and the request's.
fn lists<'c>(case: &'c Case<'_>, which: List) -> impl Iterator<Item = Vec<&'c str>> {
    let of_policy = case.policy.scopes.iter().filter_map(move |scope| {
        let list =
            [&scope.paths, &scope.branches, &scope.remotes].into_iter().nth(which as usize)?;
        Some(list.as_ref()?.iter().map(String::as_str).collect())
    });
    let of_request = case.request.task.allowed_scope.as_ref().and_then(|scope| {
        [&scope.paths, &scope.branches, &scope.remotes].into_iter().nth(which as usize)?.clone()
    });
    of_policy.chain(of_request)
}

#[derive(Clone, Copy)]
enum List {
    Paths,
    Branches,
    Remotes,
}

fn is_limited(case: &Case<'_>, which: List) -> bool {
    lists(case, which).next().is_some()
}

/// The path as written and, if that is not plain to see, where it leads.
pub fn describe(path: &PathFact<'_>) -> String {
    match &path.place {
        Ok(place) if path.lookups.is_empty() => {
            format!("{} (really {})", Quoted(&path.written), Quoted(&place.to_string()))
        }
        _ => Quoted(&path.written).to_string(),
    }
}

fn stay_in(what: &str, list: &[&str]) -> String {
    match list {
        [] => format!("the scope allows no {what}"),
        _ => format!("keep to {}", quoted_list(list.iter().copied())),
    }
}

/// Why the call is out of scope, if it is.
pub fn stray(case: &Case<'_>) -> Option<String> {
    stray_path(case)
        .or_else(|| stray_target(case, List::Branches, "branch"))
        .or_else(|| stray_target(case, List::Remotes, "remote"))
}

fn stray_path(case: &Case<'_>) -> Option<String> {
    let bases = &case.facts.bases;
    case.facts.paths().next()?;
    let is_guarded = || case.policy.guards_paths || is_limited(case, List::Paths);
    for path in case.facts.paths() {
        match &path.place {
            Err(why) if path.is_root || is_guarded() => {
                return Some(format!(
                    "The gate cannot tell where {} leads: {why}. Use a plain path.",
                    Quoted(&path.written)
                ));
            }
            Ok(place) if path.is_root && !place.is_within(&bases.root) => {
                return Some(format!(
                    "{} is outside the root {}; work there.",
                    describe(path),
                    Quoted(&bases.root.to_string())
                ));
            }
            _ => {}
        }
    }
    let mut of_policy = case.policy.scopes.iter();
    let requested = case.request.task.allowed_scope.as_ref();
    of_policy
        .find_map(|scope| outside(case, scope.paths.as_ref()?, scope.fixed_areas.as_ref()))
        .or_else(|| outside(case, requested?.paths.as_ref()?, None))
}

fn outside(case: &Case<'_>, list: &[impl AsRef<str>], fixed: Option<&Areas>) -> Option<String> {
    let bases = &case.facts.bases;
    let areas = match fixed {
        Some(areas) => areas,
        None => &Areas::new(list, &bases.root, bases.home.as_ref()),
    };
    let is_held = |path: &&PathFact<'_>| {
        path.view(bases).is_some_and(|view| {
            (path.access == Access::Enter && view.in_root.is_some()) || areas.hold(view)
        })
    };
    let path = case.facts.paths().find(|path| !is_held(path))?;
    let list: Vec<_> = list.iter().map(AsRef::as_ref).collect();
    let remedy =
        if list == ["."] { "keep inside the project".into() } else { stay_in("path", &list) };
    Some(format!("{} is out of scope; {remedy}.", describe(path)))
}

fn targets<'c>(case: &'c Case<'_>, which: List) -> impl Iterator<Item = &'c Target> {
    case.facts.parts.iter().flat_map(move |part| {
        if matches!(which, List::Branches) { &part.branches } else { &part.remotes }
    })
}

fn stray_target(case: &Case<'_>, which: List, what: &str) -> Option<String> {
    targets(case, which).next()?;
    lists(case, which).find_map(|list| {
        let holds = |name: &str| {
            let mut entries =
                list.iter().map(|entry| entry.trim().trim_start_matches("refs/heads/"));
            entries.any(|entry| {
                entry == name || (has_wildcard(entry) && Glob::exact_case(entry).matches(name))
            })
        };
        targets(case, which).find_map(|target| match target {
            Target::Named(name) if !holds(name) => Some(format!(
                "The {what} {} is out of scope; {}.",
                Quoted(name),
                stay_in(what, &list)
            )),
            Target::Current | Target::Unknown if list.is_empty() => {
                Some(format!("The call uses a {what}, and {}.", stay_in(what, &list)))
            }
            _ => None,
        })
    })
}

/// See [`Case::doubts`].
pub fn doubts(case: &Case<'_>) -> Vec<String> {
    let rules = &case.policy.rules;
    let mut doubts = Vec::new();
    for (which, what, is_guarded) in [
        (List::Branches, "branch", rules.guards_branches),
        (List::Remotes, "remote", rules.guards_remotes),
    ] {
        if targets(case, which).any(|target| !matches!(target, Target::Named(_)))
            && (is_guarded || is_limited(case, which))
        {
            let allowed =
                lists(case, which).last().map(|list| format!(" (allowed: {})", quoted_list(list)));
            doubts.push(format!(
                "the {what} that the call acts on is not known{}",
                allowed.unwrap_or_default()
            ));
        }
    }
    for part in &case.facts.parts {
        if part.has_unnamed_files && is_limited(case, List::Paths) {
            doubts.push(
                "the call may take in files that it does not name, and only some paths are allowed"
                    .into(),
            );
        }
        if rules.guards_urls && part.urls.iter().any(|url| !is_plain_url(url)) {
            doubts.push("a URL's host cannot be read for sure".into());
        }
        if let Some(command) = part
            .command
            .as_ref()
            .filter(|_| part.has_effect(Effect::Opaque) || part.has_effect(Effect::Unknown))
        {
            doubts.push(format!(
                "{}: {}",
                Quoted(&part.label()),
                command.doubt.as_deref().unwrap_or("not known")
            ));
        }
    }
    doubts
}

pub fn secret<'c>(case: &'c Case<'_>) -> Option<&'c PathFact<'c>> {
    let is_secret = |view: PathView<'_>| {
        case.policy.secrets.iter().fold(false, |is_secret, layer| {
            (is_secret || layer.globs.may_match(view))
                && !layer.exceptions.may_match(PathView { is_glob: false, ..view })
        })
    };
    let mut opened =
        case.facts.paths().filter(|path| !matches!(path.access, Access::Enter | Access::List));
    opened.find(|path| path.view(&case.facts.bases).is_some_and(is_secret))
}

pub fn protected<'c>(case: &'c Case<'_>) -> Option<&'c PathFact<'c>> {
    let protected = &case.policy.protected;
    case.facts.paths().filter(|path| path.is_written()).find(|path| {
        path.view(&case.facts.bases).map(from_worktree).is_some_and(|view| {
            protected.may_match(view)
                || (path.access == Access::WriteTree && protected.reaches_into(view))
        })
    })
}

/// Claude Code keeps whole checkouts inside its settings folder. A file in one is judged as a file of the project.
fn from_worktree(view: PathView<'_>) -> PathView<'_> {
    let inside =
        view.in_root.and_then(|path| path.strip_prefix(".claude/worktrees/")?.split_once('/'));
    PathView { in_root: inside.map(|(_, path)| path).or(view.in_root), ..view }
}

/// A path by which the call would change the gate's own files.
pub fn gate_file<'c>(case: &'c Case<'_>) -> Option<&'c PathFact<'c>> {
    let bases = &case.facts.bases;
    case.facts.paths().find(|path| path.is_written())?;
    let own =
        case.request.caller.gate_paths.iter().flatten().filter(|text| !text.trim().is_empty());
    let own: Vec<_> = own
        .filter_map(|text| bases.enter(&bases.cwd, text).place.ok())
        .map(|place| place.folded())
        .collect();
    case.facts.paths().filter(|path| path.is_written()).find(|path| {
        let place = path.place.as_ref().map(Place::folded);
        place.is_ok_and(|place| {
            own.iter().any(|own| {
                place.is_within(own) || (path.access == Access::WriteTree && own.is_within(&place))
            })
        })
    })
}
