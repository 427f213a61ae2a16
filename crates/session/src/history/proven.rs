//! Which of the commands that notes require have succeeded since the last edit, and which of their files
//! have been read. The gate says what each call means for that.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use toolgate_core::Proofs;

use super::{Fingerprint, push_recent};

const MOST_RUNNING: usize = 32;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proven {
    /// How each ended, or None where the agent did not tell.
    pub(super) commands: BTreeMap<String, Option<bool>>,
    pub(super) files: BTreeSet<String>,
    /// The calls that bear on these and have yet to end, oldest first.
    running: Vec<(Fingerprint, Proofs)>,
}

impl Proven {
    pub fn before_call(&mut self, call: Fingerprint, proofs: Proofs) {
        self.running.retain(|(other, _)| *other != call);
        if proofs.edits {
            self.forget();
        }
        push_recent(&mut self.running, (call, proofs), MOST_RUNNING);
    }

    /// `success` is None where the agent does not tell.
    pub fn after_call(&mut self, call: &Fingerprint, success: Option<bool>) {
        let Some(index) = self.running.iter().position(|(other, _)| other == call) else { return };
        let (_, Proofs { edits, commands, files }) = self.running.remove(index);
        if edits {
            self.forget();
        }
        self.commands.extend(commands.into_iter().map(|command| (command, success)));
        self.files.extend(files.into_iter().filter(|_| success != Some(false)));
    }

    /// A run that is under way may have missed the edit.
    fn forget(&mut self) {
        self.commands.clear();
        self.running.iter_mut().for_each(|(_, proofs)| proofs.commands.clear());
    }
}
