//! Allow rules that would do nothing, since an earlier check stops what they name.

use super::examples;
use crate::assess::Case;
use crate::assess::objection::{Ground, Raised};
use crate::checks;
use crate::json::{Location, Misfit};
use crate::policy::Policy;
use crate::policy::file::{Action, RuleFile};
use crate::policy::layer::Layer;
use crate::request::Valid;
use crate::tier::Tier;
use crate::tool_name::ToolName;

/// Tries the rule's own examples or, if it has none, a call that is made up from each of its globs.
pub fn warnings(policy: &Policy, layer: &Layer<'_>, index: usize, rule: &RuleFile) -> Vec<Misfit> {
    let mut misfits = Vec::new();
    if rule.action != Action::Allow || !layer.may_allow || !rule.require.0.is_empty() {
        return misfits;
    }
    let mut warn = |location, what: &str, request: &Valid<'_>| {
        let help = stop(policy, request).map(|stop| why(rule, &stop));
        let message = format!("an earlier check stops {what}");
        misfits.extend(help.map(|help| Misfit::new(location, message).with_help(help)));
    };
    examples::for_each_example(policy, layer, index, rule, |location, must_match, request| {
        if must_match {
            warn(location, "this example", request);
        }
    });
    // A made-up call could not meet further conditions.
    let narrowing = [&rule.paths, &rule.branches, &rule.remotes, &rule.urls];
    let is_narrowed = narrowing.iter().any(|globs| globs.is_some())
        || rule.kinds.is_some()
        || !rule.params.is_empty()
        || !rule.when.is_empty();
    if !rule.must_match.is_empty() || is_narrowed {
        return misfits;
    }
    let location = || Location::of("rule").index(index);
    let filled = |glob: &str| glob.replace(['*', '?'], "x");
    match (&rule.commands, &rule.tools) {
        (Some(commands), _) => {
            for glob in &commands.0 {
                // The last wildcard may stand for nothing, and a made-up word may be an unknown one.
                let lines = [glob.trim_end().strip_suffix(" *").unwrap_or(glob), glob].map(filled);
                let is_stopped = |line: &String| {
                    examples::with_line(policy, rule, line, |call| stop(policy, call).is_some())
                };
                if let (true, [line, _]) = (lines.iter().all(is_stopped), &lines) {
                    let what = format!("`{glob}`");
                    examples::with_line(policy, rule, line, |call| warn(location(), &what, call));
                }
            }
        }
        (None, Some(tools)) => {
            let is_plain =
                |glob: &&String| !policy.tool(ToolName::new(glob)).is_rated_by_commands();
            for glob in tools.0.iter().filter(is_plain).filter(|glob| glob.trim() != "*") {
                let tool = filled(glob);
                let call = Valid { tool: ToolName::new(&tool), ..Valid::default() };
                warn(location(), &format!("`{glob}`"), &call);
            }
        }
        (None, None) => {}
    }
    misfits
}

/// The scope is left aside, since it depends on where a call is made.
fn stop(policy: &Policy, request: &Valid<'_>) -> Option<Raised> {
    use Ground::*;
    let objections = checks::run(&Case::open(policy, request, None).ok()?).objections;
    objections.into_iter().filter(|raised| raised.tier > Tier::Judged).find(|raised| {
        matches!(raised.ground, DenyRule | GateChange | NeverAuto | AskRule | Secret | Protected)
            // With no ceiling of its own, a policy leaves that to each request.
            || (raised.ground == Risk && policy.settings.max_auto_risk.is_some())
    })
}

fn why(rule: &RuleFile, stop: &Raised) -> String {
    let way_out = match (stop.ground, &rule.commands, rule.risk) {
        (Ground::Risk, None, _) => "To let it pass, give the tool an `effect` under [tools].",
        (Ground::Risk, Some(_), None) => {
            "A rule lets such a command pass only with a `risk` that is within `max_auto_risk`."
        }
        (Ground::Risk, Some(_), Some(_)) => {
            "The rule's `risk` is above `max_auto_risk`, or the command is one that no rule lets pass."
        }
        _ => "No allow rule outranks that.",
    };
    crate::text::paragraph([stop.message.as_str(), way_out])
}
