//! Commands that do more only if some file exists: `git checkout topic` discards changes if `topic`
//! is a file, and `*.py` is a flag if a name starts with a dash.

use toolgate_shell::{Access, Command, Effect, Expansion, PathUse};

use super::bases::{Bases, Folder, escape_glob};
use crate::disk::{Inquiry, Sight};
use crate::matching::Glob;

/// Each is compared with every command of the line.
const MOST_HINGES: usize = 64;

/// The globs on which the commands hinge, and which will match nothing when their turn comes.
pub fn unmatched(
    commands: &[Command],
    folder: &Folder,
    bases: &Bases,
    sight: Sight<'_>,
) -> Vec<String> {
    let hinges = commands.iter().enumerate().flat_map(|(index, command)| {
        command.hinges_on.iter().map(move |glob| (index, command, glob))
    });
    let is_settled =
        folder.otherwise.is_none() && (1..=MOST_HINGES).contains(&hinges.clone().count());
    let Some(disk) = sight.disk.filter(|_| is_settled) else { return Vec::new() };
    let start = escape_glob(&folder.spelling);
    // A host that lacks the folder finds nothing in it, which says nothing.
    let sees_folder = sight.first(Inquiry::Glob, &start).is_some();
    let stays_unmatched = |&(index, command, glob): &(usize, &Command, &String)| {
        let name = Glob::any_case(glob.rsplit('/').next().unwrap_or_default());
        // A file that git or a tool brings has no changes that a checkout could discard.
        let earlier = commands.iter().take(if is_git(command) { 0 } else { index });
        let mut others = commands.iter().enumerate().filter(|(other, _)| *other != index);
        let on_windows = bases.on_windows(glob, command.dialect);
        disk.has_found_nothing(
            Inquiry::Glob,
            &bases.spell(&start, on_windows.as_ref().unwrap_or(glob)),
        ) && sees_folder
            && !earlier.clone().any(brings_unnamed_files)
            && !others.any(|(_, other)| may_create(other, &name))
    };
    let (sure, unsure): (Vec<_>, Vec<_>) = hinges.partition(stays_unmatched);
    let sure = sure.into_iter().map(|(.., glob)| glob);
    sure.filter(|glob| unsure.iter().all(|(.., other)| other != glob)).cloned().collect()
}

fn is_git(command: &Command) -> bool {
    command.names.iter().any(|name| name == "git")
}

fn brings_unnamed_files(command: &Command) -> bool {
    command.effects.iter().any(|effect| match effect {
        Effect::Opaque => command.hinges_on.is_empty(),
        Effect::Unknown | Effect::RunsCode | Effect::Install | Effect::LocalGit => true,
        _ => is_git(command),
    })
}

fn may_create(command: &Command, name: &Glob) -> bool {
    let may_be_it = |used: &PathUse| match used.access {
        Access::WriteTree => {
            !command.effects.contains(&Effect::Delete) || command.effects.contains(&Effect::Write)
        }
        Access::Write => {
            used.expansion != Expansion::None || used.path.split('/').any(|step| name.matches(step))
        }
        _ => false,
    };
    command.paths.iter().any(may_be_it)
}
