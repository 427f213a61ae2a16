//! The text of the scripts that a call runs, for a judge to read.

use toolgate_shell::{Access, Effect, Runner, Runs};

use super::texts::Texts;
use crate::disk::Sight;
use crate::facts::{Facts, Part, PathFact};
use crate::place::Place;
use crate::policy::Policy;

/// Of the files that a command names, only such a one is taken for its script. The rest may be data.
const CODE_ENDINGS: &str =
    "py js mjs cjs jsx ts mts cts tsx rb pl php lua go R jl exs dart swift java kts ps1";

impl Facts<'_> {
    /// Each command whose script can be read, with that text. A file is asked for only once the
    /// iterator has come to it.
    pub fn script_texts<'s>(
        &'s self,
        policy: &'s Policy,
        sight: Sight<'s>,
    ) -> impl Iterator<Item = (String, String)> + 's {
        self.parts.iter().filter_map(move |part| {
            let script = part.script.as_ref()?;
            let text = if script.lines.is_empty() {
                let file = script.code.as_ref()?.to_string();
                Texts::new(policy, &self.bases, sight)
                    .first(&self.bases.top, &[&file])
                    .found()?
                    .into()
            } else {
                script.lines.join("\n")
            };
            Some((part.label().into_owned(), text))
        })
    }
}

/// The file of a script that may be in a language which the gate does not follow.
pub fn code_file(part: &Part<'_>) -> Option<Place> {
    let is_code = |path: &&PathFact<'_>| {
        let ending = path.written.rsplit_once('.').map(|(_, ending)| ending);
        matches!(path.access, Access::Read | Access::MayWrite)
            && CODE_ENDINGS.split(' ').any(|known| Some(known) == ending)
    };
    let is_inline = part.command.as_ref()?.runs == Some(Runs::InlineCode);
    // To a package's script or a target, a file is an argument.
    let is_file_run =
        part.invocation().is_none_or(|one| one.names.iter().any(|name| name.contains('.')));
    let named = || part.paths.iter().find(is_code).filter(|_| is_file_run && !is_inline);
    let own =
        part.program.first().filter(|_| part.invocation().is_some_and(|one| one.file.is_some()));
    let sourced = || {
        let file = part.invocation().filter(|one| one.runner == Runner::Shell)?.file.as_ref()?;
        part.paths.iter().find(|path| path.is_written_as(file))
    };
    let file = own.or_else(sourced).or_else(named).filter(|_| part.has_effect(Effect::RunsCode))?;
    file.place.clone().ok()
}
