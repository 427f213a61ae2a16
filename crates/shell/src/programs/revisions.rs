//! The words of git: revisions, pathspecs, branches, remotes and settings.

use super::roles::{has_extension, name_patterns};
use super::{Call, table};
use crate::word::{ANY, Origin, REVISION, TOP, Word};
use crate::{Access, Effect, Target, paths};

/// Whether `text` is surely no file. Git itself decides by looking at the disk.
pub fn is_revision(text: &str) -> bool {
    if text.starts_with(['/', '~', '\\'])
        || text.contains([ANY, ':'])
        || text.split(['/', '\\']).any(|step| step == "..")
    {
        return false;
    }
    let is_id = text.len() >= 6 && text.bytes().all(|b| b.is_ascii_hexdigit());
    let is_version = text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
        && text.contains('.');
    let is_named = table::lists("%revisions", text) || is_version;
    is_id
        || text.contains(['~', '^', REVISION]) && !text.starts_with('.')
        || text.contains("..")
        || text.contains("@{")
        || (is_named && !has_extension(text) && !text.ends_with('/'))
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
            }
            _ if may_be_path
                && (word.glob || word.origin != Origin::Line || !is_revision(text)) =>
            {
                self.pathspec(word)
            }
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
