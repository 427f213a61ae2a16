//! The scripts of a `composer.json`.

use toolgate_shell::Invocation;

use super::steps::{Jobs, Steps};
use super::texts::Texts;
use super::workspace::{Package, texts_in};
use crate::facts::bases::Folder;

pub fn jobs(invocation: &Invocation, start: &Folder, texts: &mut Texts<'_, '_>) -> Option<Jobs> {
    let (folder, text) = texts.nearest(start, &["composer.json"])?;
    let (file, name) = (texts.or_cut(Package::parse(text))?, invocation.names.first()?);
    let aliases =
        file.field("scripts-aliases").and_then(|all| all.as_object()).into_iter().flatten();
    let aliased = aliases.filter(|(_, list)| texts_in(Some(list)).any(|alias| alias == name));
    // A command of Composer's own wins over a script of its name, and plugins may add to either.
    let mut steps = Steps::partial();
    for name in [name].into_iter().chain(aliased.map(|(name, _)| name)) {
        for line in texts_in(file.field("scripts")?.get(name)).filter_map(as_shell) {
            steps.push_with(&line, &invocation.arguments);
        }
    }
    Some(vec![(folder, steps)])
}

/// `None` for a method of the project's PHP code, such as `App\Setup::run`.
fn as_shell(entry: &str) -> Option<String> {
    let entry = entry.replace("@no_additional_args", "").replace("@additional_args", "");
    let (first, rest) = entry.split_once(' ').unwrap_or((&entry, ""));
    Some(match first.strip_prefix('@') {
        Some(program @ ("php" | "composer")) => format!("{program} {rest}"),
        Some("putenv") => format!("export {rest}"),
        Some(script) => format!("composer run-script {script} -- {rest}"),
        None if first.contains("::") => return None,
        None => entry,
    })
}
