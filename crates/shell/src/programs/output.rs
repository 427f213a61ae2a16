//! What a program prints, where that is known well enough to follow it into another command.

use super::options::Arguments;
use super::revisions::is_named_revision;
use super::{Call, table};
use crate::paths;
use crate::word::{ANY, NUMBER, Origin, REVISION, START, TOP, Value, Word, listing_in};

impl Call<'_> {
    pub(super) fn printed(&self, arguments: &Arguments) -> Value {
        let given: Vec<_> = arguments.flags.iter().map(|given| given.flag.name).collect();
        let kind = arguments.entry.prints(&given)?;
        let operands = &arguments.operands;
        let marker = |marker: char, holds: bool| holds.then(|| vec![Word::literal(marker)]);
        if kind.has("number") {
            // `wc` names even a single file, and `grep -c` only several.
            let unnamed = usize::from(kind.has("search"));
            let files = &self.searched;
            marker(NUMBER, files.len() <= unnamed && files.iter().all(|file| !file.splits))
        } else if kind.has("revision") {
            // `git rev-parse` prints back what it does not understand.
            marker(REVISION, !kind.has("rev") || operands.iter().all(is_named_revision))
        } else if kind.has("top") {
            marker(TOP, operands.is_empty() && self.report.folders == [""])
        } else if kind.has("folder") {
            current_folder(&self.report.folders)
        } else if operands.iter().chain(arguments.values("-e --extension")).any(may_pick_secrets) {
            None
        } else if kind.has("paths") {
            Some(self.listing())
        } else {
            let reads_input = self.report.command.paths.is_empty();
            listing_in(self.input).filter(|_| reads_input).map(<[Word]>::to_vec)
        }
    }

    fn listing(&self) -> Vec<Word> {
        let here = [Word::literal(".")];
        let roots = if self.searched.is_empty() { &here[..] } else { &self.searched };
        let listed = |root: &Word| Word {
            origin: if root.glob && root.text.contains("*.") {
                Origin::Filtered
            } else {
                Origin::Listing
            },
            dashed: true,
            splits: true,
            written: Some("…".into()),
            ..root.clone()
        };
        roots.iter().map(listed).collect()
    }
}

pub fn current_folder(folders: &[String]) -> Value {
    let [folder] = folders else { return None };
    let path = paths::join(&START.to_string(), if folder.is_empty() { "." } else { folder });
    (!path.contains(['*', '?', '[', ' '])).then(|| vec![Word::literal(path)])
}

/// Whether a pattern that narrows a listing seems to aim at secret files.
fn may_pick_secrets(pattern: &Word) -> bool {
    pattern.text.contains(ANY) || table::lists("%secret-hints", &pattern.text.to_ascii_lowercase())
}
