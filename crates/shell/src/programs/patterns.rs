//! Finds the files in name patterns, and in the arguments of development tools.

use super::Call;
use crate::report::MAX_PATH_BYTES;
use crate::word::{ANY, Word, is_reserved};
use crate::{Access, Effect, paths};

/// A search pattern's `*` matches a leading dot, unlike the shell's.
const HIDDEN_SECRETS: [&str; 5] = [".env", ".env.local", ".env.production", ".npmrc", ".netrc"];
const MAX_ALTERNATIVES: usize = 16;
const SEPARATORS: [char; 6] = ['=', ',', ' ', ';', '"', '\''];

impl Call<'_> {
    pub(super) fn filter(&mut self, word: &Word) {
        if word.text.starts_with('!') {
            return;
        }
        // The pattern may match in any case, as with `rg --iglob`.
        for word in [word, &word.with_text(word.text.to_ascii_lowercase())] {
            name_patterns(word).iter().for_each(|pattern| self.report.path(pattern, Access::Read));
        }
    }

    /// The word may also be the value of a flag that is not listed, such as `junit:/tmp/x`.
    pub(super) fn file(&mut self, word: &Word) {
        self.one_file(word);
        let file = word.text.split("::").next().unwrap_or_default();
        let is_spaced_path = file.starts_with('/') && !file.contains(" /");
        if (file.contains(SEPARATORS) || file.contains(':'))
            && !is_spaced_path
            && !paths::has_drive(file)
        {
            self.loose(&word.with_text(file));
        }
    }

    pub(super) fn loose(&mut self, word: &Word) {
        if word.text.contains(ANY) {
            return self.report.opaque("a computed word may be a flag or a path");
        }
        if word.text.contains("://") {
            return self.one_file(word);
        }
        let lower = word.text.to_ascii_lowercase();
        if lower.contains("data:") && (lower.contains("javascript") || lower.contains("/wasm")) {
            self.report.opaque("a `data:` URL holds code");
        }
        // Deno fetches these.
        if lower.starts_with("npm:") || lower.starts_with("jsr:") {
            self.report.effect(Effect::Network);
        }
        if ["$(", "`", "; ", "&&"].iter().any(|operator| word.text.contains(operator)) {
            self.report.opaque("an argument may reach a shell");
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
                    self.one_file(&word.with_text(piece));
                }
            }
        }
    }

    fn one_file(&mut self, word: &Word) {
        if word.text.contains("://") {
            self.report.command.urls.push(word.shown());
            return self.report.effect(Effect::Network);
        }
        if word.text.starts_with('@') && !word.text.contains('/') {
            self.report.opaque("further arguments come from a file");
        }
        if word.is("-") || (paths::is_stream(&word.text) && word.text != "/dev/null") {
            self.report.opaque("a tool may load code from a pipe");
        }
        // A test's id may follow its file.
        let text = word.text.split("::").next().unwrap_or_default().trim_start_matches(['@', '!']);
        // Which files a tool rewrites is not listed. It matters for those that may be settings.
        let is_hidden = |step: &str| step.starts_with('.') && !step.trim_matches('.').is_empty();
        let is_setting = text.split(['/', '\\']).any(is_hidden)
            || text.to_ascii_lowercase().contains("toolgate");
        let access =
            if is_setting && self.report.has(Effect::Build) { Access::Write } else { Access::Read };
        for text in alternatives(text) {
            let glob = word.glob || text.contains(['*', '?']);
            self.report.path(&Word { glob, ..word.with_text(text) }, access);
        }
    }
}

pub fn has_extension(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && !end.contains('/'))
}

/// Spells out up to two `{a,b}` groups, which many tools expand themselves. More become unknown.
fn alternatives(pattern: &str) -> Vec<String> {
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

/// The globs to report for a pattern that a program matches against file names.
pub fn name_patterns(word: &Word) -> Vec<Word> {
    if word.text.len() > MAX_PATH_BYTES {
        return vec![Word::unknown()];
    }
    let mut patterns = Vec::new();
    for text in alternatives(word.text.trim_start_matches('/')) {
        let name = paths::file_name(&text);
        let core = name.trim_matches(['*', '?']);
        let is_meant = |secret: &&&str| {
            if name.ends_with('*') { secret.contains(core) } else { secret.ends_with(core) }
        };
        if name.starts_with(['*', '?']) && core.len() > 2 {
            patterns
                .extend(HIDDEN_SECRETS.iter().find(is_meant).map(|secret| word.with_text(*secret)));
        }
        patterns.push(Word { glob: text.contains(['*', '?', '[']), ..word.with_text(text) });
    }
    patterns
}
