//! Reports each operand and each flag's value by its role.

use super::options::Arguments;
use super::revisions::Place;
use super::table::{Count, Entry, Flag, List, Mark, Spec, WordRole};
use super::{Inner, Run, listing};
use crate::word::{HOME, Origin, Word};
use crate::{Access, Effect, Expansion, Fate, Lacking, Obstacle};

impl Run<'_> {
    pub(super) fn apply_flags(&mut self, arguments: &Arguments) {
        for given in &arguments.flags {
            self.require_listed(given.flag.spec, &given.values);
        }
        // A search that only lists reads none of the files that its patterns match.
        let only_lists = arguments
            .flags
            .iter()
            .filter_map(|given| given.flag.spec.operands)
            .any(|slots| slots.iter().all(|slot| slot.role == WordRole::List));
        // A change of folder holds for all paths, wherever its flag stands.
        for folders in [true, false] {
            for given in &arguments.flags {
                let spec = given.flag.spec;
                let roles = spec.slots.iter().map(|slot| slot.role).chain([WordRole::Loose]);
                let access = spec.has(Mark::Reads).then_some(Access::Read);
                for (role, value) in roles.zip(&given.values) {
                    if (role == WordRole::Folder) == folders
                        && !(only_lists && role == WordRole::Filter)
                    {
                        self.apply_role_as(role, value, access);
                    }
                }
            }
        }
    }

    pub(super) fn apply_operands(&mut self, arguments: &Arguments) {
        let header = arguments.entry.header();
        let replaced = arguments.flags.iter().rev().find_map(|given| given.flag.spec.operands);
        let slots = replaced.unwrap_or(header.slots);
        let slots = slots.get(usize::from(arguments.marked(Mark::Given))..).unwrap_or_default();
        let may_gain_flags = arguments.operands.iter().any(|word| word.dashed);
        self.require_listed(header, &arguments.operands);
        self.operand_access = declared_access(arguments);

        for (index, word) in arguments.operands.iter().enumerate() {
            let slot = slots.get(index).or(slots.last());
            if index >= slots.len() && slot.is_none_or(|last| last.count == Count::One) {
                let is_task =
                    header.effects.contains(&Effect::Build) && !arguments.entry.has_subcommands();
                if is_task && arguments.may_be_value(index) && self.report.has(Effect::Unknown) {
                    self.apply_role(WordRole::Loose, word);
                    continue;
                }
                self.report.unknown(Lacking::Operand, &word.text);
            }
            // An operand too many may have pushed this one out of the last place.
            let Some(role) = slot.map(|slot| slot.role) else { return };
            if matches!(
                role,
                WordRole::Command | WordRole::Package | WordRole::Module | WordRole::Task
            ) {
                // Which word is the program then depends on how the value splits.
                if arguments.overflow.iter().any(|value| value.splits && !value.glob) {
                    self.report.opaque(Obstacle::SeveralBeforeCommand);
                }
                return self.start(role, &arguments.operands[index..], header);
            }
            if word.spills() && !header.has(Mark::Plain) {
                self.report.opaque(Obstacle::SeveralOperands);
            }
            let after_dashes = arguments.dashes.is_some_and(|dashes| index >= dashes);
            match role {
                WordRole::Revision if after_dashes => self.pathspec(word),
                WordRole::Revision if arguments.dashes.is_some() => {
                    self.revision(word, Place::BeforeDashes)
                }
                // It shows no line of these files, so they are not worth a walk of the disk.
                WordRole::Search
                    if word.origin != Origin::Line && arguments.marked(Mark::Brief) =>
                {
                    self.report.expanded_path(&word.first_level(), Access::Read, Expansion::Shell);
                    self.searched.push(word.clone());
                }
                _ if arguments.may_be_value(index) => {
                    let access = self.operand_access.filter(|access| *access != Access::Read);
                    self.apply_role_as(role, word, access);
                }
                _ => self.apply_operand(role, &arguments.operands, index),
            }
            // Beside a file named `-e.`, the pattern of `grep` is a path.
            let leads_out = word.text.starts_with(['/', HOME]) || word.text.contains("../");
            if word.splits || (may_gain_flags && role == WordRole::Text && leads_out) {
                slots.iter().skip(index + 1).for_each(|slot| self.apply_role(slot.role, word));
            }
        }
        for word in &arguments.overflow {
            slots.iter().for_each(|slot| self.apply_role(slot.role, word));
            if slots.is_empty() {
                self.report.opaque(Obstacle::SeveralValues);
            }
        }
        if let Some(last) = slots.last()
            && arguments.operands.len() < slots.len()
            && (last.count == Count::ManyOrHere || arguments.marked(Mark::Recursive))
        {
            self.apply_role(last.role, &Word::literal("."));
        }
    }

    /// Among the words that a script is handed, a flag and its value may name a file to write.
    pub(super) fn apply_operand(&mut self, role: WordRole, operands: &[Word], index: usize) {
        let word = &operands[index];
        let takes_next =
            |flag: &Word| flag.text.starts_with('-') && !flag.text.contains('=') && !flag.is("--");
        let is_handed_on =
            word.text.starts_with('-') || operands[..index].last().is_some_and(takes_next);
        let access = self.operand_access.filter(|access| *access != Access::Read || !is_handed_on);
        self.apply_role_as(role, word, access);
    }

    /// A development tool replaces the file that it is told to write to, also through a flag that is not listed.
    pub(super) fn replace_outputs(&mut self, entry: Entry, words: &[Word]) {
        let own = &words[..words.len().saturating_sub(self.handed_on)];
        let takes_file =
            |flag: Flag| flag.spec.takes(WordRole::File) || flag.spec.takes(WordRole::Loose);
        for (place, word) in own.iter().enumerate() {
            let (name, value) = match word.text.split_once('=') {
                Some((name, value)) => (name, Some(word.with_text(value))),
                None => (word.text.as_str(), own.get(place + 1).cloned()),
            };
            if let Some(value) = value
                && List::DestinationFlags.holds(name)
                && entry.flag(name).is_none_or(takes_file)
            {
                self.report.fate = Fate::Replaced;
                self.loose(&value, Access::MayWrite);
                self.report.fate = Fate::Kept;
            }
        }
    }

    /// Where `spec` names a `%list`, other words are unknown.
    fn require_listed(&mut self, spec: &Spec, words: &[Word]) {
        let Some(list) = spec.list else { return };
        for word in words {
            if !word.exact().is_some_and(|text| list.holds(text)) {
                self.report.unknown(Lacking::Value, &word.text);
            }
        }
    }

    pub(super) fn apply_role(&mut self, role: WordRole, word: &Word) {
        self.apply_role_as(role, word, None);
    }

    /// `declared` is what a tool does to a `file` or `loose` word, if the tables say.
    fn apply_role_as(&mut self, role: WordRole, word: &Word, declared: Option<Access>) {
        let has_effects = !self.report.command.effects.is_empty();
        let file_access =
            declared.unwrap_or(if has_effects { Access::MayWrite } else { Access::Read });
        match role {
            WordRole::Own => {}
            // The shell lists files to expand a glob, whatever the program does with the names.
            WordRole::Text
                if word.glob
                    && word.splits
                    && word.origin == Origin::Line
                    && !word.text.starts_with('-') =>
            {
                self.report.path(word, Access::List);
            }
            WordRole::Text => {}
            WordRole::Read | WordRole::Search | WordRole::Measure if word.is("-") => {}
            WordRole::Enter => self.report.path(word, Access::Enter),
            WordRole::List => self.search(word, Access::List),
            WordRole::Read => {
                // A host that cannot see the disk would learn nothing from the pattern.
                if listing::is_whole(word) {
                    self.report.opaque(Obstacle::WholeListing);
                }
                self.report.path(word, Access::Read);
            }
            WordRole::Write => self.report.written_path(word, Access::Write, Fate::Replaced),
            WordRole::Edit => self.report.path(word, Access::Write),
            WordRole::Tree => self.report.path(word, Access::WriteTree),
            WordRole::Measure if word.origin != Origin::Line => self.search(word, Access::List),
            // This shows no more than one `grep -r` or `git grep`, so it is a sweep of the folder too.
            WordRole::Search if listing::is_deep(word) => {
                self.report.path(&word.first_level(), Access::Read);
                self.searched.push(word.clone());
            }
            WordRole::Search | WordRole::Measure => self.search(word, Access::Read),
            WordRole::Folder => self.report.change_folder(word),
            WordRole::Filter => self.filter(word),
            WordRole::File => self.file(word, file_access),
            WordRole::Loose => self.loose(word, file_access),
            WordRole::Url if word.text.contains("://") => {
                self.report.command.urls.push(word.shown())
            }
            WordRole::Url => {}
            WordRole::Revision => self.revision(word, Place::Either),
            WordRole::Pathspec => self.pathspec(word),
            WordRole::Branch => self.write_branch(word),
            WordRole::Remote => self.remote(word),
            WordRole::GitSetting => self.git_setting(word),
            WordRole::Script => self.script(word),
            WordRole::Goal => self.goal(word),
            WordRole::Property => self.property(word),
            WordRole::Line => match word.exact() {
                Some(line) => self.inner.push(Inner::Line(line.into())),
                None => self.report.opaque(Obstacle::ComputedScript),
            },
            WordRole::Command | WordRole::Package | WordRole::Module | WordRole::Task => {
                self.report.opaque(Obstacle::SeveralBeforeCommand);
            }
        }
    }

    pub(super) fn search(&mut self, word: &Word, access: Access) {
        self.report.path(word, access);
        self.searched.push(word.clone());
    }
}

/// What the marks say that a tool does to the files among its operands.
fn declared_access(arguments: &Arguments) -> Option<Access> {
    let entry = arguments.entry;
    // A value may turn the flag off, as in `--check=false`.
    let is_told_to_check = arguments
        .flags
        .iter()
        .any(|given| given.flag.spec.has(Mark::Checks) && given.values.is_empty());
    // Any flag that is not listed may be one that rewrites.
    let only_checks =
        (entry.has(Mark::Checks) || is_told_to_check) && arguments.unlisted.is_empty();
    if arguments.marked(Mark::Rewrites) {
        Some(Access::Write)
    } else {
        (entry.has(Mark::Reads) || only_checks).then_some(Access::Read)
    }
}
