//! Conditions on arguments that do not do what they seem to.

use crate::json::{Location, Misfit};
use crate::matching::has_wildcard;
use crate::policy::Policy;
use crate::policy::file::{Action, RuleFile};
use crate::rating::Claims;
use crate::text::Quoted;
use crate::tool_name::ToolName;

pub fn warnings(policy: &Policy, index: usize, rule: &RuleFile) -> Vec<Misfit> {
    let location = |key| Location::of("rule").index(index).key(key);
    let allows = rule.action == Action::Allow;
    let mut misfits = Vec::new();
    for (key, glob) in rule.false_tests() {
        let outcome = if allows { "allows nothing" } else { "holds for every value" };
        let message = format!(
            "{} looks like a comparison or a negation, which no glob is, so the rule {outcome}",
            Quoted(glob)
        );
        misfits.push(Misfit::new(location("params").key(key), message).with_help(
            "use `when` with `min`, `max` or `not`, or with `one_of` if that very text is meant",
        ));
    }
    if !allows && rule.tools.is_none() && rule.commands.is_none() {
        let needed = rule.when.iter().filter(|(_, tests)| !tests.is_optional());
        misfits.extend(needed.map(|(key, _)| {
            Misfit::new(location("when").key(key), "holds for every call that lacks this parameter")
                .with_help("name the rule's `tools`, or add `optional = true`")
        }));
    }
    if allows && (!rule.when.is_empty() || rule.other_params.is_some()) {
        let passes_anyway = |name: &&String| {
            let tool = policy.tool(ToolName::new(name));
            !has_wildcard(name)
                && !tool.is_rated_by_commands()
                && tool.said(Claims::default()).is_routine()
        };
        misfits.extend(rule.tools.iter().flat_map(|tools| &tools.0).filter(passes_anyway).map(
            |name| {
                let message =
                    format!("{} needs no approval, so this rule limits nothing", Quoted(name));
                Misfit::new(location("tools"), message).with_help(
                    "set `requires_approval = true` for it under [tools], or write an ask rule",
                )
            },
        ));
    }
    misfits
}
