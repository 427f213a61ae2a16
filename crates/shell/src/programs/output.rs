//! What a program prints, where that is known well enough to follow it into another command.

use super::Run;
use super::listing::{EVERYTHING, Listing, Sieve, glob_of_regex, in_pathspec, listed};
use super::options::Arguments;
use super::patterns::{alternatives, has_extension};
use super::revisions::is_named_revision;
use super::table::{Count, Mark, Printed};
use crate::head::Head;
use crate::paths;
use crate::word::{NUMBER, Origin, REVISION, START, Source, Value, Word, listing_in};

const MAX_LISTED: usize = 256;

impl Run<'_> {
    pub(super) fn printed(&self, arguments: &Arguments) -> Value {
        let given: Vec<_> = arguments.flags.iter().map(|given| given.flag.name).collect();
        let operands = &arguments.operands;
        let one = |marker: char| vec![Word::literal(marker)];
        let has_at_most =
            |count| self.searched.len() <= count && self.searched.iter().all(|file| !file.splits);
        let here = [Word::literal(".")];
        let roots = if self.searched.is_empty() { &here[..] } else { &self.searched };
        let files = match arguments.entry.prints(&given)? {
            Printed::Number => return has_at_most(0).then(|| one(NUMBER)),
            Printed::Count => return has_at_most(1).then(|| one(NUMBER)),
            Printed::Revision => return Some(one(REVISION)),
            Printed::Parsed => {
                return operands.iter().all(is_named_revision).then(|| one(REVISION));
            }
            Printed::Top => return self.printed_top().filter(|_| operands.is_empty()),
            Printed::Folder => return current_folder(&self.report.folders),
            Printed::Given => return self.given_listing().map(<[Word]>::to_vec),
            Printed::Filtered => return Some(filtered(self.given_listing()?, arguments)),
            Printed::Entries => entries(roots, arguments),
            Printed::Matches => matches(roots, arguments)?,
            Printed::Tracked => roots.iter().flat_map(in_pathspec).collect(),
            Printed::Found => found(roots, arguments)?,
        };
        // These print bare names, unlike `find`, which starts each with its root.
        let files: Vec<_> = files.into_iter().map(|file| Word { dashed: true, ..file }).collect();
        (files.len() <= MAX_LISTED).then_some(files)
    }

    /// Any other folder may lie in another repository, whose top is not known.
    fn printed_top(&self) -> Value {
        let is_same = |folder: &String| folder.is_empty() || folder == self.context.top;
        let is_sure = self.head != Head::Redirected && self.report.folders.iter().all(is_same);
        is_sure.then(|| vec![Word::literal(self.context.top)])
    }

    fn given_listing(&self) -> Option<&[Word]> {
        listing_in(self.context.input).filter(|_| self.report.command.paths.is_empty())
    }
}

pub fn current_folder(folders: &[String]) -> Value {
    let [folder] = folders else { return None };
    let path = paths::join(&START.to_string(), if folder.is_empty() { "." } else { folder });
    (!path.contains(['*', '?', '[', ' '])).then(|| vec![Word::literal(path)])
}

/// `ls` prints the names in a folder without that folder, so a reader looks for them where it is.
fn entries(operands: &[Word], arguments: &Arguments) -> Vec<Word> {
    let item = |word: &Word| match word.origin {
        Origin::Line => listed(word, Source::Folder),
        Origin::Listing(source) => listed(word, source),
    };
    let mut words: Vec<_> = operands.iter().map(item).collect();
    if !arguments.has("-d") && !operands.iter().all(|word| has_extension(&word.text)) {
        words.push(listed(&Word { glob: true, ..Word::literal("*") }, Source::Folder));
    }
    words
}

/// `grep -l`, `rg -l` and `rg --files`.
fn matches(roots: &[Word], arguments: &Arguments) -> Value {
    let globs = arguments.values("--include -g --glob").filter(|glob| !glob.text.starts_with('!'));
    let names = globs.flat_map(|glob| alternatives(&glob.text));
    let mut sieves: Vec<_> = names.map(|name| Sieve::named(paths::file_name(&name))).collect();
    // After an `--exclude`, grep also takes the files that match no pattern.
    if sieves.is_empty() || arguments.has("--exclude") {
        sieves = vec![Sieve::default()];
    }
    let is_recursive = arguments.marked(Mark::Recursive)
        || arguments.entry.header().slots.iter().any(|slot| slot.count == Count::ManyOrHere);
    let max_depth = (!is_recursive).then_some(0);
    list(roots, &Listing { source: Source::Selection, sieves: &sieves, max_depth })
}

/// `fd`.
fn found(roots: &[Word], arguments: &Arguments) -> Value {
    let extensions = arguments.values("-e --extension");
    let mut names: Vec<_> =
        extensions.map(|end| format!("*.{}", end.text.trim_start_matches('.'))).collect();
    if names.is_empty() {
        let regex = arguments.operands.first().and_then(Word::exact);
        names.push(regex.and_then(glob_of_regex).unwrap_or("*".into()));
    }
    let sieves: Vec<_> = names.iter().map(|name| Sieve::named(name)).collect();
    let max_depth = arguments.values("-d --max-depth").last().and_then(|n| n.text.parse().ok());
    list(roots, &Listing { source: Source::Walk, sieves: &sieves, max_depth })
}

fn list(roots: &[Word], listing: &Listing) -> Value {
    let is_small = roots.len() * listing.sieves.len() <= MAX_LISTED;
    is_small.then(|| roots.iter().flat_map(|root| listing.of(root)).collect())
}

/// What `grep` leaves of a listing.
fn filtered(files: &[Word], arguments: &Arguments) -> Vec<Word> {
    let patterns: Vec<_> = arguments.values("-e").chain(&arguments.operands).collect();
    let glob = match patterns[..] {
        [regex] if !arguments.has("-v") => regex.exact().and_then(glob_of_regex),
        _ => None,
    };
    let Some(sieve) = glob.filter(|_| files.len() <= MAX_LISTED).map(|glob| Sieve::along(&glob))
    else {
        return files.to_vec();
    };
    let sieves = [sieve];
    let narrowed = |file: &Word| match (file.text.strip_suffix(EVERYTHING), file.origin) {
        (Some(folder), Origin::Listing(source)) => {
            Listing { source, sieves: &sieves, max_depth: None }.below(&file.with_text(folder))
        }
        _ => vec![file.clone()],
    };
    files.iter().flat_map(narrowed).collect()
}
