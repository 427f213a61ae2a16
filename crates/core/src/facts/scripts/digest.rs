//! What a yes to a script or an install holds for: the text that it runs, or the packages that it names.

use toolgate_shell::{Access, Command, Runs};

use super::texts::Texts;
use super::{Followed, Unread, lineage, workspace};
use crate::disk::Sight;
use crate::facts::{Facts, Part};
use crate::json::Canonical;
use crate::place::Place;
use crate::policy::Policy;
use crate::text::digest_of;

/// An install changes its lock file itself, so those are not among them.
const MANIFESTS: &str = "package.json deno.json pyproject.toml setup.py setup.cfg Pipfile \
    environment.yml Gemfile Podfile composer.json Cargo.toml go.mod pubspec.yaml mix.exs Package.swift \
    .gitmodules";
const MOST_MANIFESTS: usize = 512;
const DIGEST_BYTES: usize = 12;

/// The files that may declare what a command installs.
pub fn manifests(part: &Part<'_>, texts: &Texts<'_, '_>) -> Vec<Place> {
    if part.command.as_ref().is_none_or(|command| command.runs != Some(Runs::DeclaredPackages)) {
        return Vec::new();
    }
    let places = |access| {
        let paths = part.paths.iter().filter(move |path| path.access == access);
        paths.filter_map(|path| path.place.as_ref().ok())
    };
    let folders = places(Access::Enter).flat_map(|place| texts.upwards(&texts.folder_at(place)));
    let usual = folders.filter_map(|folder| folder.place.ok()).flat_map(|folder| {
        MANIFESTS.split_whitespace().filter_map(move |name| folder.join(name, None).ok())
    });
    usual.chain(places(Access::Read).chain(places(Access::MayWrite)).cloned()).collect()
}

impl Facts<'_> {
    /// A digest of all the text that a part leads to, whatever its arguments. `None` if there is none.
    pub fn script_digest(
        &self,
        part: &Part<'_>,
        policy: &Policy,
        sight: Sight<'_>,
    ) -> Option<String> {
        let is_fed = part.command.as_ref().is_some_and(Command::runs_unseen_text);
        if part.script.is_none() && part.unread.is_none() && !is_fed {
            return None;
        }
        let index = self.parts.iter().position(|other| std::ptr::eq(other, part))?;
        let mut texts = Texts::new(policy, &self.bases, sight);
        texts.reads_elsewhere = true;
        let later = self.parts.iter().enumerate().skip(index);
        let inner = later.filter(|(at, _)| lineage(&self.parts, *at).any(|above| above == index));
        let scripts = inner.filter_map(|(_, part)| part.script.as_ref());
        let mut all: Vec<_> = scripts.flat_map(|script| contents(script, &mut texts)).collect();
        // Any file that the line reads may be the text that is run.
        let read = self.parts.iter().filter(|_| is_fed).flat_map(|part| &part.paths);
        for path in read.filter(|path| path.access == Access::Read && !path.is_glob) {
            let file = path.place.as_ref().ok();
            all.extend(file.and_then(|file| text_of(file, &mut texts)).map(String::from));
        }
        // What the text will be then depends on the rest of the line.
        if part.unread.is_some_and(|cause| cause != Unread::PastLimit) {
            let line = part.command_param.and_then(|name| part.params.get(name));
            all.extend(serde_json::to_string(&Canonical(line.unwrap_or(part.params))));
        }
        let digest = (!all.is_empty()).then(|| digest_of(all))?;
        Some(const_hex::encode(digest.get(..DIGEST_BYTES)?))
    }
}

fn contents(script: &Followed, texts: &mut Texts<'_, '_>) -> Vec<String> {
    let mut all = script.written.clone();
    let code = script.code.as_ref().filter(|_| all.is_empty());
    all.extend(code.and_then(|file| text_of(file, texts)).map(String::from));
    let mut manifests = script.manifests.clone();
    for at in 0..MOST_MANIFESTS {
        let Some(file) = manifests.get(at).cloned() else { break };
        let (Some(text), Ok(folder)) = (text_of(&file, texts), file.join("..", None)) else {
            continue;
        };
        if file.as_str().ends_with("/package.json") {
            all.push(
                workspace::Package::parse(text).map_or_else(|| text.into(), |one| one.installed()),
            );
            let members = workspace::members_of(&texts.folder_at(&folder), texts);
            let members =
                members.iter().filter_map(|member| member.join("package.json", None).ok());
            manifests.extend(members.filter(|new| !manifests.contains(new)).collect::<Vec<_>>());
        } else {
            all.push(text.into());
            manifests.extend(further_lists(text).filter_map(|name| folder.join(name, None).ok()));
        }
    }
    all
}

fn text_of<'r>(file: &Place, texts: &mut Texts<'_, 'r>) -> Option<&'r str> {
    let top = texts.bases.top.clone();
    texts.first(&top, &[&file.to_string()]).found()
}

/// The files that a list of pip's requirements brings in.
fn further_lists(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let (flag, rest) = line.trim().split_once([' ', '='])?;
        rest.split_whitespace().next().filter(|_| matches!(flag, "-r" | "--requirement"))
    })
}
