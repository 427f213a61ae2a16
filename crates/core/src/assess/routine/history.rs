//! Changes to git's history that take no commit away from anyone.

use toolgate_shell::{Effect, Rewrite, Target};

use super::Routine;
use crate::disk::Inquiry;
use crate::facts::Part;
use crate::policy::Group;

const NOT_ON_REMOTES: &str = "^--remotes";

impl Routine<'_> {
    pub fn keeps_shared_history(&self, part: &Part<'_>) -> bool {
        let rewrite = part.command.as_ref().and_then(|command| command.rewrite.as_ref());
        let (Some(rewrite), Some(disk), [top]) =
            (rewrite, self.sight.disk, part.repositories.as_slice())
        else {
            return false;
        };
        let count = |revisions: &[&str]| disk.count_commits(top.as_str(), revisions);
        // The disk does not show what the rest of the line will push, commit or reset.
        let line_has = |effect| self.facts.parts.iter().any(|other| other.has_effect(effect));
        let mut names = self.facts.parts.iter().flat_map(Part::command_names);
        let is_as_on_disk = !line_has(Effect::Publish) && !names.any(|name| name == "git_reset");
        let is_harmless = |name: &str| match rewrite {
            Rewrite::Amend => {
                is_as_on_disk && count(&[name, NOT_ON_REMOTES, "--max-count=1"]) == Some(1)
            }
            Rewrite::Rebase(None) => true,
            Rewrite::Rebase(Some(upstream)) => {
                // The line may have switched to that branch.
                let steps = upstream.strip_prefix("HEAD").or(upstream.strip_prefix('@'));
                let start = steps.map_or(upstream.to_string(), |steps| format!("{name}{steps}"));
                let range = format!("{start}..{name}");
                let (all, own) = (count(&[&range]), count(&[&range, NOT_ON_REMOTES]));
                is_as_on_disk && all.is_some() && all == own
            }
            Rewrite::DeleteMerged => true,
            Rewrite::Delete => {
                let default = self.sight.first(Inquiry::DefaultBranch, top.as_str());
                let is_deleted =
                    |default: &&str| part.branches.contains(&Target::Named(default.to_string()));
                let merged = default
                    .filter(|default| !is_deleted(default))
                    .map(|default| format!("^{default}"));
                let hidden = merged.as_deref().unwrap_or(NOT_ON_REMOTES);
                !line_has(Effect::Commit)
                    && count(&[name, NOT_ON_REMOTES, hidden, "--max-count=1"]) == Some(0)
            }
        };
        let is_harmless = |branch: &Target| match branch {
            Target::Named(name) => is_harmless(name),
            Target::Current => is_harmless("HEAD"),
            Target::Unknown => false,
        };
        self.groups.has(Group::LocalHistory)
            && !part.branches.is_empty()
            && part.branches.iter().all(is_harmless)
    }
}
