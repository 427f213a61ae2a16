//! Work on files that the program's crates share.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Read};
use std::path::Path;
use std::time::{Duration, Instant};

/// Makes a folder that only this user can enter, unless it is there.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Takes the file's lock, which lasts until the file is closed.
pub fn wait_for_lock(file: &File, patience: Duration) -> io::Result<()> {
    let start = Instant::now();
    while let Err(error) = file.try_lock() {
        if let TryLockError::Error(error) = error {
            return Err(error);
        }
        if start.elapsed() > patience {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "another process keeps it locked"));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// None for anything but a plain file, since reading a pipe could take for ever.
pub fn first_line(file: &Path) -> Option<String> {
    let mut text = String::new();
    fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    File::open(file).ok()?.take(4096).read_to_string(&mut text).ok()?;
    text.lines().next().map(|line| line.trim_end().into())
}
