//! What an operand or a flag's value is to its program.

use super::options::Arguments;
use super::table::{self, Spec};
use super::{Call, Inner};
use crate::Access;
use crate::word::{HOME, Origin, Word};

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
        for given in &arguments.flags {
            self.require_listed(given.flag.spec, &given.values);
        }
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
        let may_gain_flags = arguments.operands.iter().any(|word| word.dashed);
        self.require_listed(header, &arguments.operands);

        for (index, word) in arguments.operands.iter().enumerate() {
            let Some(&(role, _)) = slots.get(index).or(repeated) else {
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
            // Beside a file named `-e.`, the pattern of `grep` is a path.
            let leads_out = word.text.starts_with(['/', HOME]) || word.text.contains("../");
            if word.splits || (may_gain_flags && role == Role::Text && leads_out) {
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

    /// Where `spec` names a `%list`, other words are unknown.
    fn require_listed(&mut self, spec: Spec, words: &[Word]) {
        let Some(list) = spec.words().find(|word| word.starts_with('%')) else { return };
        for word in words {
            if !word.exact().is_some_and(|text| table::lists(list, text)) {
                self.report.unknown("value", &word.text);
            }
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
}
