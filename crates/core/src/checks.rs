//! The deterministic gate. Every check runs, and adds its objections to one list.

use crate::assess::availability::{self, Use};
use crate::assess::grants::{self, Recall};
use crate::assess::objection::{self, Ground, Raised};
use crate::assess::rating::Rated;
use crate::assess::{
    Case, conditions, describe, guarded, limits, notes, planning, rules, scope, unsaved,
};
use crate::code::Code;
use crate::decision::{Ruling, Stage};
use crate::facts::{Part, name_of};
use crate::matching::Glob;
use crate::policy::file::Action;
use crate::policy::{Origin, Rule, readings_of_name};
use crate::text::{Quoted, non_blank, one_line};
use crate::tier::{Tier, Weight};
use crate::tool_name::ToolName;

type Check = fn(&Case<'_>, &mut Vec<Raised>);

/// These apply to every call.
static LIMITS: [(Stage, Check); 5] = [
    (Stage::Availability, availability),
    (Stage::HardDeny, hard_deny),
    (Stage::LoopGuard, loop_guard),
    (Stage::NeverAuto, never_auto),
    (Stage::Scope, scope::objections),
];

/// These apply to a call that needs an approval.
static APPROVAL: [(Stage, Check); 3] =
    [(Stage::Delegation, delegation), (Stage::Risk, risk), (Stage::AutoApprove, auto_approve)];

/// What the rules make of a call.
pub struct Checked {
    pub objections: Vec<Raised>,
    /// The check that settles the call: the first with an objection of the greatest weight, or the
    /// one that approves. It is the judge if every objection is for the judge.
    pub stage: Stage,
    pub recall: Recall,
}

pub fn run(case: &Case<'_>) -> Checked {
    let is_harmless = is_harmless(case);
    let for_approval = if is_harmless { &[] } else { APPROVAL.as_slice() };
    let last: (Stage, Check) = (Stage::AllowedDecisions, allowed_decisions);
    let (mut objections, mut deciding) = (Vec::new(), (Weight::Judge, Stage::Judge));
    let (mut lasting, mut permission) = (None, None);
    for (stage, check) in LIMITS.iter().chain(for_approval).chain([&last]) {
        let mut found = Vec::new();
        check(case, &mut found);
        found.retain_mut(|raised| {
            if limits::hold(case, raised) {
                return true;
            }
            let lifting = grants::lasting_for(case, raised);
            lasting = lasting.or(lifting);
            let permitting = notes::permitting(case, raised);
            permission = permission.or(permitting);
            grants::open_to_judge(case, raised);
            lifting.is_none() && permitting.is_none()
        });
        let weight = objection::tier_of(&found).weight();
        if weight > deciding.0 {
            deciding = (weight, *stage);
        }
        objections.append(&mut found);
    }
    if let Some(lasting) = lasting.filter(|_| objections.is_empty()) {
        let recall = Recall::Allowed(one_line(&lasting.reason, 500).into());
        return Checked { objections, stage: Stage::AutoApprove, recall };
    }
    if let Some(note) = permission.filter(|_| objections.is_empty()) {
        let recall = Recall::Permitted(one_line(&note.text, 500).into());
        return Checked { objections, stage: Stage::AutoApprove, recall };
    }
    if objections.is_empty() {
        let stage = if is_harmless { Stage::NoApprovalNeeded } else { Stage::AutoApprove };
        return Checked { objections, stage, recall: Recall::Never };
    }
    let recall = Recall::of(case, &objections);
    if let Recall::Covered(_) = recall {
        return Checked { objections: Vec::new(), stage: Stage::AutoApprove, recall };
    }
    branches(case, &mut objections);
    Checked { objections, stage: deciding.1, recall }
}

/// Why the rules approve a call to which nothing objects.
pub fn approval(case: &Case<'_>, recall: &Recall) -> Ruling {
    let say = case.language;
    if let Recall::Covered(grants) = recall {
        let reason = say.earlier_yes_covers(grants::in_words(grants, say));
        return Ruling::approve(Code::Remembered, reason);
    }
    if let Recall::Allowed(reason) = recall {
        return Ruling::approve(Code::AutoApproved, say.policy_allows(reason));
    }
    if let Recall::Permitted(text) = recall {
        return Ruling::approve(Code::AutoApproved, say.note_allows(text));
    }
    if is_harmless(case) {
        return Ruling::approve(Code::NoApprovalNeeded, say.is_harmless());
    }
    let reason = if let Some(matched) = matched_auto_approve(case) {
        say.matches_auto_approve(say.names(matched))
    } else if let Some((part, rated)) = parts_needing_a_rule(case).next() {
        match rated.rules.iter().find(|rule| rules::cover(&[rule], part, &case.facts.bases)) {
            Some(rule) => say.policy_allows(one_line(&rule.reason, 500)),
            None => say.policy_allows(say.rules_cover_every_path()),
        }
    } else if !case.rating.mutating {
        say.only_reads()
    } else {
        say.can_be_undone()
    };
    Ruling::approve(Code::AutoApproved, reason)
}

fn is_harmless(case: &Case<'_>) -> bool {
    let rating = case.rating;
    !rating.remote
        && !rating.mutating
        && !rating.requires_approval
        && case.doubts().is_empty()
        && !case.reads_what_note_names()
}

fn availability(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (policy, caller, name) = (case.policy, &case.request.caller, case.request.tool);
    let (call, say) = (Use::by(caller, case.rating), case.language);
    found.extend(availability::refusal(policy, name, &case.facts.tool, caller, &call, say));
    for part in case.facts.parts.iter().skip(1) {
        found.extend(part.all_names().filter_map(|name| availability::disabled(policy, name, say)));
        // A dispatcher may reach other servers' tools, which the manifest does not list.
        let inner = (part.tool.id != name.id).then(|| policy.tool(ToolName::new(part.tool.id)));
        let listed = inner.filter(|tool| tool.listed.is_some());
        found.extend(
            listed.and_then(|tool| {
                availability::refusal(policy, part.tool, &tool, caller, &call, say)
            }),
        );
    }
    planning::objections(case, found);
}

/// An objection for each ask rule, or each deny rule, that matches a part.
fn matching_rules(case: &Case<'_>, action: Action, found: &mut Vec<Raised>) {
    let say = case.language;
    for (part, rated) in case.parts() {
        let is_match =
            |rule: &&&Rule| rule.action == action && rules::matches(rule, part, &case.facts.bases);
        found.extend(rated.rules.iter().filter(is_match).map(|rule| {
            let (name, reason) = (describe::name(case, part), one_line(&rule.reason, 500));
            let subject = format!("{}: {reason}", part.label());
            let raised = match action {
                Action::Deny => denial(case, subject, say.policy_denies(name, reason)),
                _ => Ground::AskRule.raise(subject, say.policy_asks(name, reason)),
            };
            let message = limits::with_values(case, rule, part, &raised.message);
            let unmet = conditions::unmet(case.routine(), part, &rule.require);
            let remedy =
                unmet.map(|unmet| notes::way_to_meet(unmet, say)).or(raised.remedy.clone());
            Raised { message, remedy, is_for_inbox: rule.is_for_inbox, ..raised }
                .stated_at(rule.origin.as_ref())
        }));
    }
}

fn denial(case: &Case<'_>, subject: impl Into<String>, message: String) -> Raised {
    Ground::DenyRule.raise(subject, message).with_remedy(case.language.find_another_way())
}

fn hard_deny(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (hard_rules, say) = (&case.request.hard_rules, case.language);
    if let Some(matched) = hard_rules.matched_deny.as_ref().filter(|matched| !matched.is_empty()) {
        found.push(denial(case, matched.join(", "), say.runtime_denies(say.names(matched))));
    } else if hard_rules.must_deny == Some(true) {
        found.push(denial(case, case.request.tool.id, say.runtime_forbids()));
    }
    matching_rules(case, Action::Deny, found);
    notes::restrictions(case, found);
    guarded::gate_changes(case, found);
}

fn loop_guard(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (evidence, policy, say) = (&case.request.evidence, case.policy, case.language);
    let (guard, tool) = (evidence.loop_guard.as_ref(), case.request.tool.id);
    if let Some(guard) = guard.filter(|guard| guard.should_continue == Some(false)) {
        let message = match non_blank(guard.reason) {
            Some(cause) => say.task_stopped_for(one_line(cause, 200)),
            None => say.task_stopped(),
        };
        found.push(Ground::TaskStopped.raise(tool, message));
    }
    let status = case.request.task.task_status.unwrap_or_default().trim();
    if ["cancelled", "canceled"].iter().any(|word| status.eq_ignore_ascii_case(word)) {
        found.push(Ground::TaskStopped.raise(tool, say.task_cancelled()));
    }
    if case.facts.tool.is_bookkeeping() {
        return;
    }
    // The count is of the calls before this one.
    let repeats = guard.and_then(|guard| guard.repeat_call_count).filter(|earlier| *earlier > 0);
    let repeats = repeats.map(|earlier| earlier.saturating_add(1));
    if let Some(count) = repeats.filter(|count| *count > policy.settings.max_identical_calls) {
        let origin = policy.origins.of("loop_guard.max_identical_calls");
        found.push(Ground::RepeatedCall.raise(tool, say.repeats(count)).stated_at(origin));
    }
    let most_failures = policy.settings.max_consecutive_failures;
    if let Some(count) = evidence.consecutive_failures.filter(|count| *count > most_failures) {
        let origin = policy.origins.of("loop_guard.max_consecutive_failures");
        found.push(Ground::RepeatedFailure.raise(tool, say.keeps_failing(count)).stated_at(origin));
    }
}

fn never_auto(case: &Case<'_>, found: &mut Vec<Raised>) {
    let requested =
        case.request.user.never_auto.iter().flatten().flat_map(|entry| readings_of_name(entry));
    let requested: Vec<_> = requested.map(|entry| Glob::any_case(&entry)).collect();
    let entry_for = |name: &str| -> Option<(&str, Option<&Origin>)> {
        match case.policy.never_auto.find(name) {
            Some((entry, origin)) => Some((entry, origin.as_ref())),
            None => Some((requested.iter().find(|glob| glob.matches(name))?.as_str(), None)),
        }
    };
    for part in &case.facts.parts {
        // A shell tool that is listed is named once, and not again for each of its commands.
        let entry = match part.command {
            Some(_) => part.command_names().find_map(entry_for),
            None => part.all_names().find_map(entry_for),
        };
        found.extend(entry.map(|(entry, origin)| {
            let message = case.language.always_asks(describe::name(case, part), Quoted(entry));
            Ground::NeverAuto.raise(part.label(), message).stated_at(origin)
        }));
    }
    matching_rules(case, Action::Ask, found);
    guarded::secrets(case, found);
    guarded::protected(case, found);
    unsaved::objections(case, found);
}

fn delegation(case: &Case<'_>, found: &mut Vec<Raised>) {
    if !case.is_delegated() {
        let raised =
            Ground::NotDelegated.raise(case.request.tool.id, case.language.not_delegated());
        found.push(raised.stated_at(case.policy.origins.of("delegation_mode")));
    }
}

fn risk(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (ceiling, settings, origins) =
        (case.ceiling(), &case.policy.settings, &case.policy.origins);
    let mut too_risky: Vec<_> =
        case.parts().filter(|(_, rated)| rated.rating.risk > ceiling).collect();
    too_risky.sort_by_key(|(_, rated)| std::cmp::Reverse(rated.rating.risk));
    for (part, rated) in too_risky {
        // It is a doubt instead, which the judge may settle.
        let is_doubt = rated.is_unknown && rated.known_risk <= ceiling && settings.unknown_commands;
        if !is_doubt && !grants::is_settled_by_rule(case, part, &rated.rules) {
            let origin = origins.of("max_auto_risk").or_else(|| origins.of("delegation_level"));
            let raised = describe::objection(case, part, Ground::Risk).stated_at(origin);
            let tier = if case.is_lifted_by_note() { Tier::Judged } else { raised.tier };
            found.push(Raised { tier, ..raised });
        }
    }
}

fn matched_auto_approve<'c>(case: &'c Case<'_>) -> Option<&'c [&'c str]> {
    case.request.hard_rules.matched_auto_approve.as_deref().filter(|matched| !matched.is_empty())
}

/// Beside a command that a rule allows, a shell line may hold what would pass on its own.
fn parts_needing_a_rule<'c, 'a>(
    case: &'c Case<'a>,
) -> impl Iterator<Item = (&'c Part<'a>, &'c Rated<'a>)> {
    let is_tool_routine = case.parts().next().is_some_and(|(_, call)| call.rating.is_routine());
    let passes = move |rated: &Rated<'_>| is_tool_routine && rated.rating.is_routine();
    case.parts()
        .filter(move |(part, rated)| !part.is_wrapper && !rated.is_vouched_for && !passes(rated))
}

fn auto_approve(case: &Case<'_>, found: &mut Vec<Raised>) {
    let say = case.language;
    notes::objections(case, found);
    found.extend(case.doubts().iter().map(|doubt| doubt.raise(case)));
    if matched_auto_approve(case).is_some() || case.rating.is_routine() {
        return;
    }
    let mut open = parts_needing_a_rule(case).peekable();
    if open.peek().is_none() {
        // What needs the approval is a tool that this one calls in turn, which no allow rule covers.
        let tool = case.request.tool.id;
        found.push(Ground::NeedsApproval.raise(tool, say.does(Quoted(tool), say.needs_approval())));
    }
    let uncovered =
        open.filter(|(part, rated)| !rules::cover(&rated.rules, part, &case.facts.bases));
    found.extend(uncovered.map(|(part, _)| describe::objection(case, part, Ground::NeedsApproval)));
}

fn allowed_decisions(case: &Case<'_>, found: &mut Vec<Raised>) {
    if !case.may_approve() {
        let message = case.language.approve_not_allowed();
        found.push(Ground::ApproveNotAllowed.raise(case.request.tool.id, message));
    }
}

/// A yes on one branch is no yes on another, though the call is the same.
fn branches(case: &Case<'_>, found: &mut Vec<Raised>) {
    let say = case.language;
    for part in &case.facts.parts {
        for name in part.branches.iter().filter_map(name_of) {
            found.push(Ground::Branch.raise(name, say.writes_branch(Quoted(name))));
        }
        for name in &part.checked_out {
            found.push(Ground::Branch.raise(name, say.runs_on_branch(Quoted(name))));
        }
    }
}
