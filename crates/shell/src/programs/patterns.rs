//! Finds the files in name patterns, and in the arguments of development tools.

use super::Run;
use crate::report::MAX_PATH_BYTES;
use crate::word::{ANY, Origin, Source, WILDCARDS, Word, is_reserved};
use crate::{Access, Effect, Expansion, Obstacle, paths};

const MAX_ALTERNATIVES: usize = 16;
const SEPARATORS: [char; 6] = ['=', ',', ' ', ';', '"', '\''];

impl Run<'_> {
    pub(super) fn filter(&mut self, word: &Word) {
        if !word.text.starts_with('!') {
            self.name_pattern(word, Access::Read);
        }
    }

    /// Reports a pattern that the program matches against file names, for the current folder only.
    pub(super) fn name_pattern(&mut self, word: &Word, access: Access) {
        if word.text.len() > MAX_PATH_BYTES {
            return self.report.opaque(Obstacle::TooManyPaths);
        }
        for text in alternatives(word.text.trim_start_matches('/')) {
            // A bare `*` narrows nothing, and a walk that takes in hidden folders is long.
            let is_name = !word.glob && !text.contains('/') && text != "*";
            let wildcards = if is_name { Expansion::Search } else { Expansion::Shell };
            let pattern = Word { glob: text.contains(WILDCARDS), ..word.with_text(text) };
            self.report.expanded_path(&pattern, access, wildcards);
        }
    }

    /// The word may also be the value of a flag that is not listed, such as `junit:/tmp/x`.
    pub(super) fn file(&mut self, word: &Word, access: Access) {
        self.one_file(word, access);
        let file = word.text.split("::").next().unwrap_or_default();
        let is_spaced_path = file.starts_with('/') && !file.contains(" /");
        if (file.contains(SEPARATORS) || file.contains(':'))
            && !is_spaced_path
            && !paths::has_drive(file)
        {
            self.loose(&word.with_text(file), access);
        }
    }

    pub(super) fn loose(&mut self, word: &Word, access: Access) {
        if word.text.contains(ANY) {
            return self.report.opaque(Obstacle::ComputedWord);
        }
        if word.text.contains("://") {
            return self.one_file(word, access);
        }
        let lower = word.text.to_ascii_lowercase();
        if lower.contains("data:") && (lower.contains("javascript") || lower.contains("/wasm")) {
            self.report.opaque(Obstacle::DataUrl);
        }
        // Deno fetches these.
        if lower.starts_with("npm:") || lower.starts_with("jsr:") {
            self.report.effect(Effect::Network);
        }
        if ["$(", "`", "; ", "&&"].iter().any(|operator| word.text.contains(operator)) {
            self.report.opaque(Obstacle::ArgumentForShell);
        }
        let spelt = if word.text.contains('"') {
            vec![word.text.clone()]
        } else {
            alternatives(&word.text)
        };
        for piece in spelt.iter().flat_map(|text| text.split(SEPARATORS)) {
            // As in `-o/tmp/x`.
            let piece =
                if piece.starts_with('-') { piece.get(2..).unwrap_or_default() } else { piece };
            let has_drive = paths::has_drive(piece) && piece[2..].starts_with(['/', '\\']);
            for piece in piece.split(|c| c == ':' && !has_drive) {
                let is_anchored = piece.starts_with(['.', '~']) || piece.starts_with(is_reserved);
                let is_path = is_anchored || piece.contains(['/', '\\']) || has_extension(piece);
                if is_path && !word.is_number() {
                    self.one_file(&word.with_text(piece), access);
                }
            }
        }
    }

    fn one_file(&mut self, word: &Word, access: Access) {
        if word.text.contains("://") {
            self.report.command.urls.push(word.shown());
            return self.report.effect(Effect::Network);
        }
        if word.text.starts_with('@') && !word.text.contains('/') {
            self.report.opaque(Obstacle::ArgumentFile);
        }
        if word.is("-") || (paths::is_stream(&word.text) && word.text != "/dev/null") {
            self.report.opaque(Obstacle::CodeFromPipe);
        }
        // A test's id may follow its file.
        let text = word.text.split("::").next().unwrap_or_default().trim_start_matches(['@', '!']);
        // A tool that is given a folder names only that, so most listings need no walk either.
        let is_walked = word.origin == Origin::Listing(Source::Walk) && access != Access::Read;
        for text in alternatives(text) {
            let glob = word.glob || text.contains(['*', '?']);
            let file = Word { glob, ..word.with_text(text) };
            let is_whole = word.origin == Origin::Line || is_walked;
            self.report.path(&if is_whole { file } else { file.first_level() }, access);
        }
    }
}

pub fn has_extension(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && !end.contains('/'))
}

/// Spells out up to two `{a,b}` groups, which many tools expand themselves. More become unknown.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let group =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (members, end))) = group else { return vec![pattern.into()] };
    if pattern.len() > MAX_PATH_BYTES || members.contains('{') || end.matches('{').count() > 1 {
        return vec![ANY.into()];
    }
    let ends = alternatives(end);
    if members.split(',').count() * ends.len() > MAX_ALTERNATIVES {
        return vec![ANY.into()];
    }
    members
        .split(',')
        .flat_map(|member| ends.iter().map(move |end| format!("{start}{member}{end}")))
        .collect()
}
