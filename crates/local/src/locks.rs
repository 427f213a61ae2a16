//! Locks on files that several processes write.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use toolgate_agents::files::create_private_folder;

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
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if start.elapsed() > LOCK_WAIT => {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    "another process keeps it locked",
                ));
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
        }
    }
}
