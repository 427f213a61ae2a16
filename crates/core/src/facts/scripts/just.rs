//! The recipes of a justfile. Anything but plain recipes and plain text makes its steps partial.

use std::collections::BTreeMap;

use toolgate_shell::Invocation;

use super::shell_file::starts_plain_shell;
use super::steps::{Steps, UNKNOWN};

pub const FILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];
const HARMLESS_ATTRIBUTES: [&str; 4] = ["[private", "[group", "[doc", "[no-exit-message"];
const MOST_RUNS: usize = 64;
const LONGEST_VALUE: usize = 1024;

type Values<'t> = BTreeMap<&'t str, String>;

struct Recipe<'t> {
    name: &'t str,
    parameters: Vec<&'t str>,
    dependencies: &'t str,
    body: Vec<&'t str>,
}

#[derive(Default)]
struct Justfile<'t> {
    recipes: Vec<Recipe<'t>>,
    aliases: BTreeMap<&'t str, &'t str>,
    variables: Values<'t>,
}

pub fn steps(text: &str, invocation: &Invocation) -> Steps {
    let mut steps = Steps::default();
    let file = Justfile::read(text, &mut steps);
    let default = file.recipes.first().map(|recipe| recipe.name.to_owned());
    let given = if invocation.names.is_empty() { default.as_slice() } else { &invocation.names };
    steps.is_partial |= given.is_empty();
    let (mut words, mut runs) = (given, 0);
    while let Some((name, rest)) = words.split_first() {
        let name = file.aliases.get(name.as_str()).copied().unwrap_or(name);
        let parameters = file.named(name).next().map_or(&[][..], |recipe| &recipe.parameters);
        let takes_all = parameters.iter().any(|parameter| parameter.starts_with(['*', '+']));
        let taken = if takes_all { rest.len() } else { parameters.len().min(rest.len()) };
        let (arguments, others) = rest.split_at(taken);
        file.run(name, arguments, &mut runs, &mut steps);
        words = others;
    }
    steps
}

/// The text between two of the same quotes, if it needs no unescaping.
fn between(text: &str, quote: char) -> Option<&str> {
    text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains([quote, '\\']))
}

fn literal(text: &str) -> Option<&str> {
    between(text, '"').or_else(|| between(text, '\''))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Splits at each separator that stands outside quotes.
fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut open = None;
    text.split(move |c: char| {
        match open {
            Some(quote) if quote == c => open = None,
            None if "\"'`".contains(c) => open = Some(c),
            _ => {}
        }
        open.is_none() && c == separator
    })
}

impl<'t> Justfile<'t> {
    fn read(text: &'t str, steps: &mut Steps) -> Self {
        let mut file = Justfile::default();
        let mut is_in_recipe = false;
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            if !line.starts_with([' ', '\t']) {
                let recipes = file.recipes.len();
                let code = split_unquoted(line, '#').next().unwrap_or_default().trim_end();
                steps.is_partial |= !code.is_empty() && file.add(code, steps).is_none();
                is_in_recipe = file.recipes.len() > recipes;
            } else if let Some(recipe) = file.recipes.last_mut().filter(|_| is_in_recipe) {
                recipe.body.push(line.trim_start());
            } else {
                steps.is_partial = true;
            }
        }
        file
    }

    /// `None` for a line that is not understood.
    fn add(&mut self, line: &'t str, steps: &mut Steps) -> Option<()> {
        if line.starts_with('[') {
            let is_harmless = HARMLESS_ATTRIBUTES.iter().any(|start| line.starts_with(start));
            return (is_harmless && split_unquoted(line, ',').count() == 1).then_some(());
        }
        let head = split_unquoted(line, ':').next()?;
        let rest = line.get(head.len() + 1..)?;
        let mut words = split_unquoted(head, ' ').filter(|word| !word.is_empty());
        let first = words.next()?;
        match (rest.strip_prefix('=').map(str::trim), words.collect::<Vec<_>>()) {
            (None, parameters) => {
                let name = Some(first.trim_start_matches('@')).filter(|name| is_name(name))?;
                self.recipes.push(Recipe {
                    name,
                    parameters,
                    dependencies: rest,
                    body: Vec::new(),
                });
            }
            (Some(recipe), names) if first == "alias" => {
                self.aliases.insert(names.first()?, recipe);
            }
            (Some(value), names) if names.is_empty() => match between(value, '`') {
                Some(command) => steps.push(command),
                None => drop(self.variables.insert(first, literal(value)?.into())),
            },
            _ => return None,
        }
        Some(())
    }

    /// There may be one for each system.
    fn named<'f>(&'f self, name: &'f str) -> impl Iterator<Item = &'f Recipe<'t>> {
        self.recipes.iter().filter(move |recipe| recipe.name == name)
    }

    fn run(&self, name: &str, arguments: &[String], runs: &mut usize, steps: &mut Steps) {
        steps.is_partial |= self.named(name).count() != 1;
        for recipe in self.named(name) {
            *runs += 1;
            if *runs > MOST_RUNS {
                steps.is_partial = true;
                return;
            }
            // A dependency's arguments are not followed, and are no recipe's name.
            steps.is_partial |= recipe.dependencies.contains('(');
            for dependency in
                recipe.dependencies.split([' ', '(', ')']).filter(|word| is_name(word))
            {
                self.run(dependency, &[], runs, steps);
            }
            let values = recipe.bind(arguments, steps);
            let value_of =
                |name: &str| values.get(name).or_else(|| self.variables.get(name)).cloned();
            let body: Vec<_> = recipe.body.iter().map(|line| filled(line, value_of)).collect();
            add_body(&body.join("\n"), steps);
        }
    }
}

impl<'t> Recipe<'t> {
    fn bind(&self, arguments: &[String], steps: &mut Steps) -> Values<'t> {
        let mut values = Values::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let (declared, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let name = declared.trim_start_matches(['*', '+']);
            let given = if name == declared {
                arguments.get(index..=index)
            } else {
                arguments.get(index..)
            };
            let given = given.filter(|words| !words.is_empty()).map(|words| words.join(" "));
            let default = if default.is_empty() && declared.starts_with('*') {
                Some("")
            } else {
                literal(default)
            };
            let value = given.or(default.map(String::from)).filter(|value| !value.contains('\n'));
            // A `$` before the name exports it.
            steps.is_partial |= !is_name(name) || value.is_none();
            values.insert(name, value.unwrap_or_else(|| UNKNOWN.into()));
        }
        values
    }
}

/// The line with each `{{name}}` filled in.
fn filled(line: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = line.split("{{");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |line, piece| {
        let (name, rest) = piece.split_once("}}").unwrap_or_default();
        let value = value_of(name.trim()).filter(|value| line.len() + value.len() <= LONGEST_VALUE);
        line + value.as_deref().unwrap_or(UNKNOWN) + rest
    })
}

fn add_body(body: &str, steps: &mut Steps) {
    if !body.starts_with("#!") {
        let joined = body.replace("\\\n", "");
        return joined.lines().for_each(|line| steps.push(line.trim_start_matches(['@', '-'])));
    }
    let shell = starts_plain_shell(body);
    // The body has lost its indentation, which decides where a here-document ends.
    steps.is_partial |= shell != Some(true) || body.contains("<<");
    if shell.is_some() {
        steps.push(body);
    }
}
