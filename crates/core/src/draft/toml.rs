//! Drafted rules as the text of a policy file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml_writer::{ToTomlKey, ToTomlValue};

use crate::policy::Grant;
use crate::policy::file::RuleFile;

/// The rules for one wish.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rules {
    /// Each of the rules gets this reason, by which they are found again.
    pub reason: String,
    /// Equal wishes have equal rules.
    pub each: Vec<DraftedRule>,
    /// A tool that the rules lift only once it is rated a write.
    pub rated_tool: Option<String>,
}

/// One table of a policy file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DraftedRule {
    /// Its TOML, up to its reason.
    pub text: String,
    /// The rule bears on no call whose [marks](super::Draft::marks) lack one of these.
    pub marks: Vec<String>,
}

impl Rules {
    pub(super) fn new(allowed: &str, each: impl IntoIterator<Item = DraftedRule>) -> Rules {
        let mut each: Vec<_> = each.into_iter().collect();
        each.sort();
        each.dedup();
        Rules { reason: format!("The user allowed {allowed}."), each, rated_tool: None }
    }

    /// Their text, to be added to a policy file.
    pub fn toml(&self) -> String {
        let rules = self.each.iter().map(|rule| rule.text.clone() + &line("reason", &self.reason));
        let rating =
            |tool: &String| format!("[tools.{}]\neffect = \"write\"\n", tool.to_toml_key());
        rules.chain(self.rated_tool.iter().map(rating)).collect::<Vec<_>>().join("\n")
    }
}

const ALLOW_RULE: &str = "[[rule]]\naction = \"allow\"\n";

impl DraftedRule {
    pub(super) fn of_rule(rule: &RuleFile) -> Self {
        let mut text = String::from(ALLOW_RULE);
        for (key, globs) in rule.conditions() {
            match globs {
                Some([tool]) if key == "tools" => text += &line(key, tool),
                Some(globs) => text += &line(key, globs),
                None => {}
            }
        }
        let params = rule.params.iter().map(|(name, values)| (name, values.0.concat()));
        let params: BTreeMap<_, _> = params.collect();
        text.extend((!params.is_empty()).then(|| line("params", &params)));
        text.extend(rule.other_params.iter().map(|names| line("other_params", &names.0)));
        text.extend(rule.risk.map(|risk| line("risk", risk.as_str())));
        text.extend(rule.script.iter().map(|digest| line("script", digest)));
        let names = rule.commands.iter().chain(&rule.tools).take(1).flat_map(|globs| &globs.0);
        DraftedRule { text, marks: names.cloned().chain(params.into_values()).collect() }
    }

    pub(super) fn of_grant(grant: &Grant) -> Self {
        let covers = serde_json::to_string(&grant.covers).unwrap_or_default();
        let mut keys = format!("covers = {covers}, name = {}", grant.name.to_toml_value());
        if !grant.folders.is_empty() {
            keys += &format!(", in = {}", grant.folders.to_toml_value());
        }
        keys.extend(grant.params.iter().map(|json| format!(", params = {}", json.to_toml_value())));
        keys.extend(grant.script.iter().map(|text| format!(", script = {}", text.to_toml_value())));
        let marks = [&grant.name].into_iter().chain(&grant.params).cloned().collect();
        DraftedRule { text: format!("{ALLOW_RULE}grant = {{ {keys} }}\n"), marks }
    }

    pub(super) fn of_folder(path: &str, read_only: bool) -> Self {
        let text = format!("[[folder]]\n{}read_only = {read_only}\n", line("path", path));
        DraftedRule { text, marks: Vec::new() }
    }
}

fn line(key: &str, value: impl ToTomlValue) -> String {
    format!("{key} = {}\n", value.to_toml_value())
}
