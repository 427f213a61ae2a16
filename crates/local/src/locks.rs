//! Locks on files that several processes write.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use toolgate_sandbox::files::{self, create_private_folder};

const LOCK_WAIT: Duration = Duration::from_secs(5);

/// Opens a private file, new if need be, and holds its lock until it is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    create_private_folder(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.write(true).create(true).truncate(false).open(path)?;
    wait_for_lock(&file)?;
    Ok(file)
}

/// Takes the file's lock, which lasts until the file is closed.
pub fn wait_for_lock(file: &File) -> io::Result<()> {
    files::wait_for_lock(file, LOCK_WAIT)
}
