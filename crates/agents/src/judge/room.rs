//! The folder and the environment of one run.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio::process::Command;

use super::LONGEST_RUN;
use crate::Program;
use crate::files::create_private_folder;
use crate::judging::INSIDE_JUDGE_VARIABLE;

/// The agent starts in this empty folder. The files that set it up lie beside it.
const WORK: &str = "work";

pub struct Room {
    folder: TempDir,
    program: Program,
}

impl Room {
    /// Not in the temporary folder: agents look for settings in the folders above theirs, and the
    /// agent that is being judged may write there.
    pub fn new(program: Program, data_folder: &Path) -> Result<Room> {
        let rooms = data_folder.join("judge");
        let make = || {
            create_private_folder(&rooms)?;
            fs::read_dir(&rooms)?.flatten().for_each(|room| remove_if_abandoned(&room));
            let folder = TempDir::with_prefix_in("run-", &rooms)?;
            fs::create_dir(folder.path().join(WORK)).map(|()| Room { folder, program })
        };
        make().with_context(|| format!("cannot make a folder in {}", rooms.display()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let file = self.path(name);
        fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(file)
    }

    /// The login may be in the environment, so all of it is passed on but toolgate's own variables,
    /// among which is a model server's key.
    pub fn command(&self) -> Command {
        let mut command = Command::new(self.program.name());
        let names = env::vars_os().map(|(name, _)| name);
        for own in names.filter(|name| name.as_encoded_bytes().starts_with(b"TOOLGATE_")) {
            command.env_remove(own);
        }
        let work = self.path(WORK);
        command.env(INSIDE_JUDGE_VARIABLE, "1").env("PWD", &work).current_dir(work);
        command
    }
}

/// A room stays behind when toolgate ends in the middle of a question.
fn remove_if_abandoned(room: &fs::DirEntry) {
    let age = room.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
    if matches!(age, Ok(Ok(age)) if age > LONGEST_RUN) {
        fs::remove_dir_all(room.path()).ok();
    }
}
