//! Globs for the names of files, which are tried on every file of a large folder.

use wildmatch::WildMatch;

/// They match in any letter case.
pub struct Names {
    /// Those that end in a plain ASCII character, under that character.
    by_last: Vec<Vec<Name>>,
    others: Vec<Name>,
}

#[derive(Clone)]
struct Name {
    /// The plain text at the two ends of the glob, which rules most names out at once.
    start: String,
    end: String,
    whole: WildMatch,
}

impl Names {
    pub fn new(globs: &[String]) -> Names {
        let mut names = Names { by_last: vec![Vec::new(); 128], others: Vec::new() };
        let is_unplain = |c: char| !c.is_ascii() || matches!(c, '*' | '?');
        for glob in globs {
            let [start, end] = [glob.split(is_unplain).next(), glob.rsplit(is_unplain).next()]
                .map(|text| text.unwrap_or_default().to_ascii_lowercase());
            let list = end
                .bytes()
                .last()
                .map_or(&mut names.others, |last| &mut names.by_last[usize::from(last)]);
            list.push(Name { start, end, whole: WildMatch::new_case_insensitive(glob) });
        }
        names
    }

    pub fn hold(&self, name: &str) -> bool {
        let bytes = name.as_bytes();
        let has_at = |at: usize, text: &str| {
            bytes
                .get(at..at + text.len())
                .is_some_and(|piece| piece.eq_ignore_ascii_case(text.as_bytes()))
        };
        let ending_so =
            bytes.last().and_then(|last| self.by_last.get(usize::from(last.to_ascii_lowercase())));
        ending_so.into_iter().flatten().chain(&self.others).any(|glob| {
            has_at(0, &glob.start)
                && has_at(bytes.len().saturating_sub(glob.end.len()), &glob.end)
                && glob.whole.matches(name)
        })
    }

    /// Whether they hold the name of a file, or of a folder on the way to it.
    pub fn hold_step_of(&self, path: &str) -> bool {
        path.split(['/', std::path::MAIN_SEPARATOR]).any(|name| self.hold(name))
    }
}
