//! Finds the commands that may run other text than was read. None of them is a usual task.

use toolgate_shell::{Access, Effect, Extent, Runner, Runs, Signature};

use super::{add_effect, lineage};
use crate::facts::{Part, PathFact};
use crate::matching::Glob;
use crate::place::Place;
use crate::words::words;

/// Where code hosts keep the changes that anybody may propose.
const PROPOSALS: [&str; 4] = ["pull/", "merge-requests/", "pull-requests/", "changes/"];

words! {
    /// Why a command may run text that was not read.
    Unread {
        PastLimit = "some of its scripts cannot be read, or are too large or too many",
        Rewritten = "the same line changes its script",
        Stranger = "the same line fetches code that anybody may have written",
    }
}

/// The call's own command answers for the scripts that it leads to.
pub fn mark_unread(parts: &mut [Part<'_>]) {
    let has_stranger = parts.iter().any(fetches_proposal);
    if !has_stranger && parts.iter().all(|part| part.script.is_none()) {
        return;
    }
    let writers: Vec<_> = parts.iter().enumerate().filter(|(_, part)| may_write(part)).collect();
    let cause = |(index, part): (usize, &Part<'_>)| {
        let runs_project = part.script.is_some() || part.has_effect(Effect::Build);
        let cause = if has_stranger && runs_project && !part.words().is_empty() {
            Unread::Stranger
        } else if is_rewritten(parts, index, &writers) == Some(true) {
            Unread::Rewritten
        } else {
            part.script.as_ref().filter(|script| script.is_cut).map(|_| Unread::PastLimit)?
        };
        Some((lineage(parts, index).last()?, cause))
    };
    let causes: Vec<_> = parts.iter().enumerate().filter_map(cause).collect();
    for (index, cause) in causes {
        parts.get_mut(index).into_iter().for_each(|part| part.count_as_unread(cause));
    }
}

fn fetches_proposal(part: &Part<'_>) -> bool {
    let is_proposal = |word: &String| {
        let name = word.trim_start_matches('+').trim_start_matches("refs/");
        PROPOSALS.iter().any(|start| name.starts_with(start))
    };
    part.command_names().any(|name| match name {
        "git_fetch" | "git_pull" => part.words().iter().any(is_proposal),
        other => matches!(other, "gh_pr_checkout" | "glab_mr_checkout"),
    })
}

/// A formatter leaves a script's meaning as it is, and what git puts back is the project's own.
fn may_write(part: &Part<'_>) -> bool {
    let is_git = part.command_names().any(|name| name == "git");
    part.has_effect(Effect::Write) || (part.has_effect(Effect::Delete) && !is_git) || is_patch(part)
}

fn is_patch(part: &Part<'_>) -> bool {
    part.command_names().any(|name| matches!(name, "patch" | "git_apply" | "git_am"))
        && !part.effects().is_empty()
}

/// Loops, pipes and jobs let a later command run first, so the order of the parts does not count.
fn is_rewritten(parts: &[Part<'_>], index: usize, writers: &[(usize, &Part<'_>)]) -> Option<bool> {
    let part = parts.get(index)?;
    let script = part.script.as_ref()?;
    // A shell reads on in its file as it goes, while the other runners read theirs first.
    let reads_on =
        part.invocation().is_some_and(|one| matches!(one.runner, Runner::Shell | Runner::System));
    let files = || script.files.iter().chain(&script.code).chain(&script.manifests);
    Some(writers.iter().any(|(at, writer)| {
        let is_own = *at == index || (!reads_on && lineage(parts, *at).any(|above| above == index));
        // A build that makes a program and then runs it has the project's code for its source.
        let is_built = writer.caller.is_some()
            && part.caller.is_some()
            && script.lines.is_empty()
            && script.code.is_some();
        let changes = |path: &PathFact<'_>| files().any(|file| replaces(writer, path, file));
        !is_own
            && !is_built
            && ((is_patch(writer) && writer.caller.is_none()) || writer.paths.iter().any(changes))
    }))
}

/// The files that a glob matches are paths of their own. `file` may be a glob that a runner expands.
fn replaces(writer: &Part<'_>, path: &PathFact<'_>, file: &Place) -> bool {
    let Some(place) = path.place.as_ref().ok().filter(|_| path.is_written()) else { return false };
    let only_deletes = writer.has_effect(Effect::Delete) && !writer.has_effect(Effect::Write);
    let keeps_text = writer.command_names().any(|name| matches!(name, "chmod" | "mkdir" | "touch"));
    let fills_folder = path.access == Access::WriteTree && !only_deletes;
    !keeps_text
        && (Glob::any_case(file.as_str()).matches(place.as_str())
            || (fills_folder && file.folded().is_within(&place.folded())))
}

impl Part<'_> {
    fn count_as_unread(&mut self, cause: Unread) {
        self.unread = self.unread.filter(|earlier| *earlier != Unread::PastLimit).or(Some(cause));
        self.is_understood = false;
        self.script.iter_mut().for_each(|script| script.is_whole = false);
        let entered = self.paths.iter().filter(|path| path.access == Access::Enter);
        let folders = entered.map(|path| path.written.clone()).collect();
        let Some(command) = &mut self.command else { return };
        let is_asked_about =
            |effect: &Effect| matches!(effect, Effect::RunsCode | Effect::Install | Effect::Opaque);
        if !command.effects.iter().any(is_asked_about) {
            add_effect(command, Effect::RunsCode);
            command.runs = Some(Runs::Script);
            let text = command.words.join(" ");
            command.signature.get_or_insert(Signature {
                extent: Extent::Subcommand,
                text,
                folders,
                wider: Vec::new(),
            });
        }
    }

    /// Whether the call itself chooses the text of a script that its command names.
    pub fn runs_other_text(&self) -> bool {
        self.invocation().is_some() && self.unread.is_some_and(|cause| cause != Unread::PastLimit)
    }
}
