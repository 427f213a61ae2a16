//! A shell that stays in the folder where a command left it, and does not say which that is.

use serde::{Deserialize, Serialize};
use toolgate_agents::reply::FolderUnknown;

#[derive(Default, Serialize, Deserialize)]
pub struct KeptShell {
    may_have_moved: bool,
}

impl KeptShell {
    pub(super) fn lost() -> KeptShell {
        KeptShell { may_have_moved: true }
    }

    /// `is_at_root` is None for a command that names no folder to run in.
    pub fn before_command(&mut self, is_at_root: Option<bool>) -> Result<(), FolderUnknown> {
        if is_at_root.is_none() && self.may_have_moved {
            return Err(FolderUnknown::ShellMoved);
        }
        self.see_move(is_at_root == Some(false));
        Ok(())
    }

    pub fn see_move(&mut self, may_move: bool) {
        self.may_have_moved |= may_move;
    }
}
