//! The rules for a command, a tool, a host or a folder that a person names.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolgate_shell::{Effect, Runs, loopback_port};

use super::toml::{DraftedRule, Rules};
use super::{Bench, Caution, Draft, Plan, Undrafted, question};
use crate::assess::lifting::{self, Need};
use crate::assess::{Case, objection};
use crate::checks;
use crate::facts::name_of;
use crate::json::without_lone_surrogates;
use crate::matching::has_wildcard;
use crate::policy::file::{OneOrMany, RuleFile, Texts};
use crate::policy::{Cover, Grant, Rule};
use crate::text::without_bom;

/// What a wildcard stands for in a call that is made up from a name.
const ANY: &str = "x";

/// What a person can name. In a command, a tool and the start of a host, `*` is any text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Named {
    /// One command, quoted as for a shell.
    Command(String),
    /// A tool, with any parameters.
    Tool(String),
    /// Fetching from a host, and requests to it by `curl`.
    Host {
        /// A host's name, or a URL whose path is dropped.
        host: String,
        /// Only the requests that read.
        read_only: bool,
    },
    /// Working in a folder as in the project.
    Folder {
        /// Its full path.
        path: String,
        /// Only listing and reading.
        read_only: bool,
    },
}

/// A name as rules, with the calls that stand for it.
#[derive(Default)]
struct Outline {
    rules: Vec<RuleFile>,
    /// A folder or a grant.
    further: Option<DraftedRule>,
    /// The rules must lift the first of these that is stopped today.
    examples: Vec<Value>,
    counter_example: Option<Value>,
}

pub(super) fn draft(bench: Bench<'_>, named: &Named, place: &str) -> Result<Draft, Undrafted> {
    let mut outline = Outline::of(named).map_err(Undrafted::Invalid)?;
    let place: Map<_, _> = serde_json::from_str(&without_lone_surrogates(without_bom(place)))
        .map_err(|error| Undrafted::Invalid(error.to_string()))?;
    let request = |call: &Value| {
        let members = place.clone().into_iter().chain([("tool_call".into(), call.clone())]);
        Value::Object(members.collect()).to_string()
    };
    let (mut wanted, mut is_grave, mut rated_tool) = (None, false, None);
    let (mut granted, mut needs_grants, mut ends_limit) = (None, false, false);
    let is_exact = matches!(named, Named::Command(line) if !has_wildcard(line));
    for example in outline.examples.iter().map(request) {
        bench.with_case(&example, |case| {
            let objections = checks::run(case).objections;
            is_grave |= objection::tier_of(&objections).is_grave();
            ends_limit |= objections.iter().any(|raised| raised.is_past_limit);
            let parts: Vec<_> = objections.iter().filter_map(|raised| raised.part).collect();
            for rule in outline.rules.iter_mut().filter(|rule| needs_rating(case, rule, &parts)) {
                match named {
                    Named::Tool(name) => rated_tool = Some(name.trim().into()),
                    _ => rule.risk = rule.commands.as_ref().map(|_| lifting::highest_risk(case)),
                }
                rule.script = lifting::script_named(case, &Rule::new(rule), &parts);
            }
            if objections.is_empty() || wanted.is_some() {
                return;
            }
            wanted = Some(example.clone());
            let lasting = lifting::lasting_grants(case, &objections);
            granted = lasting.map(|grants| question::of_grants(case, grants));
            // The same words may run another folder's script, or write another branch.
            for part in parts.iter().filter_map(|at| case.facts.parts.get(*at)).filter(|_| is_exact)
            {
                let runs = part.command.as_ref().and_then(|command| command.runs);
                needs_grants |= runs == Some(Runs::Script) || part.has_effect(Effect::Publish);
                let branches: Vec<_> = part
                    .branches
                    .iter()
                    .filter_map(name_of)
                    .chain(part.checked_out.iter().map(String::as_str))
                    .map(String::from)
                    .collect();
                for rule in outline.rules.iter_mut().filter(|_| !branches.is_empty()) {
                    rule.branches = Some(OneOrMany(branches.clone()));
                }
            }
        })?;
    }
    let Some(wanted) = wanted else {
        return Ok(Draft { plan: Plan::Needless, caution: None, marks: Vec::new() });
    };
    let sets_risk = outline.rules.iter().any(|rule| rule.risk.is_some());
    let each = outline.rules.iter().map(DraftedRule::of_rule).chain(outline.further);
    let rules = Rules { rated_tool, ..Rules::new(&named.to_string(), each) };

    let with_rules = Bench { policy: &bench.policy.with_rules(&rules)?, ..bench };
    let mut objections = with_rules.objections(&wanted)?;
    if let Some(unwanted) = outline.counter_example.as_ref().map(request)
        && with_rules.objections(&unwanted)?.is_empty()
    {
        objections.extend(bench.objections(&unwanted)?);
    }
    // No glob sees a variable or a wrapper, and a grant does.
    let is_command = matches!(named, Named::Command(_));
    if let Some(granted) =
        granted.filter(|_| is_command && (needs_grants || !objections.is_empty()))
        && bench.objections_under(&granted, &wanted)?.is_empty()
    {
        return Ok(Draft { plan: Plan::Works(granted), caution: None, marks: Vec::new() });
    }
    let caution = match named {
        Named::Command(line) if objections.is_empty() && is_too_wide(line, sets_risk) => {
            Some(Caution::TooWide)
        }
        _ => (is_grave && (sets_risk || ends_limit || !objections.is_empty()))
            .then_some(Caution::Grave),
    };
    let plan = match objections.is_empty() {
        true => Plan::Works(rules),
        false => Plan::Fails { objections, wider: Vec::new() },
    };
    Ok(Draft { plan, caution, marks: Vec::new() })
}

fn needs_rating(case: &Case<'_>, rule: &RuleFile, parts: &[usize]) -> bool {
    let rule = Rule::new(rule);
    parts.iter().any(|part| lifting::need(case, &rule, *part) == Some(Need::Rating))
}

/// A wildcard must follow a subcommand or a script of the project, unlike in `python *` or
/// `node -e *`. And it must not lower the rating of all that it may stand for.
fn is_too_wide(line: &str, sets_risk: bool) -> bool {
    let words = shlex::split(line).unwrap_or_default();
    match words.iter().position(|word| has_wildcard(word)).and_then(|wild| words.get(..wild)) {
        None => false,
        Some([script]) => !script.starts_with("./"),
        Some([_, .., last]) => last.starts_with('-') || sets_risk,
        Some([]) => true,
    }
}

impl Outline {
    fn of(named: &Named) -> Result<Outline, String> {
        let filled = |text: &str| text.replace(['*', '?'], ANY);
        let call = |tool: &str, params| json!({ "tool_id": tool, "params": params });
        let shell = |line: &str| call("Bash", json!({ "command": filled(line) }));
        Ok(match named {
            Named::Command(line) => {
                let commands = globs([&command_glob(line)?]);
                let bare = line.trim_end().strip_suffix(" *");
                let flagged = bare.map(|bare| format!("{bare} --{ANY}-{ANY}"));
                Outline {
                    rules: vec![RuleFile { commands, ..RuleFile::allowing() }],
                    examples: bare
                        .into_iter()
                        .chain([line.as_str()])
                        .chain(flagged.as_deref())
                        .map(shell)
                        .collect(),
                    ..Outline::default()
                }
            }
            Named::Tool(name) if is_only_wildcards(name) => {
                return Err("a tool's name must be more than wildcards".into());
            }
            Named::Tool(name) => Outline {
                rules: vec![RuleFile { tools: globs([name.trim()]), ..RuleFile::allowing() }],
                examples: [json!({}), json!({ ANY: ANY })]
                    .map(|params| call(&filled(name.trim()), params))
                    .into(),
                ..Outline::default()
            },
            Named::Host { host, read_only } => {
                let origin = origin_in(host).ok_or_else(|| {
                    format!("`{host}` is no host, such as docs.rs, *.example.com or http://localhost:3000")
                })?;
                let there =
                    || RuleFile { urls: globs([&format!("{origin}/*")]), ..RuleFile::allowing() };
                let fetch = call("WebFetch", json!({ "url": filled(&format!("{origin}/")) }));
                let [get, post] =
                    ["", "-d x "].map(|body| shell(&format!("curl {body}'{origin}/'")));
                // With no `risk`, a rule covers only those of curl's requests that read.
                let (examples, counter_example) = if *read_only {
                    (vec![fetch, get], Some(post))
                } else {
                    (vec![post, fetch], None)
                };
                let rules = vec![
                    RuleFile { tools: globs(["WebFetch", "web_fetch"]), ..there() },
                    RuleFile { commands: globs(["curl *"]), ..there() },
                ];
                // Unlike a glob, this also covers a request with a computed header or body.
                let port = loopback_port(&origin).filter(|_| !read_only);
                let further = port
                    .map(|port| DraftedRule::of_grant(&Grant::new(Cover::Port, port.to_string())));
                Outline { rules, further, examples, counter_example }
            }
            Named::Folder { path, read_only } => {
                let tool = if *read_only { "Read" } else { "Write" };
                Outline {
                    further: Some(DraftedRule::of_folder(path, *read_only)),
                    examples: vec![call(tool, json!({ "file_path": format!("{path}/{ANY}") }))],
                    ..Outline::default()
                }
            }
        })
    }
}

fn globs<const N: usize>(texts: [&str; N]) -> Option<Texts> {
    Some(OneOrMany(texts.map(String::from).into()))
}

fn command_glob(line: &str) -> Result<String, &'static str> {
    let words = shlex::split(line).ok_or("the command has an open quote")?;
    let is_operator = |word: &String| ["&&", "||", "|", "&"].contains(&word.as_str());
    if is_only_wildcards(words.first().ok_or("the command is blank")?) {
        Err("the command must start with a program's name")
    } else if words.iter().any(is_operator) || line.contains('\n') {
        Err("a rule is about one command, so allow each command of the line by itself")
    } else {
        Ok(words.join(" "))
    }
}

/// A scheme and a host, with a port if one is given.
fn origin_in(host: &str) -> Option<String> {
    let (scheme, rest) = host.trim().split_once("://").unwrap_or(("https", host.trim()));
    let name = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let fixed = name.strip_prefix("*.").unwrap_or(name);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    (matches!(scheme, "http" | "https") && !fixed.is_empty() && fixed.chars().all(is_plain))
        .then(|| format!("{scheme}://{}", name.to_ascii_lowercase()))
}

fn is_only_wildcards(text: &str) -> bool {
    text.trim().trim_matches(['*', '?']).is_empty()
}

impl fmt::Display for Named {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Named::Command(line) => write!(out, "`{}`", line.trim()),
            Named::Tool(name) => write!(out, "the tool {}", name.trim()),
            Named::Host { host, read_only } => {
                let doing = if *read_only { "reading from" } else { "requests to" };
                write!(out, "{doing} {}", origin_in(host).as_ref().unwrap_or(host))
            }
            Named::Folder { path, read_only: true } => write!(out, "reading in {path}"),
            Named::Folder { path, read_only: false } => write!(out, "working in {path}"),
        }
    }
}
