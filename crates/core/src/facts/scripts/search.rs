//! Looks for harm in a text that is too large to be followed as a whole, by taking it line by line.

use toolgate_shell::{Command, Doubt, Effect, Obstacle, Surroundings};

use crate::disk::Sight;

/// For all the scripts of one call together.
const MOST_LINES: usize = 8192;

pub fn is_too_large(command: &Command) -> bool {
    matches!(command.doubt, Some(Doubt::Opaque(Obstacle::TooLarge | Obstacle::TooLong)))
}

/// The commands in the text that do more than the project's usual work.
pub fn by_lines(text: &str, sight: Sight<'_>, searched: &mut usize) -> Vec<Command> {
    let is_telling = |command: &Command| {
        let is_usual =
            |effect: &Effect| matches!(effect, Effect::Build | Effect::Unknown | Effect::Opaque);
        !command.effects.iter().all(is_usual) || command.invocation.is_some()
    };
    let joined = text.replace("\\\n", " ");
    let lines =
        joined.lines().take(MOST_LINES.saturating_sub(*searched)).inspect(|_| *searched += 1);
    lines.flat_map(|line| sight.analyse(line, Surroundings::default())).filter(is_telling).collect()
}
