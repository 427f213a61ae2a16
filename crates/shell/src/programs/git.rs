//! The git subcommands whose meaning turns on their operands.

use super::options::{Arguments, Given};
use super::revisions::{Place, is_named_revision, target};
use super::table::List;
use super::{Run, git_sweeps};
use crate::head::Head;
use crate::word::{HOME, Word, among, is_reserved};
use crate::{Access, Among, Doubt, Effect, Lacking, Rewrite, Target};

/// For every git command, before its words are applied.
pub fn before(run: &mut Run, arguments: &Arguments) {
    // A flag that is not known may do the same as these.
    let redirects = |given: &Given| {
        !given.flag.is_listed()
            || among("--git-dir --work-tree --namespace --config-env", given.flag.name)
    };
    if arguments.flags.iter().any(|given| given.is_global && redirects(given)) {
        run.head = Head::Redirected;
    }
}

/// For every git command, after its handler.
pub fn after(run: &mut Run) {
    // An alias or an unknown subcommand may be a checkout.
    if matches!(
        &run.report.command.doubt,
        Some(Doubt::Unknown(Lacking::Operand | Lacking::Subcommand, _))
    ) {
        run.switched_to = Some(Target::Unknown);
        run.switches_first = true;
    }
    // The core looks the repository up in the folder that is entered, so no other may be.
    if !run.report.command.effects.is_empty() {
        let others = std::mem::take(&mut run.report.command.paths);
        run.report.here(Access::Enter);
        run.report
            .command
            .paths
            .extend(others.into_iter().filter(|used| used.access != Access::Enter));
    }
}

pub fn write_current(run: &mut Run, _: &Arguments) {
    run.report.command.branches.push(run.current_branch());
}

pub fn commit(run: &mut Run, arguments: &Arguments) {
    write_current(run, arguments);
    git_sweeps::stage_changes(run, arguments);
    if arguments.has("--amend") && !arguments.has("-n --no-verify") {
        run.report.command.rewrite = Some(Rewrite::Amend);
    }
}

/// `git merge`, `git cherry-pick` and `git revert`.
pub fn merge(run: &mut Run, arguments: &Arguments) {
    write_current(run, arguments);
    for revision in arguments.operands.iter().map(Word::shown) {
        let changes = match arguments.entry.key {
            "git merge" => vec![revision, "^HEAD".into()],
            _ if revision.contains("..") => vec![revision],
            _ => vec![revision, "--max-count=1".into()],
        };
        git_sweeps::swap(run, Among::Log(changes));
    }
}

pub fn rebase(run: &mut Run, arguments: &Arguments) {
    let upstream = arguments.operands.first();
    if !arguments.has("--root --abort --skip --quit --no-verify") {
        run.report.command.rewrite = Some(Rewrite::Rebase(upstream.map(Word::shown)));
    }
    if let Some(base) = arguments.values("--onto").chain(upstream).next() {
        git_sweeps::swap(run, Among::Log(vec![base.shown(), "^HEAD".into()]));
    }
    match arguments.operands.get(usize::from(!arguments.has("--root"))) {
        Some(branch) => {
            run.write_branch(branch);
            run.switched_to = Some(target(branch));
            run.switches_first = true;
        }
        None => write_current(run, arguments),
    }
}

/// Reports the remote, and returns the refspecs.
fn remote_and_refspecs<'a>(run: &mut Run, arguments: &'a Arguments) -> &'a [Word] {
    match arguments.operands.split_first() {
        Some((remote, refspecs)) => {
            run.remote(remote);
            if arguments.has("--multiple") {
                refspecs.iter().for_each(|remote| run.remote(remote));
            }
            refspecs
        }
        None => {
            run.report.command.remotes.push(Target::Unknown);
            &[]
        }
    }
}

pub fn push(run: &mut Run, arguments: &Arguments) {
    let refspecs = remote_and_refspecs(run, arguments);
    if refspecs.is_empty() || arguments.has("--all --branches --mirror --prune") {
        run.report.command.branches.push(Target::Unknown);
    }
    for refspec in refspecs {
        if refspec.text.starts_with('+') {
            run.report.named_effect(Effect::Force, "git_force_push");
        }
        let text = refspec.text.trim_start_matches('+');
        let (source, destination) = text.rsplit_once(':').unwrap_or((text, text));
        // A command that fails prints nothing, which leaves no source.
        if source.chars().all(is_reserved) && text.contains(':') && !destination.is_empty()
            || arguments.has("-d --delete")
        {
            run.report.named_effect(Effect::Delete, "git_branch_delete");
        }
        let destination = if destination.is_empty() { "*" } else { destination };
        run.write_branch(&refspec.with_text(destination));
    }
}

pub fn fetch(run: &mut Run, arguments: &Arguments) {
    for refspec in remote_and_refspecs(run, arguments) {
        if refspec.text.starts_with('+') {
            run.report.effect(Effect::Force);
        }
        // The local branches that the remote lacks would be pruned.
        if refspec.text.contains(':') && arguments.has("-p --prune") {
            run.report.effect(Effect::Delete);
        }
        match refspec.text.split_once(':') {
            Some((_, local)) if !local.is_empty() => run.write_branch(&refspec.with_text(local)),
            _ if refspec.exact().is_none() => run.report.command.branches.push(Target::Unknown),
            _ => {}
        }
    }
    if run.report.has(Effect::Commit) {
        write_current(run, arguments);
    }
}

/// `git checkout` and `git switch`.
pub fn checkout(run: &mut Run, arguments: &Arguments) {
    let operands = &arguments.operands[..];
    let (revisions, paths) = operands.split_at(arguments.dashes.unwrap_or(operands.len().min(1)));
    let takes_paths = arguments.entry.key == "git checkout";
    if let Some(revision) = revisions.first().filter(|_| paths.is_empty()) {
        git_sweeps::swap(run, Among::Diff(vec!["HEAD".into(), revision.shown()]));
    }
    if let Some(name) = arguments.values("-b -B -c -C --create --force-create --orphan").last() {
        run.report.name("git_branch_create");
        run.write_branch(name);
        run.switched_to = Some(target(name));
    } else if takes_paths && !paths.is_empty() {
        run.report.named_effect(Effect::Delete, "git_restore");
        paths.iter().for_each(|path| run.pathspec(path));
        if arguments.dashes.is_none() {
            revisions.iter().for_each(|first| run.revision(first, Place::Either));
        }
    } else if let Some(name) = operands.first() {
        // With a file of this name, checkout would discard its changes instead.
        let is_branch = name.is("-") || is_named_revision(name);
        let may_be_path = takes_paths && !is_branch && arguments.dashes.is_none();
        if may_be_path && !arguments.has("--detach") && may_name_file(run, name) {
            run.report.effect(Effect::Delete);
            run.pathspec(name);
        }
        let is_local =
            !arguments.has("-t --track -d --detach") && !name.is("HEAD") && !name.is("@");
        run.switched_to = Some(if is_local { target(name) } else { Target::Unknown });
    }
}

/// Git would match a wildcard or magic against its index, of which the disk tells nothing.
fn may_name_file(run: &mut Run, name: &Word) -> bool {
    let is_plain = |text: &&str| text.chars().all(|c| c.is_alphanumeric() || "-_./+#".contains(c));
    let name = name.exact().filter(is_plain).filter(|_| run.head != Head::Redirected);
    name.is_none_or(|name| run.report.may_find(name))
}

const LISTING_FLAGS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";

pub fn branch(run: &mut Run, arguments: &Arguments) {
    let names = &arguments.operands[..];
    if arguments.has("-d -D --delete") {
        names.iter().for_each(|name| run.write_branch(name));
        let is_forced = arguments.has("-D -f --force");
        run.report.command.rewrite =
            Some(if is_forced { Rewrite::Delete } else { Rewrite::DeleteMerged });
    } else if arguments.has("-m -M --move -c -C --copy") {
        names.iter().for_each(|name| run.write_branch(name));
        if names.len() < 2 {
            write_current(run, arguments);
        }
        if arguments.has("-m -M --move") {
            run.switched_to = Some(if let [new] = names { target(new) } else { Target::Unknown });
        }
    } else if arguments.has("-u --set-upstream-to --unset-upstream") {
        run.write_branch(names.first().unwrap_or(&Word::literal("HEAD")));
    } else if let Some(name) = names.first().filter(|_| !arguments.has(LISTING_FLAGS)) {
        run.report.named_effect(Effect::LocalGit, "git_branch_create");
        run.write_branch(name);
    }
}

pub fn tag(run: &mut Run, arguments: &Arguments) {
    if !arguments.operands.is_empty() && !arguments.has(LISTING_FLAGS) && !arguments.has("-n") {
        run.report.effect(Effect::LocalGit);
    }
}

pub fn config(run: &mut Run, arguments: &Arguments) {
    let operands = &arguments.operands[..];
    let lists = arguments.entry.key == "git config list" || arguments.has("-l --list");
    let reads = lists
        || arguments.entry.key == "git config get"
        || arguments.has("--get --get-all --get-regexp");
    let is_one_key = matches!(operands, [key] if key.exact().is_some_and(|key| key.contains('.')));
    let writes = run.report.has(Effect::RunsCode) || !(reads || is_one_key);
    let access = if writes { Access::Write } else { Access::Read };
    if arguments.has("--global") {
        run.report.path(&Word::literal(format!("{HOME}/.gitconfig")), access);
    } else if arguments.has("--system") {
        run.report.path(&Word::literal("/etc/gitconfig"), access);
    } else if writes {
        run.report.path(&Word::literal(".git/config"), access);
    }
    if writes {
        run.report.effect(Effect::RunsCode);
    } else if lists || operands.iter().any(|key| may_be_secret(key, arguments)) {
        run.report.effect(Effect::Secrets);
    } else if operands.iter().any(|key| key.text.to_ascii_lowercase().ends_with("url")) {
        git_sweeps::remote_urls(run, arguments);
    }
}

fn may_be_secret(key: &Word, arguments: &Arguments) -> bool {
    let Some(key) = key.exact().map(str::to_ascii_lowercase) else { return true };
    // Without its anchor, `user` also matches a URL in a setting's name.
    let section = key.split(['.', '\\']).next().unwrap_or_default();
    List::SecretGitSettings.holds(&key)
        || (arguments.has("--get-regexp")
            && (key.contains('|') || !among("alias ^alias ^user ^branch ^core", section)))
}

pub fn write_unknown(run: &mut Run, _: &Arguments) {
    run.report.command.branches.push(Target::Unknown);
}

/// Unstaging files moves no branch.
pub fn reset(run: &mut Run, arguments: &Arguments) {
    listed(run, arguments);
    if let [revision] = &arguments.operands[..]
        && !revision.is("HEAD")
        && arguments.dashes != Some(0)
    {
        write_current(run, arguments);
    }
}

/// Without `push`, a first operand is a subcommand that the tables lack.
pub fn stash(run: &mut Run, arguments: &Arguments) {
    git_sweeps::swap(run, Among::Diff(Vec::new()));
    if let Some(first) = arguments.operands.first()
        && arguments.entry.key == "git stash"
        && arguments.dashes != Some(0)
    {
        run.report.unknown(Lacking::Subcommand, &first.text);
    }
}

/// For subcommands that use only the names of the files that they are given.
pub fn listed(run: &mut Run, _: &Arguments) {
    for used in run.report.command.paths.iter_mut().filter(|used| used.access == Access::Read) {
        used.access = Access::List;
    }
}

pub fn switch_unknown(run: &mut Run, _: &Arguments) {
    run.switched_to = Some(Target::Unknown);
}
