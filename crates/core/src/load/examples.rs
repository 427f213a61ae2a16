//! Runs the examples that rules carry.

use crate::assess::rules;
use crate::disk::Sight;
use crate::facts::Facts;
use crate::json::{Json, Location, Misfit, Segment};
use crate::policy::file::{Action, Example, RuleFile};
use crate::policy::layer::Layer;
use crate::policy::{Policy, Rule};
use crate::problem::Problem;
use crate::request::Valid;
use crate::tool_name::ToolName;

/// For an example that is only a shell line, unless its rule names a shell tool: the coding agents'
/// shell, or Tinadec's where the policy speaks only of that.
const SHELL_TOOLS: [&str; 2] = ["Bash", "shell"];

pub fn failures(policy: &Policy, layers: &[Layer<'_>]) -> Vec<Problem> {
    let mut failures = Vec::new();
    for layer in layers {
        for (index, rule) in layer.file.rule.iter().enumerate() {
            // `check` warns of such a rule, and it approves nothing, so the policy still loads.
            if rule.false_tests().next().is_some() {
                continue;
            }
            for_each_example(policy, layer, index, rule, |location, must_match, request| {
                if applies(policy, &Rule::new(rule), request) == Some(!must_match) {
                    let message = if must_match {
                        "the rule does not match this example"
                    } else {
                        "the rule matches this example"
                    };
                    let misfit =
                        Misfit::new(location, message).with_help("mend the rule or the example");
                    failures.push(layer.document.problem(&misfit));
                }
            });
        }
    }
    failures
}

/// Hands each example's location, whether it must match, and its request to `visit`.
pub fn for_each_example(
    policy: &Policy,
    layer: &Layer<'_>,
    rule_index: usize,
    rule: &RuleFile,
    mut visit: impl FnMut(Location, bool, &Valid<'_>),
) {
    for (key, examples) in [("match", &rule.must_match), ("not_match", &rule.not_match)] {
        for (index, example) in examples.iter().enumerate() {
            let location = Location::of("rule").index(rule_index).key(key).index(index);
            let must_match = key == "match";
            match example {
                Example::Line(line) => {
                    with_line(policy, rule, line, |request| visit(location, must_match, request));
                }
                Example::Call { tool, .. } => {
                    let params =
                        node_at(&layer.document.outline.tree, &location.clone().key("params"));
                    let request = Valid { tool: ToolName::new(tool), params, ..Valid::default() };
                    visit(location, must_match, &request);
                }
            }
        }
    }
}

/// Hands `then` the request that runs a shell line with the rule's tool.
pub fn with_line<T>(
    policy: &Policy,
    rule: &RuleFile,
    line: &str,
    then: impl FnOnce(&Valid<'_>) -> T,
) -> T {
    let params = Json::Object(&[("command", Json::Text(line))]);
    let mut named = rule.tools.iter().flat_map(|tools| &tools.0);
    let shell = named.find(|tool| policy.tool(ToolName::new(tool)).role_of("command").is_some());
    let is_spoken_of = |tool: &&str| {
        policy.tool(ToolName::new(tool)).is_rated_by_commands()
            || policy.never_auto.find(tool).is_some()
    };
    let [usual, _] = SHELL_TOOLS;
    let tool = shell.map(String::as_str).or_else(|| SHELL_TOOLS.into_iter().find(is_spoken_of));
    let tool = ToolName::new(tool.unwrap_or(usual));
    then(&Valid { tool, params: Some(&params), ..Valid::default() })
}

fn node_at<'t>(tree: &'t Json<'t>, location: &Location) -> Option<&'t Json<'t>> {
    location.segments().iter().try_fold(tree, |node, segment| match (segment, node) {
        (Segment::Index(index), Json::List(items)) => items.get(*index),
        (Segment::Key(key), _) => node.get(key),
        _ => None,
    })
}

/// None for a call that this build refuses whatever the rules say.
fn applies(policy: &Policy, rule: &Rule, request: &Valid<'_>) -> Option<bool> {
    let Facts { parts, bases, .. } = Facts::of(policy, request, Sight::default()).ok()?;
    Some(match rule.action {
        Action::Allow => parts
            .iter()
            .filter(|part| !part.is_wrapper && part.guessed_from().is_none())
            .all(|part| rules::cover(&[rule], part, &bases)),
        Action::Ask | Action::Deny => parts.iter().any(|part| rules::matches(rule, part, &bases)),
    })
}
