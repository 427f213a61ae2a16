//! The folders that a call's paths start from, and the places that those paths lead to.

use std::collections::BTreeMap;

use toolgate_shell::Access;

use crate::json::{Location, Misfit};
use crate::matching::PathView;
use crate::place::{Place, Unclear, after_home, climbs, is_anchored};
use crate::policy::Policy;
use crate::request::Valid;
use crate::text::non_blank;

/// A folder, and the text by which a host can find it.
#[derive(Clone)]
pub struct Folder {
    pub place: Result<Place, Unclear>,
    spelling: String,
    /// Where paths start instead if the tool ignores the parameter that names this folder.
    pub otherwise: Option<Box<Folder>>,
}

pub struct Bases {
    pub root: Place,
    /// The root as the policy or the caller wrote it. Absent if neither did.
    pub stated_root: Option<String>,
    /// The root is only what the call itself says it is.
    pub is_root_from_call: bool,
    pub cwd: Folder,
    pub home: Option<Place>,
    home_spelling: Option<String>,
    /// Where the root really is, if a link leads to it.
    real_root: Option<Place>,
}

pub struct PathFact<'a> {
    /// The parameter that holds it.
    pub param: Option<&'a str>,
    pub written: String,
    pub place: Result<Place, Unclear>,
    pub access: Access,
    pub is_glob: bool,
    /// It is the call's root parameter.
    pub is_root: bool,
    /// What the host should look up, and whether a shell expands it. Empty for a place that came from the host.
    pub lookups: Vec<(String, bool)>,
}

/// A path as a call gives it.
#[derive(Clone, Copy)]
pub struct Mention<'a, 't> {
    pub param: Option<&'a str>,
    pub text: &'t str,
    pub access: Access,
    pub wildcards: Wildcards,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wildcards {
    None,
    /// A search tool expands them, over whole trees, and the host is not asked to.
    OfTool,
    OfShell,
}

pub type Resolved<'a> = BTreeMap<&'a str, Option<Vec<&'a str>>>;

impl Bases {
    pub fn new(policy: &Policy, request: &Valid<'_>) -> Result<Self, Misfit> {
        let caller = &request.caller;
        let unknown = Place::unknown_base();
        let clear = |field, place: Result<Place, Unclear>| {
            place.map_err(|why| {
                Misfit::new(Location::of("caller").key(field), format!("not a usable path: {why}"))
            })
        };
        let home_spelling = non_blank(caller.home);
        let home = home_spelling.map(|text| clear("home", unknown.join(text, None))).transpose()?;
        let stated_root = policy.root.as_deref().or(non_blank(caller.workspace_root));
        let root =
            clear("workspace_root", unknown.join(stated_root.unwrap_or_default(), home.as_ref()))?;
        let mut bases = Bases {
            cwd: Folder { place: Ok(root.clone()), spelling: String::new(), otherwise: None },
            root,
            stated_root: stated_root.map(String::from),
            is_root_from_call: false,
            home,
            home_spelling: home_spelling.map(String::from),
            real_root: None,
        };
        bases.cwd.spelling = bases.spell("", stated_root.unwrap_or_default());
        let real_root = caller
            .resolved_paths
            .as_ref()
            .and_then(|resolved| resolved.get(&*bases.cwd.spelling)?.as_deref()?.first().copied());
        bases.real_root = real_root
            .and_then(|real| unknown.join(real, None).ok())
            .filter(|real| *real != bases.root);
        if let Some(cwd) = non_blank(caller.cwd) {
            bases.cwd = bases.enter(&bases.cwd, cwd);
            let place = clear("cwd", bases.cwd.place.clone())?;
            if stated_root.is_none() {
                // With no root, scope lists start where relative paths do.
                bases.root = place;
            }
        }
        Ok(bases)
    }

    /// With no root from the policy or the caller, the call's own root parameter is the base.
    pub fn adopt_root(&mut self, folder: &Folder) {
        if let (None, false, Ok(place)) = (&self.stated_root, self.is_root_from_call, &folder.place)
        {
            self.root = place.clone();
            self.is_root_from_call = true;
        }
    }

    pub fn root_spelling(&self) -> Option<String> {
        self.stated_root.as_deref().map(|root| self.spell("", root))
    }

    pub fn enter(&self, from: &Folder, path: &str) -> Folder {
        let otherwise = from.otherwise.as_ref().map(|other| Box::new(self.enter(other, path)));
        Folder {
            place: self.locate(from, path),
            spelling: self.spell(&from.spelling, path),
            otherwise,
        }
    }

    fn locate(&self, from: &Folder, path: &str) -> Result<Place, Unclear> {
        let start = if is_anchored(path) {
            from.place.as_ref().unwrap_or(&self.root)
        } else {
            from.place.as_ref().map_err(|why| *why)?
        };
        start.join(path, self.home.as_ref()).map(|place| self.seen_from_root(place))
    }

    fn seen_from_root(&self, place: Place) -> Place {
        let real_root = self.real_root.as_ref().filter(|_| !place.is_within(&self.root));
        real_root.and_then(|real| place.moved(real, &self.root)).unwrap_or(place)
    }

    fn spell(&self, from: &str, path: &str) -> String {
        match after_home(path).zip(self.home_spelling.as_deref()) {
            Some((rest, home)) => format!("{home}{rest}"),
            None if is_anchored(path) || from.is_empty() => path.into(),
            None => [from, "/", path].concat(),
        }
    }

    /// Adds every place that a path may lead to: by its text, and by what the host found on disk.
    pub fn add_places<'a>(
        &self,
        from: &Folder,
        mention: Mention<'a, '_>,
        resolved: Option<&Resolved<'_>>,
        paths: &mut Vec<PathFact<'a>>,
    ) {
        let Mention { param, text, access, wildcards } = mention;
        if let Some(other) = from.otherwise.as_ref().filter(|_| !is_anchored(text)) {
            self.add_places(other, mention, resolved, paths);
        }
        let is_glob = wildcards != Wildcards::None;
        let fact = |place, is_glob| PathFact {
            param,
            written: text.into(),
            place,
            access,
            is_glob,
            is_root: false,
            lookups: Vec::new(),
        };
        let place = if is_glob && may_climb(text) {
            Err("a wildcard in it may lead up a folder")
        } else if wildcards == Wildcards::OfTool && climbs(text) {
            Err("a search's glob leads up a folder")
        } else {
            self.locate(from, text)
        };

        let mut lookups = vec![(self.spell(&from.spelling, text), false)];
        if let (Ok(place), true) = (&place, climbs(text) || climbs(&from.spelling)) {
            // The system follows a link before `..`, while many programs drop both from the text.
            lookups.push((place.to_string(), false));
        }
        if wildcards == Wildcards::OfShell {
            lookups.push((self.spell(&escape_glob(&from.spelling), text), true));
        }
        let Some(resolved) = resolved else {
            return paths.push(PathFact { lookups, ..fact(place, is_glob) });
        };
        let answers = lookups.iter().filter_map(|(lookup, _)| resolved.get(lookup.as_str()));
        let real_places = answers.flat_map(|answer| match answer {
            Some(real) => real.iter().map(|real| self.locate(&self.cwd, real)).collect(),
            None => vec![Err("the host cannot tell where it leads")],
        });
        let others: Vec<_> = real_places.filter(|other| *other != place).collect();
        paths.push(PathFact { lookups, ..fact(place, is_glob) });
        paths.extend(others.into_iter().map(|place| fact(place, false)));
    }

    pub fn view<'p>(&self, place: &'p Place, is_glob: bool) -> PathView<'p> {
        let in_home = place.as_str().strip_prefix('~').or_else(|| place.below(self.home.as_ref()?));
        PathView { place, in_root: place.below(&self.root), in_home, is_glob }
    }
}

/// `**` may stand for no folder before a `..`, and older shells let `.*` match `..`.
fn may_climb(glob: &str) -> bool {
    let mut folders = glob.split(['/', '\\']).rev().skip(1);
    let matches_parent = |name: &str| {
        name.strip_prefix('.').is_some_and(|rest| {
            !rest.is_empty()
                && rest != "."
                && (rest.contains('[') || rest.trim_matches(['*', '?', '.']).is_empty())
        })
    };
    folders.any(matches_parent) || glob.split_once("**").is_some_and(|(_, rest)| climbs(rest))
}

fn escape_glob(folder: &str) -> String {
    folder.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

impl PathFact<'_> {
    pub fn view(&self, bases: &Bases) -> Option<PathView<'_>> {
        self.place.as_ref().ok().map(|place| bases.view(place, self.is_glob))
    }

    /// Normalised: in full, and from the root if it lies there.
    pub fn spellings(&self, bases: &Bases) -> impl Iterator<Item = &str> + use<'_> {
        self.view(bases)
            .into_iter()
            .flat_map(|view| [view.place.as_str()].into_iter().chain(view.in_root))
    }

    pub fn is_written(&self) -> bool {
        matches!(self.access, Access::MayWrite | Access::Write | Access::WriteTree)
    }
}
