//! Makes a command's signature of its weighed words.

use crate::{Extent, Signature};

/// Each such word doubles the signatures that cover a command, so further ones go with the last.
const MOST_KEPT: usize = 5;

/// What a word means for a yes to its command.
#[derive(Clone, Copy, PartialEq)]
pub enum Bearing {
    /// The yes is about this word.
    Fixed,
    /// It may be added later, but not dropped: it may be what made the run a trial.
    Kept,
    /// It may differ, unless a grant spells it out.
    Loose,
    /// It may differ.
    Free,
}

/// What a command's words give its signature.
#[derive(Default)]
pub enum Naming {
    /// There is nothing to ask about them.
    #[default]
    Nothing,
    /// One of them may be any text.
    Lost,
    /// The program comes first.
    Words { extent: Extent, words: Vec<(Bearing, String)>, only_reads: bool },
}

impl Naming {
    /// `own` are the variables that the command sets, and `settings` those that are set for it.
    pub fn signature(
        &self,
        own: &[String],
        settings: &[String],
        folders: Option<Vec<String>>,
    ) -> Option<Signature> {
        let (extent, words, only_reads) = match self {
            Naming::Nothing if !own.is_empty() => {
                let (text, folders, wider) = (own.join(" "), Vec::new(), Vec::new());
                return Some(Signature { extent: Extent::Variables, text, folders, wider });
            }
            Naming::Nothing | Naming::Lost => return None,
            Naming::Words { extent, words, only_reads } => (*extent, words, *only_reads),
        };
        let all: Vec<_> = (settings.iter().map(|text| (Bearing::Kept, text)))
            .chain(own.iter().map(|text| (Bearing::Fixed, text)))
            .chain(words.iter().map(|(bearing, text)| (*bearing, text)))
            .collect();
        let text = |mask: usize, with_loose: bool| {
            let mut bits = (0..).map(|index| mask >> usize::min(index, MOST_KEPT - 1) & 1);
            let counted = all.iter().filter(|(bearing, _)| match bearing {
                Bearing::Fixed => true,
                Bearing::Kept => bits.next() == Some(1),
                Bearing::Loose => with_loose,
                Bearing::Free => false,
            });
            (extent, counted.map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" "))
        };
        let kept = all.iter().filter(|(bearing, _)| *bearing == Bearing::Kept).count();
        let mut wider = vec![text(0, true)];
        wider.extend((0..1 << kept.min(MOST_KEPT)).map(|mask| text(mask, false)));
        wider.dedup();
        if only_reads {
            let program = settings.iter().chain(words.first().map(|(_, text)| text));
            wider.push((Extent::Reads, program.cloned().collect::<Vec<_>>().join(" ")));
        }
        let (extent, text) = wider.pop()?;
        Some(Signature { extent, text, folders: folders?, wider })
    }
}
