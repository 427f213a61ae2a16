//! What a call may leave behind that bears on later calls.

use serde::{Deserialize, Serialize};
use toolgate_shell::Effect;

use crate::facts::{Part, PathFact};

const MOST_FILES: usize = 64;
const MOVING_COMMANDS: [&str; 6] = ["cd", "pushd", "popd", "source", ".", "eval"];

/// What a call may leave behind that bears on later calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Footprint {
    /// The files that it names and may write.
    pub files: Vec<String>,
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
        Footprint {
            files: places.take(MOST_FILES).map(ToString::to_string).collect(),
            may_move_shell: own_parts().any(may_move),
        }
    }
}
