//! The files that git shows, stages or swaps without being given their names.

use super::Run;
use super::options::Arguments;
use super::patterns::has_extension;
use super::revisions::is_named_revision;
use crate::word::{Origin, Word};
use crate::{Among, Deed, Sweep, Walk};

const PATCH_FLAGS: &str = "-p -u -c -L -U --patch --unified --cc --patch-with-stat --word-diff --color-words --check --remerge-diff --diff-merges --binary";
const SUMMARY_FLAGS: &str = "-s --no-patch --quiet --stat --shortstat --numstat --dirstat --summary --compact-summary --raw --name-only --name-status";

pub fn add(run: &mut Run, arguments: &Arguments) {
    let among = match arguments.has("-f --force") {
        _ if arguments.has("-n --dry-run") => return,
        _ if arguments.has("-u --update -p --patch") => Among::Diff(Vec::new()),
        true => Among::Folder(Walk::default()),
        false => Among::Folder(Walk::UNIGNORED),
    };
    within_pathspecs(run, arguments, Sweep::new(Deed::Stages, among));
}

/// For a commit, which stages the changes in its pathspecs, or with `-a` all of them.
pub fn stage_changes(run: &mut Run, arguments: &Arguments) {
    if arguments.has("-a --all") || !arguments.operands.is_empty() {
        within_pathspecs(run, arguments, Sweep::new(Deed::Stages, Among::Diff(Vec::new())));
    }
}

pub fn status(run: &mut Run, arguments: &Arguments) {
    if arguments.has("-v --verbose") {
        run.sweep_repository(Sweep::new(Deed::Shows, Among::Diff(Vec::new())));
    }
}

pub fn diff(run: &mut Run, arguments: &Arguments) {
    if !shows_lines(arguments, matches!(arguments.entry.key, "git diff" | "git range-diff")) {
        return;
    }
    let among = match arguments.entry.key {
        _ if arguments.has("--no-index") => {
            return run.sweep(
                &arguments.operands,
                &Sweep::new(Deed::Shows, Among::Folder(Walk::default())),
            );
        }
        "git diff-tree" | "git range-diff" => Among::Log(revisions(arguments).collect()),
        _ => Among::Diff(revisions(arguments).collect()),
    };
    within_pathspecs(run, arguments, Sweep::new(Deed::Shows, among));
    lookalike(run, arguments);
}

pub fn log(run: &mut Run, arguments: &Arguments) {
    let key = arguments.entry.key;
    if !shows_lines(arguments, key == "git show") {
        return;
    }
    let mut revisions: Vec<_> = revisions(arguments).collect();
    let count = arguments
        .count
        .iter()
        .chain(arguments.values("-n --max-count"))
        .last()
        .and_then(Word::exact);
    // With a filter, the commits that are shown may lie any way back.
    let is_filtered = !run.searched.is_empty() || arguments.has("-S -G -L --grep --author --committer --skip --until --before --merges --no-merges --first-parent --diff-filter");
    let each: Vec<Vec<_>> = match key {
        "git show"
            if revisions.is_empty()
                && arguments.operands.iter().any(|word| word.text.contains(':')) =>
        {
            Vec::new()
        }
        "git show" | "git stash show" => {
            revisions.extend(
                revisions
                    .is_empty()
                    .then(|| if key == "git show" { "HEAD" } else { "stash" }.into()),
            );
            revisions
                .into_iter()
                .map(
                    |one| {
                        if one.contains("..") {
                            vec![one]
                        } else {
                            vec![one, "--max-count=1".into()]
                        }
                    },
                )
                .collect()
        }
        _ => {
            let shows_others = key != "git log"
                || arguments.has(
                    "--all --branches --tags --remotes --glob --reflog -g --walk-reflogs --not",
                );
            revisions.extend(shows_others.then(|| "--all".into()));
            revisions
                .extend(count.filter(|_| !is_filtered).map(|count| format!("--max-count={count}")));
            vec![revisions]
        }
    };
    each.into_iter()
        .for_each(|one| within_pathspecs(run, arguments, Sweep::new(Deed::Shows, Among::Log(one))));
    lookalike(run, arguments);
}

/// `git remote`, and those of its subcommands that may print a URL.
pub fn remote_urls(run: &mut Run, arguments: &Arguments) {
    let shows_urls = matches!(
        arguments.entry.key,
        "git remote get-url" | "git remote show" | "git config" | "git config get"
    );
    if shows_urls || arguments.has("-v --verbose --get-url") {
        run.sweep_repository(Sweep::new(Deed::Shows, Among::RemoteUrls));
    }
}

/// jj takes each file that is not ignored into the change at hand.
pub fn jj_snapshot(run: &mut Run, _: &Arguments) {
    run.sweep_repository(Sweep::new(Deed::Stages, Among::Folder(Walk::UNIGNORED)));
}

/// Its revisions are not followed, so any commit may be shown.
pub fn jj_diff(run: &mut Run, arguments: &Arguments) {
    let by_default = ["diff", "show"].iter().any(|end| arguments.entry.key.ends_with(end));
    if arguments.has("-p --patch --git --color-words")
        || (by_default && !arguments.has("-s --summary --stat --types --name-only"))
    {
        jj_snapshot(run, arguments);
        run.sweep_repository(Sweep::new(Deed::Shows, Among::Log(vec!["--all".into()])));
    }
}

/// For a command that brings these changes into the work tree, or takes them out.
pub fn swap(run: &mut Run, changes: Among) {
    run.sweep_repository(Sweep::new(Deed::Swaps, changes));
}

fn shows_lines(arguments: &Arguments, by_default: bool) -> bool {
    arguments.has(PATCH_FLAGS) || (by_default && !arguments.has(SUMMARY_FLAGS))
}

/// The operands that may be revisions, unless they look like files.
fn revisions(arguments: &Arguments) -> impl Iterator<Item = String> {
    let is_command = |key| arguments.entry.key == key;
    let may_be_revision = move |word: &&Word| match word.text.split_once(':') {
        None => arguments.dashes.is_some() || !(is_computed(word) || is_like_file(word)),
        // `:/text` and `HEAD^{/text}` find a commit by its message, and a date may hold a colon.
        Some(("", rest)) => rest.len() > 1 && rest.starts_with('/') && !is_command("git diff"),
        Some((start, _)) if start.contains('{') && word.text.ends_with('}') => true,
        // `REVISION:path` names its file itself. Of a folder, `git show` prints only the names.
        Some((_, path)) => !has_extension(path) && !is_command("git show"),
    };
    let operands = arguments.operands.iter().take(arguments.dashes.unwrap_or(usize::MAX));
    operands.filter(may_be_revision).map(Word::shown)
}

/// Only the disk can tell a branch such as `fix/next.js` from a file. Git takes no revision after a file.
fn lookalike(run: &mut Run, arguments: &Arguments) {
    let operands = arguments.operands.iter().filter(|_| arguments.dashes.is_none());
    let first = operands.filter(|word| !word.text.contains(':')).find(|word| is_like_file(word));
    if let Some(word) = first.filter(|word| !is_computed(word)) {
        run.sweep_repository(Sweep::new(Deed::Shows, Among::Lookalike(word.shown())));
    }
}

fn is_computed(word: &Word) -> bool {
    word.glob || word.origin != Origin::Line
}

fn is_like_file(word: &Word) -> bool {
    has_extension(&word.text) && !word.text.contains("..") && !is_named_revision(word)
}

fn within_pathspecs(run: &mut Run, arguments: &Arguments, sweep: Sweep) {
    let is_from_top = |word: &Word| word.text.starts_with(":/");
    // An operand that may be a revision narrows nothing.
    let may_be_revision = sweep.deed == Deed::Shows
        && arguments.dashes.is_none()
        && run.searched.iter().any(|word| word.is("."));
    if run.searched.is_empty() || may_be_revision || arguments.operands.iter().any(is_from_top) {
        run.sweep_repository(sweep);
    } else {
        run.sweep_pathspecs(&sweep);
    }
}
