//! What a yes to a push covers.

use toolgate_shell::{Effect, Target};

use crate::assess::Case;
use crate::disk::Inquiry;
use crate::facts::{Part, name_of};
use crate::policy::{Cover, Grant};

/// People build on these, or deploy from them, whichever branch is the default.
const SHARED: [&str; 17] = [
    "main",
    "master",
    "trunk",
    "default",
    "develop",
    "development",
    "dev",
    "next",
    "stable",
    "release",
    "releases",
    "prod",
    "production",
    "staging",
    "live",
    "deploy",
    "gh-pages",
];
/// Any other flag may send more than the branch, or ask something of the server.
const FLAGS: [&str; 9] =
    ["-u", "-q", "-v", "-n", "--set-upstream", "--quiet", "--verbose", "--dry-run", "--porcelain"];

pub fn is_push(part: &Part<'_>) -> bool {
    part.command_names().any(|name| name == "git_push")
}

/// Whether it sends branches to a configured remote, and overwrites and deletes nothing there.
pub fn is_ordinary_push(part: &Part<'_>) -> bool {
    let mut flags = part.words().iter().filter(|word| word.starts_with('-'));
    is_push(part)
        && part.effects() == [Effect::Network, Effect::Publish]
        && flags.all(|flag| FLAGS.contains(&flag.as_str()))
        && part.urls.is_empty()
}

/// None unless it is an ordinary push of branches that are surely nobody's base.
pub fn of_push(case: &Case<'_>, part: &Part<'_>) -> Option<Vec<Grant>> {
    let ([top], true) = (part.repositories.as_slice(), is_ordinary_push(part)) else { return None };
    let remote = match part.remotes.as_slice() {
        [Target::Named(name)] if !name.contains(['/', ':', '.', '\\']) => name,
        [Target::Unknown] if part.words().iter().skip(2).all(|word| word.starts_with('-')) => {
            "origin"
        }
        _ => return None,
    };
    let (top, defaults) = (top.to_string(), default_branches(case, part)?);
    let is_made_here = |name: &str| {
        let mut makers = case.facts.parts.iter();
        makers.any(|maker| {
            maker.command_names().any(|id| id == "git_branch_create")
                && maker.branches.iter().any(|branch| name_of(branch) == Some(name))
        })
    };
    let of_branch = |branch: &Target| {
        let name = name_of(branch)?;
        let first = name.split('/').next()?.to_ascii_lowercase();
        // A bare name may be a tag's, and so may one with a version in it.
        let may_be_tag = !name.contains('/') || name.contains('.');
        let is_branch = !["refs", "tags", "heads", "remotes"].contains(&first.as_str())
            && (!may_be_tag
                || case.sight.first(Inquiry::Branch, &top) == Some(name)
                || is_made_here(name));
        let is_shared = SHARED.contains(&first.as_str())
            || first.starts_with("release-")
            || defaults.iter().any(|default| default.eq_ignore_ascii_case(name));
        let grant = Grant::new(Cover::Push, format!("{remote}/{name}")).within([top.clone()]);
        (is_branch && !is_shared).then_some(grant)
    };
    part.branches.iter().map(of_branch).collect()
}

/// None unless the disk surely names some.
pub fn default_branches<'c>(case: &'c Case<'_>, part: &Part<'_>) -> Option<Vec<&'c str>> {
    let found = case.sight.look(Inquiry::DefaultBranch, &part.repositories.first()?.to_string());
    found.into_iter().collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
}
