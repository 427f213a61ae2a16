//! The rules for a call that was asked about.

use super::toml::{DraftedRule, Rules};
use super::{Bench, Draft, Named, Plan, Undrafted, named};
use crate::assess::grants::{self, Recall};
use crate::assess::objection::Raised;
use crate::assess::{Case, lifting};
use crate::checks::{self, Checked};
use crate::facts::Part;
use crate::matching::{PathView, origin_of};
use crate::policy::file::RuleFile;
use crate::policy::{Cover, Grant};
use crate::wording::Language;

/// A person reads no more offers than this.
const MOST_WIDER: usize = 4;

/// With `needs_promise`, grants are drafted only where the question said what they cover.
pub(super) fn draft(
    bench: Bench<'_>,
    request: &str,
    needs_promise: bool,
) -> Result<Draft, Undrafted> {
    let (rules, marks, names) = bench.with_case(request, |case| {
        let Checked { objections, recall, .. } = checks::run(case);
        let was_promised = matches!(recall, Recall::Offered(_)) && recall.promise(case).is_some();
        let grants = lifting::lasting_grants(case, &objections);
        let rules = match grants.filter(|_| was_promised || !needs_promise) {
            Some(grants) => Some(of_grants(case, grants)),
            None => lifting::exact_rules(case, &objections).map(|rules| of_exact_rules(&rules)),
        };
        (rules, marks_of(case, &objections), names_in(case, &objections))
    })?;
    let objections = bench.objections(request)?;
    let plan = match rules {
        _ if objections.is_empty() => Plan::Needless,
        Some(rules) if bench.objections_under(&rules, request)?.is_empty() => Plan::Works(rules),
        _ => {
            let mut wider = Vec::new();
            for name in names.into_iter().take(if needs_promise { 0 } else { MOST_WIDER }) {
                wider.extend(lifts(bench, &name, request)?.then_some(name));
            }
            Plan::Fails { objections, wider }
        }
    };
    Ok(Draft { plan, caution: None, marks })
}

pub(super) fn of_grants(case: &Case<'_>, grants: Vec<&Grant>) -> Rules {
    let root = case.facts.bases.root.to_string();
    let grants: Vec<_> = grants.into_iter().map(|grant| grant.clone().lasting(&root)).collect();
    // A question says "the very same command" beside that command, and a reason stands alone.
    let in_words = |grant: &Grant| match (grant.covers, &grant.params) {
        (Cover::Run, _) => grant.words(Language::English),
        (Cover::Command | Cover::Line, _) => {
            format!("`{}`{}", grant.name, listed(" in", &grant.folders))
        }
        (_, Some(params)) => {
            format!("`{}` with `{params}`{}", grant.name, listed(" in", &grant.folders))
        }
        _ => grant.words(Language::English) + &listed(" in", &grant.folders),
    };
    let allowed = Language::English.clauses(grants.iter().map(in_words));
    Rules::new(&allowed, grants.iter().map(DraftedRule::of_grant))
}

fn of_exact_rules(rules: &[RuleFile]) -> Rules {
    let in_words = |rule: &RuleFile| {
        let marks = DraftedRule::of_rule(rule).marks;
        let (name, values) = marks.split_at(marks.len().min(1));
        let branches = rule.branches.as_ref().map(|names| names.0.as_slice()).unwrap_or_default();
        format!("`{}`{}{}", name.concat(), listed(" with", values), listed(" on", branches))
    };
    let allowed = Language::English.clauses(rules.iter().map(in_words));
    Rules::new(&allowed, rules.iter().map(DraftedRule::of_rule))
}

fn listed(lead: &str, names: &[String]) -> String {
    if names.is_empty() { String::new() } else { format!("{lead} `{}`", names.join("`, `")) }
}

/// Each spelling counts, and so does a command that no rule could be drafted for as it stands here.
fn marks_of(case: &Case<'_>, objections: &[Raised]) -> Vec<String> {
    let (bases, mut marks) = (&case.facts.bases, Vec::new());
    for part in &case.facts.parts {
        marks.extend_from_slice(part.possible_lines(bases));
        marks.extend(part.command.iter().filter_map(|one| Some(one.signature.clone()?.text)));
        marks.extend(grants::of_part(case, part).into_iter().map(|grant| grant.name));
        if part.command.is_none() {
            let paths = part.paths.iter().flat_map(|path| path.views(bases));
            marks.extend(paths.flat_map(PathView::spellings).chain([part.tool.id]).map(Into::into));
            marks.extend(part.params.scalars().into_iter().map(Into::into));
        }
    }
    for grant in objections.iter().flat_map(|raised| &raised.grants).flat_map(Grant::and_wider) {
        marks.extend([grant.name].into_iter().chain(grant.params));
    }
    marks
}

/// What a person could name for the parts that are objected to, the narrower first.
fn names_in(case: &Case<'_>, objections: &[Raised]) -> Vec<Named> {
    let typed = |raised: &Raised| case.facts.parts.get(lifting::typed_part(case, raised.part?)?);
    let own = |part: &Part<'_>| match &part.command {
        // Its words do not say which branch it will write tomorrow.
        Some(_) if !part.checked_out.is_empty() => None,
        Some(command) => {
            shlex::try_join(command.words.iter().map(String::as_str)).ok().map(Named::Command)
        }
        None => Some(Named::Tool(part.tool.id.into())),
    };
    let mut names = Vec::new();
    // A name would do away with the limit that the user has set.
    for part in objections.iter().filter(|raised| !raised.is_past_limit).filter_map(typed) {
        let hosts = part.urls.iter().filter_map(|url| origin_of(url));
        for name in hosts.map(|host| Named::Host { host, read_only: true }).chain(own(part)) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

fn lifts(bench: Bench<'_>, name: &Named, request: &str) -> Result<bool, Undrafted> {
    match named::draft(bench, name, request).map(|draft| draft.plan) {
        Ok(Plan::Works(rules)) => Ok(bench.objections_under(&rules, request)?.is_empty()),
        Ok(_) | Err(Undrafted::Invalid(_)) => Ok(false),
        Err(lookups) => Err(lookups),
    }
}
