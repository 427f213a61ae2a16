//! Turns a command's operands into the folders that it sweeps.

use super::Run;
use super::listing::is_deep;
use super::patterns::has_extension;
use crate::report::Report;
use crate::word::{Origin, WILDCARDS, Word};
use crate::{Access, Obstacle, Sweep, paths};

const MAX_SWEEPS: usize = 256;

impl Run<'_> {
    /// Sweeps each of the folders. A listing stands for its folder, and the names that it may have.
    pub(super) fn sweep(&mut self, folders: &[Word], sweep: &Sweep) {
        for word in folders {
            let name = is_deep(word).then(|| paths::file_name(&word.text));
            let only = name
                .filter(|name| *name != "*")
                .map_or_else(|| sweep.only.clone(), |name| vec![name.into()]);
            let mut roots = Report::new(&self.report.folders);
            roots.path(&word.listed_folder(), Access::Read);
            let sweeps = roots.command.paths.into_iter().map(|root| Sweep {
                root,
                only: only.clone(),
                ..sweep.clone()
            });
            self.report.command.sweeps.extend(sweeps);
            if self.report.command.sweeps.len() > MAX_SWEEPS {
                return self.report.opaque(Obstacle::TooManyPaths);
            }
        }
    }

    pub(super) fn sweep_repository(&mut self, sweep: Sweep) {
        self.sweep(&[Word::literal(".")], &Sweep { is_from_top: true, ..sweep });
    }

    /// Git matches a wildcard itself, and at any depth.
    pub(super) fn sweep_pathspecs(&mut self, sweep: &Sweep) {
        for word in self.searched.clone() {
            match word.text.split_once(WILDCARDS).filter(|_| word.origin == Origin::Line) {
                None => self.sweep(&[word], sweep),
                Some((start, _)) => {
                    let folder = start.rsplit_once('/').map_or(".", |(folder, _)| folder);
                    let ending = word.text.rsplit_once('.').filter(|_| has_extension(&word.text));
                    let only = Vec::from_iter(ending.map(|(_, ending)| format!("*.{ending}")));
                    self.sweep(&[Word::literal(folder)], &Sweep { only, ..sweep.clone() });
                }
            }
        }
    }
}
