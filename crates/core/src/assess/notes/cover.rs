//! Whether a part of a call is among those that a note restricts.

use toolgate_shell::{Access, Target};

use super::{commands, deeds, files};
use crate::assess::fit::Fit;
use crate::assess::routine::Routine;
use crate::disk::Inquiry;
use crate::facts::{Part, PathFact, name_of};
use crate::json::Json;
use crate::matching::Glob;
use crate::note::THIS_BRANCH;
use crate::policy::Calls;
use crate::text::fold;

/// A longer value is a page's text, and not its name.
const LONGEST_NAME: usize = 200;

pub fn fit(calls: &Calls, routine: Routine<'_>, part: &Part<'_>) -> Fit {
    let names_files = !calls.paths.is_empty() || !calls.except_paths.is_empty();
    let by_deed = || {
        Fit::best(calls.deeds.iter().map(|deed| {
            deeds::fit(*deed, names_files, part)
                .and(|| files::fit(calls, Some(*deed), routine, part))
        }))
    };
    let is_tool = calls.is_about_any_deed()
        || part.all_names().any(|name| calls.tools.iter().any(|glob| glob.matches(name)));
    let is_command = calls.commands.is_empty()
        || calls.commands.iter().any(|pattern| commands::may_be(pattern, part));
    // A shell tool's commands answer for it.
    let is_excepted = (part.is_wrapper && calls.has_exception())
        || calls.except_commands.iter().any(|pattern| commands::is_under(pattern, routine, part));
    Fit::when(is_command && !is_excepted)
        .and(|| Fit::when(is_tool).and(|| files::fit(calls, None, routine, part)).max(by_deed()))
        .and(|| of_branches(calls, routine, part))
        .and(|| of_pages(&calls.pages, part))
}

pub fn checked_out<'c>(routine: Routine<'c>) -> Option<&'c str> {
    let on_disk = || routine.sight.first(Inquiry::Branch, routine.facts.bases.root.as_str());
    routine.request.caller.current_branch.or_else(on_disk)
}

/// A part that names no branch, such as an edit, counts for the one that is checked out.
fn of_branches(calls: &Calls, routine: Routine<'_>, part: &Part<'_>) -> Fit {
    if calls.branches.is_empty() && calls.except_branches.is_empty() {
        return Fit::Yes;
    }
    let is_among = |globs: &[Glob], name: &str| {
        let is_this = |glob: &Glob| {
            glob.as_str().eq_ignore_ascii_case(THIS_BRANCH)
                && checked_out(routine).is_none_or(|own| own == name)
        };
        globs.iter().any(|glob| glob.matches(name) || is_this(glob))
    };
    let of_name = |name: &str| {
        Fit::when(
            (calls.branches.is_empty() || is_among(&calls.branches, name))
                && !is_among(&calls.except_branches, name),
        )
    };
    let of_target = |target: &Target| name_of(target).map_or(Fit::Maybe, of_name);
    match part.branches.as_slice() {
        [] => checked_out(routine).map_or(Fit::Maybe, of_name),
        targets => Fit::best(
            targets.iter().map(of_target).chain(part.checked_out.iter().map(|name| of_name(name))),
        ),
    }
}

/// A call that gives its page by an id, or changes files, may be about any page.
fn of_pages(pages: &[String], part: &Part<'_>) -> Fit {
    let is_opaque = |(key, value): &(&str, Json<'_>)| {
        let is_id = ["id", "ids"].iter().any(|end| key.to_ascii_lowercase().ends_with(end));
        is_id && value.scalars().iter().any(|text| text.contains(|c: char| c.is_ascii_digit()))
    };
    if pages.is_empty() || has_value(pages, part) {
        Fit::Yes
    } else {
        // Each text of an editor's tool counts as a path.
        let is_file =
            |path: &PathFact<'_>| part.command.is_some() || path.written.contains(['/', '\\', '.']);
        let changes_files = part.paths.iter().any(|path| path.may_be_changed() && is_file(path));
        Fit::when(changes_files || part.params.members().iter().any(is_opaque)).min(Fit::Maybe)
    }
}

fn has_value(names: &[String], part: &Part<'_>) -> bool {
    let values = part.params.scalars();
    let mut values =
        values.iter().filter(|value| value.len() <= LONGEST_NAME).map(|value| fold(value));
    values.any(|value| names.iter().any(|name| value.contains(name)))
}

/// Whether a part opens a file or a page that has one of these names.
pub fn is_named(names: &[String], routine: Routine<'_>, part: &Part<'_>) -> bool {
    let opened =
        part.paths.iter().filter(|path| !matches!(path.access, Access::Enter | Access::List));
    let mut opened = opened.map(|path| fold(&path.name(&routine.facts.bases)).into_owned());
    let has_name = |path: String| {
        names.iter().any(|name| {
            Glob::any_case(&format!("*{}*", name.trim_matches(['.', '/']))).matches(&path)
        })
    };
    let is_page_tool = part.paths.is_empty() && part.command.is_none() && !part.is_wrapper;
    opened.any(has_name)
        || (is_page_tool && !routine.facts.tool.is_bookkeeping() && has_value(names, part))
}
