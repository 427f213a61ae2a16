//! The files of certain names in a whole folder.

use std::collections::HashSet;
use std::fs::FileType;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use toolgate_core::Sought;

use super::Disk;
use super::ignored::{IGNORE_FILE, Ignores};
use super::names::Names;

/// Fewer folders are read sooner than a thread starts.
const FOLDERS_FOR_THREADS: usize = 64;

struct Filter {
    names: Names,
    ignored_names: Names,
    skipped_folders: Names,
}

struct Folder {
    path: PathBuf,
    /// Its own name is sought, or that of a folder above it, and so is all that it holds.
    is_sought: bool,
}

/// What is worth a second look in a folder.
#[derive(Default)]
struct Listing {
    entries: Vec<(String, FileType)>,
    size: usize,
    has_ignore_file: bool,
}

impl Disk {
    /// Goes level by level. A link is followed only if `sought` says so, and then stands for its target.
    pub(super) fn files_in(&mut self, start: &Path, sought: &Sought) -> Option<Vec<PathBuf>> {
        let [names, ignored_names, skipped_folders] =
            [&sought.names, &sought.ignored_names, &sought.skipped_folders]
                .map(|globs| Names::new(globs));
        let filter = Filter { names, ignored_names, skipped_folders };
        let mut ignores = Ignores::above(start)?;
        let (mut found, mut linked) = (Vec::new(), HashSet::new());
        let mut level = vec![Folder { path: start.into(), is_sought: false }];
        while !level.is_empty() {
            let list = |folder| filter.list(folder);
            let listings: Vec<_> = match level.len() {
                FOLDERS_FOR_THREADS.. => level.par_iter().map(list).collect(),
                _ => level.iter().map(list).collect(),
            };
            for (folder, listing) in std::mem::take(&mut level).into_iter().zip(listings) {
                self.pass_by(listing.size)?;
                if listing.has_ignore_file {
                    ignores.enter(&folder.path)?;
                }
                for (name, kind) in listing.entries {
                    let path = folder.path.join(&name);
                    let is_sought = folder.is_sought || filter.names.hold(&name);
                    if kind.is_symlink() && sought.follows_links {
                        let real = self.real_path(&path)?;
                        if !real.is_dir() {
                            found.push(real);
                        } else if !real.starts_with(start) && linked.insert(real.clone()) {
                            level.push(Folder { path: real, is_sought });
                        }
                    }
                    if name == ".git" && kind.is_dir() {
                        found.extend(
                            (!filter.skipped_folders.hold(&name)).then(|| path.join("config")),
                        );
                    } else if !kind.is_dir() {
                        let is_ignored =
                            || filter.ignored_names.hold(&name) && ignores.hold(&path, false);
                        found.extend((is_sought || is_ignored()).then_some(path));
                    } else if !(filter.skipped_folders.hold(&name)
                        || (sought.skips_ignored_folders && ignores.hold(&path, true)))
                    {
                        level.push(Folder { path, is_sought });
                    }
                }
            }
        }
        Some(found)
    }
}

impl Filter {
    /// A folder that this user cannot list has no entries, since the call could not list it either.
    fn list(&self, folder: &Folder) -> Listing {
        let mut listing = Listing::default();
        for entry in folder.path.read_dir().into_iter().flatten().flatten() {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let name = name.to_string_lossy();
            listing.size += 1;
            listing.has_ignore_file |= name == IGNORE_FILE;
            if folder.is_sought
                || !kind.is_file()
                || self.names.hold(&name)
                || self.ignored_names.hold(&name)
            {
                listing.entries.push((name.into(), kind));
            }
        }
        listing
    }
}
