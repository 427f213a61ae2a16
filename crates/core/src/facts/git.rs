//! The repository that a part works in, and the branches that it writes there.

use toolgate_shell::{Command, Effect, Target};

use super::bases::Folder;
use super::{Bases, Part, name_of};
use crate::disk::{Inquiry, Sight, Sought};

pub struct Repositories<'r> {
    pub bases: &'r Bases,
    pub sight: Sight<'r>,
    /// What the caller says is checked out where the call starts.
    pub current_branch: Option<&'r str>,
}

/// The branch that `+topic:refs/heads/main` writes.
fn written_branch(text: &str) -> Target {
    let name = text.trim().rsplit(':').next().unwrap_or_default().trim_start_matches('+');
    match name.strip_prefix("refs/heads/").unwrap_or(name) {
        "HEAD" | "@" => Target::Current,
        "" | "-" => Target::Unknown,
        name => Target::Named(name.into()),
    }
}

/// Whether a command is `git push` with no refspec, and no flag that chooses branches.
fn is_bare_push(command: &Command) -> bool {
    const FLAGS: [&str; 10] = [
        "-f",
        "-q",
        "-u",
        "-v",
        "--force",
        "--force-with-lease",
        "--no-verify",
        "--quiet",
        "--set-upstream",
        "--verbose",
    ];
    let [_, subcommand, arguments @ ..] = command.words.as_slice() else { return false };
    let mut others = arguments.iter().filter(|word| !FLAGS.contains(&word.as_str()));
    let is_plain =
        |effect: &Effect| matches!(effect, Effect::Network | Effect::Publish | Effect::Force);
    subcommand == "push"
        && !command.computed
        && command.effects.iter().all(is_plain)
        && others.next().is_none_or(|remote| !remote.starts_with('-'))
        && others.next().is_none()
}

/// Whether a part surely leaves the same branch checked out, with the same settings.
fn keeps_branch(part: &Part<'_>) -> bool {
    let stays = |name: &str| matches!(name, "git_add" | "git_commit" | "git_fetch" | "git_pull");
    let is_harmless = |effect: &Effect| {
        *effect == Effect::Build
            || (part.command_names().any(stays)
                && !matches!(effect, Effect::Unknown | Effect::Opaque | Effect::RunsCode))
    };
    part.effects().iter().all(is_harmless)
}

impl Repositories<'_> {
    /// Names the branch of a bare `git push`, where the disk can tell. `earlier` has run by then.
    pub fn name_pushed_branch(
        &self,
        part: &mut Part<'_>,
        command: &Command,
        folders: &[Folder],
        earlier: &[Part<'_>],
    ) {
        if let ([folder], [Target::Unknown]) = (folders, part.branches.as_slice())
            && is_bare_push(command)
            && earlier.iter().all(keeps_branch)
            && let Some(name) = self.sight.first(Inquiry::PushedBranch, &folder.spelling)
        {
            part.branches = vec![Target::Named(name.into())];
        } else if command.names.iter().any(|name| name == "git_push") {
            self.doubt_mapped_branches(part, command, folders);
        }
    }

    /// Git's settings may send a branch that a push names with no destination to one of another name.
    fn doubt_mapped_branches(&self, part: &mut Part<'_>, command: &Command, folders: &[Folder]) {
        let Some(disk) = self.sight.disk else { return };
        let is_mapped = |branch: &Target, folder: &Folder| {
            let Some(name) = name_of(branch)
                .or_else(|| self.branch_in(folder).filter(|_| *branch == Target::Current))
            else {
                return false;
            };
            let has_destination =
                command.words.iter().any(|word| word.contains(':') && word.ends_with(name));
            let sought = Sought { revisions: vec![name.into()], ..Sought::default() };
            !has_destination
                && self.sight.first(Inquiry::Repository, &folder.spelling).is_some()
                && disk
                    .seek(Inquiry::PushedBranch, &folder.spelling, sought)
                    .is_none_or(<[_]>::is_empty)
        };
        if part.branches.iter().any(|branch| folders.iter().any(|folder| is_mapped(branch, folder)))
        {
            part.branches.push(Target::Unknown);
        }
    }

    /// Names the branches of a part that works in any of `folders`.
    pub fn name_branches(&self, part: &mut Part<'_>, folders: &[Folder]) {
        let checked_out = || folders.iter().map(|folder| self.branch_in(folder));
        for branch in std::mem::take(&mut part.branches) {
            match if let Target::Named(name) = &branch { written_branch(name) } else { branch } {
                Target::Current => {
                    part.branches.extend(
                        checked_out().map(|name| name.map_or(Target::Current, written_branch)),
                    );
                }
                Target::Unknown => {
                    part.checked_out = checked_out().flatten().map(String::from).collect();
                    part.branches.push(Target::Unknown);
                }
                named => part.branches.push(named),
            }
        }
    }

    /// Another folder may be another repository, of which only the disk can tell.
    fn branch_in(&self, folder: &Folder) -> Option<&str> {
        let is_start = folder.place == self.bases.cwd.place || self.bases.is_root_from_call;
        let stated = self.current_branch.filter(|_| is_start);
        stated.or_else(|| self.sight.first(Inquiry::Branch, &folder.spelling))
    }

    pub fn name_repositories(&self, part: &mut Part<'_>, folders: &[Folder]) {
        let tops = folders
            .iter()
            .filter_map(|folder| self.sight.first(Inquiry::Repository, &folder.spelling));
        part.repositories = tops.filter_map(|top| self.bases.place_of(top).ok()).collect();
    }
}
