//! A shell that stays in the folder where a command left it, and does not say which that is.

use serde::{Deserialize, Serialize};
use toolgate_agents::reply::FolderUnknown;

const MOVING_WORDS: [&str; 5] = ["cd", "pushd", "popd", "source", "eval"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KeptShell {
    may_have_moved: bool,
}

impl KeptShell {
    pub(super) fn lost() -> KeptShell {
        KeptShell { may_have_moved: true }
    }

    /// `is_at_root` is None for a command that names no folder to run in.
    pub fn before_command(
        &mut self,
        line: &str,
        is_at_root: Option<bool>,
    ) -> Result<(), FolderUnknown> {
        if is_at_root.is_none() && self.may_have_moved {
            return Err(FolderUnknown::ShellMoved);
        }
        self.may_have_moved |= is_at_root == Some(false) || may_move(line);
        Ok(())
    }
}

/// It errs towards yes, which costs the agent no more than naming its folder.
fn may_move(line: &str) -> bool {
    let unquoted = line.replace("\\\n", "").replace(['\\', '\'', '"'], "");
    let moves = |command: &str| {
        let words: Vec<_> = command.split_whitespace().collect();
        let reads_a_file = words.split_last().is_some_and(|(_, before)| before.contains(&"."));
        reads_a_file || words.iter().any(|word| MOVING_WORDS.contains(word))
    };
    unquoted.contains(['$', '`', '{']) || unquoted.split(|c| ";&|()<>\n".contains(c)).any(moves)
}
