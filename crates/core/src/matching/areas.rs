//! The places that a scope's list of paths holds.

use super::{PathGlob, PathView, has_wildcard};
use crate::place::{Place, is_anchored};

pub struct Areas(Vec<Area>);

enum Area {
    Folder(Place),
    Glob(PathGlob),
}

impl Areas {
    /// A blank or unclear entry holds nothing.
    pub fn new(entries: &[impl AsRef<str>], root: &Place, home: Option<&Place>) -> Self {
        let area = |entry: &str| match entry.trim() {
            "" => None,
            glob if has_wildcard(glob) && is_anchored(glob) => {
                Some(Area::Glob(PathGlob::new(glob)))
            }
            glob if has_wildcard(glob) => Some(Area::Glob(PathGlob::new(&format!("./{glob}")))),
            folder => root.join(folder, home).ok().map(Area::Folder),
        };
        Areas(entries.iter().filter_map(|entry| area(entry.as_ref())).collect())
    }

    /// Under a policy's own root, entries that need no home folder are the same for every request.
    pub fn fixed(entries: &[String], root: &str) -> Option<Self> {
        let needs_home = |text: &str| text.trim().starts_with('~');
        if needs_home(root) || entries.iter().any(|entry| needs_home(entry)) {
            return None;
        }
        Some(Areas::new(entries, &Place::unknown_base().join(root, None).ok()?, None))
    }

    pub fn hold(&self, path: PathView<'_>) -> bool {
        self.0.iter().any(|area| match area {
            Area::Folder(folder) => path.place.is_within(folder),
            Area::Glob(glob) => glob.surely_matches(path),
        })
    }
}
