//! The cache folder on systems without Unix's owners and modes. Its access list is the user's to set.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> io::Result<Folder> {
        fs::create_dir_all(path)?;
        Ok(Folder(path.into()))
    }

    pub fn entry(&self, name: &str) -> io::Result<Option<File>> {
        match File::open(self.0.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some),
        }
    }

    pub fn lock_file(&self, name: &str) -> io::Result<File> {
        File::options().write(true).create(true).truncate(false).open(self.0.join(name))
    }
}

pub fn path_of_open(_: &File) -> Option<PathBuf> {
    None
}
