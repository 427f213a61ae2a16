//! What a repository's own files tell git to ignore. The user's list for all repositories is not
//! read: it ranks lowest, so leaving it out can only make less seem ignored.

use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;
use gix_ignore::search::Ignore;

use super::repository::{repository_of, shared_folder};
use super::text::small_file;

/// The first folder or file on the way to `path`, which holds no link, that is ignored.
pub fn outermost(path: &Path) -> Option<Option<PathBuf>> {
    let Some(top) = repository_of(path).map(|found| found.top) else { return Some(None) };
    let mut search = Search::default();
    add_list(&mut search, &shared_folder(&top)?.join("info/exclude"), None)?;
    let (mut here, mut names) = (top.clone(), Vec::new());
    for name in path.strip_prefix(&top).ok()? {
        add_list(&mut search, &here.join(".gitignore"), Some(&top))?;
        here.push(name);
        names.push(name.to_str()?);
        let inside = names.join("/");
        let found = search.pattern_matching_relative_path(
            inside.as_str().into(),
            Some(here.is_dir()),
            Case::Sensitive,
        );
        if found.is_some_and(|found| !found.pattern.is_negative()) {
            return Some(Some(here));
        }
    }
    Some(None)
}

/// With a `top`, the file's patterns start from its own folder. A later list outranks an earlier one.
fn add_list(search: &mut Search, file: &Path, top: Option<&Path>) -> Option<()> {
    let bytes = small_file(file)?.unwrap_or_default();
    search.add_patterns_buffer(&bytes, file, top, Ignore::default()).ok()
}
