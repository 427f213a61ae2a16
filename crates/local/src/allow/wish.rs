//! What a person can name to `toolgate allow`, with the rules that may grant it and the calls that test them.

use std::path::{self, Path};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toml_edit::{Array, Key};

use crate::history::rule::LOWER_RISKS;

/// What a wildcard stands for in a call that tests a rule.
const ANY: &str = "x";

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Any,
    ReadOnly,
}

#[derive(Clone, PartialEq)]
pub enum Wish {
    /// One command's words, which may hold wildcards.
    Command(Vec<String>),
    Tool(String),
    /// A scheme and a host, with a port if it is not the usual one.
    Host(String, Use),
    /// A full path.
    Folder(String, Use),
}

/// A tool's id and its params.
type Example = (String, Value);

impl Wish {
    pub fn command(line: &str) -> Result<Wish> {
        let words = shlex::split(line).context("the command has an open quote")?;
        let program = words.first().context("the command is blank")?;
        ensure!(!is_only_wildcards(program), "the command must start with a program's name");
        let is_operator = |word: &String| ["&&", "||", "|", "&"].contains(&word.as_str());
        ensure!(
            !words.iter().any(is_operator) && !line.contains('\n'),
            "a rule is about one command, so allow each command of the line by itself"
        );
        Ok(Wish::Command(words))
    }

    pub fn tool(name: &str) -> Result<Wish> {
        ensure!(!is_only_wildcards(name), "a tool's name must be more than wildcards");
        Ok(Wish::Tool(name.trim().into()))
    }

    /// `host` may be a whole URL, of which the path is dropped.
    pub fn host(host: &str, usage: Use) -> Result<Wish> {
        let (scheme, rest) = host.trim().split_once("://").unwrap_or(("https", host.trim()));
        let name = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let fixed = name.strip_prefix("*.").unwrap_or(name);
        ensure!(
            matches!(scheme, "http" | "https") && !fixed.is_empty() && fixed.chars().all(is_plain),
            "`{host}` is no host, such as docs.rs, *.example.com or http://localhost:3000"
        );
        Ok(Wish::Host(format!("{scheme}://{}", name.to_ascii_lowercase()), usage))
    }

    pub fn folder(folder: &Path, usage: Use) -> Result<Wish> {
        // A shell leaves a quoted `~` as it is.
        let in_home = folder.strip_prefix("~").ok().zip(env::home_dir());
        let folder = in_home.map_or(folder.into(), |(rest, home)| home.join(rest));
        ensure!(folder.is_dir(), "{} is no folder", folder.display());
        let full =
            if folder.is_absolute() { path::absolute(folder)? } else { folder.canonicalize()? };
        Ok(Wish::Folder(full.to_str().context("the folder's name is not UTF-8")?.into(), usage))
    }

    /// What a yes to a call covers, from the gate's facts about it. Empty if that cannot be named.
    pub(super) fn subjects_in(facts: &Value) -> Vec<Wish> {
        let wish = |subject: &Value| {
            // A glob cannot spell a wildcard or a quoted word.
            let name = subject["name"].as_str().filter(|name| !name.contains(['*', '?', '\'']))?;
            match subject["kind"].as_str()? {
                "command" => Wish::command(&format!("{name} *")).ok(),
                "tool" => Wish::tool(name).ok(),
                "host" => Wish::host(name, Use::ReadOnly).ok(),
                "folder" => Some(Wish::Folder(name.into(), Use::ReadOnly)),
                _ => None,
            }
        };
        let subjects = facts["subjects"].as_array().into_iter().flatten();
        subjects.map(wish).collect::<Option<_>>().unwrap_or_default()
    }

    /// Those that the gate's facts about a call bring to mind, the narrower first.
    pub(super) fn all_in(facts: &Value) -> Vec<Wish> {
        let parts = || facts["parts"].as_array().into_iter().flatten();
        let urls = parts().flat_map(|part| part["urls"].as_array().into_iter().flatten());
        let hosts = urls.filter_map(Value::as_str).map(|url| Wish::host(url, Use::ReadOnly));
        let commands: Vec<_> = parts().filter_map(|part| part["command"].as_str()).collect();
        let tool = facts["parts"][0]["tool_id"].as_str().filter(|_| commands.is_empty());
        let all = hosts.chain(commands.into_iter().map(Wish::command)).chain(tool.map(Wish::tool));
        let mut all: Vec<_> = all.flatten().collect();
        all.dedup();
        all
    }

    /// The words after `toolgate allow` that name it.
    pub fn arguments(&self) -> Vec<String> {
        let with_use = |flag: &str, name: &str, usage| {
            let read_only = (usage == Use::ReadOnly).then_some("--read-only");
            [flag, name].into_iter().chain(read_only).map(String::from).collect()
        };
        match self {
            Wish::Command(words) => vec![line_of(words)],
            Wish::Tool(name) => vec!["--tool".into(), name.clone()],
            Wish::Host(host, usage) => with_use("--host", host, *usage),
            Wish::Folder(folder, usage) => with_use("--folder", folder, *usage),
        }
    }

    /// Calls that it is meant to let through.
    pub(super) fn examples(&self) -> Vec<Example> {
        let filled = |text: &str| text.replace(['*', '?'], ANY);
        match self {
            Wish::Command(words) => {
                let bare =
                    words.split_last().filter(|(last, _)| *last == "*").map(|(_, bare)| bare);
                let line = |words: &[String]| {
                    line_of(&words.iter().map(|word| filled(word)).collect::<Vec<_>>())
                };
                bare.into_iter().chain([&words[..]]).map(|words| shell(&line(words))).collect()
            }
            Wish::Tool(name) => vec![(filled(name), json!({}))],
            Wish::Folder(folder, usage) => {
                let tool = if *usage == Use::ReadOnly { "Read" } else { "Write" };
                vec![(tool.into(), json!({"file_path": Path::new(folder).join(ANY)}))]
            }
            Wish::Host(host, usage) => {
                let url = format!("{}/", filled(host));
                let fetch = ("WebFetch".into(), json!({"url": url}));
                match usage {
                    Use::ReadOnly => vec![fetch, shell(&format!("curl '{url}'"))],
                    Use::Any => vec![shell(&format!("curl -d {ANY} '{url}'")), fetch],
                }
            }
        }
    }

    /// Calls that it must not let through.
    pub(super) fn counter_examples(&self) -> Vec<Example> {
        match self {
            Wish::Host(host, Use::ReadOnly) => {
                vec![shell(&format!("curl -d {ANY} '{}/'", host.replace('*', ANY)))]
            }
            _ => Vec::new(),
        }
    }

    /// The TOML of rules that may grant it, the least permissive first.
    pub(super) fn drafts(&self, reason: &str) -> Vec<String> {
        let rule = |conditions: &[(&str, &[&str])]| {
            let conditions: String =
                conditions.iter().map(|(key, globs)| setting(key, globs)).collect();
            format!("[[rule]]\naction = \"allow\"\n{conditions}{}", setting("reason", &[reason]))
        };
        let with_each_risk = |rule: String| {
            let rated = LOWER_RISKS.map(|risk| rule.clone() + &setting("risk", &[risk.as_str()]));
            [rule].into_iter().chain(rated)
        };
        match self {
            Wish::Command(words) => {
                with_each_risk(rule(&[("commands", &[&words.join(" ")])])).collect()
            }
            Wish::Tool(name) => {
                let rule = rule(&[("tools", &[name])]);
                let rated = format!("{rule}\n[tools.{}]\neffect = \"write\"\n", Key::new(name));
                vec![rule, rated]
            }
            Wish::Folder(folder, usage) => {
                let (path, reason) = (setting("path", &[folder]), setting("reason", &[reason]));
                let read_only = *usage == Use::ReadOnly;
                vec![format!("[[folder]]\n{path}read_only = {read_only}\n{reason}")]
            }
            Wish::Host(host, usage) => {
                let url = format!("{host}/*");
                let urls = ("urls", &[url.as_str()][..]);
                let fetch = rule(&[("tools", &["WebFetch", "web_fetch"]), urls]);
                // With no `risk`, a rule covers only those of curl's requests that read.
                let curl = with_each_risk(rule(&[("commands", &["curl *"]), urls]));
                let curl = curl.take(if *usage == Use::ReadOnly { 1 } else { usize::MAX });
                curl.map(|curl| format!("{fetch}\n{curl}")).collect()
            }
        }
    }
}

impl fmt::Display for Wish {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Wish::Command(words) => write!(out, "`{}`", words.join(" ")),
            Wish::Tool(name) => write!(out, "the tool {name}"),
            Wish::Host(host, Use::Any) => write!(out, "requests to {host}"),
            Wish::Host(host, Use::ReadOnly) => write!(out, "reading from {host}"),
            Wish::Folder(folder, Use::Any) => write!(out, "working in {folder}"),
            Wish::Folder(folder, Use::ReadOnly) => write!(out, "reading in {folder}"),
        }
    }
}

fn is_only_wildcards(text: &str) -> bool {
    text.trim().trim_matches(['*', '?']).is_empty()
}

fn line_of(words: &[String]) -> String {
    // A word that comes from a command line or from the facts holds no NUL that a shell could get.
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}

fn shell(line: &str) -> Example {
    ("Bash".into(), json!({"command": line}))
}

fn setting(key: &str, texts: &[&str]) -> String {
    let value: toml_edit::Value = match texts {
        [one] => (*one).into(),
        many => Array::from_iter(many.iter().copied()).into(),
    };
    format!("{key} = {value}\n")
}
