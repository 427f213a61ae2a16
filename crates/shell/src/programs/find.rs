//! `find`: its roots, its tests, and the commands that it runs.

use super::listing::{Listing, Sieve};
use super::options::Arguments;
use super::patterns::has_extension;
use super::table::{Entry, WordRole};
use super::{Inner, Run, wrappers};
use crate::report::MAX_PATH_BYTES;
use crate::word::{Argv, Source, Word, among};
use crate::{Access, Effect, Lacking, Obstacle};

/// For roots, sieves and commands alike.
const MAX_ITEMS: usize = 16;

pub fn find(run: &mut Run, arguments: &Arguments) {
    let words = &arguments.operands[..];
    let words =
        &words[words.iter().take_while(|word| among("-H -L -P -E -O2 -O3", &word.text)).count()..];
    let is_root = |word: &&Word| !word.text.starts_with('-') && !among("( !", &word.text);
    let (roots, expression) = words.split_at(words.iter().take_while(is_root).count());
    let roots = if roots.is_empty() { vec![Word::literal(".")] } else { roots.to_vec() };
    if roots.iter().any(|root| root.dashed) {
        run.report.opaque(Obstacle::NameAsFlag);
    }
    let mut search =
        Search { roots, group: Group::within(vec![Sieve::default()]), ..Search::default() };
    search.read(run, arguments.entry, expression);

    let access = if run.report.has(Effect::Delete) { Access::WriteTree } else { Access::List };
    search.roots.iter().for_each(|root| run.report.path(root, access));
    for (command, sieves) in &search.commands {
        let words = wrappers::fill(command, "{}", &search.found(sieves));
        run.inner.extend(Argv::new(words).map(Inner::Program));
    }
    if arguments.operands.iter().any(|word| among("-L -follow", &word.text)) {
        if !run.inner.is_empty() {
            run.report.opaque(Obstacle::FoundThroughLinks);
        }
    } else if !search.prints_more && search.commands.is_empty() {
        let printed = search.printed.take().unwrap_or_else(|| search.group.passed());
        run.output = Some(search.found(&printed));
    }
}

#[derive(Default)]
struct Search<'a> {
    roots: Vec<Word>,
    max_depth: Option<usize>,
    group: Group,
    /// The groups around the one that is being read.
    outer: Vec<Group>,
    /// What reaches a `-print`, if there is one.
    printed: Option<Vec<Sieve>>,
    /// It prints more than names.
    prints_more: bool,
    /// Each `-exec`, with what reaches it.
    commands: Vec<(&'a [Word], Vec<Sieve>)>,
}

/// A part of the expression in parentheses, or the whole.
#[derive(Default)]
struct Group {
    entering: Vec<Sieve>,
    /// What passed the alternatives before the last `-o`.
    earlier: Vec<Sieve>,
    /// What passed the tests since then.
    current: Vec<Sieve>,
    /// The next test or group follows a `!`, and so narrows nothing.
    negates: bool,
}

impl Group {
    fn within(entering: Vec<Sieve>) -> Self {
        Self { current: entering.clone(), entering, ..Self::default() }
    }

    fn passed(&self) -> Vec<Sieve> {
        either(&self.earlier, &self.current)
    }

    fn narrow(&mut self, to: Vec<Sieve>) {
        if !std::mem::take(&mut self.negates) {
            self.current = to;
        }
    }

    fn test(&mut self, sieve: &Sieve) {
        self.narrow(self.current.iter().map(|own| own.and(sieve)).collect());
    }
}

fn either(first: &[Sieve], second: &[Sieve]) -> Vec<Sieve> {
    let mut all = first.to_vec();
    all.extend(second.iter().filter(|sieve| !first.contains(sieve)).cloned());
    if all.len() > MAX_ITEMS { vec![Sieve::default()] } else { all }
}

impl<'a> Search<'a> {
    fn read(&mut self, run: &mut Run, entry: Entry, mut words: &'a [Word]) {
        while let Some((word, rest)) = words.split_first() {
            words = rest;
            if self.operator(&word.text) {
                continue;
            }
            let Some(flag) = word.exact().and_then(|name| entry.flag(name)) else {
                run.report.unknown(Lacking::Test, &word.text);
                // After an option that is not known, this may be a root.
                if !word.text.starts_with('-') {
                    self.roots.push(word.clone());
                }
                continue;
            };
            run.take_effects(flag.spec);
            let (values, rest) = words.split_at(flag.spec.slots.len().min(words.len()));
            words = rest;
            for (slot, value) in flag.spec.slots.iter().zip(values) {
                // A glob without quotes may bring further words, but only ones with its ending.
                if value.splits && !(value.glob && has_extension(&value.text) && !value.spills()) {
                    run.report.opaque(Obstacle::SeveralValues);
                }
                if slot.role != WordRole::Text {
                    run.apply_role(slot.role, value);
                }
            }
            let value = values.first().map_or("", |value| &value.text);
            let mut sieve = Sieve::default();
            match flag.name {
                _ if value.len() > MAX_PATH_BYTES => {}
                "-name" | "-iname" => sieve = Sieve::named(value),
                "-path" | "-ipath" | "-wholename" => sieve = Sieve::along(value),
                "-maxdepth" => {
                    self.max_depth = self.max_depth.max(value.parse().ok().or(Some(usize::MAX)))
                }
                "-print" | "-print0" => {
                    let earlier = self.printed.take().unwrap_or_default();
                    self.printed = Some(either(&earlier, &self.group.current));
                }
                "-printf" | "-ls" => self.prints_more = true,
                "-exec" | "-ok" | "-execdir" | "-okdir" => words = self.command(run, words),
                _ => {}
            }
            self.group.test(&sieve);
        }
    }

    /// Whether `text` is an operator, which is then applied.
    fn operator(&mut self, text: &str) -> bool {
        let group = &mut self.group;
        match text {
            "-a" | "-and" => {}
            "!" | "-not" => group.negates = true,
            "-o" | "-or" | "," => {
                group.earlier = group.passed();
                group.current = group.entering.clone();
            }
            "(" => {
                let inner = Group::within(group.current.clone());
                self.outer.push(std::mem::replace(group, inner));
            }
            ")" => {
                if let Some(outer) = self.outer.pop() {
                    let passed = std::mem::replace(group, outer).passed();
                    group.narrow(passed);
                }
            }
            _ => return false,
        }
        true
    }

    /// Takes the command at the start of `words`, and returns what follows it.
    fn command(&mut self, run: &mut Run, words: &'a [Word]) -> &'a [Word] {
        let text = |index: usize| words.get(index).map_or("", |word| word.text.as_str());
        let ends = |&end: &usize| {
            text(end) == ";" || (text(end) == "+" && text(end.wrapping_sub(1)) == "{}")
        };
        let end = (0..words.len()).find(ends).unwrap_or(words.len());
        // A computed word could be the `;`, after which come tests of its choosing.
        if words[..end].iter().any(Word::may_inject) || self.commands.len() > MAX_ITEMS {
            run.report.opaque(Obstacle::ComputedCommand);
            self.prints_more = true;
        } else {
            self.commands.push((&words[..end], self.group.current.clone()));
        }
        words.get(end + 1..).unwrap_or_default()
    }

    fn found(&self, sieves: &[Sieve]) -> Vec<Word> {
        if self.roots.len() > MAX_ITEMS
            || self.roots.iter().any(|root| root.text.len() > MAX_PATH_BYTES)
        {
            return vec![Word::unknown()];
        }
        let listing = Listing { source: Source::Walk, sieves, max_depth: self.max_depth };
        self.roots.iter().flat_map(|root| listing.of(root)).collect()
    }
}
