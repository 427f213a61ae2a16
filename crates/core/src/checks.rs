//! The deterministic gate: checks 2 to 10.

use std::borrow::Cow;

use toolgate_shell::Effect;

use crate::availability::{self, Use};
use crate::case::Case;
use crate::decision::Ruling;
use crate::facts::Part;
use crate::matching::Glob;
use crate::policy::Rule;
use crate::policy::file::Action;
use crate::risk::Risk;
use crate::scope;
use crate::text::{Quoted, non_blank, one_line, quoted_list};

/// `None` leaves the call to the next check.
type Check = fn(&Case<'_>) -> Option<Ruling>;

/// The first ruling stands, so this order is the contract.
static CHECKS: [(&str, Check); 9] = [
    ("availability", availability),
    ("hard_deny", hard_deny),
    ("loop_guard", loop_guard),
    ("never_auto", never_auto),
    ("scope", scope),
    ("no_approval_needed", no_approval_needed),
    ("delegation", delegation),
    ("risk", risk),
    ("auto_approve", auto_approve),
];

/// The name and ruling of the first check that settles the call.
pub fn run(case: &Case<'_>) -> Option<(&'static str, Ruling)> {
    CHECKS.iter().find_map(|(name, check)| Some((*name, check(case)?)))
}

/// The checks that a call has passed when it reaches `deciding`.
pub fn before(deciding: &str) -> impl Iterator<Item = &'static str> {
    let passed = CHECKS.iter().position(|(name, _)| *name == deciding).unwrap_or(CHECKS.len());
    ["request"].into_iter().chain(CHECKS.iter().take(passed).map(|(name, _)| *name))
}

fn availability(case: &Case<'_>) -> Option<Ruling> {
    let (policy, caller) = (case.policy, &case.request.caller);
    let call = Use::by(caller, case.profile.mutating);
    let inner = |part: &Part<'_>| {
        let by_name = part.all_names().find_map(|name| availability::disabled(policy, name));
        // A dispatcher may reach other servers' tools, which the manifest does not list.
        let tool = (part.tool_id != case.request.tool_id)
            .then(|| policy.tool(part.tool_id))
            .filter(|tool| tool.listed.is_some());
        by_name.or_else(|| availability::refusal(policy, part.tool_id, &tool?, caller, &call))
    };
    let own = availability::refusal(policy, case.request.tool_id, &case.facts.tool, caller, &call);
    let refusal = own.or_else(|| case.facts.parts.iter().skip(1).find_map(inner))?;
    Some(Ruling::deny(refusal.code, refusal.reason))
}

fn matching_rule<'c>(case: &'c Case<'_>, action: Action) -> Option<(String, Cow<'c, str>)> {
    case.parts_with_rules().find_map(|(part, rules)| {
        let rule = rules
            .iter()
            .find(|rule| rule.action == action && rule.matches(part, &case.facts.bases))?;
        Some((Quoted(&part.label()).to_string(), one_line(&rule.reason, 500)))
    })
}

fn hard_deny(case: &Case<'_>) -> Option<Ruling> {
    let hard_rules = &case.request.hard_rules;
    let reason = if let Some(matched) =
        hard_rules.matched_deny.as_ref().filter(|matched| !matched.is_empty())
    {
        format!(
            "The call matches the deny rule {}. Find another way.",
            quoted_list(matched.iter().copied())
        )
    } else if hard_rules.must_deny == Some(true) {
        "The runtime's hard rules forbid this call. Find another way.".into()
    } else if let Some((label, reason)) = matching_rule(case, Action::Deny) {
        format!("The policy denies {label}: {reason}")
    } else if let Some(part) =
        case.facts.parts.iter().find(|part| part.has_effect(Effect::ControlsGate))
    {
        format!(
            "{} would change or get around the gate. Only the user may run it.",
            Quoted(&part.label())
        )
    } else {
        format!(
            "{} belongs to the gate. Only the user may change it.",
            scope::describe(scope::gate_file(case)?)
        )
    };
    Some(Ruling::deny("hard_deny", reason))
}

fn loop_guard(case: &Case<'_>) -> Option<Ruling> {
    let (evidence, settings) = (&case.request.evidence, &case.policy.settings);
    let guard = evidence.loop_guard.as_ref();
    if let Some(guard) = guard.filter(|guard| guard.should_continue == Some(false)) {
        let cause = non_blank(guard.reason)
            .map(|reason| format!(" ({})", one_line(reason, 200)))
            .unwrap_or_default();
        return Some(Ruling::deny(
            "loop_guard",
            format!("The runtime's loop guard has stopped this task{cause}. Report to the user."),
        ));
    }
    let counts = [
        (
            guard.and_then(|guard| guard.repeat_call_count),
            settings.max_identical_calls,
            "identical calls",
        ),
        (evidence.consecutive_failures, settings.max_consecutive_failures, "failures"),
    ];
    let (count, limit, what) =
        counts.into_iter().find(|(count, limit, _)| count.is_some_and(|count| count > *limit))?;
    let reason = format!(
        "{} {what} in a row pass the limit of {limit}. Try something else, or ask the user.",
        count?
    );
    (!case.facts.tool.is_bookkeeping()).then(|| Ruling::person("loop_guard", reason))
}

fn never_auto(case: &Case<'_>) -> Option<Ruling> {
    let requested = case.request.user.never_auto.as_deref().unwrap_or_default();
    let entry_for = |name: &str| {
        case.policy
            .never_auto
            .find(name)
            .or_else(|| requested.iter().copied().find(|glob| Glob::once(glob.trim(), name)))
    };
    let listed = case
        .facts
        .parts
        .iter()
        .find_map(|part| Some((part, part.all_names().find_map(entry_for)?)));
    let reason = if let Some((part, entry)) = listed {
        format!(
            "{} always needs a person: `never_auto` has {}.",
            Quoted(&part.label()),
            Quoted(entry)
        )
    } else if let Some((label, reason)) = matching_rule(case, Action::Ask) {
        format!("The policy wants a person for {label}: {reason}")
    } else if let Some(path) = scope::secret(case) {
        format!("{} may hold secrets, so a person must agree.", scope::describe(path))
    } else {
        format!(
            "{} is protected, so a person must agree to any change.",
            scope::describe(scope::protected(case)?)
        )
    };
    Some(Ruling::person("never_auto", reason))
}

fn scope(case: &Case<'_>) -> Option<Ruling> {
    scope::stray(case).map(|reason| Ruling::person("out_of_scope", reason))
}

fn no_approval_needed(case: &Case<'_>) -> Option<Ruling> {
    let profile = case.profile;
    let is_harmless = !profile.remote && !profile.mutating && !profile.requires_approval;
    (is_harmless && case.doubts().is_empty()).then(|| {
        Ruling::approve(
            "no_approval_needed",
            "The call is local, changes nothing and needs no approval.",
        )
    })
}

fn delegation(case: &Case<'_>) -> Option<Ruling> {
    const REASON: &str = "Approval is not delegated, so a person must decide. Set `delegation_mode` to true to change that.";
    (!case.is_delegated()).then(|| Ruling::person("delegation_off", REASON))
}

fn risk(case: &Case<'_>) -> Option<Ruling> {
    let (ceiling, settings) = (case.ceiling(), &case.policy.settings);
    let too_risky = || case.facts.parts.iter().filter(|part| part.profile.risk > ceiling);
    let worst = too_risky().max_by_key(|part| part.profile.risk)?;
    let is_only_unknown =
        too_risky().all(|part| part.has_effect(Effect::Unknown) && part.known_risk() <= ceiling);
    let is_reversible = !case.profile.irreversible && case.profile.risk <= Risk::High;
    if (is_only_unknown && settings.unknown_commands)
        || (is_reversible && settings.reversible_with_note && !case.notes.is_empty())
    {
        return None;
    }
    let other_way = match () {
        () if is_only_unknown => ", or set `judge.unknown_commands`",
        () if worst.literal_command().is_some() && !worst.has_effect(Effect::Opaque) => {
            ", or give the command a `risk` in an allow rule"
        }
        () if is_reversible && settings.reversible_with_note => ", or write a note that covers it",
        () if is_reversible => ", or set `judge.reversible_with_note` and write a note",
        () => "",
    };
    let doubt = worst
        .command
        .as_ref()
        .and_then(|command| command.doubt.as_deref())
        .map(|doubt| format!(" ({})", one_line(doubt, 160)));
    let reason = format!(
        "{} has {} risk{}, above the ceiling of {}, so a person must decide. To change that, raise `max_auto_risk`{other_way}.",
        Quoted(&worst.label()),
        worst.profile.risk.as_str(),
        doubt.unwrap_or_default(),
        ceiling.as_str(),
    );
    Some(Ruling::person("risk_too_high", reason))
}

fn auto_approve(case: &Case<'_>) -> Option<Ruling> {
    if let Some(note) = case.repository_note {
        let reason = format!(
            "The repository has a note about this, so a person must decide: {}",
            one_line(&note.text, 500)
        );
        return Some(Ruling::person("never_auto", reason));
    }
    // What a setting let past the ceiling is for the judge alone.
    if !case.notes.is_empty() || case.profile.risk > case.ceiling() || !case.doubts().is_empty() {
        return None;
    }
    let is_covered =
        |(part, rules): &(&Part<'_>, &[&Rule])| Rule::cover(rules, part, &case.facts.bases);
    let reason = if let Some(matched) =
        case.request.hard_rules.matched_auto_approve.as_ref().filter(|matched| !matched.is_empty())
    {
        format!("The call matches the auto-approve rule {}.", quoted_list(matched.iter().copied()))
    } else if case.profile.is_routine() {
        "The call can be undone and needs no approval.".into()
    } else {
        // Beside a command that a rule allows, a shell line may hold what would pass on its own.
        let is_tool_routine =
            case.facts.parts.first().is_some_and(|call| call.profile.is_routine());
        let needs_rule =
            |part: &Part<'_>| part.needs_cover && !(is_tool_routine && part.profile.is_routine());
        let mut open = case.parts_with_rules().filter(|(part, _)| needs_rule(part)).peekable();
        let (part, rules) = *open.peek()?;
        if !open.all(|pair| is_covered(&pair)) {
            return None;
        }
        let rule = rules.iter().find(|rule| Rule::cover(&[rule], part, &case.facts.bases));
        format!(
            "The policy allows this: {}",
            rule.map_or("its rules cover every path.".into(), |rule| one_line(&rule.reason, 500))
        )
    };
    Some(Ruling::approve("auto_approved", reason))
}
