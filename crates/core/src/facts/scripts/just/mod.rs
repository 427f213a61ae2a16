//! The recipes of a justfile, with those that it imports and those of its modules.

mod parse;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use toolgate_shell::Invocation;

use self::values::{Scope, is_name, split_outside};
use super::shell_file::starts_plain_shell;
use super::steps::{Jobs, Steps, UNKNOWN, named, quoted};
use super::texts::Texts;
use crate::facts::bases::Folder;

const FILES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
const MOST_RUNS: usize = 128;
const MOST_MODULES: usize = 8;

struct Recipe {
    name: String,
    parameters: Vec<String>,
    dependencies: String,
    body: Vec<String>,
    /// Where it runs, if it has an attribute that says so.
    folder: Option<WorkingFolder>,
}

enum WorkingFolder {
    Named(String),
    /// Where `just` was started.
    Start,
}

#[derive(Default)]
struct Justfile {
    recipes: Vec<Recipe>,
    /// Where the recipe stands that runs if none is named.
    default: usize,
    aliases: BTreeMap<String, String>,
    /// Each with its expression.
    variables: BTreeMap<String, String>,
    exported: Vec<String>,
    /// Each with its file, if that is named.
    modules: BTreeMap<String, Option<String>>,
    /// Its `working-directory`.
    folder: Option<String>,
}

#[derive(Default)]
struct Progress {
    steps: Steps,
    /// The folder in which `just` was started.
    start: String,
    /// Each recipe that has run, with its arguments.
    done: BTreeSet<(String, Vec<String>)>,
    /// A module's name, and the words that it is handed.
    handed_on: Vec<(String, Vec<String>)>,
}

pub fn jobs(invocation: &Invocation, start: &Folder, texts: &mut Texts<'_, '_>) -> Option<Jobs> {
    let (folder, text) = texts.nearest(start, &FILES)?;
    // just takes its file's name in any letter case, so a nearer one may have been missed.
    let is_partial = folder.place != start.place;
    let (mut open, mut jobs) = (vec![(folder, text, invocation.names.clone())], Jobs::new());
    while jobs.len() < MOST_MODULES
        && let Some((folder, text, words)) = open.pop()
    {
        let mut progress = Progress {
            steps: Steps { is_partial, ..Steps::default() },
            start: start.place.as_ref().ok()?.to_string(),
            ..Progress::default()
        };
        let file = parse::read(text, &folder, texts, &mut progress.steps);
        file.run_all(&words, &mut progress);
        texts.is_cut |= progress.done.len() > MOST_RUNS;
        for (name, words) in progress.handed_on {
            let stated = file.modules.get(&name).and_then(Option::as_deref);
            open.extend(
                module(&name, stated, &folder, texts).map(|(folder, text)| (folder, text, words)),
            );
        }
        jobs.push((folder, progress.steps));
    }
    texts.is_cut |= !open.is_empty();
    Some(jobs)
}

/// A module's text, and the folder that holds it.
fn module<'r>(
    name: &str,
    stated: Option<&str>,
    from: &Folder,
    texts: &mut Texts<'_, 'r>,
) -> Option<(Folder, &'r str)> {
    let (folder, own) = (stated.unwrap_or(name), stated.map_or(format!("{name}.just"), Into::into));
    let inside = ["mod.just"].iter().chain(&FILES).map(|file| format!("{folder}/{file}"));
    let own = Some(own).filter(|own| {
        own.to_ascii_lowercase().ends_with("just") || own.to_ascii_lowercase().ends_with("justfile")
    });
    own.into_iter().chain(inside).find_map(|file| {
        let text = texts.script(from, &[&file])?;
        Some((
            texts.bases.enter(from, file.rsplit_once('/').map_or(".", |(folder, _)| folder)),
            text,
        ))
    })
}

impl Justfile {
    fn run_all(&self, given: &[String], progress: &mut Progress) {
        let default = self.recipes.get(self.default).map(|recipe| recipe.name.clone());
        let mut words = if given.is_empty() { default.as_slice() } else { given };
        progress.steps.is_partial |= words.is_empty();
        for name in &self.exported {
            let scope = Scope { variables: &self.variables, parameters: &BTreeMap::new() };
            let value = scope.value(name, &mut progress.steps);
            progress.steps.push(&format!("export {name}={}", quoted(&value)));
        }
        while let Some((name, rest)) = words.split_first() {
            let name = self.aliases.get(name).unwrap_or(name);
            let is_variadic = |parameter: &String| parameter.starts_with(['*', '+']);
            let taken = match self.named(name).next().map(|recipe| &recipe.parameters) {
                Some(parameters) if !parameters.iter().any(is_variadic) => parameters.len(),
                None if self.module_of(name).is_none() => 0,
                _ => rest.len(),
            };
            let (arguments, others) = rest.split_at(taken.min(rest.len()));
            self.run(name, arguments, progress);
            words = others;
        }
    }

    /// There may be one for each system.
    fn named<'f>(&'f self, name: &'f str) -> impl Iterator<Item = &'f Recipe> {
        self.recipes.iter().filter(move |recipe| recipe.name == name)
    }

    fn module_of<'n>(&self, name: &'n str) -> Option<&'n str> {
        name.split("::").next().filter(|first| self.modules.contains_key(*first))
    }

    fn run(&self, name: &str, arguments: &[String], progress: &mut Progress) {
        progress.steps.is_partial |= self.named(name).count() != 1;
        if !progress.done.insert((name.into(), arguments.into())) || progress.done.len() > MOST_RUNS
        {
            return;
        }
        if let Some(module) = self.module_of(name) {
            let words = name.split("::").skip(1).map(String::from).chain(arguments.iter().cloned());
            progress.handed_on.push((module.into(), words.collect()));
        }
        for recipe in self.named(name) {
            let parameters = self.bind(recipe, arguments, &mut progress.steps);
            let scope = Scope { variables: &self.variables, parameters: &parameters };
            for dependency in split_outside(&recipe.dependencies.replace('(', " ("), " \t\n&") {
                let call = dependency.strip_prefix('(').and_then(|call| call.strip_suffix(')'));
                let mut words = split_outside(call.unwrap_or(dependency), " \t\n")
                    .filter(|word| !word.is_empty());
                let Some(name) = words.next() else { continue };
                progress.steps.is_partial |= call.is_some();
                let arguments: Vec<_> =
                    words.map(|word| scope.value(word, &mut progress.steps)).collect();
                self.run(name, &arguments, progress);
            }
            let entering = self.entering(recipe, &progress.start);
            let steps = &mut progress.steps;
            let body = recipe.body.join("\n");
            let unbound = parameters.keys().map(|name| (*name, format!("{{{name}}}"))).collect();
            let written =
                Scope { parameters: &unbound, ..scope }.filled(&body, &mut Steps::default());
            steps.written.extend([
                written,
                recipe.parameters.join(" "),
                recipe.dependencies.clone(),
            ]);
            let filled = scope.filled(&body, steps);
            add_body(&filled, &entering, steps);
        }
    }

    /// The commands that lead from the justfile's folder to the recipe's.
    fn entering(&self, recipe: &Recipe, start: &str) -> String {
        let own = recipe.folder.as_ref().map(|folder| match folder {
            WorkingFolder::Named(name) => name,
            WorkingFolder::Start => start,
        });
        let enter = |folder| match folder {
            UNKNOWN => format!("cd \"{UNKNOWN}\" || exit\n"),
            _ => format!("cd {} || exit\n", quoted(folder)),
        };
        self.folder.as_deref().into_iter().chain(own).map(enter).collect()
    }

    fn bind<'r>(
        &self,
        recipe: &'r Recipe,
        arguments: &[String],
        steps: &mut Steps,
    ) -> BTreeMap<&'r str, String> {
        let mut values = BTreeMap::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let (declared, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let name = declared.trim_start_matches(['*', '+']);
            let given = if name == declared {
                arguments.get(index..=index)
            } else {
                arguments.get(index..)
            };
            let value = match given.filter(|words| !words.is_empty()) {
                Some(words) => words.join(" "),
                None if default.is_empty() && declared.starts_with('*') => String::new(),
                None if default.is_empty() => named(name, UNKNOWN.into()),
                None => {
                    Scope { variables: &self.variables, parameters: &values }.value(default, steps)
                }
            };
            // A `$` before the name exports it.
            steps.is_partial |= !is_name(name) || value.contains(['\n', '\0']);
            values.insert(name.trim_start_matches('$'), value);
        }
        values
    }
}

fn add_body(body: &str, entering: &str, steps: &mut Steps) {
    if !body.starts_with("#!") {
        let joined = body.replace("\\\n", "");
        return joined.lines().for_each(|line| {
            steps.push_filled(&[entering, line.trim_start_matches(['@', '-'])].concat())
        });
    }
    let shell = starts_plain_shell(body);
    // The body has lost its indentation, which decides where a here-document ends.
    steps.is_partial |= shell != Some(true) || body.contains("<<");
    if shell.is_some() {
        steps.push_filled(&[entering, body].concat());
    }
}
