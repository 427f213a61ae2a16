//! Which variables change what runs, and which hold secrets. The lists are in `lists.txt`.

use crate::programs::table::List;
use crate::programs::{is_installed, usual};
use crate::report::Report;
use crate::word::{ANY, HOME, Word, escaped, quoted};
use crate::{Access, Effect, Lacking, Obstacle, Runs, paths};

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A variable that programs will see. Only listed ones are harmless.
pub fn export(report: &mut Report, name: &str, value: &Word) {
    let all_listed = |list: List| {
        value.exact().is_some_and(|text| {
            text.split_ascii_whitespace().all(|item| list.holds(&format!("{name}={item}")))
        })
    };
    if finds_only_installed(name, value) {
        return;
    }
    if value.text.contains(ANY) {
        report.opaque(Obstacle::ComputedValue);
    }
    if !is_name(name) {
        report.opaque(Obstacle::ComputedName);
    } else if value.text.contains(|c| "$`;&|<>\n".contains(c)) {
        // Make and many scripts paste a value into a command.
        report.opaque(Obstacle::ValueForShell);
    } else if List::NumberVariables.holds(name) && !value.is_number() {
        report.opaque(Obstacle::ComputedArithmetic);
    } else if List::FolderVariables.holds(name) {
        // These choose the code that a program loads, which must then be the project's.
        report.effect(Effect::Build);
        let separator = if paths::has_drive(&value.text) { ';' } else { ':' };
        for folder in value.text.split(separator) {
            report.path(&value.with_text(folder), Access::Enter);
        }
    } else if !(List::HarmlessVariables.holds(name)
        || List::RestrictedVariables.holds(name) && all_listed(List::HarmlessValues))
    {
        if List::GraveVariables.holds(&name.to_ascii_uppercase()) {
            report.effect(Effect::RunsCode);
        }
        report.is_steered |= !usual::is_plain_variable(name, value);
        report.runs(Runs::Variable);
        let setting = format!("{name}={}", quoted(value));
        if !report.variables.contains(&setting) {
            report.variables.push(setting);
        }
        report.unknown(Lacking::Variable, name);
    }
}

/// `PATH="$HOME/.cargo/bin:$PATH"` adds only programs that count as their names do when a path names them.
fn finds_only_installed(name: &str, value: &Word) -> bool {
    let (shown, home) = (value.shown(), format!("{HOME}/.nvm"));
    let is_known = |(folder, written): (&str, &str)| {
        (is_installed(folder) && !folder.contains(ANY))
            || (folder.chars().eq([ANY]) && matches!(written, "$PATH" | "${PATH}"))
    };
    let (folders, written) = (value.text.split(':'), shown.split(':'));
    (name == "NVM_DIR" && value.text == home)
        || (name == "PATH"
            && folders.clone().count() == written.clone().count()
            && folders.zip(written).all(is_known))
}

/// A shell variable. Programs only see it if it was exported before, so most names are harmless.
pub fn assign(report: &mut Report, name: &str, value: &Word) {
    let lists = [
        List::ShellVariables,
        List::FolderVariables,
        List::RestrictedVariables,
        List::NumberVariables,
    ];
    if name == "path" && !value.text.contains(ANY) {
        search_programs_in(report, value);
    } else if !is_name(name) || lists.iter().any(|list| list.holds(name)) {
        export(report, name, value);
    }
}

/// To bash, `path` is any variable. zsh looks for programs in it, which must then be the project's.
fn search_programs_in(report: &mut Report, folder: &Word) {
    let inside = folder.exact().map(|folder| format!("{}/*", escaped(folder)));
    if inside.is_none_or(|inside| report.may_find(&inside)) {
        report.effect(Effect::Build);
        report.path(folder, Access::Enter);
    }
}

pub fn is_secret(name: &str) -> bool {
    List::SecretVariables.holds(&name.to_ascii_uppercase())
}
