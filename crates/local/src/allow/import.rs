//! The entries of Claude Code's `permissions.allow`, as rules. Such a list grows by hasty answers, so
//! only its narrow entries are taken, and none that the gate holds to be grave.

use super::{Bench, Grant, Plan, Use, Wish, review};

/// Why an entry is not imported.
#[derive(Clone, Copy, PartialEq)]
pub enum LeftOut {
    /// It lets a program or a tool do anything.
    TooWide,
    Grave,
    /// It is about files, or it has a form that no rule has.
    NoSuchRule,
    /// The gate would still ask under the rule.
    NoEffect,
}

impl Bench {
    /// The rules for one entry. None if the gate approves such calls already.
    pub fn import(&self, entry: &str) -> Result<Option<Grant>, LeftOut> {
        let wish = wish_in(entry)?;
        let gate = self.gate("").map_err(|_| LeftOut::NoEffect)?;
        let requests = wish.examples().into_iter().filter_map(|call| self.request(call).ok());
        let mut reviews = requests.map(|request| review(&gate, &request));
        let is_grave = reviews.any(|review| review.is_grave);
        match self.plan(&wish) {
            Ok(Plan::Needless) => Ok(None),
            Ok(Plan::Works(grant)) if is_too_wide(&wish, &grant) => Err(LeftOut::TooWide),
            Ok(Plan::Works(grant)) if is_grave && grant.sets_a_risk() => Err(LeftOut::Grave),
            Ok(Plan::Fails(_)) if is_grave => Err(LeftOut::Grave),
            Ok(Plan::Works(grant)) => Ok(Some(grant)),
            Ok(Plan::Fails(_)) | Err(_) => Err(LeftOut::NoEffect),
        }
    }
}

fn wish_in(entry: &str) -> Result<Wish, LeftOut> {
    let entry = entry.trim();
    let parts = entry.strip_suffix(')').and_then(|entry| entry.split_once('('));
    let wish = match parts.unwrap_or((entry, "*")) {
        (tool, "*") if tool.starts_with("mcp__") => {
            match tool.split("__").collect::<Vec<_>>()[..] {
                [_, server, ..] if server.contains('*') => return Err(LeftOut::TooWide),
                [_, _] => Wish::tool(&format!("{tool}__*")),
                _ => Wish::tool(tool),
            }
        }
        ("WebSearch", "*") => Wish::tool("WebSearch"),
        ("Bash" | "PowerShell" | "WebFetch", "*" | ":*" | "domain:*") => {
            return Err(LeftOut::TooWide);
        }
        ("Bash", line) => match line.strip_suffix(":*") {
            Some(start) => Wish::command(&format!("{start} *")),
            None => Wish::command(line),
        },
        ("WebFetch", place) => {
            Wish::host(place.strip_prefix("domain:").ok_or(LeftOut::NoSuchRule)?, Use::ReadOnly)
        }
        _ => return Err(LeftOut::NoSuchRule),
    };
    wish.map_err(|_| LeftOut::NoSuchRule)
}

/// A wildcard must follow a subcommand or a script of the project, unlike in `python *` or
/// `node -e *`. And it must not lower the rating of all that it may stand for.
fn is_too_wide(wish: &Wish, grant: &Grant) -> bool {
    let Wish::Command(words) = wish else { return false };
    match words.iter().position(|word| word.contains(['*', '?'])).map(|wild| &words[..wild]) {
        None => false,
        Some([script]) => !script.starts_with("./"),
        Some([_, .., last]) => last.starts_with('-') || grant.sets_a_risk(),
        Some([]) => true,
    }
}
