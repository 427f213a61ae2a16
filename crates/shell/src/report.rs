//! Gathers the facts of one command.

use crate::word::{NUMBER, Origin, Word};
use crate::{Access, Command, Effect, Expansion, PathUse, paths};

const MAX_PATHS: usize = 1024;
pub const MAX_PATH_BYTES: usize = 1024;
const MAX_FOLDERS: usize = 16;

pub struct Report {
    pub command: Command,
    /// Every folder in which the command may run.
    pub folders: Vec<String>,
}

impl Report {
    pub fn new(folders: &[String]) -> Self {
        Self { command: Command::default(), folders: folders.to_vec() }
    }

    pub fn set_words(&mut self, words: &[Word]) {
        self.command.words = words.iter().map(Word::shown).collect();
        self.command.computed = words.iter().any(|word| word.written.is_some());
    }

    pub fn name(&mut self, name: &str) {
        let name = name.replace([' ', '-'], "_");
        if !self.command.names.contains(&name) {
            self.command.names.push(name);
        }
    }

    pub fn effect(&mut self, effect: Effect) {
        if let Err(place) = self.command.effects.binary_search(&effect) {
            self.command.effects.insert(place, effect);
        }
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.command.effects.contains(&effect)
    }

    pub fn opaque(&mut self, why: &str) {
        self.effect(Effect::Opaque);
        self.command.doubt.get_or_insert_with(|| why.into());
    }

    /// `kind` is what the tables lack: a program, a flag…
    pub fn unknown(&mut self, kind: &str, name: &str) {
        self.effect(Effect::Unknown);
        let name: String = Word::literal(name).shown().chars().take(60).collect();
        self.command.doubt.get_or_insert_with(|| format!("the {kind} `{name}` is not known"));
    }

    pub fn here(&mut self, access: Access) {
        self.path(&Word::literal("."), access);
    }

    pub fn path(&mut self, word: &Word, access: Access) {
        let writes = matches!(access, Access::Write | Access::WriteTree);
        if word.text.is_empty() || (paths::is_stream(&word.text) && access != Access::WriteTree) {
            return;
        }
        if word.text.starts_with("/dev/tcp/") || word.text.starts_with("/dev/udp/") {
            self.command.urls.push(word.shown());
            return self.effect(Effect::Network);
        }
        if writes && !self.has(Effect::Delete) && !self.has(Effect::Build) {
            self.effect(Effect::Write);
        }
        if writes && word.origin != Origin::Line && !self.has(Effect::Build) {
            self.opaque("the files to change come from a listing");
        }
        for index in 0..self.folders.len() {
            let joined = paths::join(&self.folders[index], &word.text);
            if joined.len() > MAX_PATH_BYTES || self.command.paths.len() >= MAX_PATHS {
                return self.opaque("the paths are too many or too long");
            }
            if !self.folders[index].is_empty() && paths::is_ambiguous(&word.text) {
                self.opaque("a path may be absolute or relative");
            }
            let in_glob_folder = self.folders[index].contains(['*', '?', '[']);
            let glob = word.glob || in_glob_folder || joined.contains(NUMBER);
            let expansion = if glob { Expansion::Shell } else { Expansion::None };
            match paths::spell(&joined).map(|path| PathUse { path, access, expansion }) {
                Ok(used)
                    if self
                        .command
                        .paths
                        .iter()
                        .rev()
                        .take(MAX_FOLDERS)
                        .any(|earlier| *earlier == used) => {}
                Ok(used) => self.command.paths.push(used),
                Err(why) => self.opaque(why),
            }
        }
    }

    /// Moves the rest of the command to another folder, as `git -C` does.
    pub fn change_folder(&mut self, to: &Word) {
        if to.origin != Origin::Line {
            self.opaque("the folder comes from a listing");
        }
        self.path(to, Access::Enter);
        let folders = self.folders.iter().map(|folder| paths::join(folder, &to.text)).collect();
        self.folders = bounded(folders);
    }
}

/// Removes repeats. Too many folders become one that is unknown.
pub fn bounded(mut folders: Vec<String>) -> Vec<String> {
    folders.sort();
    folders.dedup();
    let unknown = Word::unknown().text;
    let is_lost = |folder: &String| folder.len() > MAX_PATH_BYTES || folder.contains(&unknown);
    if folders.len() > MAX_FOLDERS || folders.iter().any(is_lost) { vec![unknown] } else { folders }
}
