//! The scripts of a `package.json`, or of those in a workspace.

use toolgate_shell::{Invocation, Packages};

use super::steps::{Jobs, Steps};
use super::texts::Texts;
use super::workspace::{Package, Workspace, without_braces};
use crate::facts::bases::Folder;
use crate::matching::{Glob, has_wildcard};

pub fn jobs(invocation: &Invocation, start: &Folder, texts: &mut Texts<'_, '_>) -> Jobs {
    let Invocation { names, arguments, packages, .. } = invocation;
    let job =
        |folder: &Folder, package: &Package| (folder.clone(), steps(package, names, arguments));
    let nearest = |start: &Folder, texts: &mut Texts<'_, '_>| {
        let (folder, text) = texts.nearest(start, &["package.json"])?;
        Some(job(&folder, &texts.or_cut(Package::parse(text))?))
    };
    let mut jobs = Jobs::new();
    if packages.is_empty() || packages.contains(&Packages::Nearest) {
        jobs.extend(nearest(start, texts));
    }
    if !packages.is_empty() {
        let workspace = Workspace::around(start, false, texts);
        let members = workspace.chosen(packages).into_iter();
        jobs.extend(
            members.filter_map(|member| Some(job(&member.folder, member.package.as_ref()?))),
        );
        jobs.extend(
            packages.contains(&Packages::Top).then(|| nearest(&workspace.top, texts)).flatten(),
        );
    }
    jobs
}

pub fn steps(package: &Package, names: &[String], arguments: &[String]) -> Steps {
    let mut steps = Steps::default();
    for name in names {
        steps.is_partial |= has_wildcard(name) || package.script(name).is_none();
        // To `run-s`, `build:*` stands for several scripts, and arguments may follow it.
        let pattern = Glob::exact_case(&without_braces(name.split(' ').next().unwrap_or_default()));
        for known in package.script_names().filter(|known| *known == name || pattern.matches(known))
        {
            for (prefix, arguments) in [("pre", &[][..]), ("", arguments), ("post", &[])] {
                let line = package.script(&format!("{prefix}{known}"));
                line.into_iter().for_each(|line| steps.push_with(line, arguments));
            }
        }
    }
    steps
}
