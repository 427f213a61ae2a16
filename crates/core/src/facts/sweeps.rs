//! The guarded files that a part takes in without naming them. Each becomes one of its paths.

use toolgate_shell::{Access, Among, Deed, Fate, Sweep, Walk};

use super::{Bases, Part, PathFact, keys};
use crate::disk::{Disk, Inquiry, Sight, Sought};
use crate::json::Json;
use crate::matching::Glob;
use crate::place::Place;
use crate::policy::Policy;

/// The name of a repository's own policy file.
pub const REPOSITORY_POLICY: &str = ".toolgate.toml";
/// A question lists no more.
const MOST_SWEPT: usize = 32;

pub struct Sweeper<'s> {
    pub policy: &'s Policy,
    pub bases: &'s Bases,
    pub sight: Sight<'s>,
    pub disk: &'s Disk,
}

impl Sweeper<'_> {
    /// `roots` are the paths that the sweep's own root leads to.
    pub fn add(&self, part: &mut Part<'_>, sweep: &Sweep, roots: &[Place]) {
        let is_worth_a_look = match sweep.deed {
            Deed::Swaps => self.policy.has_repository_file,
            // In the project, a copy is guarded by its name as the file is.
            Deed::Copies if self.stays_inside(part) => false,
            _ => !self.policy.secrets.is_empty(),
        };
        for root in
            roots.iter().filter(|_| is_worth_a_look).filter_map(|root| self.start(sweep, root))
        {
            let Some(found) = self.candidates(sweep, &root) else {
                part.has_unnamed_files = true;
                continue;
            };
            let taken = found.iter().filter_map(|file| self.taken(sweep, &root, file));
            part.paths.extend(taken.take(MOST_SWEPT));
        }
    }

    fn stays_inside(&self, part: &Part<'_>) -> bool {
        let mut targets =
            part.paths.iter().filter(|path| path.is_written() && path.fate != Fate::Moved);
        targets.all(|path| path.place.as_ref().is_ok_and(|place| place.is_within(&self.bases.root)))
    }

    /// None for a root that is a file, and so is judged by its own name.
    fn start(&self, sweep: &Sweep, root: &Place) -> Option<Place> {
        let path = root.as_str();
        if sweep.is_from_top {
            return self.bases.place_of(self.sight.first(Inquiry::Repository, path)?).ok();
        }
        let is_like_file = *root != self.bases.root && root.name().contains('.');
        let is_file = is_like_file && self.sight.first(Inquiry::Folder, path).is_none();
        (!is_file && !keys::is_in_foreign_folder(self.bases, root)).then(|| root.clone())
    }

    /// The files that may be guarded, or None if the host cannot tell.
    fn candidates(&self, sweep: &Sweep, root: &Place) -> Option<&[String]> {
        let seek = |kind, sought| self.disk.seek(kind, root.as_str(), sought);
        let sought = |line: Option<&str>| Sought {
            names: self.names(sweep),
            line: line.map(Into::into),
            ..Sought::default()
        };
        let changed = |kind, revisions| seek(kind, Sought { revisions, ..sought(None) });
        // For a revision that the host cannot place, any tracked file may be among the changes,
        // and so may one that only some other commit has.
        let in_any_commit = || {
            let telling = Some(keys::KEY).filter(|_| sweep.deed != Deed::Swaps);
            match seek(Inquiry::TrackedFiles, sought(telling))? {
                [] if sweep.deed == Deed::Shows => {
                    changed(Inquiry::Log, vec!["--all".into()]).or(Some(&[]))
                }
                tracked => Some(tracked),
            }
        };
        let in_history =
            |kind, revisions: &[String]| changed(kind, revisions.into()).or_else(in_any_commit);
        let texts = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
        match &sweep.among {
            Among::Folder(_) if self.bases.is_no_project(root) => None,
            Among::Folder(walk) => {
                let has_settings = !walk.skips_ignored_files && keys::are_guarded(self.policy);
                let git = Some(".git".into()).filter(|_| sweep.deed == Deed::Stages);
                let sought = Sought {
                    ignored_names: if has_settings { texts(&keys::SETTINGS) } else { Vec::new() },
                    skipped_folders: texts(&keys::FOREIGN_FOLDERS).into_iter().chain(git).collect(),
                    skips_ignored_folders: walk.skips_ignored_folders,
                    follows_links: walk.follows_links,
                    ..sought(sweep.line.as_deref())
                };
                seek(Inquiry::Files, sought)
            }
            Among::Tracked => seek(Inquiry::TrackedFiles, sought(sweep.line.as_deref())),
            Among::Diff(revisions) => in_history(Inquiry::Diff, revisions),
            Among::Log(revisions) => in_history(Inquiry::Log, revisions),
            Among::Lookalike(name) => {
                match self.disk.count_commits(root.as_str(), &[name, "--max-count=1"]) {
                    Some(1..) => in_any_commit(),
                    _ => Some(&[]),
                }
            }
            Among::RemoteUrls => self.disk.look(Inquiry::Settings, root.as_str()),
        }
    }

    fn names(&self, sweep: &Sweep) -> Vec<String> {
        if sweep.deed == Deed::Swaps {
            return vec![REPOSITORY_POLICY.into()];
        }
        let globs = self
            .policy
            .secrets
            .iter()
            .flat_map(|layer| layer.globs.globs().iter().chain(layer.key_files.globs()));
        // A search finds git's own settings unasked, and many folders are named as those are.
        globs
            .filter(|glob| !glob.as_str().ends_with(".git/config"))
            .map(|glob| glob.last_name().into())
            .collect()
    }

    /// The candidate as a path, if it is guarded and the sweep takes it in.
    fn taken<'a>(&self, sweep: &Sweep, root: &Place, file: &str) -> Option<PathFact<'a>> {
        let place = self.bases.place_of(file).ok()?;
        let walk = if let Among::Folder(walk) = sweep.among { walk } else { Walk::default() };
        let is_hidden = place
            .below(root)
            .is_some_and(|inside| inside.split('/').any(|step| step.starts_with('.')));
        // A link has a name of its own, and may lead out of the project.
        let is_named =
            walk.follows_links && !place.is_within(root) || has_name(sweep, place.name());
        let is_stray =
            walk.follows_links && !place.is_within(root) && !place.is_within(&self.bases.root);
        if !is_named || (walk.skips_hidden && is_hidden) {
            return None;
        }
        let access = if sweep.deed == Deed::Swaps { Access::Write } else { Access::Read };
        let mut path =
            PathFact { swept: Some(sweep.deed), ..PathFact::found(file, Ok(place), access) };
        keys::mark(self.policy, self.bases, self.sight, &mut path);
        let finds = |kind| !self.sight.look(kind, file).is_empty();
        let is_ignored =
            || self.sight.first(Inquiry::Ignored, file) == Some(file) && !finds(Inquiry::Tracked);
        let is_taken = (sweep.deed == Deed::Swaps
            || is_stray
            || path.secret_by(self.policy, self.bases).is_some())
            && !(walk.skips_ignored_files && is_ignored())
            && (sweep.deed != Deed::Stages || finds(Inquiry::UnsavedFile));
        is_taken.then_some(path)
    }
}

/// The roots, and the folders that earlier parts copy or move to them, which the disk does not show yet.
pub fn with_sources(mut roots: Vec<Place>, earlier: &[Part<'_>]) -> Vec<Place> {
    for part in earlier.iter().rev() {
        let is_source = |path: &&PathFact<'_>| path.fate == Fate::Moved || !path.is_written();
        let (sources, targets) = part.touched_paths().partition::<Vec<_>, _>(is_source);
        let fills_root = |path: &&PathFact<'_>| {
            let meets =
                |it: &Place| roots.iter().any(|root| root.is_within(it) || it.is_within(root));
            path.access == Access::WriteTree && path.place.as_ref().is_ok_and(meets)
        };
        if targets.iter().any(fills_root) {
            roots.extend(
                sources.iter().filter(|it| !it.is_glob).filter_map(|it| it.place.clone().ok()),
            );
        }
    }
    roots
}

fn has_name(sweep: &Sweep, name: &str) -> bool {
    let may_match = |glob: &String| glob.contains('[') || Glob::any_case(glob).matches(name);
    (sweep.only.is_empty() || sweep.only.iter().any(may_match))
        && !sweep.except.iter().any(|glob| Glob::exact_case(glob).matches(name))
}

/// What a tool that searches as ripgrep does takes in, and from which folders.
pub fn of_search_tool(part: &Part<'_>, start: Option<&Place>) -> Option<(Sweep, Vec<Place>)> {
    let text = |name| part.params.get(name).and_then(Json::as_str);
    let is_on = |name| matches!(part.params.get(name), Some(Json::Bool(true)));
    if matches!(text("output_mode"), Some("files_with_matches" | "count")) || is_on("names_only") {
        return None;
    }
    let (globs, named) = part.touched_paths().partition::<Vec<_>, _>(|path| path.is_glob);
    let places = |paths: Vec<&PathFact<'_>>| -> Vec<Place> {
        paths.iter().filter_map(|path| path.place.clone().ok()).collect()
    };
    let only: Vec<_> = places(globs).iter().map(|glob| glob.name().replace("**", "*")).collect();
    let heeds_git = !is_on("no_ignore");
    // A glob takes an ignored file in.
    let walk = Walk {
        skips_ignored_files: heeds_git && only.is_empty(),
        skips_ignored_folders: heeds_git,
        ..Walk::default()
    };
    let pattern = text("pattern")
        .filter(|pattern| pattern.is_ascii() && !is_on("multiline") && !is_on("fixed_strings"));
    let mut roots = places(named);
    roots.extend(start.cloned().filter(|_| roots.is_empty()));
    let line = pattern.map(|pattern| format!("(?i){pattern}"));
    Some((Sweep { only, line, ..Sweep::new(Deed::Shows, Among::Folder(walk)) }, roots))
}
