//! Finds the few items whose globs could match a text, in time that does not grow with their number.
//!
//! A glob can only match a text that holds each of its literal pieces. Every item is filed under
//! its rarest piece, and one pass of Aho-Corasick finds the pieces in a text.

use std::borrow::Cow;

use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use rustc_hash::FxHashMap;

use crate::text::fold;

/// Up to this many items, trying them all is quicker.
const FEW: usize = 8;

/// An item matches only if each of its conditions does, and a condition if any of its globs does.
pub type Conditions<'a> = Vec<Vec<&'a str>>;

#[derive(Default)]
pub struct Sieve {
    pieces: Option<NFA>,
    items_by_piece: Vec<Vec<usize>>,
    unfiled: Vec<usize>,
}

fn pieces_of(glob: &str) -> impl Iterator<Item = String> {
    // Separators and anchors at a piece's ends can be absent from the text that it matches.
    let pieces = glob.split(['*', '?', '\\']).map(|piece| piece.trim_matches(['/', ' ', '.', '~']));
    pieces.filter(|piece| !piece.is_empty()).map(|piece| fold(piece).into_owned())
}

impl Sieve {
    pub fn new(items: &[Conditions<'_>]) -> Self {
        let unindexed = || Sieve { unfiled: (0..items.len()).collect(), ..Sieve::default() };
        if items.len() <= FEW {
            return unindexed();
        }
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        for piece in items.iter().flatten().flatten().flat_map(|glob| pieces_of(glob)) {
            *uses.entry(piece).or_default() += 1;
        }
        // Rare among the items first, then long, which is rare among texts.
        let cost = |piece: &String| uses.get(piece).copied().unwrap_or(0) * 64 + 64 / piece.len();

        let mut sieve = Sieve::default();
        let (mut pieces, mut positions) = (Vec::new(), FxHashMap::default());
        for (item, conditions) in items.iter().enumerate() {
            let rarest_pieces = |globs: &Vec<&str>| -> Option<Vec<String>> {
                globs.iter().map(|glob| pieces_of(glob).min_by_key(cost)).collect()
            };
            let usable =
                conditions.iter().filter(|globs| !globs.is_empty()).filter_map(rarest_pieces);
            let Some(chosen) = usable.min_by_key(|pieces| pieces.iter().map(cost).sum::<usize>())
            else {
                sieve.unfiled.push(item);
                continue;
            };
            for piece in chosen {
                let position = *positions.entry(piece.clone()).or_insert_with(|| {
                    pieces.push(piece);
                    sieve.items_by_piece.push(Vec::new());
                    pieces.len() - 1
                });
                sieve
                    .items_by_piece
                    .get_mut(position)
                    .into_iter()
                    .for_each(|items| items.push(item));
            }
        }
        match NFA::builder()
            .ascii_case_insensitive(true)
            .prefilter(false)
            .dense_depth(1)
            .build(&pieces)
        {
            Ok(automaton) => Sieve { pieces: Some(automaton), ..sieve },
            Err(_) => unindexed(),
        }
    }

    /// In order, a superset of the items that match. `texts` hands every text to its argument.
    pub fn candidates(&self, texts: impl FnOnce(&mut dyn FnMut(&str))) -> Cow<'_, [usize]> {
        let Some(automaton) = &self.pieces else { return Cow::Borrowed(&self.unfiled) };
        let mut pieces = Vec::new();
        let mut failed = false;
        texts(&mut |text| {
            let text = if text.is_ascii() { text.into() } else { fold(text) };
            match automaton.try_find_overlapping_iter(text.as_ref().into()) {
                Ok(hits) => pieces.extend(hits.map(|hit| hit.pattern().as_usize())),
                Err(_) => failed = true,
            }
        });
        // An item may be a deny rule, so a failed search must not hide it.
        if failed {
            pieces = (0..self.items_by_piece.len()).collect();
        }
        pieces.sort_unstable();
        pieces.dedup();
        let mut found = self.unfiled.clone();
        found.extend(pieces.iter().filter_map(|piece| self.items_by_piece.get(*piece)).flatten());
        found.sort_unstable();
        found.dedup();
        found.into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::matching::Glob;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_matching_glob_is_sieved_out(
            globs in prop::collection::vec("[abÉé*?/. ]{0,5}", 9..40),
            text in "[abABÉé/. ]{0,8}",
        ) {
            let items: Vec<_> = globs.iter().map(|glob| vec![vec![glob.as_str()]]).collect();
            let found = Sieve::new(&items).candidates(|scan| scan(&text)).into_owned();
            for (index, glob) in globs.iter().enumerate() {
                prop_assert!(!Glob::any_case(glob).matches(&text) || found.contains(&index), "{glob:?}");
            }
        }
    }

    #[test]
    fn ten_thousand_similar_items_leave_a_handful() {
        let commands: Vec<_> = (0..10_000).map(|n| format!("deploy{n} *")).collect();
        let items: Vec<_> =
            commands.iter().map(|command| vec![vec!["Bash"], vec![command.as_str()]]).collect();
        let found = Sieve::new(&items)
            .candidates(|scan| ["Bash", "deploy4321 now"].into_iter().for_each(scan))
            .into_owned();
        assert_eq!(found, [4, 43, 432, 4321]);
    }
}
