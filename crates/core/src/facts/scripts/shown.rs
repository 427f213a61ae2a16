//! The text of the scripts that a call runs, for a judge to read.

use toolgate_shell::{Access, Command, Runs};

use super::texts::{Text, Texts};
use crate::disk::Sight;
use crate::facts::{Facts, Part, PathFact};
use crate::place::Place;
use crate::policy::Policy;

/// Of the files that a command names, only such a one is taken for its script. The rest may be data.
const CODE_ENDINGS: [&str; 11] =
    [".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".php", ".lua", ".go"];

impl Facts<'_> {
    /// Each command whose script can be read, with that text. A file is asked for only once the
    /// iterator has come to it.
    pub fn script_texts<'s>(
        &'s self,
        policy: &'s Policy,
        sight: Sight<'s>,
    ) -> impl Iterator<Item = (String, String)> + 's {
        let text_of_file = move |part: &Part<'_>| {
            let place = part.script_file.as_ref()?.to_string();
            let mut texts = Texts { policy, bases: &self.bases, sight, files: &mut Vec::new() };
            match texts.first(&self.bases.top, &[&place]) {
                Text::Found(text) => Some(text.to_owned()),
                Text::Absent | Text::Unreadable => None,
            }
        };
        self.parts.iter().filter(move |_| sight.disk.is_some()).filter_map(move |part| {
            let followed = part.script.as_ref().filter(|script| !script.lines.is_empty());
            let text = followed.map(|script| script.lines.join("\n"));
            Some((part.label().into_owned(), text.or_else(|| text_of_file(part))?))
        })
    }
}

/// The file of a script in a language that the gate does not follow.
pub fn script_file(part: &Part<'_>, command: &Command) -> Option<Place> {
    let is_code = |path: &&PathFact<'_>| {
        matches!(path.access, Access::Read | Access::MayWrite)
            && CODE_ENDINGS.iter().any(|ending| path.written.ends_with(ending))
    };
    let file = part.program.first().or_else(|| part.paths.iter().find(is_code))?;
    file.place.clone().ok().filter(|_| command.runs == Some(Runs::Script))
}
