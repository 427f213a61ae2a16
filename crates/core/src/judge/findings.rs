//! What the gate itself tells the judge of a call.

use crate::assess::Case;
use crate::text::{clip, non_blank, quoted_list};

const NEEDS_PERMISSION: &str = "the call is riskier than the user allows by default, so approve it \
                                only if a note expressly permits it";

/// What the gate could not check, and what the judge must therefore hold the call to.
pub fn warnings(case: &Case<'_>) -> Vec<String> {
    let needs_permission = case.is_lifted_by_note() && case.rating.risk > case.ceiling();
    let mut warnings: Vec<_> =
        needs_permission.then(|| NEEDS_PERMISSION.into()).into_iter().collect();
    warnings.extend(case.doubts().iter().map(ToString::to_string));
    if case.facts.bases.is_root_from_call {
        warnings.push("the root folder is the call's own claim and was not checked".into());
    }
    warnings
}

/// The warnings, and then what the gate saw.
pub fn all(case: &Case<'_>) -> Vec<String> {
    let mut findings = warnings(case);
    for (part, rated) in
        case.parts().filter(|(part, _)| part.command.is_some() && part.is_understood)
    {
        let kinds: Vec<_> = part.kinds.names().filter(|kind| *kind != "shell").collect();
        if rated.rating.mutating && !kinds.is_empty() {
            findings.push(format!("{}: {}", clip(&part.label(), 80), kinds.join(", ")));
        }
    }
    let caller = &case.request.caller;
    findings.extend(
        non_blank(caller.current_branch).map(|branch| format!("the current branch is {branch}")),
    );
    findings.extend((caller.dry_run == Some(true)).then(|| "this is a dry run".into()));
    findings.extend(
        case.request.confirm_field.map(|field| format!("the tool's confirm field is {field}")),
    );
    findings.extend(scope(case));
    findings
}

fn scope(case: &Case<'_>) -> Option<String> {
    let scope = case.request.task.allowed_scope.as_ref()?;
    let lists =
        [("paths", &scope.paths), ("branches", &scope.branches), ("remotes", &scope.remotes)];
    let limits: Vec<_> = lists
        .into_iter()
        .filter_map(|(noun, list)| match list.as_deref()? {
            [] => Some(format!("no {noun}")),
            names => Some(format!("{noun} {}", quoted_list(names.iter().copied()))),
        })
        .collect();
    (!limits.is_empty()).then(|| format!("the task may use {}", limits.join("; ")))
}
