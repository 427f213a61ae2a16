//! Where a call may reach: the lists of paths, branches and remotes.

use std::cell::LazyCell;

use toolgate_shell::{Access, Target};

use super::objection::{Ground, Raised};
use super::routine::Touch;
use super::{Case, describe, grants};
use crate::facts::{Part, PathFact, name_of};
use crate::matching::{Areas, Glob, has_wildcard};
use crate::place::{Place, is_anchored};
use crate::policy::Origin;
use crate::policy::file::FolderFile;
use crate::text::{Quoted, paragraph};
use crate::wording::Language;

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

    pub fn noun_in(self, say: Language) -> String {
        self.pick(say.branch(), say.remote())
    }

    pub fn used<'c>(self, case: &'c Case<'_>) -> impl Iterator<Item = &'c Target> {
        case.facts.parts.iter().flat_map(move |part| self.pick(&part.branches, &part.remotes))
    }

    /// One list of each scope that has it: the policy's, a repository's and the request's.
    pub fn lists<'c>(
        self,
        case: &'c Case<'_>,
    ) -> impl Iterator<Item = (Vec<&'c str>, Option<&'c Origin>)> {
        let of_policy = case.policy.scopes.iter().filter_map(move |scope| {
            let list = self.pick(&scope.branches, &scope.remotes).as_ref()?;
            let origin = self.pick(&scope.branches_origin, &scope.remotes_origin);
            Some((list.iter().map(String::as_str).collect(), origin.as_ref()))
        });
        let requested = case.request.task.allowed_scope.as_ref();
        let of_request =
            requested.and_then(|scope| self.pick(&scope.branches, &scope.remotes).clone());
        of_policy.chain(of_request.map(|list| (list, None)))
    }
}

fn requested_paths<'c>(case: &'c Case<'_>) -> Option<&'c [&'c str]> {
    case.request.task.allowed_scope.as_ref()?.paths.as_deref()
}

pub fn limits_paths(case: &Case<'_>) -> bool {
    case.policy.scopes.iter().any(|scope| scope.paths.is_some()) || requested_paths(case).is_some()
}

/// An objection to a path. `sentence` is given what the part does there.
pub fn object_to(
    case: &Case<'_>,
    part: &Part<'_>,
    path: &PathFact<'_>,
    ground: Ground,
    sentence: impl FnOnce(String) -> String,
) -> Raised {
    ground.raise(path.shown(&case.facts.bases), sentence(describe::touch(case, part, path)))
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
    for (part, path) in case.paths() {
        match &path.place {
            Err(why) if path.is_root || case.policy.guards_paths || limits_paths(case) => {
                let message = case.language.unclear_path(Quoted(&path.written), why.as_str());
                found.push(Ground::UnclearPath.raise(&path.written, message));
            }
            Ok(place) if path.is_root && !place.is_within(&case.facts.bases.root) => {
                found.push(out_of_scope(case, part, path, &["."]));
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
            let is_admitted = scope.folders.iter().any(|folder| admits(case, folder, part, path))
                || (scope.are_paths_preset && case.routine().admits(part, path))
                || (scope.are_paths_preset && grants::only_lists(&case.routine(), part, path));
            if !is_admitted {
                let grants = scope.are_paths_preset.then(|| grants::of_path(case, part, path));
                let raised = out_of_scope(case, part, path, &list);
                found.push(
                    raised
                        .lifted_by(grants.unwrap_or_default())
                        .stated_at(scope.paths_origin.as_ref()),
                );
            }
        }
    }
    if let Some(list) = requested_paths(case) {
        let strays = outside(case, &areas_of(list), list);
        found.extend(strays.into_iter().map(|(part, path)| out_of_scope(case, part, path, list)));
    }
}

/// Whether a `[[folder]]` lets the part do this. Removing the folder itself is no work in it.
fn admits(case: &Case<'_>, folder: &FolderFile, part: &Part<'_>, path: &PathFact<'_>) -> bool {
    let (touch, Ok(place)) = (Touch::of(part, path), &path.place) else { return false };
    let mut names = case.routine().names_of(&folder.path);
    // The agent can make links in the project, so a folder there is not followed.
    if names.first().is_some_and(|written| written.is_within(&case.facts.bases.root)) {
        names.truncate(1);
    }
    let mut insides = names.iter().filter_map(|name| place.below(name));
    (!folder.read_only || touch <= Touch::Read)
        && insides.any(|inside| !inside.is_empty() || touch < Touch::ChangeTree)
}

fn out_of_scope(case: &Case<'_>, part: &Part<'_>, path: &PathFact<'_>, list: &[&str]) -> Raised {
    let say = case.language;
    let lacks_root = case.facts.bases.root == Place::unknown_base()
        && is_anchored(&path.written)
        && !list.iter().all(|entry| is_anchored(entry.trim()));
    object_to(case, part, path, Ground::PathOutOfScope, |touch| {
        let sentence = match list {
            [] => say.no_path_is_allowed(touch),
            ["."] => say.is_outside_project(touch),
            _ => say.is_outside_paths(touch, say.names(list)),
        };
        if lacks_root { paragraph([&*sentence, &say.no_root_is_known()]) } else { sentence }
    })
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
    case.paths().filter(|(_, path)| is_stray(path)).collect()
}

/// "Inside the project" means nothing where the agent was started in the home folder, or where the
/// repository that it changes is the home folder. A root that the policy names is the user's word.
fn foreign_folders(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (bases, say) = (&case.facts.bases, case.language);
    let is_root = |entry: &String| matches!(entry.trim(), "." | "./");
    let mut lists = case.policy.scopes.iter().filter_map(|scope| scope.paths.as_ref());
    if !lists.any(|list| list.iter().any(is_root)) {
        return;
    }
    if case.policy.root.is_none() && bases.is_no_project(&bases.root) {
        let root = bases.root.shown();
        let is_in_root =
            |path: &PathFact<'_>| path.view(bases).is_some_and(|view| view.in_root.is_some());
        for (part, path) in case.paths().filter(|(_, path)| is_in_root(path)) {
            let sentence = |touch| say.is_in_no_project(touch, Quoted(&root));
            let raised = object_to(case, part, path, Ground::NoProject, sentence);
            found.push(raised.with_remedy(say.start_in_project()));
        }
    }
    let repositories = case.facts.parts.iter().flat_map(|part| &part.repositories);
    for top in repositories.filter(|top| !top.is_within(&bases.root) && bases.is_no_project(top)) {
        let top = top.shown();
        let message = say.repository_is_no_project(Quoted(&top));
        found.push(Ground::NoProject.raise(top, message).with_remedy(say.run_git_init()));
    }
}

fn stray_refs(case: &Case<'_>, refs: Refs, found: &mut Vec<Raised>) {
    if refs.used(case).next().is_none() {
        return;
    }
    let ground = refs.pick(Ground::BranchOutOfScope, Ground::RemoteOutOfScope);
    let (say, noun) = (case.language, refs.noun_in(case.language));
    for (list, origin) in refs.lists(case) {
        let holds = |name: &str| {
            list.iter().any(|entry| {
                Glob::exact_case(entry.trim().trim_start_matches("refs/heads/")).matches(name)
            })
        };
        let strays = refs.used(case).filter_map(|target| match name_of(target) {
            name if list.is_empty() => {
                Some(ground.raise(name.unwrap_or_default(), say.no_ref_is_allowed(&noun)))
            }
            Some(name) if !holds(name) => {
                Some(ground.raise(name, say.ref_is_outside(&noun, Quoted(name), say.names(&list))))
            }
            _ => None,
        });
        found.extend(strays.map(|raised| raised.stated_at(origin)));
    }
}
