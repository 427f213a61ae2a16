//! The deterministic gate. Every check runs, and adds its objections to one list.

use toolgate_shell::Effect;

use crate::assess::availability::{self, Use};
use crate::assess::memory::{self, Recall};
use crate::assess::objection::{Ground, Raised, Weight};
use crate::assess::rating::Rated;
use crate::assess::{Case, guarded, planning, rules, scope};
use crate::code::Code;
use crate::decision::{Ruling, Stage};
use crate::facts::{Part, name_of};
use crate::matching::Glob;
use crate::policy::file::Action;
use crate::policy::{Rule, readings_of_name};
use crate::rating::Risk;
use crate::text::{Quoted, non_blank, one_line, quoted_list};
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
    for (stage, check) in LIMITS.iter().chain(for_approval).chain([&last]) {
        let earlier = objections.len();
        check(case, &mut objections);
        let weight = objections.iter().skip(earlier).map(|raised| raised.weight).max();
        if let Some(weight) = weight.filter(|weight| *weight > deciding.0) {
            deciding = (weight, *stage);
        }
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
    if let Recall::Covered(grants) = recall {
        let reason =
            format!("An earlier yes in this conversation covers {}.", memory::in_words(grants));
        return Ruling::approve(Code::Remembered, reason);
    }
    if is_harmless(case) {
        return Ruling::approve(
            Code::NoApprovalNeeded,
            "The call is local, changes nothing and needs no approval.",
        );
    }
    let reason = if let Some(matched) = matched_auto_approve(case) {
        format!("The call matches the auto-approve rule {}.", quoted_list(matched.iter().copied()))
    } else if let Some((part, rated)) = parts_needing_a_rule(case).next() {
        let rule = rated.rules.iter().find(|rule| rules::cover(&[rule], part, &case.facts.bases));
        let why =
            rule.map_or("its rules cover every path.".into(), |rule| one_line(&rule.reason, 500));
        format!("The policy allows this: {why}")
    } else if !case.rating.mutating {
        "The call only reads, and needs no approval.".into()
    } else {
        "The call can be undone and needs no approval.".into()
    };
    Ruling::approve(Code::AutoApproved, reason)
}

fn is_harmless(case: &Case<'_>) -> bool {
    let rating = case.rating;
    !rating.remote && !rating.mutating && !rating.requires_approval && case.doubts().is_empty()
}

fn availability(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (policy, caller, name) = (case.policy, &case.request.caller, case.request.tool);
    let call = Use::by(caller, case.rating);
    found.extend(availability::refusal(policy, name, &case.facts.tool, caller, &call));
    for part in case.facts.parts.iter().skip(1) {
        found.extend(part.all_names().filter_map(|name| availability::disabled(policy, name)));
        // A dispatcher may reach other servers' tools, which the manifest does not list.
        let inner = (part.tool.id != name.id).then(|| policy.tool(ToolName::new(part.tool.id)));
        let listed = inner.filter(|tool| tool.listed.is_some());
        found.extend(
            listed.and_then(|tool| availability::refusal(policy, part.tool, &tool, caller, &call)),
        );
    }
    planning::objections(case, found);
}

/// An objection for each rule with this action that matches a part. `lead` starts its sentence.
fn matching_rules(
    case: &Case<'_>,
    action: Action,
    ground: Ground,
    lead: &str,
    found: &mut Vec<Raised>,
) {
    for (part, rated) in case.parts() {
        let is_match =
            |rule: &&&Rule| rule.action == action && rules::matches(rule, part, &case.facts.bases);
        found.extend(rated.rules.iter().filter(is_match).map(|rule| {
            let (label, reason) = (part.label(), one_line(&rule.reason, 500));
            ground
                .raise(format!("{label}: {reason}"), format!("{lead} {}: {reason}", Quoted(&label)))
        }));
    }
}

fn hard_deny(case: &Case<'_>, found: &mut Vec<Raised>) {
    let hard_rules = &case.request.hard_rules;
    if let Some(matched) = hard_rules.matched_deny.as_ref().filter(|matched| !matched.is_empty()) {
        let message = format!(
            "The call matches the deny rule {}. Find another way.",
            quoted_list(matched.iter().copied())
        );
        found.push(Ground::DenyRule.raise(matched.join(", "), message));
    } else if hard_rules.must_deny == Some(true) {
        let message = "The runtime's hard rules forbid this call. Find another way.";
        found.push(Ground::DenyRule.raise(case.request.tool.id, message));
    }
    matching_rules(case, Action::Deny, Ground::DenyRule, "The policy denies", found);
    guarded::gate_changes(case, found);
}

fn loop_guard(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (evidence, settings, tool) =
        (&case.request.evidence, &case.policy.settings, case.request.tool.id);
    let guard = evidence.loop_guard.as_ref();
    if let Some(guard) = guard.filter(|guard| guard.should_continue == Some(false)) {
        let cause = non_blank(guard.reason)
            .map(|reason| format!(" ({})", one_line(reason, 200)))
            .unwrap_or_default();
        let message =
            format!("The runtime's loop guard has stopped this task{cause}. Report to the user.");
        found.push(Ground::TaskStopped.raise(tool, message));
    }
    // The count is of the calls before this one.
    let repeats = guard.and_then(|guard| guard.repeat_call_count).filter(|earlier| *earlier > 0);
    let repeats = repeats.map(|earlier| earlier.saturating_add(1));
    for (ground, count, limit, what) in [
        (Ground::RepeatedCall, repeats, settings.max_identical_calls, "identical calls"),
        (
            Ground::RepeatedFailure,
            evidence.consecutive_failures,
            settings.max_consecutive_failures,
            "failures",
        ),
    ] {
        if let Some(count) =
            count.filter(|count| *count > limit && !case.facts.tool.is_bookkeeping())
        {
            let message = format!(
                "{count} {what} in a row pass the limit of {limit}. Try something else, or ask the user."
            );
            found.push(ground.raise(tool, message));
        }
    }
}

fn never_auto(case: &Case<'_>, found: &mut Vec<Raised>) {
    let requested =
        case.request.user.never_auto.iter().flatten().flat_map(|entry| readings_of_name(entry));
    let requested: Vec<_> = requested.map(|entry| Glob::any_case(&entry)).collect();
    let entry_for = |name: &str| {
        let of_request = || requested.iter().find(|glob| glob.matches(name)).map(Glob::as_str);
        case.policy.never_auto.find(name).or_else(of_request)
    };
    for part in &case.facts.parts {
        // A shell tool that is listed is named once, and not again for each of its commands.
        let entry = match part.command {
            Some(_) => part.command_names().find_map(entry_for),
            None => part.all_names().find_map(entry_for),
        };
        found.extend(entry.map(|entry| {
            let label = part.label();
            let message = format!(
                "{} always needs a person: `never_auto` has {}.",
                Quoted(&label),
                Quoted(entry)
            );
            Ground::NeverAuto.raise(label, message)
        }));
    }
    matching_rules(case, Action::Ask, Ground::AskRule, "The policy wants a person for", found);
    guarded::secrets(case, found);
    guarded::protected(case, found);
}

fn delegation(case: &Case<'_>, found: &mut Vec<Raised>) {
    if !case.is_delegated() {
        let message = "Approval is not delegated, so a person must decide.";
        let remedy = Some("Set `delegation_mode` to true to change that.".into());
        found.push(Raised { remedy, ..Ground::NotDelegated.raise(case.request.tool.id, message) });
    }
}

fn risk(case: &Case<'_>, found: &mut Vec<Raised>) {
    let (ceiling, settings) = (case.ceiling(), &case.policy.settings);
    let is_reversible = !case.rating.irreversible && case.rating.risk <= Risk::High;
    let is_lifted_by_note =
        is_reversible && settings.reversible_with_note && !case.notes.is_empty();
    let mut too_risky: Vec<_> =
        case.parts().filter(|(_, rated)| rated.rating.risk > ceiling).collect();
    too_risky.sort_by_key(|(_, rated)| std::cmp::Reverse(rated.rating.risk));
    for (part, rated) in too_risky {
        let is_only_unknown = rated.is_unknown && rated.known_risk <= ceiling;
        if is_only_unknown && settings.unknown_commands {
            // It is a doubt, which the judge may settle.
            continue;
        }
        let other_way = if is_only_unknown {
            ", or set `judge.unknown_commands`"
        } else if part.is_literal() && !part.has_effect(Effect::Opaque) {
            ", or give the command a `risk` in an allow rule"
        } else if is_reversible && settings.reversible_with_note {
            ", or write a note that covers it"
        } else if is_reversible {
            ", or set `judge.reversible_with_note` and write a note"
        } else {
            ""
        };
        let (label, risk) = (part.label(), rated.rating.risk.as_str());
        let doubt =
            part.doubt().map(|doubt| format!(" ({})", one_line(&doubt, 160))).unwrap_or_default();
        let message = format!(
            "{} has {risk} risk{doubt}, above the ceiling of {}.",
            Quoted(&label),
            ceiling.as_str()
        );
        let raised = Ground::Risk.raise(label, message).lifted_by(memory::of_part(case, part));
        found.push(if is_lifted_by_note {
            Raised { weight: Weight::Judge, ..raised }
        } else {
            let remedy =
                format!("A person must decide. To change that, raise `max_auto_risk`{other_way}.");
            Raised { remedy: Some(remedy), ..raised }
        });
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
    for text in &case.notes_for_person {
        let message = match one_line(text, 500) {
            blank if blank.is_empty() => {
                "A note with no text covers this, so a person must decide.".into()
            }
            text => {
                format!("The repository has a note about this, so a person must decide: {text}")
            }
        };
        found.push(Raised { weight: Weight::Person, ..Ground::Note.raise(*text, message) });
    }
    for text in &case.notes {
        found.push(
            Ground::Note.raise(*text, format!("A note covers the call: {}", one_line(text, 200))),
        );
    }
    found.extend(case.doubts().iter().map(|doubt| doubt.raise()));
    if matched_auto_approve(case).is_some() || case.rating.is_routine() {
        return;
    }
    let needs_approval = |label: &str| {
        Ground::NeedsApproval.raise(label, format!("{} needs approval.", Quoted(label)))
    };
    let mut open = parts_needing_a_rule(case).peekable();
    if open.peek().is_none() {
        // What needs the approval is a tool that this one calls in turn, which no allow rule covers.
        found.push(needs_approval(case.request.tool.id));
    }
    let uncovered =
        open.filter(|(part, rated)| !rules::cover(&rated.rules, part, &case.facts.bases));
    found.extend(
        uncovered
            .map(|(part, _)| needs_approval(&part.label()).lifted_by(memory::of_part(case, part))),
    );
}

fn allowed_decisions(case: &Case<'_>, found: &mut Vec<Raised>) {
    if !case.may_approve() {
        let message =
            "`approve` is not among the request's `allowed_decisions`, so a person must decide.";
        found.push(Ground::ApproveNotAllowed.raise(case.request.tool.id, message));
    }
}

/// A yes on one branch is no yes on another, though the call is the same.
fn branches(case: &Case<'_>, found: &mut Vec<Raised>) {
    for part in &case.facts.parts {
        let written = part.branches.iter().filter_map(name_of).map(|name| (name, "writes"));
        let sources = part.checked_out.iter().map(|name| (name.as_str(), "runs on"));
        found.extend(written.chain(sources).map(|(name, verb)| {
            Ground::Branch.raise(name, format!("It {verb} the branch {}.", Quoted(name)))
        }));
    }
}
