//! The git subcommands whose meaning turns on their operands.

use super::Call;
use super::options::Arguments;
use super::revisions::{is_named_revision, target};
use super::table::{self, Spec};
use crate::word::{HOME, Word, among};
use crate::{Access, Effect, Target};

pub fn write_current(call: &mut Call, _: &Arguments) {
    call.report.command.branches.push(call.branch.clone());
}

pub fn rebase(call: &mut Call, arguments: &Arguments) {
    match arguments.operands.get(usize::from(!arguments.has("--root"))) {
        Some(branch) => {
            call.write_branch(branch);
            call.switched_to = Some(target(branch));
        }
        None => write_current(call, arguments),
    }
}

/// Reports the remote, and returns the refspecs.
fn remote_and_refspecs<'a>(call: &mut Call, arguments: &'a Arguments) -> &'a [Word] {
    match arguments.operands.split_first() {
        Some((remote, refspecs)) => {
            call.remote(remote);
            if arguments.has("--multiple") {
                refspecs.iter().for_each(|remote| call.remote(remote));
            }
            refspecs
        }
        None => {
            call.report.command.remotes.push(Target::Unknown);
            &[]
        }
    }
}

pub fn push(call: &mut Call, arguments: &Arguments) {
    let refspecs = remote_and_refspecs(call, arguments);
    if refspecs.is_empty() || arguments.has("--all --branches --mirror --prune") {
        call.report.command.branches.push(Target::Unknown);
    }
    for refspec in refspecs {
        if refspec.text.starts_with('+') {
            call.take_effects(Spec("Force +git_force_push"));
        }
        let text = refspec.text.trim_start_matches('+');
        let (source, destination) = text.rsplit_once(':').unwrap_or((text, text));
        if source.is_empty() && !destination.is_empty() || arguments.has("-d --delete") {
            call.take_effects(Spec("Delete +git_branch_delete"));
        }
        let destination = if destination.is_empty() { "*" } else { destination };
        call.write_branch(&refspec.with_text(destination));
    }
}

pub fn fetch(call: &mut Call, arguments: &Arguments) {
    for refspec in remote_and_refspecs(call, arguments) {
        if refspec.text.starts_with('+') {
            call.report.effect(Effect::Force);
        }
        match refspec.text.split_once(':') {
            Some((_, local)) if !local.is_empty() => call.write_branch(&refspec.with_text(local)),
            _ if refspec.exact().is_none() => call.report.command.branches.push(Target::Unknown),
            _ => {}
        }
    }
    if call.report.has(Effect::Commit) {
        write_current(call, arguments);
    }
}

/// `git checkout` and `git switch`.
pub fn checkout(call: &mut Call, arguments: &Arguments) {
    let operands = &arguments.operands[..];
    let (revisions, paths) = operands.split_at(arguments.dashes.unwrap_or(operands.len().min(1)));
    let takes_paths = arguments.entry.key == "git checkout";
    if let Some(name) = arguments.values("-b -B -c -C --create --force-create --orphan").last() {
        call.report.name("git_branch_create");
        call.write_branch(name);
        call.switched_to = Some(target(name));
    } else if takes_paths && !paths.is_empty() {
        call.take_effects(Spec("Delete +git_restore"));
        paths.iter().for_each(|path| call.pathspec(path));
        if arguments.dashes.is_none() {
            revisions.iter().for_each(|first| call.revision(first, true));
        }
    } else if let Some(name) = operands.first() {
        // With a file of this name, checkout would discard its changes instead.
        let is_branch = name.is("-") || is_named_revision(name);
        if takes_paths && !is_branch && arguments.dashes.is_none() && !arguments.has("--detach") {
            call.report.effect(Effect::Delete);
            call.pathspec(name);
        }
        let is_local =
            !arguments.has("-t --track -d --detach") && !name.is("HEAD") && !name.is("@");
        call.switched_to = Some(if is_local { target(name) } else { Target::Unknown });
    }
}

const LISTING_FLAGS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";

pub fn branch(call: &mut Call, arguments: &Arguments) {
    let names = &arguments.operands[..];
    if arguments.has("-d -D --delete") {
        names.iter().for_each(|name| call.write_branch(name));
    } else if arguments.has("-m -M --move -c -C --copy") {
        names.iter().for_each(|name| call.write_branch(name));
        if names.len() < 2 {
            write_current(call, arguments);
        }
        if arguments.has("-m -M --move") {
            call.switched_to = Some(if let [new] = names { target(new) } else { Target::Unknown });
        }
    } else if arguments.has("-u --set-upstream-to --unset-upstream") {
        call.write_branch(names.first().unwrap_or(&Word::literal("HEAD")));
    } else if let Some(name) = names.first().filter(|_| !arguments.has(LISTING_FLAGS)) {
        call.take_effects(Spec("LocalGit +git_branch_create"));
        call.write_branch(name);
    }
}

pub fn tag(call: &mut Call, arguments: &Arguments) {
    if !arguments.operands.is_empty() && !arguments.has(LISTING_FLAGS) && !arguments.has("-n") {
        call.report.effect(Effect::LocalGit);
    }
}

pub fn config(call: &mut Call, arguments: &Arguments) {
    let operands = &arguments.operands[..];
    let lists = arguments.entry.key == "git config list" || arguments.has("-l --list");
    let reads = lists
        || arguments.entry.key == "git config get"
        || arguments.has("--get --get-all --get-regexp");
    let is_one_key = matches!(operands, [key] if key.exact().is_some_and(|key| key.contains('.')));
    let writes = call.report.has(Effect::RunsCode) || !(reads || is_one_key);
    let access = if writes { Access::Write } else { Access::Read };
    if arguments.has("--global") {
        call.report.path(&Word::literal(format!("{HOME}/.gitconfig")), access);
    } else if arguments.has("--system") {
        call.report.path(&Word::literal("/etc/gitconfig"), access);
    } else if writes {
        call.report.path(&Word::literal(".git/config"), access);
    }
    if writes {
        call.report.effect(Effect::RunsCode);
    } else if lists || operands.iter().any(|key| may_be_secret(key, arguments.has("--get-regexp")))
    {
        call.report.effect(Effect::Secrets);
    }
}

fn may_be_secret(key: &Word, is_pattern: bool) -> bool {
    let Some(key) = key.exact().map(str::to_ascii_lowercase) else { return true };
    // Without its anchor, `user` also matches a URL in a setting's name.
    let section = key.split(['.', '\\']).next().unwrap_or_default();
    table::lists("%secret-git-settings", &key)
        || (is_pattern
            && (key.contains('|') || !among("alias ^alias ^user ^branch ^core", section)))
}

pub fn write_unknown(call: &mut Call, _: &Arguments) {
    call.report.command.branches.push(Target::Unknown);
}

/// Unstaging files moves no branch.
pub fn reset(call: &mut Call, arguments: &Arguments) {
    listed(call, arguments);
    if let [revision] = &arguments.operands[..]
        && !revision.is("HEAD")
        && arguments.dashes != Some(0)
    {
        write_current(call, arguments);
    }
}

/// Without `push`, a first operand is a subcommand that the tables lack.
pub fn stash(call: &mut Call, arguments: &Arguments) {
    if let Some(first) = arguments.operands.first()
        && arguments.entry.key == "git stash"
        && arguments.dashes != Some(0)
    {
        call.report.unknown("subcommand", &first.text);
    }
}

/// For subcommands that use only the names of the files that they are given.
pub fn listed(call: &mut Call, _: &Arguments) {
    for used in call.report.command.paths.iter_mut().filter(|used| used.access == Access::Read) {
        used.access = Access::List;
    }
}

pub fn switch_unknown(call: &mut Call, _: &Arguments) {
    call.switched_to = Some(Target::Unknown);
}
