//! The files that an agent keeps in its own folder.

use super::{Routine, Touch};
use crate::facts::Bases;
use crate::matching::PathView;
use crate::place::Place;

const USUAL_FOLDER: &str = "~/.claude";

fn in_own_folder<'p>(routine: &Routine<'_>, place: &'p Place) -> Option<&'p str> {
    let (bases, stated) = (&routine.facts.bases, routine.request.workspace.agent_folder);
    // What a gate on another system says of its own folders does not hold for an agent on Windows.
    if bases.root.is_windows() && !stated.is_some_and(|folder| is_windows_folder(bases, folder)) {
        return bases.in_home(place)?.strip_prefix(".claude/");
    }
    routine.below(place, stated.unwrap_or(USUAL_FOLDER))
}

fn is_windows_folder(bases: &Bases, folder: &str) -> bool {
    !folder.starts_with('/') && bases.place_of(folder).is_ok_and(|place| place.is_windows())
}

/// Its plans, and its memory and saved output for this project. Its settings are none of these.
pub fn is_own_file(routine: &Routine<'_>, place: &Place, touch: Touch) -> bool {
    let only_reads = touch <= Touch::Read;
    let is_prose = |name: &str| touch == Touch::Change && name.ends_with(".md");
    let is_plan = |inside: &str| only_reads || (is_prose(inside) && !inside.contains('/'));
    let plans = routine.request.workspace.plans_folder.filter(|folder| {
        !routine.names_of(folder).iter().any(|folder| routine.facts.bases.is_no_project(folder))
    });
    // A project's settings can name any folder for plans, so only the plans in it count.
    let in_plans = plans.and_then(|folder| routine.below(place, folder));
    if in_plans
        .is_some_and(|inside| inside.ends_with(".md") && !inside.contains('/') && is_plan(inside))
    {
        return true;
    }
    let bases = &routine.facts.bases;
    // A subagent of Claude Code keeps its memory in the project, and Codex keeps one for all projects.
    let in_project = place.below(&bases.root).and_then(|inside| inside.strip_prefix(".claude/"));
    if let Some(("agent-memory" | "agent-memory-local", name)) =
        in_project.and_then(|inside| inside.split_once('/'))
    {
        return only_reads || is_prose(name);
    }
    if only_reads && routine.below(place, "~/.codex/memories").is_some() {
        return true;
    }
    let Some(inside) = in_own_folder(routine, place) else { return false };
    match inside.split('/').collect::<Vec<_>>().as_slice() {
        ["plans", rest @ ..] => is_plan(&rest.join("/")),
        ["projects", project, "memory", rest @ ..] => {
            // With no name after it, this makes the folder.
            let is_change = rest.last().map_or(touch == Touch::Change, |name| is_prose(name));
            is_this_project(routine, project) && (only_reads || is_change)
        }
        ["projects", project, _, "tool-results", ..] => {
            is_this_project(routine, project) && only_reads
        }
        ["jobs", _, "tmp", ..] => only_reads || touch == Touch::Change,
        ["todos" | "tasks" | "teams", ..] => only_reads,
        _ => false,
    }
}

/// Claude Code names a project's folder after its path, with a dash for all but letters and digits.
fn is_this_project(routine: &Routine<'_>, name: &str) -> bool {
    let bases = &routine.facts.bases;
    let checkouts = routine.request.workspace.checkouts.iter().flatten();
    let checkouts = checkouts.filter_map(|text| bases.place_of(text).ok());
    [bases.root.clone()]
        .into_iter()
        .chain(checkouts)
        .any(|top| top.as_str().replace(|c: char| !c.is_ascii_alphanumeric(), "-") == name)
}

/// Every agent keeps skills, and the plugins that bring them, somewhere in a hidden folder of the user's.
pub fn is_skill(routine: &Routine<'_>, path: PathView<'_>) -> bool {
    let has_skills = |inside: &str| {
        let names: Vec<_> = inside.split('/').collect();
        names.contains(&"skills")
            || names.windows(2).any(|pair| matches!(pair, ["plugins", "cache" | "marketplaces"]))
    };
    let is_instructions =
        |inside: &str| matches!(inside.split('/').next(), Some("commands" | "agents"));
    path.in_home.is_some_and(|inside| inside.starts_with('.') && has_skills(inside))
        || in_own_folder(routine, path.place)
            .is_some_and(|inside| has_skills(inside) || is_instructions(inside))
}
