//! Whether a note's permission lifts an objection. It lifts no more than an allow rule could, and only
//! for a part that surely does what it names and nothing else.

use toolgate_shell::{Effect, Errand, Target};

use super::{cover, deeds};
use crate::assess::fit::Fit;
use crate::assess::objection::{Ground, Raised};
use crate::assess::{Case, grants, lifting, rules};
use crate::facts::{Part, PathFact, name_of};
use crate::kind::Kind;
use crate::matching::{Glob, has_wildcard};
use crate::note::{Deed, THIS_BRANCH};
use crate::place::Place;
use crate::policy::file::RuleFile;
use crate::policy::{Calls, Form, Keeper, Note, Rule};
use crate::rating::{Rating, Risk};

/// How far a permission goes for a part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    /// It stands in for an approval, within the ceiling.
    Ceiling,
    /// It also stands in for a yes that would be remembered.
    Open,
    /// It spells out the grave thing that the part does.
    Grave,
}

pub fn permitting<'c>(case: &'c Case<'_>, raised: &Raised) -> Option<&'c Note> {
    let mut permissions =
        case.in_force.iter().filter(|note| note.keeper == Keeper::Permission).peekable();
    permissions.peek()?;
    let index = raised.part?;
    let (part, rated) = case.parts().nth(index)?;
    let may_exceed = grants::heeds_answers(case) && rated.rating.risk < Risk::Critical;
    let needed = match raised.ground {
        Ground::NeedsApproval => Reach::Ceiling,
        Ground::Risk | Ground::Doubt if may_exceed && !raised.grants.is_empty() => Reach::Open,
        Ground::Risk | Ground::Doubt if may_exceed => Reach::Grave,
        _ => return None,
    };
    // What a script or an unknown program starts is not what the user has named.
    let is_plain = lifting::typed_part(case, index) == Some(index) && !rules::hides_deeds(part);
    let lifts = |note: &&Note| {
        let most = if note.form == Form::Hint { Reach::Ceiling } else { Reach::Grave };
        is_plain
            && stays_in_project(case, note, part)
            && reach(case, &note.calls, index, part, rated.rating).min(most) >= needed
    };
    permissions.map(AsRef::as_ref).find(lifts)
}

fn stays_in_project(case: &Case<'_>, note: &Note, part: &Part<'_>) -> bool {
    note.project.as_ref().is_none_or(|project| {
        let names = case.routine().names_of(project);
        let is_inside = |place: &Place| names.iter().any(|name| place.is_within(name));
        is_inside(&case.facts.bases.root)
            && part.paths.iter().all(|path| path.place.as_ref().is_ok_and(is_inside))
    })
}

fn reach(case: &Case<'_>, calls: &Calls, index: usize, part: &Part<'_>, rating: Rating) -> Reach {
    let is_excepted =
        calls.except_commands.iter().any(|pattern| super::commands::may_be(pattern, part));
    if is_excepted || !has_paths(case, calls, part) || !has_branches(case, calls, part) {
        return Reach::None;
    }
    let by_tool = |glob: &Glob| {
        let is_named = part.command.is_none()
            && glob.matches(part.tool.id)
            && part.tool.is_surely_meant_by(glob.as_str());
        if is_named && !part.is_wrapper { Reach::Open } else { Reach::None }
    };
    let by_deed = calls.deeds.iter().map(|deed| of_deed(*deed, calls, part, rating));
    let by_name = by_deed.chain(calls.tools.iter().map(by_tool)).max();
    if calls.commands.is_empty() {
        return by_name.unwrap_or(Reach::None);
    }
    let commands = Some(calls.commands.iter().map(String::as_str).collect());
    let rule = Rule::new(&RuleFile { commands, ..RuleFile::allowing() });
    let is_lifted = part.command.is_some() && lifting::need(case, &rule, index).is_some();
    if is_lifted { by_name.unwrap_or(Reach::Grave) } else { Reach::None }
}

fn has_paths(case: &Case<'_>, calls: &Calls, part: &Part<'_>) -> bool {
    let bases = &case.facts.bases;
    let is_named = |path: &PathFact<'_>| {
        let is_inside = |view| {
            calls.paths.is_empty() || calls.paths.iter().any(|glob| glob.surely_matches(view))
        };
        let is_excepted = |view| {
            calls.except_paths.iter().any(|glob| glob.may_match(view) || glob.reaches_into(view))
        };
        path.view(bases).is_some_and(is_inside) && !path.views(bases).any(is_excepted)
    };
    (calls.paths.is_empty() && calls.except_paths.is_empty())
        || (!part.has_unnamed_files && rules::all_and_some(part.touched_paths(), is_named))
}

fn has_branches(case: &Case<'_>, calls: &Calls, part: &Part<'_>) -> bool {
    let is_named = |name: &str| {
        let is_it = |glob: &Glob| match glob.as_str().eq_ignore_ascii_case(THIS_BRANCH) {
            true => cover::checked_out(case.routine()) == Some(name),
            false => glob.matches(name),
        };
        (calls.branches.is_empty() || calls.branches.iter().any(is_it))
            && !calls.except_branches.iter().any(is_it)
    };
    (calls.branches.is_empty() && calls.except_branches.is_empty())
        || rules::all_and_some(&part.branches, |target| name_of(target).is_some_and(is_named))
}

fn of_deed(deed: Deed, calls: &Calls, part: &Part<'_>, rating: Rating) -> Reach {
    let only_has = |effects: &[Effect]| {
        part.command.is_some() && part.effects().iter().all(|effect| effects.contains(effect))
    };
    let is_undoable = rating.mutating && !rating.irreversible;
    let is_local = is_undoable && !rating.remote;
    // A glob in the data is a guess at other servers' tools, which only tightens.
    let is_named = |name: &str| {
        !has_wildcard(name) && (part.tool.id == name || part.command_names().any(|own| own == name))
    };
    let does = deeds::fit(deed, false, part) == Fit::Yes;
    let is_origin = |remote: &Target| name_of(remote).is_none_or(|name| name == "origin");
    let (is_so, reach) = match deed.name {
        "git-push" | "push" if part.command.is_some() => {
            // Which branch is checked out is the agent's choice.
            let is_spelt =
                calls.branches.iter().any(|glob| !matches!(glob.as_str(), THIS_BRANCH | "*"));
            let is_branch = |target: &Target| {
                name_of(target)
                    .is_some_and(|name| !name.starts_with("refs/") && !name.starts_with("tags/"))
            };
            let is_plain = grants::is_ordinary_push(part)
                && part.remotes.iter().all(is_origin)
                && part.branches.iter().all(is_branch);
            (is_plain, if is_spelt { Reach::Grave } else { Reach::Open })
        }
        "git-push" | "push" => {
            (part.tool.id == "git_push" && !part.kinds.has(Kind::Force), Reach::Ceiling)
        }
        "delete" => (
            does && !calls.paths.is_empty()
                && (only_has(&[Effect::Delete]) || part.command.is_none()),
            if part.command.is_some() { Reach::Grave } else { Reach::Ceiling },
        ),
        "install" => {
            (does && only_has(&[Effect::Install, Effect::Network, Effect::Write]), Reach::Open)
        }
        "pull-request" => {
            let posts = part.command.as_ref().is_some_and(|command| {
                matches!(command.errand, Some(Errand::Post { repository: None, .. }))
            });
            (does && posts, Reach::Open)
        }
        "reversible" => (is_undoable && (part.command.is_none() || is_local), Reach::Ceiling),
        "local-git" => (does && is_local, Reach::Ceiling),
        "pull" | "fetch" => (
            !rating.irreversible && is_named(&format!("git_{}", deed.name)) && part.urls.is_empty(),
            Reach::Ceiling,
        ),
        "commit" | "merge" => (is_local && is_named(&format!("git_{}", deed.name)), Reach::Ceiling),
        "edit" => (does && is_local && !part.kinds.has(Kind::Git), Reach::Ceiling),
        _ => (
            is_local
                && (deeds::has_kind(deed, part)
                    || deed.list("tools").any(|name| is_named(name.trim_end_matches('*')))),
            Reach::Ceiling,
        ),
    };
    if is_so { reach } else { Reach::None }
}
