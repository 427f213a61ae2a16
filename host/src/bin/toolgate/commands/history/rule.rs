//! An allow rule that spells out one call.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Table, value};
use toolgate::Risk;

use crate::terminal::printable;

const LONGEST_VALUE: usize = 300;
const MOST_COMMANDS: usize = 8;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    tool: String,
    pub commands: BTreeSet<String>,
    params: BTreeMap<String, String>,
    risk: Option<Risk>,
}

#[derive(Deserialize)]
struct Facts {
    parts: Vec<Part>,
}

#[derive(Deserialize)]
struct Part {
    tool_id: String,
    command: Option<String>,
    risk: Risk,
}

/// Whether a glob with this text matches the text alone, and reads on a screen as what it is.
fn is_literal(text: &str) -> bool {
    !text.contains(['*', '?']) && text.len() <= LONGEST_VALUE && printable(text) == text
}

impl Rule {
    /// None where a rule would have to be wider than the call.
    pub fn spelling_out(request: &str, facts: Value) -> Option<Self> {
        let Facts { parts } = serde_json::from_value(facts).ok()?;
        let request: Value = serde_json::from_str(request).ok()?;
        let params = request.pointer("/tool_call/params")?.as_object()?;
        let tool =
            parts.first().map(|call| call.tool_id.clone()).filter(|tool| is_literal(tool))?;
        if parts.iter().any(|part| part.risk == Risk::Critical) {
            return None;
        }
        let mut rule =
            Rule { tool, commands: BTreeSet::new(), params: BTreeMap::new(), risk: None };
        if parts.iter().any(|part| part.command.is_some()) {
            // A command's words are joined with spaces, so one that had quotes would also allow other words.
            let lines: Vec<_> = params.values().filter_map(as_line).collect();
            let is_exact = |command: &String| {
                is_literal(command) && lines.iter().any(|line| line.contains(command))
            };
            rule.commands =
                parts.into_iter().filter_map(|part| part.command).filter(is_exact).collect();
            return (1..=MOST_COMMANDS).contains(&rule.commands.len()).then_some(rule);
        }
        for (name, given) in params {
            let text = match given {
                Value::String(text) => text.clone(),
                Value::Bool(_) | Value::Number(_) => given.to_string(),
                _ => return None,
            };
            if name.contains('.') || !is_literal(name) || !is_literal(&text) {
                return None;
            }
            rule.params.insert(name.clone(), text);
        }
        // With no condition, the rule would allow the tool with any params.
        (!rule.params.is_empty()).then_some(rule)
    }

    pub fn with_risk(&self, risk: Option<Risk>) -> Self {
        Rule { risk, ..self.clone() }
    }

    pub fn to_toml(&self, approvals: usize) -> String {
        let mut rule = Table::new();
        rule["action"] = value("allow");
        rule["tools"] = value(&self.tool);
        if self.commands.is_empty() {
            rule["params"] = value(InlineTable::from_iter(&self.params));
        } else {
            rule["commands"] = value(Array::from_iter(&self.commands));
        }
        if let Some(risk) = self.risk {
            rule["risk"] = value(risk.as_str());
        }
        rule["reason"] = value(format!("People approved this {approvals} times."));
        let mut document = DocumentMut::new();
        document["rule"] = ArrayOfTables::from_iter([rule]).into();
        document.to_string()
    }
}

/// A string, or a list of words without spaces.
fn as_line(param: &Value) -> Option<String> {
    let Value::Array(words) = param else { return param.as_str().map(String::from) };
    let words = words.iter().map(|word| word.as_str().filter(|word| !word.contains(' ')));
    Some(words.collect::<Option<Vec<_>>>()?.join(" "))
}
