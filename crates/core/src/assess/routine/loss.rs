//! What a part would delete or replace that exists nowhere else.

use toolgate_shell::{Effect, Fate};

use super::{Routine, Touch, is_move, output};
use crate::disk::Inquiry;
use crate::facts::{Part, PathFact, escape_glob};
use crate::place::{Place, is_anchored};
use crate::policy::Group;

/// Each costs a lookup.
const MOST_PATHS: usize = 512;
/// All that these delete or discard lies at or below their paths.
const REMOVERS: [&str; 6] = ["rm", "rmdir", "unlink", "truncate", "git_rm", "git_restore"];

/// A file that would be lost, or a folder of such files.
pub struct Loss {
    pub place: Place,
    /// False where the disk cannot tell what is there.
    pub is_sure: bool,
}

impl Routine<'_> {
    /// Whether the part only removes what some group lets go.
    pub fn deletes_nothing_of_value(&self, part: &Part<'_>) -> bool {
        let Some(paths) = removed_by(part) else { return false };
        let is_worthless =
            |path: &PathFact<'_>| self.is_scratch(part, path) || self.is_agents_creation(path);
        let others: Vec<_> = paths.into_iter().filter(|path| !is_worthless(path)).collect();
        let is_saved = || {
            self.groups.has(Group::CommittedFiles)
                && output::sees_repository(self)
                // What the line moves there is not on the disk yet.
                && !self.facts.parts.iter().any(is_move)
                && self
                    .unsaved_among(&others, Inquiry::Unsaved)
                    .iter()
                    .all(|loss| self.may_go(loss))
        };
        others.is_empty()
            || (self.groups.has(Group::BuildOutput) && output::holds_all(self, &others))
            || is_saved()
    }

    /// What a deletion would lose, whichever groups are on. It is empty where there is no disk to ask.
    pub fn lost_by_deleting(&self, part: &Part<'_>) -> Vec<Loss> {
        let paths: Vec<_> = part.paths.iter().filter(|path| is_deleted(part, path)).collect();
        self.of_value(part, &paths, Inquiry::Unsaved)
    }

    /// What the part would write over. An agent can bring back a text that it knows.
    pub fn lost_by_replacing(&self, part: &Part<'_>) -> Vec<Loss> {
        let with_fate =
            |fate| part.paths.iter().filter(|path| path.fate == fate).collect::<Vec<_>>();
        let mut lost = self.of_value(part, &with_fate(Fate::Replaced), Inquiry::UnsavedFile);
        lost.extend(self.of_value(part, &with_fate(Fate::CopiedOver), Inquiry::Unsaved));
        // A build or a script writes over what it made before, of which git has nothing.
        let is_remade = |place: &Place| {
            (part.has_effect(Effect::Build) || part.caller.is_some())
                && self.sight.look(Inquiry::Tracked, place.as_str()).is_empty()
                && output::may_be_made(self, place)
        };
        lost.retain(|loss| {
            !self.is_listed(&self.request.workspace.known, &loss.place) && !is_remade(&loss.place)
        });
        lost
    }

    /// What the part moves to where it can be deleted unasked, or where another file will land too.
    pub fn lost_by_moving(&self, part: &Part<'_>) -> Vec<Loss> {
        let (sources, targets) = part
            .paths
            .iter()
            .filter(|path| path.is_written())
            .partition::<Vec<_>, _>(|path| path.fate == Fate::Moved);
        let is_crowded = |target: &PathFact<'_>, place: &Place| {
            let others = self.facts.parts.iter().filter(|other| !std::ptr::eq(*other, part));
            let mut landing =
                others.flat_map(|other| &other.paths).filter(|path| path.fate == Fate::Replaced);
            let takes_several = targets.first().is_some_and(|first| std::ptr::eq(*first, target))
                && target.fate == Fate::Replaced
                && sources.iter().any(|source| source.is_glob);
            (takes_several
                || landing.any(|path| path.place.as_ref().is_ok_and(|it| it.is_within(place))))
                && !self.is_folder(place)
        };
        let is_unsafe = |target: &&PathFact<'_>| {
            target.place.as_ref().is_ok_and(|place| {
                output::is_named_as_output(self, place) || is_crowded(target, place)
            })
        };
        if sources.is_empty() || !targets.iter().any(is_unsafe) {
            return Vec::new();
        }
        self.of_value(part, &sources, Inquiry::Unsaved)
    }

    fn is_folder(&self, place: &Place) -> bool {
        let mut making =
            self.facts.parts.iter().filter(|part| part.command_names().any(|name| name == "mkdir"));
        making.any(|part| part.paths.iter().any(|path| path.place.as_ref() == Ok(place)))
            || self.sight.first(Inquiry::Folder, place.as_str()).is_some()
    }

    fn of_value(&self, part: &Part<'_>, paths: &[&PathFact<'_>], inquiry: Inquiry) -> Vec<Loss> {
        // A path that leads nowhere certain has an objection of its own.
        let is_elsewhere = |path: &PathFact<'_>| {
            path.place.as_ref().ok().is_none_or(|place| self.belongs_to_agent(place, Touch::Change))
                || self.lies_in_scratch(part, path)
        };
        let paths: Vec<_> = paths.iter().copied().filter(|path| !is_elsewhere(path)).collect();
        let mut lost = if self.sight.disk.is_some() {
            self.unsaved_among(&paths, inquiry)
        } else {
            Vec::new()
        };
        lost.retain(|loss| {
            !(loss.is_sure
                && (self.is_created(&loss.place) || output::is_output(self, &loss.place)))
        });
        lost
    }

    fn may_go(&self, loss: &Loss) -> bool {
        loss.is_sure
            && ((self.groups.has(Group::OwnFiles) && self.is_created(&loss.place))
                || (self.groups.has(Group::BuildOutput) && output::is_output(self, &loss.place)))
    }

    /// A glob's matches are paths of their own, unless a script's glob was not looked up.
    fn unsaved_among(&self, paths: &[&PathFact<'_>], inquiry: Inquiry) -> Vec<Loss> {
        let bases = &self.facts.bases;
        // The disk does not show what the line takes out of the stash.
        let pops = |part: &Part<'_>| part.command_names().any(|name| name == "git_stash_pop");
        let is_current = !self.facts.parts.iter().any(pops);
        let mut lost = Vec::new();
        for (index, path) in paths.iter().filter(|path| !path.is_glob).enumerate() {
            let place = path.place.as_ref().unwrap_or(&bases.root);
            let is_asked = is_current && index < MOST_PATHS && path.place.is_ok();
            let found =
                if is_asked { self.sight.look(inquiry, place.as_str()) } else { vec![None] };
            lost.extend(found.into_iter().map(|file| {
                match file.and_then(|file| bases.place_of(file).ok()) {
                    Some(place) => Loss { place, is_sure: true },
                    None => Loss { place: place.clone(), is_sure: false },
                }
            }));
        }
        lost
    }

    fn is_listed(&self, list: &Option<Vec<&str>>, place: &Place) -> bool {
        let names_it =
            |text: &str| is_anchored(text) && self.facts.bases.place_of(text).as_ref() == Ok(place);
        self.request.finds(list, names_it).is_some()
    }

    fn is_created(&self, place: &Place) -> bool {
        self.is_listed(&self.request.workspace.created, place)
    }

    /// Other work may have been moved into a folder that the agent made, so all that it holds counts.
    fn is_agents_creation(&self, path: &PathFact<'_>) -> bool {
        let (bases, Ok(place)) = (&self.facts.bases, &path.place) else { return false };
        let holds_only_created = || {
            let inside = format!("{}/**/*", escape_glob(place.as_str()));
            self.sight.look(Inquiry::Search, &inside).into_iter().all(|found| {
                found
                    .and_then(|text| bases.place_of(text).ok())
                    .is_some_and(|one| self.is_created(&one))
            })
        };
        self.groups.has(Group::OwnFiles)
            && !path.is_glob
            && !self.facts.parts.iter().any(is_move)
            && self.is_created(place)
            && holds_only_created()
    }
}

fn is_deleted(part: &Part<'_>, path: &PathFact<'_>) -> bool {
    path.fate == Fate::Removed || (part.has_effect(Effect::Delete) && path.is_written())
}

/// The paths that hold all that the part deletes, if it names them.
fn removed_by<'p, 'a>(part: &'p Part<'a>) -> Option<Vec<&'p PathFact<'a>>> {
    let only_deletes =
        part.effects().iter().all(|effect| matches!(effect, Effect::Delete | Effect::LocalGit));
    // rimraf expands patterns itself, so with one its words do not name what it removes.
    let is_remover = |name: &str| {
        REMOVERS.contains(&name)
            || (name == "rimraf"
                && !part.words().iter().any(|word| word.contains(['*', '?', '[', '{', '('])))
    };
    let is_plain = part.words().is_empty() || part.command_names().any(is_remover);
    // Git matches a wildcard at any depth, and a script's `**` is not looked up.
    let is_git = part.command_names().any(|name| name == "git");
    let is_unseen = |path: &&PathFact<'_>| {
        path.is_glob && (is_git || (part.caller.is_some() && path.written.contains("**")))
    };
    let paths: Vec<_> = part.paths.iter().filter(|path| is_deleted(part, path)).collect();
    (only_deletes && is_plain && !paths.is_empty() && !paths.iter().any(is_unseen)).then_some(paths)
}
