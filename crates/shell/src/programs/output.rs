//! What a program prints, where that is known well enough to follow it into another command.

use super::Call;
use super::options::Arguments;
use crate::paths;
use crate::word::{NUMBER, Origin, REVISION, START, TOP, Value, Word};

impl Call<'_> {
    pub(super) fn printed(&self, arguments: &Arguments) -> Value {
        let given: Vec<_> = arguments.flags.iter().map(|given| given.flag.name).collect();
        let kind = arguments.entry.prints(&given)?;
        let marker = |marker: char| Some(vec![Word::literal(marker)]);
        let names_files = !self.searched.is_empty();
        if kind.has("paths") {
            return self.listing();
        }
        if kind.has("number") && !names_files {
            return marker(NUMBER);
        }
        // `git rev-parse` prints back what it does not understand.
        let is_revision = |word: &Word| !word.glob && super::revisions::is_revision(&word.text);
        if kind.has("revision")
            && (arguments.entry.key != "git rev-parse"
                || arguments.operands.iter().all(is_revision))
        {
            return marker(REVISION);
        }
        if kind.has("top") && arguments.operands.is_empty() && self.report.folders == [""] {
            return marker(TOP);
        }
        if kind.has("folder") {
            return current_folder(&self.report.folders);
        }
        let is_listing = |words: &Vec<Word>| words.iter().all(|word| word.origin != Origin::Line);
        let passes = kind.has("given")
            && self.report.command.paths.is_empty()
            && arguments.operands.len() < 2;
        self.input.clone().filter(|words| passes && is_listing(words))
    }

    fn listing(&self) -> Value {
        let here = [Word::literal(".")];
        let roots = if self.searched.is_empty() { &here[..] } else { &self.searched };
        let listed = |root: &Word| Word {
            origin: if root.glob && root.text.contains("*.") {
                Origin::Filtered
            } else {
                Origin::Listing
            },
            // Most programs leave the `./` out.
            dashed: root.dashed || root.text == "." || root.text.starts_with(['*', '?', '[', '-']),
            splits: true,
            written: Some("…".into()),
            ..root.clone()
        };
        Some(roots.iter().map(listed).collect())
    }
}

pub fn current_folder(folders: &[String]) -> Value {
    let [folder] = folders else { return None };
    let path = paths::join(&START.to_string(), if folder.is_empty() { "." } else { folder });
    (!path.contains(['*', '?', '[', ' '])).then(|| vec![Word::literal(path)])
}
