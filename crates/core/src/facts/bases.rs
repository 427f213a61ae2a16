//! The folders that a call's paths start from, and the places that those paths lead to.

use std::rc::Rc;

use toolgate_shell::{Access, Deed, Dialect, Fate};

use crate::disk::{Inquiry, Sight};
use crate::json::{Location, Misfit};
use crate::matching::PathView;
use crate::place::{Place, Unclear, after_home, climbs, has_drive, is_anchored};
use crate::policy::{Policy, Secrets};
use crate::request::Valid;
use crate::text::non_blank;

pub const WINDOWS_TEMPORARY: &str = "AppData/Local/Temp";
/// These stand for the files of Git Bash and of WSL, whose place is not known.
const GIT_BASH: &str = "//git-bash";
const WSL: &str = "//wsl";

/// A folder, and the text by which a host can find it.
#[derive(Clone)]
pub struct Folder {
    pub place: Result<Place, Unclear>,
    pub spelling: String,
    /// Where paths start instead if the tool ignores the parameter that names this folder.
    pub otherwise: Option<Rc<Folder>>,
}

pub struct Bases {
    pub root: Place,
    /// The root as the policy or the caller wrote it. Absent if neither did.
    pub stated_root: Option<String>,
    /// The root is only what the call itself says it is.
    pub is_root_from_call: bool,
    /// The root as a folder to start from.
    pub(super) top: Rc<Folder>,
    pub(super) cwd: Rc<Folder>,
    pub home: Option<Place>,
    home_spelling: Option<String>,
    /// Where the root and the home folder really are, if links lead to them.
    real_root: Option<Place>,
    real_home: Option<Place>,
    /// On Windows, the user's temporary folder, which Git Bash calls `/tmp`.
    pub windows_temporary: Option<String>,
}

pub struct PathFact<'a> {
    /// The parameter that holds it.
    pub param: Option<&'a str>,
    pub written: String,
    pub place: Result<Place, Unclear>,
    /// The names that the place has through links that the policy speaks of.
    pub(super) aliases: Vec<Place>,
    pub access: Access,
    pub is_glob: bool,
    /// It is the call's root parameter.
    pub is_root: bool,
    /// The host found the place, which the text alone does not show.
    pub is_from_disk: bool,
    pub fate: Fate,
    /// What the part does with it, if it is one of the files that it takes in without naming them.
    pub swept: Option<Deed>,
    /// It is a file of settings, and may hold a key.
    pub(super) holds_key: bool,
}

/// A path as a call gives it.
#[derive(Clone, Copy)]
pub struct Mention<'a, 't> {
    pub param: Option<&'a str>,
    pub text: &'t str,
    pub access: Access,
    pub wildcards: Wildcards,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wildcards {
    None,
    /// A search tool expands them, over whole trees, and the host is not asked to.
    OfTool,
    OfShell,
    /// The files that they find are then opened.
    OfSearch,
}

impl Bases {
    pub fn new(policy: &Policy, request: &Valid<'_>, sight: Sight<'_>) -> Result<Self, Misfit> {
        let caller = &request.caller;
        let unknown = Place::unknown_base();
        let clear = |field, place: Result<Place, Unclear>| {
            place.map_err(|why| {
                let message = format!("not a usable path: {}", why.as_str());
                Misfit::new(Location::of("caller").key(field), message)
            })
        };
        let real = |spelling: &str| unknown.join(sight.first(Inquiry::Path, spelling)?, None).ok();
        let home_spelling = non_blank(caller.home);
        let home = home_spelling.map(|text| clear("home", unknown.join(text, None))).transpose()?;
        let stated_root = policy.root.as_deref().or(non_blank(caller.workspace_root));
        let root =
            clear("workspace_root", unknown.join(stated_root.unwrap_or_default(), home.as_ref()))?;
        let root = root.written_as(stated_root.unwrap_or_default());
        let spelling = spell(home_spelling, "", stated_root.unwrap_or_default());
        let real_root = stated_root.and_then(|_| real(&spelling));
        let top = Rc::new(Folder { place: Ok(root.clone()), spelling, otherwise: None });
        let mut bases = Bases {
            cwd: top.clone(),
            top,
            root,
            stated_root: stated_root.map(String::from),
            is_root_from_call: false,
            home,
            home_spelling: home_spelling.map(String::from),
            real_root,
            real_home: home_spelling.and_then(real),
            windows_temporary: None,
        };
        if let Some(cwd) = non_blank(caller.cwd) {
            bases.cwd = bases.enter(&bases.top, cwd).into();
            let place = clear("cwd", bases.cwd.place.clone())?;
            if stated_root.is_none() {
                // With no root, scope lists start where relative paths do.
                (bases.root, bases.top) = (place, bases.cwd.clone());
            }
        }
        if bases.root.is_windows() {
            let stated = request.workspace.temporary_folder.filter(|folder| has_drive(folder));
            let usual = || {
                bases.windows_home(&bases.root).map(|home| format!("{home}/{WINDOWS_TEMPORARY}"))
            };
            bases.windows_temporary = Some(
                stated
                    .map(String::from)
                    .or_else(usual)
                    .unwrap_or_else(|| format!("{GIT_BASH}/{WINDOWS_TEMPORARY}")),
            );
        }
        Ok(bases)
    }

    /// The home folder of an agent on Windows. A gate on another system has a home of its own, and
    /// goes by the user's folder that holds the project, or else by the one that holds `place`.
    pub fn windows_home(&self, place: &Place) -> Option<Place> {
        let stated = self.home.clone().filter(Place::is_windows);
        let by_shape = || self.root.windows_home().or_else(|| place.windows_home());
        stated.or_else(by_shape).filter(|_| self.root.is_windows())
    }

    /// A path of a shell line as Windows spells it. Git Bash calls drive D `/d`, and WSL calls it
    /// `/mnt/d`. Their other absolute paths lead into their own files.
    pub(super) fn on_windows(&self, path: &str, dialect: Dialect) -> Option<String> {
        let (own, drives) = match dialect {
            _ if !self.root.is_windows() => return None,
            Dialect::Wsl if after_home(path).is_some() => return Some(format!("{WSL}/{path}")),
            Dialect::Wsl => (WSL, "/mnt/"),
            Dialect::Bash => (GIT_BASH, "/"),
            Dialect::PowerShell | Dialect::Cmd => return None,
        };
        let first_after =
            |start| path.strip_prefix(start).map(|rest| rest.split_once('/').unwrap_or((rest, "")));
        // A way up from one of their folders does not lead where it does from that folder on Windows.
        let stays = |rest: &str| {
            !climbs(rest)
                || Place::unknown_base().join(rest, None).is_ok_and(|to| !climbs(to.as_str()))
        };
        Some(match (first_after(drives), &self.windows_temporary) {
            (Some((drive, rest)), _)
                if has_drive(&format!("{drive}:")) && drive.len() == 1 && stays(rest) =>
            {
                format!("{drive}:/{rest}")
            }
            (Some(("tmp", rest)), Some(folder)) if dialect == Dialect::Bash && stays(rest) => {
                format!("{folder}/{rest}")
            }
            _ if !path.starts_with('/') || (path.starts_with("//") && dialect == Dialect::Bash) => {
                return None;
            }
            _ => format!("{own}{path}"),
        })
    }

    /// With no root from the policy or the caller, the call's own root parameter is the base.
    pub(super) fn adopt_root(&mut self, folder: &Folder) {
        if let (None, false, Ok(place)) = (&self.stated_root, self.is_root_from_call, &folder.place)
        {
            (self.root, self.top) = (place.clone(), folder.clone().into());
            self.is_root_from_call = true;
        }
    }

    /// Whether a folder holds the user's or the system's own files, under any of its names.
    pub fn is_no_project(&self, folder: &Place) -> bool {
        let real = self.real_root.as_ref().and_then(|real| folder.moved(&self.root, real));
        [Some(folder), real.as_ref()].into_iter().flatten().any(|folder| {
            folder.is_no_project(self.home.as_ref())
                || self.windows_home(folder).is_some_and(|home| folder.is_no_project(Some(&home)))
                || self.real_home.as_ref().is_some_and(|home| folder.is_no_project(Some(home)))
        })
    }

    pub(super) fn enter(&self, from: &Folder, path: &str) -> Folder {
        let otherwise = from.otherwise.as_ref().map(|other| self.enter(other, path).into());
        let place = self.locate(from, path);
        let spelling = if place.is_ok() { self.spell(&from.spelling, path) } else { String::new() };
        Folder { place, spelling, otherwise }
    }

    /// Where a path leads from the folder in which the call starts.
    pub fn place_of(&self, path: &str) -> Result<Place, Unclear> {
        self.locate(&self.cwd, path)
    }

    fn locate(&self, from: &Folder, path: &str) -> Result<Place, Unclear> {
        let start = if is_anchored(path) {
            from.place.as_ref().unwrap_or(&self.root)
        } else {
            from.place.as_ref().map_err(|why| *why)?
        };
        let place = self.seen_from_root(start.join(path, self.home.as_ref())?);
        Ok(match start.written().filter(|_| !is_anchored(path) && *start != self.root) {
            None => place.written_as(path),
            Some(folder) if path == "." => place.written_as(folder),
            Some(folder) => {
                let slash = if folder.contains('\\') { "\\" } else { "/" };
                place.written_as(&[folder.trim_end_matches(slash), slash, path].concat())
            }
        })
    }

    fn seen_from_root(&self, place: Place) -> Place {
        let real_root = self.real_root.as_ref().filter(|_| !place.is_within(&self.root));
        real_root.and_then(|real| place.moved(real, &self.root)).unwrap_or(place)
    }

    pub(super) fn spell(&self, from: &str, path: &str) -> String {
        spell(self.home_spelling.as_deref(), from, path)
    }

    /// Adds every place that a path may lead to: by its text, and by what the host found on disk.
    pub(super) fn add_places<'a>(
        &self,
        from: &Folder,
        mention: Mention<'a, '_>,
        sight: Sight<'_>,
        paths: &mut Vec<PathFact<'a>>,
    ) {
        let Mention { param, text, access, wildcards, fate } = mention;
        if let Some(other) = from.otherwise.as_ref().filter(|_| !is_anchored(text)) {
            self.add_places(other, mention, sight, paths);
        }
        let is_glob = wildcards != Wildcards::None;
        let place = if is_glob && may_climb(text) {
            Err(Unclear::WildcardClimbs)
        } else if wildcards == Wildcards::OfTool && climbs(text) {
            Err(Unclear::SearchClimbs)
        } else {
            self.locate(from, text)
        };
        let others = match &place {
            Ok(place) if !sight.is_blind() => self.places_on_disk(from, mention, place, sight),
            _ => Vec::new(),
        };
        let fact = |place| PathFact { param, fate, ..PathFact::found(text, place, access) };
        paths.push(PathFact { is_glob, is_from_disk: false, ..fact(place) });
        paths.extend(others.into_iter().map(fact));
    }

    /// The places besides `by_text` that the host finds for a path.
    fn places_on_disk(
        &self,
        from: &Folder,
        Mention { text, wildcards, .. }: Mention<'_, '_>,
        by_text: &Place,
        sight: Sight<'_>,
    ) -> Vec<Result<Place, Unclear>> {
        let mut found = sight.look(Inquiry::Path, &self.spell(&from.spelling, text));
        if climbs(text) || climbs(&from.spelling) {
            // The system follows a link before `..`, while many programs drop both from the text.
            found.extend(sight.look(Inquiry::Path, &by_text.to_string()));
        }
        let expansion = match wildcards {
            Wildcards::OfShell => Some(Inquiry::Glob),
            Wildcards::OfSearch => Some(Inquiry::Search),
            Wildcards::None | Wildcards::OfTool => None,
        };
        if let Some(kind) = expansion {
            found.extend(sight.look(kind, &self.spell(&escape_glob(&from.spelling), text)));
        }
        found.sort_unstable();
        found.dedup();
        let places = found.into_iter().map(|real| self.place_of(real.ok_or(Unclear::Unresolved)?));
        places.filter(|place| place.as_ref() != Ok(by_text)).collect()
    }

    /// The rest of a path after the home folder, under any of that folder's names.
    pub fn in_home<'p>(&self, place: &'p Place) -> Option<&'p str> {
        let mut homes = self.home.iter().chain(&self.real_home);
        let after_tilde = place.as_str().strip_prefix('~').map(|rest| rest.trim_start_matches('/'));
        let on_windows = || place.below(&self.windows_home(place)?);
        after_tilde.or_else(|| homes.find_map(|home| place.below(home))).or_else(on_windows)
    }

    /// A place in the project, by a path in which no link leads to the root.
    pub(super) fn below_real_root(&self, place: &Place) -> String {
        let real = self.real_root.as_ref().and_then(|real| place.moved(&self.root, real));
        real.as_ref().unwrap_or(place).to_string()
    }

    pub fn is_secret(&self, policy: &Policy, place: &Place) -> bool {
        secret_by(policy, self.view(place), false).is_some()
    }

    pub fn view<'p>(&self, place: &'p Place) -> PathView<'p> {
        let in_home = self.in_home(place);
        PathView { place, in_root: place.below(&self.root), in_home, is_glob: false }
    }
}

fn spell(home: Option<&str>, from: &str, path: &str) -> String {
    match after_home(path).zip(home) {
        Some((rest, home)) => [home, rest].concat(),
        None if is_anchored(path) || from.is_empty() => path.into(),
        None => [from, "/", path].concat(),
    }
}

/// The last file that calls a path secret, unless that file or a later one excepts it.
fn secret_by<'p>(policy: &'p Policy, view: PathView<'_>, holds_key: bool) -> Option<&'p Secrets> {
    policy.secrets.iter().fold(None, |holder, layer| {
        let has_key = holds_key && !layer.key_files.globs().is_empty();
        let holder = if has_key || layer.globs.may_match(view) { Some(layer) } else { holder };
        holder.filter(|_| !layer.exceptions.excepts(view))
    })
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

/// A glob that matches only this text.
pub fn escape_glob(path: &str) -> String {
    path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

impl PathFact<'_> {
    /// One that the host has found.
    pub(super) fn found(written: &str, place: Result<Place, Unclear>, access: Access) -> Self {
        PathFact {
            param: None,
            written: written.into(),
            place,
            aliases: Vec::new(),
            access,
            is_glob: false,
            is_root: false,
            is_from_disk: true,
            fate: Fate::Kept,
            swept: None,
            holds_key: false,
        }
    }

    pub fn view(&self, bases: &Bases) -> Option<PathView<'_>> {
        self.place
            .as_ref()
            .ok()
            .map(|place| PathView { is_glob: self.is_glob, ..bases.view(place) })
    }

    /// For what tightens: the place under each of its names.
    pub fn views(&self, bases: &Bases) -> impl Iterator<Item = PathView<'_>> {
        let places = self.place.iter().chain(&self.aliases);
        places.map(|place| PathView { is_glob: self.is_glob, ..bases.view(place) })
    }

    /// From the root if it lies there, and else in full. An unclear path stands as it is written.
    pub fn name(&self, bases: &Bases) -> String {
        self.view(bases).map_or_else(|| self.written.clone(), PathView::name)
    }

    /// The same for a person.
    pub fn shown(&self, bases: &Bases) -> String {
        self.view(bases).map_or_else(|| self.written.clone(), PathView::shown)
    }

    /// Whether it comes from this word of a command, before which a `cd` may have been joined.
    pub fn is_written_as(&self, word: &str) -> bool {
        self.written
            .strip_suffix(word)
            .is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    }

    /// The list of secrets that may hold it, under any of its names.
    pub fn secret_by<'p>(&self, policy: &'p Policy, bases: &Bases) -> Option<&'p Secrets> {
        self.views(bases).find_map(|view| secret_by(policy, view, self.holds_key))
    }

    pub fn is_written(&self) -> bool {
        matches!(self.access, Access::Write | Access::WriteTree)
    }

    pub fn may_be_changed(&self) -> bool {
        matches!(self.access, Access::MayWrite | Access::Write | Access::WriteTree)
    }
}
