//! The words of git: revisions, pathspecs, branches, remotes and settings.

use super::Run;
use super::patterns::has_extension;
use super::table::List;
use crate::head::Head;
use crate::word::{ANY, HOME, Origin, REVISION, START, Source, TOP, WILDCARDS, Word};
use crate::{Access, Effect, Lacking, Obstacle, Target, paths};

/// Where a word stands among git's operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// It is a revision.
    BeforeDashes,
    /// With no `--` in the command, it is a revision or a path.
    Either,
}

/// Whether `word` is one revision with a usual name. Git itself decides by looking at the disk.
pub fn is_named_revision(word: &Word) -> bool {
    let text = word.text.as_str();
    let name =
        text.split(['~', '^']).next().and_then(|name| name.split("@{").next()).unwrap_or_default();
    let is_id = name.len() >= 6 && name.bytes().all(|b| b.is_ascii_hexdigit());
    let is_version = name.contains('.')
        && name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let is_named = name.is_empty() && text.starts_with('@')
        || name == REVISION.to_string()
        || List::Revisions.holds(name);
    let is_like_path = word.glob
        || has_extension(name)
        || text.ends_with('/')
        || text.contains("..")
        || text.contains([ANY, ':', '*', '?', '[', ' ']);
    (is_id || is_version || is_named) && !is_like_path
}

fn is_revision(word: &Word) -> bool {
    let text = word.text.as_str();
    let is_like_path = word.glob
        || word.origin != Origin::Line
        || text.starts_with(['/', '~', '\\', HOME, START, TOP])
        || text.contains(':')
        || text
            .split(['/', '\\'])
            .any(|step| step == ".." || (step.starts_with('.') && !step.starts_with("..")));
    !is_like_path
        && (is_named_revision(word)
            || text.contains(['~', '^', REVISION])
            || text.contains("..")
            || text.contains("@{"))
}

pub fn target(word: &Word) -> Target {
    match word.exact() {
        Some(name) if name != "-" && !name.contains(['*', '~', '^']) && !name.contains("@{") => {
            Target::Named(name.trim_start_matches("refs/").trim_start_matches("heads/").into())
        }
        _ => Target::Unknown,
    }
}

impl Run<'_> {
    pub(super) fn revision(&mut self, word: &Word, place: Place) {
        let text = word.text.as_str();
        if text.contains(ANY) {
            return self.report.opaque(Obstacle::ComputedRevision);
        }
        let is_pathspec = paths::has_drive(text) && text[2..].starts_with(['/', '\\'])
            || text.starts_with(":!")
            || text.starts_with(":(")
            || text.starts_with(":^");
        // A date in `@{…}` may hold a colon.
        let after_date = text
            .split_once("@{")
            .and_then(|(start, rest)| rest.split_once('}').filter(|_| !start.contains(':')));
        match after_date.map_or(text, |(_, rest)| rest).split_once(':') {
            Some((_, path)) if !is_pathspec => {
                let path = ["0:", "1:", "2:", "3:"]
                    .iter()
                    .find_map(|stage| path.strip_prefix(stage))
                    .unwrap_or(path);
                self.committed_file(&word.with_text(path));
                // As in `-L :function:file`.
                if let Some((_, last)) = path.rsplit_once(':') {
                    self.report.path(&word.with_text(last), Access::Read);
                }
            }
            _ if place == Place::Either && !is_revision(word) => {
                self.pathspec(word);
                // If it is a branch after all, it narrows no listing.
                if !has_extension(text) && !text.contains(WILDCARDS) {
                    self.searched.push(Word::literal("."));
                }
            }
            _ => {}
        }
    }

    /// The path in `REVISION:path` starts at the top, unless it starts with a dot step.
    fn committed_file(&mut self, path: &Word) {
        let is_relative = path.text.starts_with("./") || path.text.starts_with("../");
        if is_relative || self.context.top.starts_with(TOP) || path.text.is_empty() {
            return self.report.path(path, Access::Read);
        }
        self.below_top(path).iter().for_each(|path| self.report.path(path, Access::Read));
    }

    /// Another folder than the first may be the top of a repository of its own.
    fn below_top(&self, path: &Word) -> Vec<Word> {
        let mut paths = vec![path.with_text(format!(
            "{}/{}",
            self.context.top.trim_end_matches('/'),
            path.text
        ))];
        if self.report.folders != [""] {
            paths.push(path.with_text(format!("./{}", path.text)));
        }
        paths
    }

    pub(super) fn pathspec(&mut self, word: &Word) {
        let text = word.text.as_str();
        if [":!", ":^", ":(exclude)"].iter().any(|magic| text.starts_with(magic)) {
            return;
        }
        let access = if self.report.has(Effect::Delete) { Access::WriteTree } else { Access::Read };
        if let Some(path) = text.strip_prefix(":/") {
            self.below_top(&word.with_text(path)).iter().for_each(|path| self.pathspec(path));
        } else if text.starts_with(':') {
            self.report.opaque(Obstacle::PathspecMagic);
        } else if word.origin == Origin::Listing(Source::Selection) {
            // Git does no more with these files than it would with their whole folder.
            self.report.path(&word.first_level(), access);
            self.searched.push(word.clone());
        } else if text.starts_with(['*', '?']) {
            self.name_pattern(word, access);
            self.searched.push(Word { glob: true, ..word.clone() });
        } else {
            self.search(
                &Word { glob: word.glob || text.contains(['*', '?', '[']), ..word.clone() },
                access,
            );
        }
    }

    pub(super) fn current_branch(&self) -> Target {
        self.head.branch_in(&self.report.folders)
    }

    pub(super) fn write_branch(&mut self, word: &Word) {
        let branch =
            if word.is("HEAD") || word.is("@") { self.current_branch() } else { target(word) };
        self.report.command.branches.push(branch);
    }

    pub(super) fn remote(&mut self, word: &Word) {
        if word.text.contains(':') {
            self.report.command.urls.push(word.shown());
        }
        let is_name =
            |name: &str| !name.contains([':', '/', '\\']) && !name.starts_with(['.', '~']);
        if self.report.has(Effect::Network) && !word.exact().is_some_and(is_name) {
            self.report.effect(Effect::Network);
        }
        self.report
            .command
            .remotes
            .push(word.exact().map_or(Target::Unknown, |name| Target::Named(name.into())));
    }

    pub(super) fn git_setting(&mut self, word: &Word) {
        let setting = word.text.to_ascii_lowercase();
        if word.splits || !List::GitSettings.holds(&setting) {
            self.report.effect(Effect::RunsCode);
            self.report.unknown(Lacking::GitSetting, setting.split('=').next().unwrap_or_default());
            // It may redirect a push or a commit.
            self.report.command.branches.push(Target::Unknown);
            self.head = Head::Redirected;
        }
    }
}
