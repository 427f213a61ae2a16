//! The judges whose last test failed. Each has an empty file that is named by its digest.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use toolgate_agents::files::{create_private_folder, is_present};

use crate::flags::Flags;
use crate::folders;
use crate::models::ModelChoice;

fn folder() -> Result<PathBuf> {
    Ok(folders::data()?.join("unfit-judges"))
}

pub(super) fn keep(judge: &ModelChoice, has_failed: bool) -> Result<()> {
    let folder = folder()?;
    let file = folder.join(judge.digest());
    let kept = if has_failed {
        create_private_folder(&folder).and_then(|()| fs::write(&file, ""))
    } else {
        let is_absent = |error: &io::Error| error.kind() == io::ErrorKind::NotFound;
        fs::remove_file(&file).or_else(|error| if is_absent(&error) { Ok(()) } else { Err(error) })
    };
    kept.with_context(|| {
        format!("cannot keep the outcome of the judge's test in {}", file.display())
    })
}

/// Whether the judge that the flags name failed its last test, and the user has not insisted on it.
pub fn is_set_aside(flags: &Flags) -> bool {
    let has_failed = |judge: ModelChoice| {
        folder().map_or(true, |folder| is_present(&folder.join(judge.digest())))
    };
    !flags.allow_unfit_judge && flags.model_choice().ok().flatten().is_some_and(has_failed)
}
