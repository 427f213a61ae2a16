//! What an operand or a flag's value is to its program.

use super::options::Arguments;
use super::table::Spec;
use super::{Call, Inner};
use crate::word::{ANY, Origin, Word, is_reserved};
use crate::{Access, Effect, paths};

/// A search pattern's `*` matches a leading dot, unlike the shell's.
const HIDDEN_SECRETS: [&str; 5] = [".env", ".env.local", ".env.production", ".npmrc", ".netrc"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    /// Left to the entry's handler.
    Own,
    Path(Access),
    /// Read, but not shown whole, so any file of a listing will do.
    Search,
    Folder,
    /// A pattern for the names of the files to read.
    Filter,
    /// A file that a development tool reads, runs or rewrites.
    File,
    /// Text that may hold such files.
    Loose,
    Url,
    Revision,
    Pathspec,
    Branch,
    Remote,
    GitSetting,
    /// A script or target of the project.
    Script,
    /// A Maven or Gradle goal.
    Goal,
    /// A Java system property.
    Property,
    /// A string for the shell.
    Line,
    /// These four take all further operands: any program, one from npm, a Python module, and
    /// either a script or a program from npm.
    Command,
    Package,
    Module,
    Task,
}

impl Role {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.trim_end_matches(['*', '.']) {
            "text" => Self::Text,
            "own" => Self::Own,
            "enter" => Self::Path(Access::Enter),
            "list" => Self::Path(Access::List),
            "read" => Self::Path(Access::Read),
            "write" => Self::Path(Access::Write),
            "tree" => Self::Path(Access::WriteTree),
            "search" => Self::Search,
            "chdir" => Self::Folder,
            "filter" => Self::Filter,
            "file" => Self::File,
            "loose" => Self::Loose,
            "url" => Self::Url,
            "rev" => Self::Revision,
            "pathspec" => Self::Pathspec,
            "branch" => Self::Branch,
            "remote" => Self::Remote,
            "setting" => Self::GitSetting,
            "script" => Self::Script,
            "goal" => Self::Goal,
            "property" => Self::Property,
            "line" => Self::Line,
            "command" => Self::Command,
            "package" => Self::Package,
            "module" => Self::Module,
            "task" => Self::Task,
            _ => return None,
        })
    }

    pub fn all(spec: Spec) -> impl Iterator<Item = Self> {
        spec.words().filter_map(Self::named)
    }
}

impl Call<'_> {
    pub(super) fn apply_flags(&mut self, arguments: &Arguments) {
        // A change of folder holds for all paths, wherever its flag stands.
        for folders in [true, false] {
            for given in &arguments.flags {
                let roles = Role::all(given.flag.spec.halves().0).chain([Role::Loose]);
                for (role, value) in roles.zip(&given.values) {
                    if (role == Role::Folder) == folders {
                        self.apply_role(role, value);
                    }
                }
            }
        }
    }

    pub(super) fn apply_operands(&mut self, arguments: &Arguments) {
        let header = arguments.entry.header;
        let replaced = arguments.flags.iter().rev().find_map(|given| given.flag.spec.halves().1);
        let slots = replaced.unwrap_or(header).words();
        let slots: Vec<_> = slots.filter_map(|word| Some((Role::named(word)?, word))).collect();
        let slots = slots.get(usize::from(arguments.marked("given"))..).unwrap_or_default();
        let repeated = slots.last().filter(|(_, word)| word.contains('*'));

        for (index, word) in arguments.operands.iter().enumerate() {
            let Some(&(role, _)) = slots.get(index).or(repeated) else {
                if word.exact().is_some_and(|text| text.chars().all(char::is_alphanumeric))
                    && index == 0
                {
                    self.report.name(&format!("{} {}", arguments.entry.key, word.text));
                }
                return self.report.unknown("subcommand or operand", &word.text);
            };
            if matches!(role, Role::Command | Role::Package | Role::Module | Role::Task) {
                return self.start(role, &arguments.operands[index..], header.has("assigns"));
            }
            if word.spills() && !header.has("plain") {
                self.report.opaque("a computed word may be several operands");
            }
            let after_dashes = arguments.dashes.is_some_and(|dashes| index >= dashes);
            match role {
                Role::Revision if after_dashes => self.apply_role(Role::Pathspec, word),
                Role::Revision if arguments.dashes.is_some() => self.revision(word, false),
                _ => self.apply_role(role, word),
            }
            if word.splits {
                slots.iter().skip(index + 1).for_each(|&(role, _)| self.apply_role(role, word));
            }
        }
        for word in &arguments.overflow {
            slots.iter().for_each(|&(role, _)| self.apply_role(role, word));
            if slots.is_empty() {
                self.report.opaque("a flag's value may be several words");
            }
        }
        if let Some(&(role, word)) = slots.last()
            && arguments.operands.len() < slots.len()
            && (word.ends_with('.') || arguments.marked("recursive"))
        {
            self.apply_role(role, &Word::literal("."));
        }
    }

    pub(super) fn apply_role(&mut self, role: Role, word: &Word) {
        match role {
            Role::Own => {}
            // The shell lists files to expand a glob, whatever the program does with the names.
            Role::Text
                if word.glob
                    && word.splits
                    && word.origin == Origin::Line
                    && !word.text.starts_with('-') =>
            {
                self.report.path(word, Access::List);
            }
            Role::Text => {}
            Role::Path(Access::Read) | Role::Search if word.is("-") => {}
            Role::Path(Access::Read) if word.origin == Origin::Listing => {
                self.report.opaque("it shows every file of a listing, which may hold secrets");
            }
            Role::Path(Access::List) => self.search(word, Access::List),
            Role::Search => self.search(word, Access::Read),
            Role::Path(access) => self.report.path(word, access),
            Role::Folder => self.report.change_folder(word),
            Role::Filter => self.filter(word),
            Role::File => self.file(word),
            Role::Loose => self.loose(word),
            Role::Url if word.text.contains("://") => self.report.command.urls.push(word.shown()),
            Role::Url => {}
            Role::Revision => self.revision(word, true),
            Role::Pathspec => self.pathspec(word),
            Role::Branch => self.write_branch(word),
            Role::Remote => self.remote(word),
            Role::GitSetting => self.git_setting(word),
            Role::Script => self.script(word),
            Role::Goal => self.goal(word),
            Role::Property => self.property(word),
            Role::Line => match word.exact() {
                Some(line) => self.inner.push(Inner::Line(line.into())),
                None => self.report.opaque("the shell's script is only known when the line runs"),
            },
            Role::Command | Role::Package | Role::Module | Role::Task => {
                self.report.opaque("a word before the command may be several");
            }
        }
    }

    pub(super) fn search(&mut self, word: &Word, access: Access) {
        self.report.path(word, access);
        self.searched.push(word.clone());
    }

    fn filter(&mut self, word: &Word) {
        if word.text.starts_with('!') {
            return;
        }
        for pattern in name_patterns(word) {
            self.report.path(&pattern, Access::Read);
        }
    }

    fn file(&mut self, word: &Word) {
        if word.text.contains("://") {
            self.report.command.urls.push(word.shown());
            return self.report.effect(Effect::Network);
        }
        if word.text.starts_with('@') && !word.text.contains('/') || word.is("-") {
            self.report.opaque("arguments or code come from a file or the input");
        }
        if paths::is_stream(&word.text) && word.text != "/dev/null" {
            self.report.opaque("a tool may load code from a pipe");
        }
        // A test's id may follow its file.
        let text = word.text.split("::").next().unwrap_or_default().trim_start_matches(['@', '!']);
        // Which files a tool rewrites is not listed. It matters for hidden ones, which are settings.
        let is_hidden = |step: &str| step.starts_with('.') && !step.trim_matches('.').is_empty();
        let writes = text.split(['/', '\\']).any(is_hidden) && self.report.has(Effect::Build);
        let access = if writes { Access::Write } else { Access::Read };
        for text in alternatives(text) {
            let glob = word.glob || text.contains(['*', '?']);
            self.report.path(&Word { glob, ..word.with_text(text) }, access);
        }
    }

    fn loose(&mut self, word: &Word) {
        if word.text.contains(ANY) {
            return self.report.opaque("a computed word may be a flag or a path");
        }
        if word.text.contains("://") {
            return self.file(word);
        }
        if word.text.contains("$(") || word.text.contains(['`', ';']) || word.text.contains("&&") {
            self.report.opaque("an argument may reach a shell");
        }
        for piece in word.text.split(['=', ',', ' ']) {
            // As in `-o/tmp/x`.
            let piece =
                if piece.starts_with('-') { piece.get(2..).unwrap_or_default() } else { piece };
            let pieces: Vec<_> =
                if paths::has_drive(piece) { vec![piece] } else { piece.split(':').collect() };
            for piece in pieces {
                if piece.contains(['/', '\\'])
                    || piece.starts_with(['.', '~'])
                    || piece.starts_with(is_reserved) && !word.is_number()
                    || has_extension(piece)
                {
                    self.file(&word.with_text(piece));
                }
            }
        }
    }
}

pub fn has_extension(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic) && !end.contains('/'))
}

/// Spells out one `{a,b}` group, which many tools expand themselves. More become unknown text.
fn alternatives(pattern: &str) -> Vec<String> {
    const MAX_ALTERNATIVES: usize = 16;
    let group =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (members, end))) = group else { return vec![pattern.into()] };
    if members.contains('{')
        || end.matches('{').count() > 1
        || members.split(',').count() > MAX_ALTERNATIVES
    {
        return vec![ANY.into()];
    }
    let ends = alternatives(end);
    members
        .split(',')
        .flat_map(|member| ends.iter().map(move |end| format!("{start}{member}{end}")))
        .collect()
}

/// The globs to report for a pattern that a program matches against file names.
pub fn name_patterns(word: &Word) -> Vec<Word> {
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
