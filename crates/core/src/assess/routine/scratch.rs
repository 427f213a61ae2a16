//! Scratch files in the temporary folder, which the agent shares with every other program.

use toolgate_shell::Effect;

use super::{Routine, Touch, is_move};
use crate::disk::Inquiry;
use crate::facts::{Part, PathFact, WINDOWS_TEMPORARY};
use crate::matching::{before_wildcard, has_wildcard};
use crate::place::Place;

/// On macOS the first is a link to the second.
const USUAL_FOLDERS: [&str; 2] = ["/tmp", "/private/tmp"];

/// How the entries start in which other programs keep their sockets, tickets and state.
const OTHERS_STARTS: &[&str] = &[
    ".",
    "com.",
    "dbus-",
    "gpg-",
    "hsperfdata_",
    "keyring-",
    "krb5",
    "launch-",
    "org.",
    "pulse-",
    "runtime-",
    "snap",
    "ssh-",
    "systemd-",
    "tkt",
    "tmux-",
    "vscode-",
    "x509up_",
];
const OTHERS_ENDINGS: &[&str] = &[".lock", ".pid", ".sock", ".socket"];

pub fn admits(routine: &Routine<'_>, part: &Part<'_>, path: &PathFact<'_>) -> bool {
    let touch = Touch::of(part, path);
    // What lies there may be anyone's, so it is not built or committed as the project's code is.
    let is_unasked_run = touch == Touch::Run && part.is_understood;
    let is_moved_in = is_move(part) && touch >= Touch::Change && takes_work_away(routine, part);
    !is_unasked_run
        && !is_moved_in
        && holds(routine, path, touch)
        && !is_copy_of_project(routine, part)
}

/// Scratch can be deleted unasked, so moving other files into it would be a way to delete them.
fn takes_work_away(routine: &Routine<'_>, part: &Part<'_>) -> bool {
    // The analysis reports the target first.
    let is_into_project = part.paths.first().is_some_and(|target| {
        target.place.as_ref().is_ok_and(|place| place.is_within(&routine.facts.bases.root))
            && part.words().last().is_some_and(|last| target.is_written_as(last))
    });
    let mut moved = part.paths.iter().filter(|path| path.is_written());
    !is_into_project && moved.any(|path| !holds(routine, path, Touch::ChangeTree))
}

/// The whole project holds its secrets, and other users can read the temporary folder.
fn is_copy_of_project(routine: &Routine<'_>, part: &Part<'_>) -> bool {
    let is_root = |path: &PathFact<'_>| path.place.as_ref() == Ok(&routine.facts.bases.root);
    part.has_effect(Effect::Write)
        && !part.has_effect(Effect::Build)
        && part.touched_paths().any(is_root)
}

/// Whether a place lies in a temporary folder, and not among another program's files.
pub fn is_temporary(routine: &Routine<'_>, place: &Place) -> bool {
    let is_free = |inside: &str| !inside.is_empty() && !is_another_programs(inside);
    folders_for(routine, place).into_iter().any(|folder| place.below(&folder).is_some_and(is_free))
}

/// The temporary folders that may hold the place.
fn folders_for(routine: &Routine<'_>, place: &Place) -> Vec<Place> {
    let stated = routine.request.workspace.temporary_folder;
    let bases = &routine.facts.bases;
    let in_home = bases.windows_home(place).map(|home| format!("{home}/{WINDOWS_TEMPORARY}"));
    let of_windows = in_home.iter().chain(&bases.windows_temporary).map(String::as_str);
    let written =
        USUAL_FOLDERS.into_iter().chain(stated).chain(macos_folder_of(place)).chain(of_windows);
    let folders = written.flat_map(|text| routine.names_of(text));
    folders.filter(|folder| !is_home_or_above(routine, folder)).collect()
}

fn holds(routine: &Routine<'_>, path: &PathFact<'_>, touch: Touch) -> bool {
    let Ok(place) = &path.place else { return false };
    folders_for(routine, place).into_iter().any(|folder| match place.below(&folder) {
        None => false,
        Some("") => touch == Touch::Look,
        Some(inside) => {
            let entry = inside.split('/').next().unwrap_or_default();
            let is_sweep = path.is_glob
                && has_wildcard(entry)
                && (touch > Touch::Read
                    || (touch == Touch::Read && before_wildcard(entry).is_empty()));
            // Claude Code keeps every conversation's files in `claude-UID/PROJECT/SESSION`. Windows has no UID.
            let wipes_conversations = touch == Touch::ChangeTree
                && (entry == "claude" || entry.starts_with("claude-"))
                && inside.split('/').count() <= 3;
            !is_sweep
                && !wipes_conversations
                && !is_another_programs(inside)
                && folder.join(entry, None).is_ok_and(|entry| {
                    !holds_known_work(routine, &entry)
                        && routine.sight.look(Inquiry::Foreign, entry.as_str()).is_empty()
                })
                && !routine.touches_gate(place)
                && !is_repository(routine, place, touch)
        }
    })
}

/// The temporary folder that macOS gives a user, `/var/folders/…/…/T`, if the place lies in one.
fn macos_folder_of(place: &Place) -> Option<&str> {
    let whole = place.as_str();
    let inside = whole.strip_prefix("/private").unwrap_or(whole).strip_prefix("/var/folders/")?;
    let mut names = inside.splitn(4, '/').skip(2);
    let (name, rest) = (names.next()?, names.next().map_or(0, |rest| rest.len() + 1));
    whole.get(..whole.len() - rest).filter(|_| name == "T")
}

/// A temporary folder that is set to such a place would make everything scratch.
fn is_home_or_above(routine: &Routine<'_>, folder: &Place) -> bool {
    let is_usual = USUAL_FOLDERS.contains(&folder.as_str());
    let bases = &routine.facts.bases;
    bases.home.as_ref() == Some(folder)
        || folder.is_within(&bases.root)
        || (!is_usual && bases.is_no_project(folder))
}

fn is_another_programs(inside: &str) -> bool {
    let inside = inside.to_ascii_lowercase();
    OTHERS_STARTS.iter().any(|start| inside.starts_with(start))
        || OTHERS_ENDINGS.iter().any(|ending| inside.ends_with(ending))
}

/// Whether an entry of the temporary folder leads to the project, the home folder or their like.
fn holds_known_work(routine: &Routine<'_>, entry: &Place) -> bool {
    let (bases, workspace) = (&routine.facts.bases, &routine.request.workspace);
    let further = workspace.checkouts.iter().chain(&workspace.added_folders).flatten().copied();
    let own: Vec<_> = bases.home.iter().chain([&bases.root]).map(Place::to_string).collect();
    let folders = own.iter().map(String::as_str).chain(further).chain(workspace.agent_folder);
    let entry = entry.folded();
    // `/tmp/a` and `/private/tmp/a` may be one folder.
    let plain = |place: &Place| place.as_str().trim_start_matches("/private").to_owned() + "/";
    folders
        .flat_map(|text| routine.names_of(text))
        .any(|folder| plain(&folder.folded()).starts_with(&plain(&entry)))
}

/// A repository there is somebody's project.
fn is_repository(routine: &Routine<'_>, place: &Place, touch: Touch) -> bool {
    let finds = |kind, path: &str| !routine.sight.look(kind, path).is_empty();
    finds(Inquiry::Repository, place.as_str())
        || (touch == Touch::ChangeTree && finds(Inquiry::InnerRepository, place.as_str()))
}
