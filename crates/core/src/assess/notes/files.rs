//! Whether a part touches the files that a note is about, by their names or in a folder that it goes through.

use toolgate_shell::{Access, Among, Deed as Swept, Effect};

use super::deeds;
use crate::assess::fit::Fit;
use crate::assess::routine::Routine;
use crate::disk::{Inquiry, Sought};
use crate::facts::{FOREIGN_FOLDERS, Part, PathFact};
use crate::matching::PathView;
use crate::note::Deed;
use crate::place::Place;
use crate::policy::Calls;

/// The programs that rewrite only one language, with the ending of its files.
const FORMATTERS: [(&str, &str); 7] = [
    ("cargo", ".rs"),
    ("rustfmt", ".rs"),
    ("go", ".go"),
    ("gofmt", ".go"),
    ("black", ".py"),
    ("ruff", ".py"),
    ("isort", ".py"),
];

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Reads,
    Changes,
    Stages,
    Any,
}

pub fn fit(calls: &Calls, deed: Option<Deed>, routine: Routine<'_>, part: &Part<'_>) -> Fit {
    if calls.paths.is_empty() && calls.except_paths.is_empty() {
        return Fit::Yes;
    }
    let how = match deed.map(|deed| deed.name) {
        Some("read") => Use::Reads,
        Some("commit" | "stage") => Use::Stages,
        Some("edit" | "change" | "delete" | "rename") => Use::Changes,
        _ => Use::Any,
    };
    let search = Search { calls, routine, part, how };
    let used: Vec<_> = part.touched_paths().filter(|path| search.counts(path)).collect();
    let by_name = Fit::best(used.iter().map(|path| search.of_path(path)));
    if by_name == Fit::Yes {
        return by_name;
    }
    let named = used.iter().filter(|path| !path.is_glob && path.swept.is_none());
    let mut folders: Vec<_> = named.filter_map(|path| path.place.as_ref().ok()).collect();
    folders
        .extend((used.is_empty() && search.takes_unnamed()).then_some(&routine.facts.bases.root));
    by_name.max(Fit::best(folders.into_iter().map(|folder| search.below(folder))))
}

struct Search<'s> {
    calls: &'s Calls,
    routine: Routine<'s>,
    part: &'s Part<'s>,
    how: Use,
}

impl Search<'_> {
    fn counts(&self, path: &PathFact<'_>) -> bool {
        // `git rm` and `git restore` only take the names of the files that they change.
        let is_changed = path.is_written()
            || (path.may_be_changed() && deeds::rewrites(self.part))
            || (self.part.has_effect(Effect::Delete)
                && !self.part.paths.iter().any(PathFact::is_written));
        match self.how {
            Use::Reads => deeds::is_read(path),
            Use::Changes => is_changed,
            Use::Stages => true,
            Use::Any => is_changed || path.access != Access::List,
        }
    }

    fn sweep(&self, deed: Swept) -> Option<&Among> {
        let mut sweeps = self.part.command.iter().flat_map(|command| &command.sweeps);
        sweeps.find(|sweep| sweep.deed == deed).map(|sweep| &sweep.among)
    }

    fn takes_unnamed(&self) -> bool {
        let rewrites = || {
            deeds::rewrites(self.part)
                || self.part.has_effect(Effect::Delete)
                    && self.part.paths.iter().any(|path| path.access == Access::Enter)
                    && self.part.branches.is_empty()
        };
        match self.how {
            Use::Stages => self.sweep(Swept::Stages).is_some() || self.part.command.is_none(),
            Use::Reads => self.sweep(Swept::Shows).is_some(),
            Use::Changes => rewrites(),
            Use::Any => rewrites() || self.sweep(Swept::Shows).is_some(),
        }
    }

    /// With no `path`, the note is about the project's files but for its exceptions.
    fn is_covered(&self, view: PathView<'_>) -> bool {
        let Calls { paths, except_paths, .. } = self.calls;
        let is_named = paths.iter().any(|glob| glob.may_match(view))
            || (paths.is_empty() && view.in_root.is_some());
        is_named && !except_paths.iter().any(|glob| glob.surely_matches(view))
    }

    fn of_path(&self, path: &PathFact<'_>) -> Fit {
        match path.place {
            Ok(_) => {
                Fit::when(path.views(&self.routine.facts.bases).any(|view| self.is_covered(view)))
            }
            Err(_) => Fit::Maybe,
        }
    }

    /// For what lies in a folder that the part is given. A search or a formatter may yet pass those files by.
    fn below(&self, folder: &Place) -> Fit {
        let (bases, sight) = (&self.routine.facts.bases, self.routine.sight);
        let view = bases.view(folder);
        let mut globs = self.calls.paths.iter();
        let may_hold = self.calls.paths.is_empty()
            || globs.any(|glob| glob.is_unanchored() || glob.reaches_into(view));
        let goes_through = self.how != Use::Reads && self.how != Use::Any
            || !self.part.has_effect(Effect::Build)
            || deeds::rewrites(self.part);
        if !may_hold || !goes_through {
            return Fit::No;
        }
        if sight.disk.is_none() {
            let is_like_file = view.in_root != Some("")
                && folder.as_str().rsplit('/').next().is_some_and(|name| name.contains('.'));
            return Fit::when(!is_like_file).min(Fit::Maybe);
        }
        if *folder != bases.root && sight.first(Inquiry::Folder, folder.as_str()).is_none() {
            return Fit::No;
        }
        let Some(found) = self.files_in(folder) else { return Fit::Maybe };
        let mut taken = found.iter().filter(|file| {
            bases.place_of(file).is_ok_and(|place| self.is_covered(bases.view(&place)))
                && self.takes(file)
        });
        let is_sure = self.how == Use::Stages
            || (self.how == Use::Changes && !deeds::rewrites(self.part) && *folder != bases.root);
        Fit::when(taken.next().is_some()).min(if is_sure { Fit::Yes } else { Fit::Maybe })
    }

    fn files_in(&self, folder: &Place) -> Option<&[String]> {
        let mut names: Vec<String> =
            self.calls.paths.iter().map(|glob| glob.last_name().into()).collect();
        names.extend(names.is_empty().then(|| "*".into()));
        let skipped = FOREIGN_FOLDERS
            .iter()
            .chain(&[".git"])
            .filter(|folder| !names.iter().any(|name| name == *folder));
        let sought = Sought {
            skipped_folders: skipped.map(|name| name.to_string()).collect(),
            names,
            ..Sought::default()
        };
        let among = self.sweep(if self.how == Use::Stages { Swept::Stages } else { Swept::Shows });
        let (kind, sought) = match among {
            Some(Among::Diff(revisions)) => {
                (Inquiry::Diff, Sought { revisions: revisions.clone(), ..sought })
            }
            Some(Among::Log(revisions)) => {
                (Inquiry::Log, Sought { revisions: revisions.clone(), ..sought })
            }
            Some(Among::Tracked) => (Inquiry::TrackedFiles, sought),
            Some(Among::RemoteUrls | Among::Lookalike(_)) => return Some(&[]),
            Some(Among::Folder(walk)) => (
                Inquiry::Files,
                Sought { skips_ignored_folders: walk.skips_ignored_folders, ..sought },
            ),
            None => (
                Inquiry::Files,
                Sought { skips_ignored_folders: deeds::rewrites(self.part), ..sought },
            ),
        };
        self.routine.sight.disk?.seek(kind, folder.as_str(), sought)
    }

    fn takes(&self, file: &str) -> bool {
        let sight = self.routine.sight;
        let finds = |kind| !sight.look(kind, file).is_empty();
        if self.how == Use::Stages {
            let skips_ignored = matches!(self.sweep(Swept::Stages), Some(Among::Folder(walk)) if walk.skips_ignored_files);
            return finds(Inquiry::UnsavedFile)
                && !(skips_ignored && finds(Inquiry::Ignored) && !finds(Inquiry::Tracked));
        }
        let mut endings = FORMATTERS
            .iter()
            .filter(|(program, _)| self.part.command_names().any(|name| name == *program));
        !deeds::rewrites(self.part)
            || endings.next().map_or(!file.contains("lock"), |(_, ending)| file.ends_with(ending))
    }
}
