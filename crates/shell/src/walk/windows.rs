//! Runs what the commands of PowerShell and cmd were lowered to.

use super::state::Ending;
use super::{COMMAND_COST, Shell};
use crate::report::Report;
use crate::windows::Meaning;
use crate::word::{Argv, Value, Word};
use crate::{Access, Doubt, Expansion};

impl Shell {
    /// What the number stands for that is the only word of a lowered command.
    pub(super) fn meaning_of(&self, words: &[Word]) -> Option<Meaning> {
        let number = words.first().filter(|_| self.dialect.is_of_windows())?;
        self.meanings.get(number.text.parse::<usize>().ok()?).cloned()
    }

    pub(super) fn run_meaning(&mut self, mut meaning: Meaning, input: &Value) -> Ending {
        let argv = Argv::new(std::mem::take(&mut meaning.words));
        let Some(argv) = argv.filter(|_| self.spend(COMMAND_COST)) else { return self.unchanged() };
        let (is_own, may_stay) = (meaning.built_in.is_some(), meaning.may_stay);
        let is_lowered = !meaning.written.is_empty();
        self.meant = Some(meaning);
        // A program that has the name of one of bash's builtins is none.
        let ending = if is_own { self.builtin(&argv, input) } else { None };
        let mut ending = ending.unwrap_or_else(|| self.program(&argv, input));
        self.meant = None;
        // A cmdlet does not print what its counterpart does.
        ending.output.take_if(|_| is_lowered);
        if may_stay { Ending::either(ending.merged()) } else { ending }
    }

    /// Notes which shell runs an entry, and what the line wrote where that was lowered.
    pub(super) fn note_dialect(&mut self, report: &mut Report) {
        report.command.dialect = self.dialect;
        if !self.dialect.is_of_windows() {
            return;
        }
        // Wildcards match hidden files here, and any letter case.
        for used in &mut report.command.paths {
            if used.expansion == Expansion::Shell
                && !matches!(used.access, Access::Enter | Access::List)
            {
                used.expansion = Expansion::Search;
            }
        }
        let Some(meant) = self.meant.take_if(|_| !report.command.words.is_empty()) else { return };
        report.is_known |= meant.effect.is_some();
        meant.effect.into_iter().for_each(|effect| report.effect(effect));
        if let Some(why) = meant.obstacle {
            report.command.doubt.take_if(|doubt| matches!(doubt, Doubt::Unknown(..)));
            report.opaque(why);
        }
        (report.command.written, report.command.built_in) = (meant.written, meant.built_in);
    }
}
