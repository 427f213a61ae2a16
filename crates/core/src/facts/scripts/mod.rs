//! Follows a command into the text of the project's scripts that it starts.

mod just;
mod make;
mod package;
mod shell_file;
mod shown;
mod steps;
mod texts;

use toolgate_shell::{Effect, Invocation, Runner};

pub use self::shown::script_file;
use self::steps::Steps;
use self::texts::{Text, Texts};
use super::Part;
use super::bases::Folder;
use super::reader::Reader;
use super::shell::{self, Started};
use crate::place::Place;

/// Each level may cost the host two rounds of lookups.
const MOST_LEVELS: usize = 6;
/// For all the scripts of one call together.
const MOST_INVOCATIONS: usize = 64;
const MOST_LINES: usize = 512;
const MOST_PARTS: usize = 2000;

/// What came of reading the scripts that a command starts.
pub struct Followed {
    /// The parts that name the command as their caller are all that it runs.
    pub is_whole: bool,
    /// The files that were read, and those that would have been if they were there.
    pub files: Vec<Place>,
    /// The text that was found to run.
    pub lines: Vec<String>,
}

/// The scripts that are being read, from the outermost, and the work done on all so far.
#[derive(Default)]
pub struct Trail {
    open: Vec<(Place, Invocation)>,
    invocations: usize,
    lines: usize,
}

impl Trail {
    fn has_open(&self, folder: &Place, invocation: &Invocation) -> bool {
        self.open.iter().any(|(place, open)| {
            let same = (open.runner, &open.file, &open.names);
            place == folder && same == (invocation.runner, &invocation.file, &invocation.names)
        })
    }
}

impl<'a> Reader<'a, '_> {
    /// Adds what the scripts run that the last part starts. Its paths start from `start`.
    pub(super) fn follow_scripts(&mut self, start: &Folder) {
        let caller = self.parts.len().saturating_sub(1);
        let invocation =
            self.parts.last().and_then(|part| part.command.as_ref()?.invocation.clone());
        let Some(mut invocation) = invocation.filter(|_| self.sight.disk.is_some()) else { return };
        invocation
            .variables
            .extend(self.trail.open.last().iter().flat_map(|(_, outer)| outer.variables.clone()));
        // On Windows, npm and make hand their lines to another shell.
        let is_whole =
            invocation.is_plain && start.otherwise.is_none() && !self.bases.root.is_windows();
        let mut followed = Followed { is_whole, files: Vec::new(), lines: Vec::new() };
        for folder in &invocation.folders {
            let folder = self.bases.enter(start, folder);
            let is_whole = self.follow_in(&folder, &invocation, caller, &mut followed);
            followed.is_whole &= is_whole == Some(true);
        }
        if let Some(part) = self.parts.get_mut(caller) {
            part.script = Some(followed);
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
        let place = folder.place.clone().ok()?;
        self.trail.invocations += 1;
        if self.trail.open.len() >= MOST_LEVELS
            || self.trail.invocations > MOST_INVOCATIONS
            || self.trail.has_open(&place, invocation)
        {
            return None;
        }
        let files = &mut followed.files;
        let mut texts = Texts { policy: self.policy, bases: &self.bases, sight: self.sight, files };
        let (folder, steps) = steps_of(invocation, folder, &mut texts)?;
        self.trail.open.push((place, invocation.clone()));
        let is_complete = steps
            .lines
            .iter()
            .all(|line| self.add_line(line, &steps.parameters, &folder, caller).is_some());
        self.trail.open.pop();
        followed.lines.extend(steps.lines);
        Some(is_complete && !steps.is_partial)
    }

    /// `None` once the call has had its share.
    fn add_line(
        &mut self,
        line: &str,
        parameters: &[String],
        folder: &Folder,
        caller: usize,
    ) -> Option<()> {
        self.trail.lines += 1;
        let outer = self.parts.get(caller).filter(|_| self.trail.lines <= MOST_LINES)?;
        let (tool, params, param) = (outer.tool, outer.params, outer.command_param);
        let within = outer.within.clone().unwrap_or_else(|| outer.label().into());
        for command in shell::commands_of_line(line, parameters, folder, &self.bases, self.sight) {
            if self.parts.len() >= MOST_PARTS {
                return None;
            }
            let part = Part {
                within: Some(within.clone()),
                caller: Some(caller),
                ..Part::new(tool, params)
            };
            self.add_command(part, Started { param, gap: None, command }, folder);
        }
        Some(())
    }
}

/// What the invocation runs, and in which folder.
fn steps_of(
    invocation: &Invocation,
    folder: &Folder,
    texts: &mut Texts<'_, '_>,
) -> Option<(Folder, Steps)> {
    let file = invocation.file.as_deref();
    match invocation.runner {
        Runner::Package => {
            let (folder, text) = texts.nearest(folder, &["package.json"])?;
            Some((folder, package::steps(text, invocation)?))
        }
        Runner::Just => {
            let (found, text) = texts.nearest(folder, &just::FILES)?;
            let mut steps = just::steps(text, invocation);
            // just takes its file's name in any letter case, so a nearer one may have been missed.
            steps.is_partial |= found.place != folder.place;
            Some((found, steps))
        }
        Runner::Make => {
            let named = file.map(|file| [file]);
            let names = named.as_ref().map_or(make::FILES.as_slice(), |names| names);
            let Text::Found(text) = texts.first(folder, names) else { return None };
            Some((folder.clone(), make::steps(text, invocation, folder.place.as_ref().ok()?)))
        }
        Runner::Shell | Runner::System => {
            let Text::Found(text) = texts.first(folder, &[file?]) else { return None };
            Some((folder.clone(), shell_file::steps(text, invocation)?))
        }
    }
}

impl Part<'_> {
    /// Takes a command whose scripts do nothing but routine work for the project's usual task.
    pub fn count_as_usual_task(&mut self) {
        let Some(command) = &mut self.command else { return };
        command.effects.retain(|effect| !matches!(effect, Effect::RunsCode | Effect::Unknown));
        command.effects.retain(|effect| !command.named_for.contains(effect));
        if let Err(place) = command.effects.binary_search(&Effect::Build) {
            command.effects.insert(place, Effect::Build);
        }
        (command.doubt, command.runs, command.signature) = (None, None, None);
        (self.kinds, self.is_understood) = (shell::kinds(command), true);
    }
}
