//! Where a call may reach: the lists of paths, branches and remotes.

use std::cell::LazyCell;

use toolgate_shell::{Access, Target};

use super::objection::{Ground, Raised};
use super::{Case, memory};
use crate::facts::{Bases, Part, PathFact};
use crate::matching::{Areas, Glob, has_wildcard};
use crate::text::{Quoted, quoted_list};

/// The names in git that a scope can limit.
#[derive(Clone, Copy)]
pub enum Refs {
    Branches,
    Remotes,
}

impl Refs {
    fn pick<T>(self, branches: T, remotes: T) -> T {
        match self {
            Refs::Branches => branches,
            Refs::Remotes => remotes,
        }
    }

    pub fn noun(self) -> &'static str {
        self.pick("branch", "remote")
    }

    pub fn used<'c>(self, case: &'c Case<'_>) -> impl Iterator<Item = &'c Target> {
        case.facts.parts.iter().flat_map(move |part| self.pick(&part.branches, &part.remotes))
    }

    /// One list of each scope that has it: the policy's, a repository's and the request's.
    pub fn lists<'c>(self, case: &'c Case<'_>) -> impl Iterator<Item = Vec<&'c str>> {
        let of_policy = case
            .policy
            .scopes
            .iter()
            .filter_map(move |scope| self.pick(&scope.branches, &scope.remotes).as_ref());
        let requested = case.request.task.allowed_scope.as_ref();
        let of_request =
            requested.and_then(|scope| self.pick(&scope.branches, &scope.remotes).clone());
        of_policy.map(|list| list.iter().map(String::as_str).collect()).chain(of_request)
    }
}

fn requested_paths<'c>(case: &'c Case<'_>) -> Option<&'c [&'c str]> {
    case.request.task.allowed_scope.as_ref()?.paths.as_deref()
}

pub fn limits_paths(case: &Case<'_>) -> bool {
    case.policy.scopes.iter().any(|scope| scope.paths.is_some()) || requested_paths(case).is_some()
}

/// An objection to a path. It names the path as written and, if that is not plain to see, where it leads.
pub fn object_to(path: &PathFact<'_>, bases: &Bases, ground: Ground, predicate: &str) -> Raised {
    let real = path.place.as_ref().ok().filter(|_| path.is_from_disk);
    let really = real.map(|place| format!(" (really {})", Quoted(&place.to_string())));
    ground.raise(
        path.name(bases),
        format!("{}{} {predicate}", Quoted(&path.written), really.unwrap_or_default()),
    )
}

fn stay_in(what: &str, list: &[&str]) -> String {
    match list {
        [] => format!("the scope allows no {what}"),
        ["."] => "keep inside the project".into(),
        _ => format!("keep to {}", quoted_list(list.iter().copied())),
    }
}

pub fn objections(case: &Case<'_>, found: &mut Vec<Raised>) {
    if case.facts.paths().next().is_some() {
        unplaced_paths(case, found);
        stray_paths(case, found);
    }
    foreign_folders(case, found);
    stray_refs(case, Refs::Branches, found);
    stray_refs(case, Refs::Remotes, found);
}

fn unplaced_paths(case: &Case<'_>, found: &mut Vec<Raised>) {
    let bases = &case.facts.bases;
    for path in case.facts.paths() {
        match &path.place {
            Err(why) if path.is_root || case.policy.guards_paths || limits_paths(case) => {
                let (written, why) = (Quoted(&path.written), why.as_str());
                let message =
                    format!("The gate cannot tell where {written} leads: {why}. Use a plain path.");
                found.push(Ground::UnclearPath.raise(&path.written, message));
            }
            Ok(place) if path.is_root && !place.is_within(&bases.root) => {
                let predicate =
                    format!("is outside the root {}; work there.", Quoted(&bases.root.to_string()));
                found.push(object_to(path, bases, Ground::PathOutOfScope, &predicate));
            }
            _ => {}
        }
    }
}

fn stray_paths(case: &Case<'_>, found: &mut Vec<Raised>) {
    let bases = &case.facts.bases;
    let areas_of = |list: &[&str]| Areas::new(list, &bases.root, bases.home.as_ref());
    for scope in &case.policy.scopes {
        let Some(list) = &scope.paths else { continue };
        let list: Vec<_> = list.iter().map(String::as_str).collect();
        let strays = match &scope.fixed_areas {
            Some(areas) => outside(case, areas, &list),
            None => outside(case, &areas_of(&list), &list),
        };
        for (part, path) in strays {
            if !scope.are_paths_preset {
                found.push(out_of_scope(case, path, &list));
            } else if !case.routine().admits(part, path) {
                let grants = memory::of_path(case, part, path);
                found.push(out_of_scope(case, path, &list).lifted_by(grants));
            }
        }
    }
    if let Some(list) = requested_paths(case) {
        let strays = outside(case, &areas_of(list), list);
        found.extend(strays.into_iter().map(|(_, path)| out_of_scope(case, path, list)));
    }
}

fn out_of_scope(case: &Case<'_>, path: &PathFact<'_>, list: &[&str]) -> Raised {
    let predicate = format!("is out of scope; {}.", stay_in("path", list));
    object_to(path, &case.facts.bases, Ground::PathOutOfScope, &predicate)
}

/// The paths that the areas of `list` do not hold.
fn outside<'c, 'a>(
    case: &'c Case<'a>,
    areas: &Areas,
    list: &[&str],
) -> Vec<(&'c Part<'a>, &'c PathFact<'a>)> {
    let bases = &case.facts.bases;
    // An entry inside the root is not followed, since the agent can make links there.
    let linked = LazyCell::new(|| {
        let names = list.iter().filter(|entry| !has_wildcard(entry));
        let names = names.map(|entry| case.routine().names_of(entry.trim()));
        let outer =
            names.filter(|names| names.first().is_some_and(|own| !own.is_within(&bases.root)));
        outer.flatten().collect::<Vec<_>>()
    });
    let is_stray = |path: &PathFact<'_>| {
        path.view(bases).is_some_and(|view| {
            let is_workplace = path.access == Access::Enter && view.in_root.is_some();
            !is_workplace
                && !areas.hold(view)
                && !linked.iter().any(|folder| view.place.is_within(folder))
        })
    };
    let parts = case.facts.parts.iter();
    let paths = parts.flat_map(|part| part.paths.iter().map(move |path| (part, path)));
    paths.filter(|(_, path)| is_stray(path)).collect()
}

/// "Inside the project" means nothing where the agent was started in the home folder, or where the
/// repository that it changes is the home folder. A root that the policy names is the user's word.
fn foreign_folders(case: &Case<'_>, found: &mut Vec<Raised>) {
    let bases = &case.facts.bases;
    let is_root = |entry: &String| matches!(entry.trim(), "." | "./");
    let mut lists = case.policy.scopes.iter().filter_map(|scope| scope.paths.as_ref());
    if !lists.any(|list| list.iter().any(is_root)) {
        return;
    }
    if case.policy.root.is_none() && bases.is_no_project(&bases.root) {
        let root = Quoted(&bases.root.to_string()).to_string();
        let predicate = format!("is in no project: the work was started in {root}.");
        let in_root = case
            .facts
            .paths()
            .filter(|path| path.view(bases).is_some_and(|view| view.in_root.is_some()));
        found.extend(in_root.map(|path| Raised {
            remedy: Some("Start it in a project's own folder, or set `scope.root`.".into()),
            ..object_to(path, bases, Ground::NoProject, &predicate)
        }));
    }
    let repositories = case.facts.parts.iter().flat_map(|part| &part.repositories);
    for top in repositories.filter(|top| !top.is_within(&bases.root) && bases.is_no_project(top)) {
        let top = top.to_string();
        let message = format!(
            "The repository that git would change is all of {}, which is no project.",
            Quoted(&top)
        );
        let remedy = Some("Run `git init` in the project.".into());
        found.push(Raised { remedy, ..Ground::NoProject.raise(top, message) });
    }
}

fn stray_refs(case: &Case<'_>, refs: Refs, found: &mut Vec<Raised>) {
    if refs.used(case).next().is_none() {
        return;
    }
    let (what, ground) =
        (refs.noun(), refs.pick(Ground::BranchOutOfScope, Ground::RemoteOutOfScope));
    for list in refs.lists(case) {
        let holds = |name: &str| {
            list.iter().any(|entry| {
                Glob::exact_case(entry.trim().trim_start_matches("refs/heads/")).matches(name)
            })
        };
        found.extend(refs.used(case).filter_map(|target| match target {
            Target::Named(name) if !holds(name) => Some(ground.raise(
                name,
                format!("The {what} {} is out of scope; {}.", Quoted(name), stay_in(what, &list)),
            )),
            Target::Current | Target::Unknown if list.is_empty() => Some(
                ground.raise("", format!("The call uses a {what}, and {}.", stay_in(what, &list))),
            ),
            _ => None,
        }));
    }
}
