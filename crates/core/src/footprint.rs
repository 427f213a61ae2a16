//! What a call may leave behind that bears on later calls.

use serde::{Deserialize, Serialize};
use toolgate_shell::{Access, Effect, Fate};

use crate::facts::{Part, PathFact};
use crate::json::Json;

const MOST_FILES: usize = 64;
const MOVING_COMMANDS: [&str; 6] = ["cd", "pushd", "popd", "source", ".", "eval"];

/// What a call may leave behind that bears on later calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Footprint {
    /// The files that it names and may write.
    pub files: Vec<String>,
    /// The files whose text the agent knows once the call has succeeded.
    #[serde(default)]
    pub known: Vec<String>,
    /// A shell that outlasts it may be in another folder afterwards.
    pub may_move_shell: bool,
}

impl Footprint {
    pub(crate) fn of(parts: &[Part<'_>]) -> Self {
        let own_parts = || parts.iter().filter(|part| part.caller.is_none());
        let is_named = |path: &&PathFact<'_>| !path.is_glob && !path.is_from_disk;
        let written = own_parts().flat_map(|part| &part.paths).filter(|path| path.may_be_changed());
        let places = written.filter(is_named).filter_map(|path| path.place.as_ref().ok());
        let may_move = |part: &Part<'_>| {
            part.has_effect(Effect::Opaque)
                || part.words().first().is_some_and(|name| MOVING_COMMANDS.contains(&&**name))
        };
        let known = own_parts().flat_map(|part| {
            part.paths.iter().filter(move |path| is_named(path) && comes_to_know(part, path))
        });
        let known = known.filter_map(|path| path.place.as_ref().ok());
        Footprint {
            known: known.take(MOST_FILES).map(ToString::to_string).collect(),
            files: places.take(MOST_FILES).map(ToString::to_string).collect(),
            may_move_shell: own_parts().any(may_move),
        }
    }
}

/// An agent knows the text that it writes whole, that its own tool reads whole, or that a lone `cat` prints.
fn comes_to_know(part: &Part<'_>, path: &PathFact<'_>) -> bool {
    match &part.command {
        None => {
            // A number or a list among the parameters is a range of lines.
            let narrows =
                |(name, value): &(&str, Json<'_>)| *name == "pattern" || value.as_str().is_none();
            (path.access == Access::Read && !part.params.members().iter().any(narrows))
                || path.fate == Fate::Replaced
        }
        Some(_) if part.words().is_empty() => path.fate == Fate::Replaced,
        Some(command) => command.stands_alone && !command.is_diverted && command.names == ["cat"],
    }
}
