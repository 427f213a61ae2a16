//! The tasks that turbo, nx and lerna run: those that are named, and all that they depend on.

use serde_json::Value;
use toolgate_shell::{Invocation, Packages};

use super::package;
use super::steps::{Jobs, Steps};
use super::texts::Texts;
use super::workspace::{Member, Package, Workspace, texts_in};
use crate::facts::bases::Folder;

const SETTINGS: [&str; 3] = ["turbo.json", "turbo.jsonc", "nx.json"];
const MOST_TASKS: usize = 64;

pub fn jobs(invocation: &Invocation, start: &Folder, texts: &mut Texts<'_, '_>) -> Jobs {
    let found = texts.nearest(start, &SETTINGS);
    let settings = found.as_ref().and_then(|(_, text)| Package::parse(&without_comments(text)));
    texts.is_cut |= found.is_some() && settings.is_none();
    let is_turbo =
        settings.iter().any(|all| all.field("tasks").or(all.field("pipeline")).is_some());
    let top = found.as_ref().map_or(start, |(folder, _)| folder);
    let workspace = Workspace::around(top, !is_turbo, texts);
    let (everyone, chosen) =
        (workspace.chosen(&[Packages::All]), workspace.chosen(&invocation.packages));
    let shared = settings
        .iter()
        .flat_map(|all| ["tasks", "pipeline", "targetDefaults"].map(|key| all.field(key)));
    let own = everyone.iter().map(|member| targets_of(member));
    let tables: Vec<_> = shared.chain(own).flatten().filter_map(Value::as_object).collect();

    // What a task depends on may run in any package.
    let named: Vec<_> = invocation.names.iter().map(|name| bare(name).to_owned()).collect();
    let (mut all, mut needed, mut in_top) = (named.clone(), Vec::new(), Vec::new());
    for at in 0..MOST_TASKS {
        let Some(task) = all.get(at).cloned() else { break };
        for (key, entry) in tables.iter().copied().flatten().filter(|(key, _)| bare(key) == task) {
            in_top.extend(key.starts_with("//#").then(|| task.clone()));
            for name in dependencies(entry).map(|name| bare(name).to_owned()) {
                all.extend((!all.contains(&name)).then(|| name.clone()));
                needed.extend((!needed.contains(&name)).then_some(name));
            }
        }
    }
    texts.is_cut |= all.len() > MOST_TASKS;
    let root = Member::read(workspace.top.clone(), false, texts);
    let mut jobs = jobs_in(&root, &in_top, &workspace.top);
    for member in everyone {
        let is_chosen = chosen.iter().any(|one| std::ptr::eq(*one, member));
        jobs.extend(jobs_in(member, if is_chosen { &all } else { &needed }, &workspace.top));
    }
    jobs
}

/// A task's name without the `^` or `package#` that says where it runs.
fn bare(task: &str) -> &str {
    task.rsplit(['^', '#']).next().unwrap_or(task)
}

fn targets_of(member: &Member) -> Option<&Value> {
    let in_package = || member.package.as_ref()?.field("nx")?.get("targets");
    member.project.as_ref().and_then(|project| project.field("targets")).or_else(in_package)
}

/// Each item of a list, which is a text or has one under `key`.
fn listed<'v>(list: Option<&'v Value>, key: &'v str) -> impl Iterator<Item = &'v str> {
    let items = list.and_then(Value::as_array).into_iter().flatten();
    items.filter_map(move |item| item.get(key).unwrap_or(item).as_str())
}

fn dependencies(task: &Value) -> impl Iterator<Item = &str> {
    listed(task.get("dependsOn"), "target").chain(listed(task.get("with"), "target"))
}

/// The package's scripts, and the commands of nx's targets, which start at the workspace's top.
fn jobs_in(member: &Member, tasks: &[String], top: &Folder) -> Jobs {
    let scripts = member.package.iter().map(|package| package::steps(package, tasks, &[]));
    let mut jobs: Jobs = scripts.map(|steps| (member.folder.clone(), steps)).collect();
    for target in tasks.iter().filter_map(|task| targets_of(member)?.get(task)) {
        let option = |name| target.get("options")?.get(name);
        let lines = texts_in(target.get("command").or(option("command")));
        let mut steps = Steps::partial();
        lines.chain(listed(option("commands"), "command")).for_each(|line| steps.push(line));
        jobs.push((if option("cwd").is_some() { &member.folder } else { top }.clone(), steps));
    }
    jobs
}

/// These files may have comments, and a comma at the end of a list.
fn without_comments(text: &str) -> String {
    let (mut plain, mut rest, mut is_quoted) = (String::new(), text, false);
    while let Some(letter) = rest.chars().next() {
        let end =
            [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| rest.starts_with(start));
        if let Some((_, end)) = end.filter(|_| !is_quoted) {
            rest = rest.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        if !is_quoted && matches!(letter, ']' | '}') {
            plain.truncate(plain.trim_end().trim_end_matches(',').len());
        }
        is_quoted ^= letter == '"';
        let mut letters = rest.chars();
        plain.extend(letters.by_ref().take(if letter == '\\' { 2 } else { 1 }));
        rest = letters.as_str();
    }
    plain
}
