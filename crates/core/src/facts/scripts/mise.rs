//! The tasks of mise, from its settings and from its folders of task files.

use toml::de::{DeTable, DeValue};
use toolgate_shell::Invocation;

use super::shell_file::starts_plain_shell;
use super::steps::{Jobs, Steps, UNKNOWN, is_variable_name, quoted};
use super::texts::Texts;
use crate::facts::bases::Folder;
use crate::matching::Glob;
use crate::place::Place;

const SETTINGS: &str = "mise.toml .mise.toml mise.local.toml .mise.local.toml mise/config.toml \
    .mise/config.toml .config/mise.toml .config/mise/config.toml";
const TASK_FOLDERS: &str = "mise-tasks .mise-tasks .mise/tasks .config/mise/tasks mise/tasks";
const MOST_TASKS: usize = 128;

#[derive(Clone, Default)]
struct Task {
    names: Vec<String>,
    scripts: Vec<String>,
    /// The tasks that run before it, after it or as its steps.
    others: Vec<String>,
    folder: Option<String>,
    /// Its script, which is read only if the task runs.
    file: Option<Place>,
}

/// A folder's tasks are there for all folders below it. Where two have one name, both count.
pub fn jobs(invocation: &Invocation, start: &Folder, texts: &mut Texts<'_, '_>) -> Jobs {
    let mut tasks = Vec::new();
    for top in texts.upwards(start) {
        tasks.extend(tasks_in(&top, texts).into_iter().map(|task| (top.clone(), task)));
    }
    let mut wanted = invocation.names.clone();
    wanted.extend(wanted.is_empty().then(|| "default".into()));
    let mut jobs = Jobs::new();
    for at in 0..MOST_TASKS {
        let Some(pattern) = wanted.get(at).map(|name| Glob::exact_case(name)) else { break };
        let is_named = |task: &Task| task.names.iter().any(|name| pattern.matches(name));
        // A task file may give itself another name.
        let reads_all = !tasks.iter().any(|(_, task)| is_named(task));
        for (top, task) in tasks.iter_mut().filter(|(_, task)| reads_all || is_named(task)) {
            task.read_file(top, texts);
            if !is_named(task) {
                continue;
            }
            let others = task
                .others
                .iter()
                .filter_map(|other| other.split_whitespace().find(|word| !word.contains('=')));
            let new: Vec<_> =
                others.map(String::from).filter(|new| !wanted.contains(new)).collect();
            wanted.extend(new);
            let arguments = if at == 0 { invocation.arguments.as_slice() } else { &[] };
            jobs.push(task.job(top, arguments, texts));
        }
    }
    texts.is_cut |= wanted.len() > MOST_TASKS;
    jobs
}

fn tasks_in(top: &Folder, texts: &mut Texts<'_, '_>) -> Vec<Task> {
    let (mut tasks, mut places) =
        (Vec::new(), Vec::from_iter(TASK_FOLDERS.split(' ').map(String::from)));
    for file in SETTINGS.split_whitespace() {
        let Some(settings) = texts.script(top, &[file]).and_then(|text| parse(text, texts)) else {
            continue;
        };
        tasks.extend(member(&settings, "tasks").map(|all| listed_in(all, top)).unwrap_or_default());
        places.extend(texts_of(
            member(&settings, "task_config").and_then(|all| member(all, "includes")),
        ));
    }
    for name in places {
        let Ok(folder) = texts.bases.enter(top, &name).place else { continue };
        let files = if name.ends_with(".toml") {
            vec![folder.clone()]
        } else {
            texts.matching(top, &format!("{name}/**/*"))
        };
        let is_folder =
            |one: &&Place| files.iter().any(|other| other != *one && other.is_within(one));
        for file in files.iter().filter(|file| !is_folder(file)) {
            if file.as_str().ends_with(".toml") {
                let listed =
                    texts.script(top, &[&file.to_string()]).and_then(|text| parse(text, texts));
                tasks.extend(listed.map(|all| listed_in(&all, top)).unwrap_or_default());
            } else if let Some(path) = file.below(&folder) {
                let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
                let names =
                    [path, stem].map(|path| path.trim_end_matches("/_default").replace('/', ":"));
                tasks.push(Task {
                    names: names.into(),
                    file: Some(file.clone()),
                    ..Task::default()
                });
            }
        }
    }
    tasks
}

fn parse<'t>(text: &'t str, texts: &mut Texts<'_, '_>) -> Option<DeValue<'t>> {
    let table = DeTable::parse(text).ok();
    texts.is_cut |= table.is_none();
    Some(DeValue::Table(table?.into_inner()))
}

fn members<'v, 't>(table: &'v DeValue<'t>) -> impl Iterator<Item = (&'v str, &'v DeValue<'t>)> {
    let all = table.as_table().into_iter().flatten();
    all.map(|(key, value)| (key.get_ref().as_ref(), value.get_ref()))
}

fn member<'v, 't>(table: &'v DeValue<'t>, wanted: &str) -> Option<&'v DeValue<'t>> {
    members(table).find(|(key, _)| *key == wanted).map(|(_, value)| value)
}

/// The items of a list, or else the value itself.
fn items<'v, 't>(value: Option<&'v DeValue<'t>>) -> Vec<&'v DeValue<'t>> {
    match value {
        Some(DeValue::Array(list)) => list.iter().map(|item| item.get_ref()).collect(),
        other => Vec::from_iter(other),
    }
}

fn texts_of(value: Option<&DeValue<'_>>) -> Vec<String> {
    items(value).into_iter().filter_map(DeValue::as_str).map(String::from).collect()
}

fn listed_in(table: &DeValue<'_>, top: &Folder) -> Vec<Task> {
    let task = |(name, settings): (&str, &DeValue<'_>)| {
        let mut task = Task { names: vec![name.into()], ..Task::default() };
        task.take(settings);
        let file = member(settings, "file").and_then(DeValue::as_str);
        Task { file: file.and_then(|file| top.place.as_ref().ok()?.join(file, None).ok()), ..task }
    };
    members(table).map(task).collect()
}

impl Task {
    fn take(&mut self, settings: &DeValue<'_>) {
        let run =
            if settings.as_table().is_some() { member(settings, "run") } else { Some(settings) };
        let variables = member(settings, "env").into_iter().flat_map(members);
        for (name, value) in variables.filter(|(name, _)| is_variable_name(name)) {
            self.scripts
                .extend(value.as_str().map(|text| format!("export {name}={}", quoted(text))));
        }
        self.scripts.extend(texts_of(run));
        self.names.extend(texts_of(member(settings, "alias")));
        self.folder = texts_of(member(settings, "dir")).pop().or(self.folder.take());
        let needed = ["depends", "depends_post"].map(|key| member(settings, key));
        self.others.extend(needed.into_iter().flat_map(texts_of));
        for step in needed.into_iter().chain([run]).flat_map(items) {
            self.others
                .extend(["task", "tasks"].into_iter().flat_map(|key| texts_of(member(step, key))));
        }
    }

    /// Comments such as `#MISE depends=["lint"]` hold a task file's settings.
    fn read_file(&mut self, top: &Folder, texts: &mut Texts<'_, '_>) {
        let Some(text) = self.file.take().and_then(|file| texts.script(top, &[&file.to_string()]))
        else {
            return;
        };
        for comment in
            text.lines().filter_map(|line| line.strip_prefix('#').or(line.strip_prefix("//")))
        {
            let marked = ["MISE ", "[MISE] ", "mise "]
                .iter()
                .find_map(|mark| comment.trim().strip_prefix(mark));
            if let Some(Ok(settings)) = marked.map(DeTable::parse) {
                self.take(&DeValue::Table(settings.into_inner()));
            }
        }
        self.scripts.push(text.into());
    }

    /// The settings may also set variables and run hooks, so the steps are never all that runs.
    fn job(&self, top: &Folder, arguments: &[String], texts: &Texts<'_, '_>) -> (Folder, Steps) {
        let mut steps = Steps::partial();
        for (index, script) in self.scripts.iter().enumerate() {
            let script = filled(script.trim());
            if !script.starts_with("#!") {
                steps.push_with(
                    &script,
                    if index + 1 == self.scripts.len() { arguments } else { &[] },
                );
            } else if starts_plain_shell(&script).is_some() {
                steps.parameters = self.names.iter().take(1).chain(arguments).cloned().collect();
                steps.push(&script);
            } else {
                steps.written.push(script);
            }
        }
        let folder = self.folder.as_deref().map(filled).filter(|folder| !folder.contains(UNKNOWN));
        (texts.bases.enter(top, folder.as_deref().unwrap_or(".")), steps)
    }
}

/// The text with its templates taken out.
fn filled(text: &str) -> String {
    let mut pieces = text.split("{{");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let (template, rest) = piece.split_once("}}").unwrap_or(("", piece));
        text + if template.trim() == "config_root" { "." } else { UNKNOWN } + rest
    })
}
