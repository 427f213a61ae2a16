//! The words of git: revisions, pathspecs, branches, remotes and settings.

use super::patterns::{has_extension, name_patterns};
use super::{Call, table};
use crate::word::{ANY, HOME, Origin, REVISION, START, TOP, Word};
use crate::{Access, Effect, Target, paths};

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
        || table::lists("%revisions", name);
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

impl Call<'_> {
    pub(super) fn revision(&mut self, word: &Word, may_be_path: bool) {
        let text = word.text.as_str();
        if text.contains(ANY) {
            return self.report.opaque("a computed revision may name a file");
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
                self.report.path(&word.with_text(path), Access::Read);
                // As in `-L :function:file`.
                if let Some((_, last)) = path.rsplit_once(':') {
                    self.report.path(&word.with_text(last), Access::Read);
                }
            }
            _ if may_be_path && !is_revision(word) => self.pathspec(word),
            _ => {}
        }
    }

    pub(super) fn pathspec(&mut self, word: &Word) {
        let text = word.text.as_str();
        if [":!", ":^", ":(exclude)"].iter().any(|magic| text.starts_with(magic)) {
            return;
        }
        let access = if self.report.has(Effect::Delete) { Access::WriteTree } else { Access::Read };
        if let Some(path) = text.strip_prefix(":/") {
            self.pathspec(&word.with_text(format!("{TOP}/{path}")));
        } else if text.starts_with(':') {
            self.report.opaque("a pathspec has magic that is not followed");
        } else if text.starts_with(['*', '?']) {
            name_patterns(word).iter().for_each(|pattern| self.search(pattern, access));
        } else {
            self.search(
                &Word { glob: word.glob || text.contains(['*', '?', '[']), ..word.clone() },
                access,
            );
        }
    }

    pub(super) fn write_branch(&mut self, word: &Word) {
        let branch =
            if word.is("HEAD") || word.is("@") { self.branch.clone() } else { target(word) };
        self.report.command.branches.push(branch);
    }

    pub(super) fn remote(&mut self, word: &Word) {
        if word.text.contains(':') {
            self.report.command.urls.push(word.shown());
        }
        self.report
            .command
            .remotes
            .push(word.exact().map_or(Target::Unknown, |name| Target::Named(name.into())));
    }

    pub(super) fn git_setting(&mut self, word: &Word) {
        let setting = word.text.to_ascii_lowercase();
        if word.splits || !table::lists("%git-settings", &setting) {
            self.report.effect(Effect::RunsCode);
            self.report.unknown("git setting", setting.split('=').next().unwrap_or_default());
            // It may redirect a push or a commit.
            self.report.command.branches.push(Target::Unknown);
        }
    }
}
