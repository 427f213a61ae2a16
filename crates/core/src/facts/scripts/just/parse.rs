//! Reads a justfile's recipes and variables. Anything but plain ones makes its steps partial.

use super::values::{add_commands, between, is_name, literal, split_outside};
use super::{Justfile, Recipe, WorkingFolder};
use crate::facts::bases::Folder;
use crate::facts::scripts::steps::{Steps, UNKNOWN};
use crate::facts::scripts::texts::{Text, Texts};

const HARMLESS_ATTRIBUTES: [&str; 5] = ["private", "group", "doc", "no-exit-message", "default"];
const MOST_IMPORTS: usize = 16;

/// `folder` holds the file.
pub fn read(text: &str, folder: &Folder, texts: &mut Texts<'_, '_>, steps: &mut Steps) -> Justfile {
    let mut file = Justfile::default();
    let mut open: Vec<_> =
        file.add_text(text, steps).into_iter().map(|name| (folder.clone(), name)).collect();
    for _ in 0..MOST_IMPORTS {
        let Some((folder, name)) = open.pop() else { break };
        match texts.first(&folder, &[&name]) {
            Text::Found(text) => {
                let beside = texts
                    .bases
                    .enter(&folder, name.rsplit_once('/').map_or(".", |(folder, _)| folder));
                open.extend(
                    file.add_text(text, steps).into_iter().map(|name| (beside.clone(), name)),
                );
            }
            Text::Absent | Text::Secret => {}
            Text::Elsewhere | Text::Unreadable => texts.is_cut = true,
        }
    }
    texts.is_cut |= !open.is_empty();
    file
}

/// Whether a statement goes on in the next line.
fn is_unfinished(code: &str) -> bool {
    let is_open = |quotes: &&str| code.matches(quotes).count() % 2 == 1;
    code.ends_with('\\')
        || ["```", "'''", "\"\"\""].iter().any(is_open)
        || (!code.contains("\\\"") && split_outside(&format!("{code}\0"), "\0").count() == 1)
}

fn folder_in(value: &str) -> String {
    literal(value.trim()).unwrap_or(UNKNOWN).into()
}

impl Justfile {
    /// Returns the files that the text imports.
    fn add_text(&mut self, text: &str, steps: &mut Steps) -> Vec<String> {
        const LONGEST_STATEMENT: usize = 8192;
        let (mut imports, mut is_in_recipe, mut is_default) = (Vec::new(), false, false);
        let mut folder = None;
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        while let Some(line) = lines.next() {
            let is_indented = line.starts_with([' ', '\t']);
            if let Some(recipe) = self.recipes.last_mut().filter(|_| is_in_recipe && is_indented) {
                recipe.body.push(line.trim_start().into());
                continue;
            }
            let mut code = split_outside(line, "#").next().unwrap_or_default().trim().to_owned();
            while code.len() < LONGEST_STATEMENT
                && is_unfinished(&code)
                && let Some(next) = lines.next()
            {
                code = code
                    .strip_suffix('\\')
                    .map_or(format!("{code}\n"), |start| format!("{start} "))
                    + next.trim();
            }
            if code.is_empty() {
                continue;
            }
            let recipes = self.recipes.len();
            if let Some(list) = code.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
                for attribute in split_outside(list, ",").map(str::trim) {
                    let (name, value) = attribute.split_once(['(', ':']).unwrap_or((attribute, ""));
                    match name {
                        "no-cd" => folder = Some(WorkingFolder::Start),
                        "working-directory" => {
                            folder =
                                Some(WorkingFolder::Named(folder_in(value.trim_end_matches(')'))));
                        }
                        _ => {}
                    }
                    is_default |= name == "default";
                    steps.is_partial |= !HARMLESS_ATTRIBUTES.contains(&name);
                }
            } else {
                steps.is_partial |= is_indented | self.add(&code, &mut imports, steps).is_none();
            }
            is_in_recipe = self.recipes.len() > recipes;
            if is_in_recipe && std::mem::take(&mut is_default) {
                self.default = recipes;
            }
            if let Some(recipe) = self.recipes.get_mut(recipes) {
                recipe.folder = folder.take();
            }
        }
        imports
    }

    /// `None` for a statement that is not wholly understood.
    fn add(&mut self, line: &str, imports: &mut Vec<String>, steps: &mut Steps) -> Option<()> {
        let head = split_outside(line, ":").next()?;
        let words: Vec<_> = split_outside(head, " \t").filter(|word| !word.is_empty()).collect();
        let rest = line.get(head.len() + 1..);
        let value = rest.and_then(|rest| rest.strip_prefix('=')).map(str::trim);
        match (words.as_slice(), rest, value) {
            (["import" | "import?", file], None, _) => imports.push(literal(file)?.into()),
            (["mod" | "mod?", name, file @ ..], None, _) => {
                self.modules.insert(
                    (*name).into(),
                    file.first().and_then(|file| literal(file)).map(Into::into),
                );
            }
            (["set", "working-directory"], _, Some(value)) => self.folder = Some(folder_in(value)),
            (["alias", name], _, Some(recipe)) => {
                self.aliases.insert((*name).into(), recipe.into());
                return Some(());
            }
            ([name] | ["export" | "eager", name], _, Some(value)) => {
                add_commands(value, steps);
                self.variables.insert((*name).into(), value.into());
                self.exported.extend((words.first() == Some(&"export")).then(|| (*name).into()));
                return literal(value)
                    .or(between(value, '`'))
                    .filter(|_| words.len() == 1)
                    .map(drop);
            }
            ([name, parameters @ ..], Some(dependencies), None) => {
                self.recipes.push(Recipe {
                    name: Some(name.trim_start_matches('@')).filter(|name| is_name(name))?.into(),
                    parameters: parameters.iter().map(|text| (*text).into()).collect(),
                    dependencies: dependencies.into(),
                    body: Vec::new(),
                    folder: None,
                });
                return Some(());
            }
            _ => {}
        }
        None
    }
}
