//! Files of settings, which are secret only if they hold a key. The host looks for one, so no key
//! reaches the gate.

use toolgate_shell::Access;

use super::{Bases, PathFact};
use crate::disk::{Inquiry, Sight, Sought};
use crate::matching::Glob;
use crate::place::Place;
use crate::policy::Policy;

/// A setting that is named like a key, with a value that is no reference to one; or a key of a known form.
pub const KEY: &str = concat!(
    r#"(?i)(secret|pass(word|wd|phrase)?|pwd|token|key|_pat|credentials?|auth(orization)?)(_base)?"#,
    r#"["']?\s*(=>|[:=,>])\s*["']?(bearer |basic )?[a-z0-9+/][^\s"'(<]{5,}([\s"'<]|$)"#,
    r"|://[^/\s@:]*(:[^/\s@$]+|[^/\s@:$]{20})@|PRIVATE KEY-",
);

/// People have git ignore such a file to keep what is in it to themselves.
pub const SETTINGS: [&str; 14] = [
    "*.json",
    "*.toml",
    "*.yaml",
    "*.yml",
    "*.ini",
    "*.cfg",
    "*.conf",
    "*.config",
    "*.properties",
    "*.xcconfig",
    "*.plist",
    "*.php",
    "*.exs",
    ".*rc",
];

/// These hold other people's files and the tools' own, and often more than the rest of a project.
pub const FOREIGN_FOLDERS: [&str; 8] = [
    "node_modules",
    "site-packages",
    "dist-packages",
    "Pods",
    "target",
    ".gradle",
    ".tox",
    "__pycache__",
];

pub fn is_in_foreign_folder(bases: &Bases, place: &Place) -> bool {
    let inside = place.below(&bases.root).unwrap_or(place.as_str());
    inside.split('/').any(|step| FOREIGN_FOLDERS.contains(&step))
}

pub fn are_guarded(policy: &Policy) -> bool {
    policy.secrets.iter().any(|layer| !layer.key_files.globs().is_empty())
}

/// Finds out whether a file that is read holds a key. A glob's matches are paths of their own.
pub fn mark(policy: &Policy, bases: &Bases, sight: Sight<'_>, path: &mut PathFact<'_>) {
    let (Ok(place), Access::Read) = (&path.place, path.access) else { return };
    let is_listed = path
        .views(bases)
        .any(|view| policy.secrets.iter().any(|layer| layer.key_files.may_match(view)));
    let Some(disk) = sight.disk.filter(|_| place.is_absolute()) else {
        path.holds_key = is_listed;
        return;
    };
    let is_private = || {
        let name = place.as_str().rsplit('/').next().unwrap_or_default();
        are_guarded(policy)
            && SETTINGS.iter().any(|glob| Glob::any_case(glob).matches(name))
            && !is_in_foreign_folder(bases, place)
            && sight.first(Inquiry::Ignored, place.as_str()).is_some()
    };
    if !path.is_glob && (is_listed || is_private()) {
        let key = Sought { line: Some(KEY.into()), ..Sought::default() };
        // A file that is too large to search is data, unless the policy lists it.
        path.holds_key = disk
            .seek(Inquiry::Line, place.as_str(), key)
            .map_or(is_listed, |found| !found.is_empty());
    }
}
