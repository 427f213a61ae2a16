//! Path globs that tighten.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{PathGlob, PathView, Sieve};

/// Trying a glob this many times costs about as much as indexing it. A hook loads the policy for one call.
const PATHS_BEFORE_INDEXING: usize = 16;
/// A longer list is indexed at once, so that no decision waits for it.
const MOST_GLOBS_INDEXED_LATE: usize = 128;

pub struct PathGlobSet {
    globs: Vec<PathGlob>,
    sieve: OnceLock<Sieve>,
    paths_tried: AtomicUsize,
}

impl PathGlobSet {
    pub fn new(texts: &[impl AsRef<str>]) -> Self {
        let globs = texts.iter().map(|text| PathGlob::new(text.as_ref())).collect();
        let set = PathGlobSet { globs, sieve: OnceLock::new(), paths_tried: AtomicUsize::new(0) };
        if texts.len() > MOST_GLOBS_INDEXED_LATE {
            set.sieve();
        }
        set
    }

    fn sieve(&self) -> &Sieve {
        let conditions = self.globs.iter().map(|glob| vec![vec![glob.as_str()]]);
        self.sieve.get_or_init(|| Sieve::new(&conditions.collect::<Vec<_>>()))
    }

    pub fn globs(&self) -> &[PathGlob] {
        &self.globs
    }

    pub fn may_match(&self, path: PathView<'_>) -> bool {
        self.any(path, PathGlob::may_match)
    }

    pub fn excepts(&self, path: PathView<'_>) -> bool {
        self.any(PathView { is_glob: false, ..path }, PathGlob::excepts)
    }

    fn any(&self, path: PathView<'_>, test: fn(&PathGlob, PathView<'_>) -> bool) -> bool {
        let is_early = || self.paths_tried.fetch_add(1, Ordering::Relaxed) < PATHS_BEFORE_INDEXING;
        if path.is_glob || (self.sieve.get().is_none() && is_early()) {
            return self.globs.iter().any(|glob| test(glob, path));
        }
        let candidates = self.sieve().candidates(|scan| scan(path.place.as_str()));
        candidates.iter().filter_map(|index| self.globs.get(*index)).any(|glob| test(glob, path))
    }

    pub fn reaches_into(&self, folder: PathView<'_>) -> bool {
        self.globs.iter().any(|glob| glob.reaches_into(folder))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::place::Place;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2048, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_index_changes_no_answer(
            globs in prop::collection::vec("(/|~/|\\./|\\*\\*/)?[abÉ.*?]{1,3}(/[abÉ.*]{1,3}){0,2}/?", 1..3),
            path in "(/|~/)?[abAé.]{1,3}(/[abAé.]{1,3}){0,3}",
        ) {
            let others = (0..10).map(|n| format!("other{n}"));
            let set = PathGlobSet::new(&others.chain(globs).collect::<Vec<_>>());
            let [root, home] = ["/a/b", "/a"].map(|text| Place::unknown_base().join(text, None).unwrap());
            let place = root.join(&path, Some(&home)).unwrap();
            let view = PathView { place: &place, in_root: place.below(&root), in_home: place.below(&home), is_glob: false };
            let unindexed = set.may_match(view);
            set.sieve();
            prop_assert_eq!(set.may_match(view), unindexed);
        }
    }
}
