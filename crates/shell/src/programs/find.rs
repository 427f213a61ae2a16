//! `find`: its roots, its tests, and the commands that it runs.

use super::options::Arguments;
use super::patterns::{has_extension, name_patterns};
use super::roles::Role;
use super::{Call, Inner, wrappers};
use crate::report::MAX_PATH_BYTES;
use crate::word::{Origin, Word, among};
use crate::{Access, Effect, paths};

const NAME_TESTS: &str = "-name -iname -path -ipath -wholename";
const MAX_ROOTS_AND_NAMES: usize = 16;

pub fn find(call: &mut Call, arguments: &Arguments) {
    let words = &arguments.operands[..];
    let words =
        &words[words.iter().take_while(|word| among("-H -L -P -E -O2 -O3", &word.text)).count()..];
    let is_root = |word: &&Word| !word.text.starts_with('-') && !among("( !", &word.text);
    let (roots, expression) = words.split_at(words.iter().take_while(is_root).count());
    let roots = if roots.is_empty() { &[Word::literal(".")][..] } else { roots };
    if roots.iter().any(|root| root.dashed) {
        call.report.opaque("a file's name may turn into a flag");
    }
    let mut search = Search { roots, names: Vec::new(), narrowed: true, prints_names: true };
    search.narrowed = !arguments.operands.iter().any(|word| among("-L -follow", &word.text));
    let follows_links = !search.narrowed;
    search.read(call, arguments, expression);

    let deletes = call.report.has(Effect::Delete);
    for root in roots {
        call.report.path(root, if deletes { Access::WriteTree } else { Access::List });
    }
    if follows_links && !call.inner.is_empty() {
        call.report.opaque("the files are found through links");
    }
    if search.prints_names && !follows_links {
        call.output = Some(search.found());
    }
}

struct Search<'a> {
    roots: &'a [Word],
    names: Vec<Word>,
    /// Whether every file that is found has one of the names.
    narrowed: bool,
    prints_names: bool,
}

impl Search<'_> {
    fn read(&mut self, call: &mut Call, arguments: &Arguments, words: &[Word]) {
        let text = |index: usize| words.get(index).map_or("", |word| word.text.as_str());
        let mut index = 0;
        while let Some(word) = words.get(index) {
            let before = text(index.wrapping_sub(1));
            index += 1;
            if word.is(",") || (word.is("(") && among("! -not", before)) {
                self.narrowed = false;
            }
            if among("( ) ! ,", &word.text) {
                continue;
            }
            let Some(flag) = word.exact().and_then(|name| arguments.entry.flag(name)) else {
                call.report.unknown("test", &word.text);
                continue;
            };
            call.take_effects(flag.spec);
            self.prints_names &= !among("-printf -ls", flag.name);
            if among("-o -or", flag.name)
                && before != "-prune"
                && !(among(NAME_TESTS, text(index))
                    && among(NAME_TESTS, text(index.wrapping_sub(3))))
            {
                self.narrowed = false;
            }
            if among("-exec -ok -execdir -okdir", flag.name) {
                let ends =
                    |&end: &usize| text(end) == ";" || (text(end) == "+" && text(end - 1) == "{}");
                let end = (index..words.len()).find(ends).unwrap_or(words.len());
                self.execute(call, &words[index..end]);
                index = end + 1;
                continue;
            }
            for role in Role::all(flag.spec) {
                let Some(value) = words.get(index) else { return };
                index += 1;
                // A glob without quotes may bring further words, but only ones with its ending.
                if value.splits && !(value.glob && has_extension(&value.text) && !value.spills()) {
                    call.report.opaque("a test's value may be several words");
                }
                if among(NAME_TESTS, flag.name)
                    && !among("! -not", before)
                    && text(index) != "-prune"
                {
                    self.add_name(value, flag.name.starts_with("-i"));
                } else if role != Role::Text {
                    call.apply_role(role, value);
                }
            }
        }
    }

    fn add_name(&mut self, pattern: &Word, any_case: bool) {
        let name = paths::file_name(&pattern.text);
        let name = if any_case { name.to_lowercase() } else { name.into() };
        if name.chars().all(|c| "*?.".contains(c)) || self.names.len() > MAX_ROOTS_AND_NAMES {
            self.narrowed = false;
        } else {
            self.names.extend(name_patterns(&pattern.with_text(name)));
        }
    }

    fn execute(&mut self, call: &mut Call, command: &[Word]) {
        self.prints_names = false;
        // A computed word could be the `;`, after which come tests of its choosing.
        if command.iter().any(Word::may_inject) || call.inner.len() > MAX_ROOTS_AND_NAMES {
            return call.report.opaque("the command is computed, or one of too many");
        }
        if !command.is_empty() {
            call.inner.push(Inner::Program(wrappers::fill(command, "{}", &self.found())));
        }
    }

    fn found(&self) -> Vec<Word> {
        if self.roots.len() > MAX_ROOTS_AND_NAMES
            || self.roots.iter().any(|root| root.text.len() > MAX_PATH_BYTES)
        {
            return vec![Word::unknown()];
        }
        let origin = if self.narrowed && !self.names.is_empty() {
            Origin::Filtered
        } else {
            Origin::Listing
        };
        let mut found = Vec::new();
        for root in self.roots {
            let root = Word { origin, splits: true, written: Some("…".into()), ..root.clone() };
            let below = |name: &Word| Word {
                text: paths::join(&root.text, &name.text),
                glob: root.glob || name.glob,
                ..root.clone()
            };
            found.push(root.clone());
            found.extend(self.names.iter().map(below));
        }
        found
    }
}
