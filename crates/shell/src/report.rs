//! Gathers the facts of one command.

use std::rc::Rc;

use crate::flow::Flow;
use crate::naming::Naming;
use crate::word::{NUMBER, Origin, Source, WILDCARDS, Word, escaped};
use crate::{
    Access, Command, Doubt, Effect, Errand, Expansion, Fate, Lacking, Obstacle, PathUse, Reading,
    Runs, paths,
};

const MAX_PATHS: usize = 1024;
pub const MAX_PATH_BYTES: usize = 1024;
const MAX_FOLDERS: usize = 16;

#[derive(Default)]
pub struct Report {
    pub command: Command,

    /// Every folder in which the command may run.
    pub folders: Vec<String>,
    /// What comes out of the files that it reads.
    pub reads: Flow,
    /// It adds to the files that it writes, and does not replace them.
    pub appends: bool,
    /// It is an `exec` whose files take what the rest of the line prints.
    pub stays_open: bool,
    /// The tables have its program.
    pub is_known: bool,
    /// It is a usual build, test or lint task, or sets variables for nothing else.
    pub is_task: bool,
    /// The tables lack a word of it that may make it do something else.
    pub is_steered: bool,
    /// It runs code that the line does not spell out, such as its input.
    pub runs_unseen_code: bool,
    /// It prints shell code that only sets a toolchain up.
    pub prints_setup: bool,
    pub naming: Naming,
    /// Each variable that the tables lack, with its value.
    pub variables: Vec<String>,
    /// The variables that the line sets for it, with their values.
    pub settings: Vec<String>,
    /// The globs that the host knows to match no file.
    pub unmatched: Rc<[String]>,
    /// The effects that it has for a cause which `reading` and `runs` do not name.
    unexplained: Vec<Effect>,
    /// That of the path which is being reported.
    pub fate: Fate,
}

impl Report {
    pub fn new(folders: &[String]) -> Self {
        Self { folders: folders.to_vec(), ..Self::default() }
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

    /// An effect that may mean anything, whatever else is said of it before or after.
    pub fn effect(&mut self, effect: Effect) {
        if !self.unexplained.contains(&effect) {
            self.unexplained.push(effect);
        }
        self.add_effect(effect);
    }

    /// An effect that a word shows, where the tables do not say what the word does.
    pub fn sign(&mut self, effect: Effect, word: &str) {
        if effect == Effect::Publish {
            self.effect(Effect::Network);
        }
        self.effect(effect);
        self.command.sign.get_or_insert_with(|| shortened(word));
    }

    /// The same for a name, which says less than the text that it stands for.
    pub fn named_for(&mut self, effect: Effect, name: &str) {
        let earlier = self.command.effects.clone();
        self.sign(effect, name);
        let gained = self.command.effects.iter().filter(|effect| !earlier.contains(effect));
        self.command.named_for.extend(gained);
    }

    pub fn reads_from(&mut self, reading: Reading) {
        self.add_effect(Effect::Network);
        if self.command.reading.replace(reading).is_some_and(|earlier| earlier != reading) {
            self.effect(Effect::Network);
        }
    }

    pub fn runs(&mut self, code: Runs) {
        if code.is_about_packages() {
            self.add_effect(Effect::Install);
            self.add_effect(Effect::Network);
        } else {
            self.add_effect(Effect::RunsCode);
        }
        self.command.runs = Some(match (self.command.runs.unwrap_or(code), code) {
            (earlier, _) if earlier == code => code,
            (earlier, _) if earlier.is_about_packages() || code.is_about_packages() => {
                return self.effect(Effect::Install);
            }
            (Runs::InlineCode, _) | (_, Runs::InlineCode) => Runs::InlineCode,
            _ => Runs::Script,
        });
    }

    /// The command, with only those of its finer facts that nothing has put in doubt.
    pub fn finish(mut self) -> Command {
        use Effect::{Install, Network, Opaque, Publish, RunsCode, Secrets, Unknown};
        let is_unexplained =
            |effects: &[Effect]| effects.iter().any(|e| self.unexplained.contains(e));
        let does_more = is_unexplained(&[Network, Publish, Secrets, Unknown, Opaque])
            || self.has(RunsCode)
            || self.has(Install);
        let runs_more = is_unexplained(&[RunsCode, Install, Opaque])
            || (self.has(Install) && is_unexplained(&[Network, Unknown]));
        self.command.has_plain_extras = self.is_task && self.has(Unknown) && self.is_everyday();
        self.command.reading.take_if(|_| does_more);
        self.command.runs.take_if(|_| runs_more);
        if !self.has(Opaque) && (self.command.runs.is_some() || self.has(Unknown)) {
            let folders = self.folders.iter().map(|folder| paths::spell(folder).ok()).collect();
            self.command.signature =
                self.naming.signature(&self.variables, &self.settings, folders);
        }
        let is_in_doubt = self.has(Unknown) || self.has(Opaque);
        self.command.errand.take_if(|_| is_in_doubt);
        // A variable may name another host or account.
        match &mut self.command.errand {
            _ if self.settings.is_empty() => {}
            Some(Errand::Read(target)) => *target = format!("{} {target}", self.settings.join(" ")),
            Some(Errand::Single) => self.command.errand = None,
            _ => {}
        }
        self.command
    }

    /// Whether it does no more than read, write and build, but for plain flags and variables.
    pub fn is_everyday(&self) -> bool {
        let is_everyday = |effect: &Effect| match effect {
            Effect::Write | Effect::Build => true,
            Effect::Unknown => self.is_task || self.is_variable_only(),
            Effect::RunsCode => {
                self.command.runs == Some(Runs::Variable) && !self.unexplained.contains(effect)
            }
            _ => false,
        };
        !self.is_steered && self.command.effects.iter().all(is_everyday)
    }

    /// Its variables are noted last, so with one for its doubt the tables lack nothing else.
    fn is_variable_only(&self) -> bool {
        matches!(self.command.doubt, Some(Doubt::Unknown(Lacking::Variable, _)))
    }

    fn add_effect(&mut self, effect: Effect) {
        if let Err(place) = self.command.effects.binary_search(&effect) {
            self.command.effects.insert(place, effect);
        }
    }

    /// An effect that has a tool id of its own.
    pub fn named_effect(&mut self, effect: Effect, name: &str) {
        self.effect(effect);
        self.name(name);
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.command.effects.contains(&effect)
    }

    pub fn opaque(&mut self, why: Obstacle) {
        use Obstacle::*;
        self.runs_unseen_code |=
            matches!(why, ScriptFromInput | CodeFromPipe | ComputedScript | ComputedProgram);
        self.effect(Effect::Opaque);
        self.command.doubt.get_or_insert(Doubt::Opaque(why));
    }

    pub fn unknown(&mut self, kind: Lacking, name: &str) {
        self.effect(Effect::Unknown);
        self.is_steered |= !matches!(kind, Lacking::Flag | Lacking::Property | Lacking::Variable);
        self.command.doubt.get_or_insert_with(|| Doubt::Unknown(kind, shortened(name)));
    }

    /// Whether a glob may match a file where the command runs. The host is asked to rule that out.
    pub fn may_find(&mut self, glob: &str) -> bool {
        let Some(folders) = self.plain_folders() else { return true };
        let globs: Vec<_> = folders.iter().map(|folder| paths::join(folder, glob)).collect();
        let may_find = globs.iter().any(|glob| !self.unmatched.contains(glob));
        for glob in globs {
            if !self.command.hinges_on.contains(&glob) {
                self.command.hinges_on.push(glob);
            }
        }
        may_find
    }

    /// Its folders as the core expects them, if each is known and is no pattern.
    pub fn plain_folders(&self) -> Option<Vec<String>> {
        let spell = |folder: &String| paths::spell(folder).ok().filter(|f| !f.contains(WILDCARDS));
        self.folders.iter().map(spell).collect()
    }

    pub fn here(&mut self, access: Access) {
        self.path(&Word::literal("."), access);
    }

    pub fn path(&mut self, word: &Word, access: Access) {
        match word.origin {
            Origin::Line => self.expanded_path(word, access, Expansion::Shell),
            // Names are no reason to walk the disk.
            Origin::Listing(_) if matches!(access, Access::Enter | Access::List) => {
                self.expanded_path(&word.listed_folder(), access, Expansion::Shell);
            }
            Origin::Listing(Source::Folder) => self.expanded_path(word, access, Expansion::Shell),
            Origin::Listing(_) => self.expanded_path(word, access, Expansion::Search),
        }
    }

    /// A path that is written, with what becomes of its present text.
    pub fn written_path(&mut self, word: &Word, access: Access, fate: Fate) {
        self.fate = fate;
        self.path(word, access);
        self.fate = Fate::Kept;
    }

    /// `wildcards` says who expands the word, if it is a pattern.
    pub fn expanded_path(&mut self, word: &Word, access: Access, wildcards: Expansion) {
        let writes = matches!(access, Access::Write | Access::WriteTree);
        if word.text.is_empty() {
            return;
        }
        if paths::is_stream(&word.text) && access != Access::WriteTree {
            return self.note_read(&word.text, access);
        }
        if word.text.starts_with("/dev/tcp/") || word.text.starts_with("/dev/udp/") {
            self.command.urls.push(word.shown());
            return self.effect(Effect::Network);
        }
        if writes && !self.has(Effect::Delete) && !self.has(Effect::Build) {
            self.effect(Effect::Write);
        }
        if writes && word.origin != Origin::Line && !self.has(Effect::Build) {
            self.opaque(Obstacle::ListedFiles);
        }
        for folder in self.folders.clone() {
            if !folder.is_empty() && paths::is_ambiguous(&word.text) {
                self.opaque(Obstacle::AmbiguousPath);
            }
            let joined = paths::join(&folder, &word.text);
            let in_glob_folder = folder.contains(WILDCARDS);
            let expansion = if word.glob {
                wildcards
            } else if in_glob_folder || joined.contains(NUMBER) {
                Expansion::Shell
            } else {
                Expansion::None
            };
            self.add_path(&joined, access, expansion);
            // A folder such as `app/[id]` may be a pattern or a name.
            if in_glob_folder && word.glob {
                self.add_path(&paths::join(&escaped(&folder), &word.text), access, expansion);
            }
        }
    }

    fn add_path(&mut self, joined: &str, access: Access, expansion: Expansion) {
        if joined.len() > MAX_PATH_BYTES || self.command.paths.len() >= MAX_PATHS {
            return self.opaque(Obstacle::TooManyPaths);
        }
        let used = match paths::spell(joined) {
            Ok(path) => PathUse { path, access, expansion, fate: self.fate },
            Err(why) => return self.opaque(why),
        };
        self.note_read(&used.path, access);
        let says_no_more = |earlier: &&mut PathUse| {
            (&earlier.path, earlier.access, earlier.expansion) == (&used.path, access, expansion)
                && [Fate::Kept, used.fate].contains(&earlier.fate)
        };
        match self.command.paths.iter_mut().rev().take(MAX_FOLDERS).find(says_no_more) {
            Some(earlier) => earlier.fate = used.fate,
            None => self.command.paths.push(used),
        }
    }

    fn note_read(&mut self, path: &str, access: Access) {
        if access == Access::Read {
            self.reads.join(&Flow::of_file(path));
        }
    }

    /// Sends `flow` into the files that the command writes.
    pub fn fill(&mut self, flow: &Flow) {
        let never_ends = |used: &PathUse| {
            matches!(used.access, Access::Write | Access::WriteTree)
                && (flow.is_endless() || (self.appends && flow.comes_from(&used.path)))
        };
        if self.command.paths.iter().any(never_ends) {
            self.effect(Effect::Endless);
        }
    }

    /// Moves the rest of the command to another folder, as `git -C` does.
    pub fn change_folder(&mut self, to: &Word) {
        if to.origin != Origin::Line {
            self.opaque(Obstacle::ListedFolder);
        }
        self.path(to, Access::Enter);
        let folders = self.folders.iter().map(|folder| paths::join(folder, &to.text)).collect();
        self.folders = bounded(folders);
    }
}

pub fn shortened(word: &str) -> String {
    Word::literal(word).shown().chars().take(60).collect()
}

/// Removes repeats. Too many folders become one that is unknown.
pub fn bounded(mut folders: Vec<String>) -> Vec<String> {
    folders.sort();
    folders.dedup();
    let unknown = Word::unknown().text;
    let is_lost = |folder: &String| folder.len() > MAX_PATH_BYTES || folder.contains(&unknown);
    if folders.len() > MAX_FOLDERS || folders.iter().any(is_lost) { vec![unknown] } else { folders }
}
