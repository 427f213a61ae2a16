//! Follows a command into the text of the project's scripts that it starts.

mod composer;
mod digest;
mod just;
mod make;
mod mise;
mod package;
mod pipeline;
mod search;
mod shell_file;
mod shown;
mod steps;
mod texts;
mod unread;
mod workspace;

use toolgate_shell::{Command, Effect, Invocation, Runner, Surroundings};

pub use self::steps::COMPUTED;
use self::steps::Jobs;
use self::texts::Texts;
pub use self::unread::{Unread, mark_unread};
use super::Part;
use super::bases::Folder;
use super::reader::Reader;
use super::shell::{self, Started};
use crate::place::Place;

/// Each level may cost the host several rounds of lookups.
const MOST_LEVELS: usize = 6;
/// For all the scripts of one call together.
const MOST_INVOCATIONS: usize = 256;
const MOST_LINES: usize = 1024;
const MOST_PARTS: usize = 2000;

/// What came of reading the scripts that a command starts.
#[derive(Default)]
pub struct Followed {
    /// The parts that name the command as their caller are all that it runs.
    pub is_whole: bool,
    /// The files that were read, and those that would have been if they were there.
    pub files: Vec<Place>,
    /// The text that was found to run.
    pub lines: Vec<String>,
    /// The same without the call's arguments.
    written: Vec<String>,
    /// The file of a script that may be in a language which the gate does not follow.
    code: Option<Place>,
    /// For an install: the files that may declare its packages.
    manifests: Vec<Place>,
    /// Some of its text lies past a limit.
    is_cut: bool,
}

/// The scripts that are being read, from the outermost, and the work done on all so far.
#[derive(Default)]
pub struct Trail {
    open: Vec<(Place, Invocation)>,
    invocations: usize,
    lines: usize,
    searched_lines: usize,
}

impl Trail {
    fn has_open(&self, folder: &Place, one: &Invocation) -> bool {
        self.open.iter().any(|(place, other)| {
            place == folder
                && (one.runner, &one.file, &one.names) == (other.runner, &other.file, &other.names)
                && (&one.arguments, &one.packages) == (&other.arguments, &other.packages)
        })
    }
}

impl<'a> Reader<'a, '_> {
    /// Adds what the scripts run that the last part starts. Its paths start from `start`.
    pub(super) fn follow_scripts(&mut self, start: &Folder) {
        let caller = self.parts.len().saturating_sub(1);
        let Some(part) = self.parts.last().filter(|_| self.sight.disk.is_some()) else { return };
        let mut followed = Followed {
            code: shown::code_file(part),
            manifests: digest::manifests(part, &self.texts()),
            ..Followed::default()
        };
        match part.invocation().cloned() {
            Some(invocation) => self.follow(invocation, start, caller, &mut followed),
            None if followed.code.is_none() && followed.manifests.is_empty() => return,
            None => {}
        }
        if let Some(part) = self.parts.get_mut(caller) {
            part.script = Some(followed);
        }
    }

    fn texts(&self) -> Texts<'_, '_> {
        Texts::new(self.policy, &self.bases, self.sight)
    }

    fn follow(
        &mut self,
        mut invocation: Invocation,
        start: &Folder,
        caller: usize,
        followed: &mut Followed,
    ) {
        if let Some((_, outer)) = self.trail.open.last() {
            invocation.variables.extend(outer.variables.clone());
            invocation.is_trial |= outer.is_trial && invocation.runner == Runner::Make;
        }
        // On Windows, npm and make hand their lines to another shell.
        followed.is_whole =
            invocation.is_plain && start.otherwise.is_none() && !self.bases.root.is_windows();
        for folder in &invocation.folders {
            let folder = self.bases.enter(start, folder);
            let is_whole = self.follow_in(&folder, &invocation, caller, followed);
            followed.is_whole &= is_whole == Some(true);
        }
    }

    /// Whether all that the invocation runs in this folder was added. `None` if nothing was.
    fn follow_in(
        &mut self,
        folder: &Folder,
        invocation: &Invocation,
        caller: usize,
        followed: &mut Followed,
    ) -> Option<bool> {
        let place =
            folder.place.clone().ok().filter(|one| !self.trail.has_open(one, invocation))?;
        self.trail.invocations += 1;
        if self.trail.open.len() >= MOST_LEVELS || self.trail.invocations > MOST_INVOCATIONS {
            followed.is_cut = true;
            return None;
        }
        let outer_file = self.trail.open.last().and_then(|(_, outer)| outer.file.as_deref());
        let mut texts = self.texts();
        let jobs = jobs_of(invocation, folder, outer_file, &mut texts).unwrap_or_default();
        followed.is_cut |= texts.is_cut;
        followed.files.append(&mut texts.files);
        let is_whole = !jobs.is_empty() && jobs.iter().all(|(_, steps)| !steps.is_partial);
        self.trail.open.push((place, invocation.clone()));
        for (folder, steps) in jobs {
            for line in &steps.lines {
                followed.is_cut |=
                    self.add_line(line, &steps.parameters, &folder, caller).is_none();
            }
            followed.lines.extend(steps.lines);
            followed.written.extend(steps.written);
        }
        self.trail.open.pop();
        Some(is_whole && !followed.is_cut)
    }

    /// `None` if the line lies past a limit.
    fn add_line(
        &mut self,
        line: &str,
        parameters: &[String],
        folder: &Folder,
        caller: usize,
    ) -> Option<()> {
        self.trail.lines += 1;
        (self.trail.lines <= MOST_LINES).then_some(())?;
        // A script's paths lead where those of the command do that starts it.
        let outer = self.parts.get(caller)?.command.as_ref().map(|command| command.dialect);
        let dialect = outer.filter(|dialect| !dialect.is_of_windows()).unwrap_or_default();
        let known = Surroundings { dialect, parameters, ..Surroundings::default() };
        let commands = shell::commands_of_line(line, known, folder, &self.bases, self.sight);
        let is_too_large = commands.iter().any(search::is_too_large);
        // What the search finds goes first, as the rest may use up the call's share.
        let searched = &mut self.trail.searched_lines;
        let found = is_too_large.then(|| search::by_lines(line, self.sight, searched));
        for command in found.into_iter().flatten().chain(commands) {
            self.add_started(command, folder, caller)?;
        }
        (!is_too_large).then_some(())
    }

    fn add_started(&mut self, command: Command, folder: &Folder, caller: usize) -> Option<()> {
        let outer = self.parts.get(caller).filter(|_| self.parts.len() < MOST_PARTS)?;
        let part = Part {
            within: Some(outer.within.clone().unwrap_or_else(|| outer.label().into())),
            caller: Some(caller),
            ..Part::new(outer.tool, outer.params)
        };
        self.add_command(part, Started { param: outer.command_param, gap: None, command }, folder);
        Some(())
    }
}

/// `outer_file` is that of the script in which the invocation stands.
fn jobs_of(
    invocation: &Invocation,
    folder: &Folder,
    outer_file: Option<&str>,
    texts: &mut Texts<'_, '_>,
) -> Option<Jobs> {
    match invocation.runner {
        Runner::Package => Some(package::jobs(invocation, folder, texts)),
        Runner::Pipeline => Some(pipeline::jobs(invocation, folder, texts)),
        Runner::Composer => composer::jobs(invocation, folder, texts),
        Runner::Make => make::jobs(invocation, folder, texts),
        Runner::Just => just::jobs(invocation, folder, texts),
        Runner::Mise => Some(mise::jobs(invocation, folder, texts)),
        Runner::Shell | Runner::System => shell_file::jobs(invocation, folder, outer_file, texts),
    }
}

impl Part<'_> {
    pub fn invocation(&self) -> Option<&Invocation> {
        self.command.as_ref()?.invocation.as_ref()
    }

    /// Takes a command whose scripts do nothing but routine work for the project's usual task.
    pub fn count_as_usual_task(&mut self) {
        let Some(command) = self.command.as_mut().filter(|_| self.unread.is_none()) else { return };
        command.effects.retain(|effect| !matches!(effect, Effect::RunsCode | Effect::Unknown));
        command.effects.retain(|effect| !command.named_for.contains(effect));
        add_effect(command, Effect::Build);
        (command.doubt, command.runs, command.signature) = (None, None, None);
        (self.kinds, self.is_understood) = (shell::kinds(command), true);
    }
}

fn add_effect(command: &mut Command, effect: Effect) {
    if let Err(place) = command.effects.binary_search(&effect) {
        command.effects.insert(place, effect);
    }
}

/// The part at `index`, then the one that starts its script, and so on to the call's own command.
fn lineage(parts: &[Part<'_>], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |index| parts.get(*index)?.caller)
}
