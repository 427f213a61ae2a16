//! A cache folder that only this user can write to, on Unix.
//!
//! Each check is made on what was opened, so nothing can be swapped in between the check and the use.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, openat, statat, unlinkat};

const PRIVATE: u32 = 0o700;
const WRITABLE_BY_OTHERS: u32 = 0o022;
const STICKY: u32 = 0o1000;

pub struct Folder(File);

impl Folder {
    /// Makes the folder if it is missing, and makes it private if it is this user's to mend.
    pub fn open(path: &Path) -> io::Result<Folder> {
        // With a slash at its end, a link would be followed.
        let path: PathBuf = path.components().collect();
        let open = || open_unless_link(CWD, &path, OFlags::RDONLY);
        let folder = match open() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                crate::files::create_private_folder(&path)?;
                open()?
            }
            opened => opened?,
        };
        let metadata = folder.metadata()?;
        if !metadata.is_dir() {
            return Err(io::Error::other("it is not a folder"));
        }
        check_owner(&metadata)?;
        if let Err(exposed) = check_mode(&metadata) {
            let Some(files) = cache_files(&path).filter(|_| metadata.mode() & STICKY == 0) else {
                return Err(exposed);
            };
            folder.set_permissions(Permissions::from_mode(PRIVATE))?;
            // Others could have moved any file of this user's in. A parallel process may delete them first.
            for name in files.iter().filter(|name| name.ends_with("cwasm")) {
                unlinkat(&folder, name, AtFlags::empty()).ok();
            }
        }
        Ok(Folder(folder))
    }

    /// The entry with this name, if there is one. The error says why it must not be run.
    pub fn entry(&self, name: &str) -> io::Result<Option<File>> {
        let file = match open_unless_link(&self.0, name.as_ref(), OFlags::RDONLY) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        check_owner(&metadata)?;
        check_mode(&metadata)?;
        Ok(Some(file))
    }

    pub fn lock_file(&self, name: &str) -> io::Result<File> {
        open_unless_link(&self.0, name.as_ref(), OFlags::RDWR | OFlags::CREATE)
    }
}

/// A path that leads to this very file, whatever has become of its name.
pub fn path_of_open(file: &File) -> Option<PathBuf> {
    Some(PathBuf::from(format!("/dev/fd/{}", file.as_raw_fd()))).filter(|path| path.exists())
}

fn open_unless_link(base: impl rustix::fd::AsFd, path: &Path, flags: OFlags) -> io::Result<File> {
    // Opening a named pipe would otherwise wait for ever.
    let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    openat(&base, path, flags, Mode::RUSR | Mode::WUSR).map(File::from).map_err(|error| {
        let is_link = statat(&base, path, AtFlags::SYMLINK_NOFOLLOW)
            .is_ok_and(|found| FileType::from_raw_mode(found.st_mode) == FileType::Symlink);
        if is_link { io::Error::other("it is a link") } else { error.into() }
    })
}

fn check_owner(metadata: &Metadata) -> io::Result<()> {
    if metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other("it belongs to another user"));
    }
    Ok(())
}

fn check_mode(metadata: &Metadata) -> io::Result<()> {
    if metadata.mode() & WRITABLE_BY_OTHERS != 0 {
        return Err(io::Error::other("other users can write to it"));
    }
    Ok(())
}

/// The names in the folder, if all are the cache's own. A folder with other files may be shared on purpose.
fn cache_files(folder: &Path) -> Option<Vec<String>> {
    let own_name = |entry: io::Result<fs::DirEntry>| {
        let name = entry.ok()?.file_name().into_string().ok()?;
        let (stem, ending) = name.split_once('.')?;
        let is_sha256 = stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_sha256 && (ending.ends_with("cwasm") || ending == "lock")).then_some(name)
    };
    fs::read_dir(folder).ok()?.map(own_name).collect()
}
