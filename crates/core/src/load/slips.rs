//! Restrictions that are not written as they were meant.

use crate::json::{Location, Misfit};
use crate::policy::file::{PolicyFile, Texts};
use crate::text::Quoted;

pub fn slips_in(file: &PolicyFile) -> Vec<Misfit> {
    let mut slips = Vec::new();
    for (key, names) in [("never_auto", &file.never_auto), ("disabled_tools", &file.disabled_tools)]
    {
        slips.extend(
            list_in_a_string(&names.0, ",", Location::of(key)).or_else(|| spaced_name(names, key)),
        );
    }
    for (key, globs) in
        [("scope.secrets", &file.scope.secrets), ("scope.protected", &file.scope.protected)]
    {
        slips.extend(list_in_a_string(&globs.0, ",", Location::of(key)));
    }
    for (index, rule) in file.rule.iter().enumerate() {
        for (key, globs) in rule.conditions() {
            // A command or a URL may rightly hold a comma.
            let separator = if matches!(key, "commands" | "urls") { ", " } else { "," };
            let location = Location::of("rule").index(index).key(key);
            slips.extend(list_in_a_string(globs.unwrap_or_default(), separator, location));
        }
    }
    for (index, _) in file.note.iter().enumerate().filter(|(_, note)| note.text.trim().is_empty()) {
        let message = "the note has no text, so the calls that it covers go to a person";
        let misfit = Misfit::new(Location::of("note").index(index), message);
        slips.push(misfit.with_help("give it a `text`, or remove it"));
    }
    slips
}

fn list_in_a_string(entries: &[String], separator: &str, location: Location) -> Option<Misfit> {
    let entry = entries.iter().find(|entry| entry.contains(separator))?;
    let items: Vec<_> = entry.split(separator).map(|item| format!("{:?}", item.trim())).collect();
    let misfit =
        Misfit::new(location, format!("{} is one string, but reads like a list", Quoted(entry)));
    Some(misfit.with_help(format!("write [{}]", items.join(", "))))
}

fn spaced_name(names: &Texts, key: &str) -> Option<Misfit> {
    let name = names.0.iter().find(|name| name.trim().contains(' '))?;
    let misfit = Misfit::new(
        Location::of(key),
        format!("{} holds a space, which no tool id does", Quoted(name)),
    );
    Some(misfit.with_help("write `git_push` for `git push`, or use a rule with `commands`"))
}
