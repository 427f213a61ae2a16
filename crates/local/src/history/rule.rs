//! Allow rules that spell out one call: its words, and what those words meant when people saw them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Table, value};
use toolgate_core::Risk;
use toolgate_sandbox::{Gate, printable};

const LONGEST_VALUE: usize = 300;
/// The ratings that a rule may give a command, from the one that concedes least.
pub const LOWER_RISKS: [Risk; 4] = [Risk::High, Risk::Elevated, Risk::Medium, Risk::Low];
const MOST_RULES: usize = 8;
/// These change the folder or the variables in which the rest of a line runs. No rule can name either.
const SETS_THE_SCENE: [&str; 9] =
    ["cd", "pushd", "popd", "export", "unset", "declare", "set", "source", "."];

/// The rules that one call needs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rules {
    tool: String,
    rules: BTreeSet<Rule>,
    risk: Option<Risk>,
}

/// All of a rule's conditions hold for one and the same command, so each command has a rule of its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    words: Words,
    paths: Vec<String>,
    branches: Vec<String>,
    remotes: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Words {
    Command(String),
    Params(BTreeMap<String, String>),
}

/// The call itself, or one of its commands, as the gate's facts give it.
#[derive(Deserialize)]
struct Part {
    tool_id: String,
    command: Option<String>,
    risk: Risk,
    kinds: Vec<String>,
    paths: Vec<String>,
    branches: Vec<String>,
    remotes: Vec<String>,
}

fn parts_of(gate: &Gate, request: &Value) -> Option<Vec<Part>> {
    let mut facts = gate.facts(&request.to_string()).ok()?;
    serde_json::from_value(facts.get_mut("parts")?.take()).ok()
}

/// Each simple command of a request. None if the gate cannot read it.
pub fn commands_of(gate: &Gate, request: &Value) -> Option<Vec<String>> {
    Some(parts_of(gate, request)?.into_iter().filter_map(|part| part.command).collect())
}

/// Whether a glob with this text matches the text alone, and reads on a screen as what it is.
fn is_literal(text: &str) -> bool {
    !text.contains(['*', '?', char::REPLACEMENT_CHARACTER])
        && text.len() <= LONGEST_VALUE
        && printable(text) == text
}

impl Rules {
    /// None where a rule would have to be wider than the call.
    pub fn spelling_out(gate: &Gate, request: &Value) -> Option<Self> {
        let parts = parts_of(gate, request)?;
        let params = request["tool_call"]["params"].as_object()?;
        let call = parts.first().filter(|call| is_literal(&call.tool_id))?;
        if request["caller"]["dry_run"] == true
            || parts.iter().any(|part| part.risk == Risk::Critical)
        {
            return None;
        }
        let rules: BTreeSet<_> = if parts.iter().all(|part| part.command.is_none()) {
            [Rule::pinned(Words::Params(exact_params(params)?), call)?].into()
        } else if runs_in_root(request, call) {
            let lines: Vec<_> = params.values().filter_map(as_line).collect();
            let rule_for = |part: &Part| {
                let command = part.command.clone().filter(|command| is_literal(command))?;
                let is_exact = lines.iter().any(|line| stands_alone(&command, line));
                is_exact.then(|| Rule::pinned(Words::Command(command), part))?
            };
            parts.iter().filter_map(rule_for).collect()
        } else {
            return None;
        };
        let tool = call.tool_id.clone();
        (1..=MOST_RULES).contains(&rules.len()).then_some(Rules { tool, rules, risk: None })
    }

    pub fn commands(&self) -> impl Iterator<Item = &String> {
        self.rules.iter().filter_map(|rule| match &rule.words {
            Words::Command(command) => Some(command),
            Words::Params(_) => None,
        })
    }

    pub fn each(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter()
    }

    /// False only if no rule is about a call with these words, which are in lower case and unquoted. A
    /// path can be spelt in several ways, so only the end of each word is looked for.
    pub fn may_concern(&self, call: &str) -> bool {
        let occurs = |word: &str| {
            let end = word.rsplit(|c: char| !c.is_alphanumeric()).find(|piece| !piece.is_empty());
            end.is_none_or(|end| call.contains(&end.to_lowercase()))
        };
        self.rules.iter().any(|rule| match &rule.words {
            Words::Command(command) => command.split(' ').all(occurs),
            Words::Params(params) => occurs(&self.tool) && params.values().all(|text| occurs(text)),
        })
    }

    /// These rules with the built-in ratings, and then with ever lower ones. Only a command takes a rating.
    pub fn with_each_risk(&self) -> impl Iterator<Item = Rules> {
        let lowered = LOWER_RISKS.map(Some);
        let lowered = lowered.into_iter().filter(|_| self.commands().next().is_some());
        [None].into_iter().chain(lowered).map(|risk| Rules { risk, ..self.clone() })
    }

    /// Leaves out each rule without which the others are still `enough`.
    pub fn pruned(mut self, enough: impl Fn(&Rules) -> bool) -> Rules {
        for rule in self.rules.clone() {
            let mut without = self.clone();
            without.rules.remove(&rule);
            if !without.rules.is_empty() && enough(&without) {
                self = without;
            }
        }
        self
    }

    pub fn to_toml(&self, reason: &str) -> String {
        let table_of = |Rule { words, paths, branches, remotes }: &Rule| {
            let mut table = Table::new();
            table["action"] = value("allow");
            table["tools"] = value(&self.tool);
            match words {
                Words::Command(command) => table["commands"] = value(Array::from_iter([command])),
                Words::Params(params) => table["params"] = value(InlineTable::from_iter(params)),
            }
            for (key, pins) in [("paths", paths), ("branches", branches), ("remotes", remotes)] {
                if !pins.is_empty() {
                    table[key] = value(Array::from_iter(pins));
                }
            }
            if let Some(risk) = self.risk {
                table["risk"] = value(risk.as_str());
            }
            table["reason"] = value(reason);
            table
        };
        let mut document = DocumentMut::new();
        document["rule"] = ArrayOfTables::from_iter(self.rules.iter().map(table_of)).into();
        document.to_string()
    }
}

impl Rule {
    /// The same words can mean another branch or file tomorrow, as `git push origin HEAD` does.
    fn pinned(words: Words, part: &Part) -> Option<Rule> {
        if part.may_write_unknown_branch() {
            return None;
        }
        let Part { paths, branches, remotes, .. } = part;
        // Without a slash, a glob would match that name in every folder.
        let anchored = |path: &String| match path.as_str() {
            name if name.contains('/') || name == "." => path.clone(),
            name => format!("./{name}"),
        };
        [paths, branches, remotes].into_iter().flatten().all(|pin| is_literal(pin)).then(|| Rule {
            words,
            paths: paths.iter().map(anchored).collect(),
            branches: branches.clone(),
            remotes: remotes.clone(),
        })
    }
}

impl Part {
    /// The facts list only the branches that are known, and a rule that names none allows every branch.
    fn may_write_unknown_branch(&self) -> bool {
        let is = |wanted: &str| self.kinds.iter().any(|kind| kind == wanted);
        self.branches.is_empty()
            && (is("push") || is("commit") || (is("git") && self.remotes.is_empty()))
    }
}

/// A rule cannot name a command's folder, so a yes that was given in a subfolder would hold in the root too.
fn runs_in_root(request: &Value, call: &Part) -> bool {
    let (cwd, root) = (&request["caller"]["cwd"], &request["caller"]["workspace_root"]);
    (cwd.is_null() || cwd == root) && call.paths.iter().all(|path| path == ".")
}

/// None unless there are parameters and each has one plain value. With no condition, a rule would
/// allow the tool with any parameters.
fn exact_params(params: &serde_json::Map<String, Value>) -> Option<BTreeMap<String, String>> {
    let exact = |(name, given): (&String, &Value)| {
        let text = match given {
            Value::String(text) => text.clone(),
            Value::Bool(_) | Value::Number(_) => given.to_string(),
            _ => return None,
        };
        (!name.contains('.') && is_literal(name) && is_literal(&text)).then(|| (name.clone(), text))
    };
    params.iter().map(exact).collect::<Option<_>>().filter(|_| !params.is_empty())
}

/// Whether `line` has the command just as a rule would allow it. The facts give a command without its
/// quotes, wrappers, variables and input, any of which may be why a person said yes.
fn stands_alone(command: &str, line: &str) -> bool {
    line.match_indices(command).any(|(start, _)| {
        let (before, after) =
            (line[..start].trim_end_matches([' ', '\t']), &line[start + command.len()..]);
        let starts =
            before.is_empty() || [";", "&&", "||", "\n"].iter().any(|end| before.ends_with(end));
        let mut earlier_words = before.split([' ', '\t', '\n', ';', '&', '|', '(']);
        let is_prepared =
            earlier_words.any(|word| SETS_THE_SCENE.contains(&word) || word.contains('='));
        starts && !is_prepared && !after.contains('<')
    })
}

/// A string, or a list of words without spaces.
fn as_line(param: &Value) -> Option<String> {
    let Value::Array(words) = param else { return param.as_str().map(String::from) };
    let words = words.iter().map(|word| word.as_str().filter(|word| !word.contains(' ')));
    Some(words.collect::<Option<Vec<_>>>()?.join(" "))
}
