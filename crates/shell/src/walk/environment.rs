//! Which variables change what runs, and which hold secrets. The lists are in `lists.txt`.

use crate::programs::table;
use crate::report::Report;
use crate::word::{ANY, Word};
use crate::{Access, Effect, paths};

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A variable that programs will see. Only listed ones are harmless.
pub fn export(report: &mut Report, name: &str, value: &Word) {
    let all_listed = |list| {
        value.exact().is_some_and(|text| {
            text.split_ascii_whitespace().all(|item| table::lists(list, &format!("{name}={item}")))
        })
    };
    if value.text.contains(ANY) {
        report.opaque("a variable's value is only known when the line runs");
    }
    if !is_name(name) {
        report.opaque("a variable's name is computed or has a subscript");
    } else if value.text.contains(|c| "$`;&|<>\n".contains(c)) {
        // Make and many scripts paste a value into a command.
        report.opaque("a variable's value may reach a shell");
    } else if table::lists("%folder-variables", name) {
        // These choose the code that a program loads, which must then be the project's.
        report.effect(Effect::Build);
        let separator = if paths::has_drive(&value.text) { ';' } else { ':' };
        for folder in value.text.split(separator) {
            report.path(&value.with_text(folder), Access::Enter);
        }
    } else if !(table::lists("%harmless-variables", name)
        || table::lists("%restricted-variables", name) && all_listed("%harmless-values"))
    {
        report.effect(Effect::RunsCode);
        report.unknown("variable", name);
    }
}

/// A shell variable. Programs only see it if it was exported before, so most names are harmless.
pub fn assign(report: &mut Report, name: &str, value: &Word) {
    let lists = ["%shell-variables", "%folder-variables", "%restricted-variables"];
    if !is_name(name) || lists.iter().any(|list| table::lists(list, name)) {
        export(report, name, value);
    }
}

pub fn is_secret(name: &str) -> bool {
    table::lists("%secret-variables", &name.to_ascii_uppercase())
}
