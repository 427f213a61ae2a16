//! Searches what cannot be followed for harm: a line that does not parse, a computed script, and
//! code in another language.

use super::Shell;
use super::guess::{Footing, is_worth_keeping};
use crate::programs::guesses;
use crate::report::{Report, shortened};
use crate::windows::search;
use crate::word::{HOME, Word, among, is_reserved};
use crate::{Access, Doubt, Effect, Runs, harm};

const MAX_FILES: usize = 32;
/// A command may follow one of these.
const KEYWORDS: &str = "if then else elif do while until ! time";

impl Shell {
    /// Another shell may well accept what was refused here, so its plain words still count.
    pub(super) fn search_if_unread(&mut self, line: &str, start: usize) {
        let is_unread = |report: &Report| {
            report.command.guessed_from.is_none()
                && matches!(report.command.doubt, Some(Doubt::Opaque(why)) if why.is_syntax())
        };
        if let Some(place) = self.reports[start..].iter().position(is_unread) {
            self.search_code(line, start + place);
        }
    }

    /// Adds what `code` shows to the entry that runs it, and guesses the commands in it.
    pub(super) fn search_code(&mut self, code: &str, entry: usize) {
        if !self.spend(code.len()) {
            return;
        }
        let is_prose = self.footing == Footing::Text;
        let report = &mut self.reports[entry];
        let is_program_text = report.command.runs == Some(Runs::InlineCode);
        let is_of_windows = self.dialect.is_of_windows() && !is_program_text;
        let with_slashes = is_of_windows.then(|| code.replace('\\', "/"));
        let mut found = harm::Code::read(with_slashes.as_deref().unwrap_or(code));
        if is_of_windows {
            found.signs.extend(search::signs(code));
        }
        if !is_prose {
            found.signs.iter().for_each(|(effect, word)| report.sign(*effect, word));
        }
        // A PowerShell line may call .NET as a program would.
        if is_program_text || (is_of_windows && !is_prose && code.contains("::")) {
            // The policy knows which of them are secret or protected.
            let access =
                if found.writes || is_of_windows { Access::MayWrite } else { Access::Read };
            for file in found.files.iter().take(MAX_FILES) {
                let file = file
                    .strip_prefix("~/")
                    .map_or(file.to_string(), |rest| format!("{HOME}/{rest}"));
                report.path(&Word::literal(file), access);
            }
        }
        if !is_program_text || found.starts_programs {
            self.guess_commands(code, entry, is_program_text);
        }
    }

    fn guess_commands(&mut self, code: &str, entry: usize, is_program_text: bool) {
        let (start, is_prose) = (self.reports.len(), self.footing == Footing::Text);
        let words = &self.reports[entry].command.words;
        let label = if words.is_empty() { shortened(code) } else { words.join(" ") };
        if self.dialect.is_of_windows() && !is_program_text {
            for meaning in search::commands(code, self.dialect) {
                self.on_footing(Footing::Text, |shell| {
                    shell.state = shell.run_meaning(meaning, &None).merged()
                });
            }
        } else {
            self.try_pieces(code, is_program_text);
        }
        for mut guess in self.reports.split_off(start) {
            let is_named = !is_prose && guess.command.sign.is_some();
            if (is_named || is_worth_keeping(&guess)) && self.spend(label.len()) {
                guess.command.guessed_from.get_or_insert_with(|| label.clone());
                self.reports.push(guess);
            }
        }
    }

    fn try_pieces(&mut self, code: &str, is_program_text: bool) {
        for piece in code.split(|c| "\n;&|`(){}<>".contains(c)) {
            let words =
                piece.split(|c: char| c.is_whitespace() || is_reserved(c) || "'\",[]".contains(c));
            let words = words.filter(|word| !word.is_empty());
            let words = words.skip_while(|word| among(KEYWORDS, word) || word.contains('='));
            let words: Vec<_> = words.map(Word::literal).collect();
            // In a program's text, `rm` and `env` may as well be variables.
            let place = match is_program_text {
                true => (0..words.len()).find(|place| guesses::starts_command(&words[*place..])),
                false => Some(0),
            };
            if let Some(place) = place {
                self.on_footing(Footing::Text, |shell| {
                    shell.try_words(words[place..].to_vec(), &None)
                });
            }
        }
    }

    /// Code that the line does not spell out comes from its other commands: a download, or what it prints.
    pub(super) fn search_feeders(&mut self) {
        let is_sure = |report: &&Report| report.command.guessed_from.is_none();
        let runs_it = |report: &Report| {
            report.runs_unseen_code
                && is_sure(&report)
                && report.command.names.iter().any(|name| harm::runs_text(name))
        };
        let Some(entry) = self.reports.iter().rposition(runs_it) else { return };
        let earlier = self.reports[..entry].iter().filter(is_sure).map(|report| &report.command);
        let is_named =
            |command: &&crate::Command, names| command.names.iter().any(|name| among(names, name));
        let download =
            earlier.clone().find(|command| is_named(command, "curl wget http https xh gh"));
        let download = download.and_then(|command| command.words.first().cloned());
        let printed = earlier.filter(|command| is_named(command, "echo printf"));
        let printed: Vec<_> = printed.map(|command| command.words[1..].join(" ")).collect();
        if let Some(program) = download {
            self.reports[entry].sign(Effect::ChangesMachine, &program);
        }
        printed.iter().for_each(|text| self.search_code(&text.replace(r"\n", "\n"), entry));
    }
}
