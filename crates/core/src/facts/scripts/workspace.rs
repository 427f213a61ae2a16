//! A `package.json`, and the packages of the workspace that it belongs to.

use serde_json::Value;
use toolgate_shell::Packages;
use yaml_rust2::Event;
use yaml_rust2::parser::Parser;

use super::texts::Texts;
use crate::facts::bases::Folder;
use crate::matching::Glob;
use crate::place::Place;

const MOST_MEMBERS: usize = 512;
const MOST_PATTERNS: usize = 128;
/// What `**` is taken for. A full walk would pass through each `node_modules`.
const ANY_DEPTH: [&str; 4] = [".", "*", "*/*", "*/*/*"];
const INSTALL_SCRIPTS: [&str; 5] =
    ["preinstall", "install", "postinstall", "prepare", "prepublish"];

/// Its fields may have any shape, as some projects keep comments among their scripts.
pub struct Package(Value);

impl Package {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().map(Package)
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.0.get("scripts")?.get(name)?.as_str()
    }

    pub fn script_names(&self) -> impl Iterator<Item = &String> {
        self.0.get("scripts").and_then(Value::as_object).into_iter().flat_map(|all| all.keys())
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// What decides which code an install fetches and runs.
    pub fn installed(&self) -> String {
        let decides = |(key, _): &(&String, &Value)| {
            key.ends_with("ependencies")
                || matches!(
                    key.as_str(),
                    "overrides" | "resolutions" | "pnpm" | "workspaces" | "packageManager"
                )
        };
        let fields = self.0.as_object().into_iter().flatten().filter(decides);
        let scripts = INSTALL_SCRIPTS.map(|name| self.script(name).unwrap_or_default());
        fields.map(|(key, value)| format!("{key}{value}")).collect::<String>() + &scripts.join("\n")
    }
}

/// A text, or the texts in a list.
pub fn texts_in(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = value.map(|one| one.as_array().map_or(std::slice::from_ref(one), Vec::as_slice));
    items.into_iter().flatten().filter_map(Value::as_str)
}

pub struct Workspace {
    pub top: Folder,
    /// Where the command starts, which a selector's path does too.
    start: Folder,
    members: Vec<Member>,
}

pub struct Member {
    pub folder: Folder,
    pub package: Option<Package>,
    /// Its `project.json`, which nx reads.
    pub project: Option<Package>,
}

impl Member {
    pub fn read(folder: Folder, has_projects: bool, texts: &mut Texts<'_, '_>) -> Self {
        let mut parsed = |name| {
            let text = texts.script(&folder, &[name])?;
            texts.or_cut(Package::parse(text))
        };
        let (package, project) =
            (parsed("package.json"), has_projects.then(|| parsed("project.json")));
        Member { folder, package, project: project.flatten() }
    }
}

impl Workspace {
    /// Without a list of members, pnpm takes each package below the folder, and nx each project.
    pub fn around(start: &Folder, has_projects: bool, texts: &mut Texts<'_, '_>) -> Self {
        let listing = texts
            .upwards(start)
            .into_iter()
            .find_map(|folder| Some((patterns_of(&folder, texts)?, folder)));
        let (patterns, top) = listing.unwrap_or_else(|| (vec!["**".into()], start.clone()));
        let mut places = holders(&top, &patterns, "package.json", texts);
        if has_projects {
            let projects = holders(&top, &["**".into()], "project.json", texts);
            places.extend(
                projects.into_iter().filter(|new| !places.contains(new)).collect::<Vec<_>>(),
            );
        }
        texts.is_cut |= places.len() > MOST_MEMBERS;
        let read = |place: &Place| Member::read(texts.folder_at(place), has_projects, texts);
        let members = places.iter().take(MOST_MEMBERS).map(read).collect();
        Workspace { top, start: start.clone(), members }
    }

    /// A selector that is not plain, or that finds nothing here, is taken for all.
    pub fn chosen(&self, choices: &[Packages]) -> Vec<&Member> {
        let is_chosen = |member: &Member, choice: &Packages| match choice {
            Packages::Selected(selector) => {
                self.selects(selector, member)
                    || !self.members.iter().any(|other| self.selects(selector, other))
            }
            other => *other == Packages::All,
        };
        let is_wanted = |member: &&Member| choices.iter().any(|choice| is_chosen(member, choice));
        self.members.iter().filter(is_wanted).collect()
    }

    fn selects(&self, selector: &str, member: &Member) -> bool {
        if selector.contains("...") || selector.contains(['!', '^', '[', ',']) {
            return true;
        }
        let (selector, glob) = (selector.trim_matches(['{', '}']), Glob::exact_case(selector));
        let files = member.package.iter().chain(&member.project);
        let mut names = files.filter_map(|file| file.field("name")?.as_str());
        let holds_it = |from: &Folder| {
            let folder = from.place.as_ref().ok()?.join(selector, None).ok()?;
            let place = member.folder.place.as_ref().ok()?;
            Some(
                place.is_within(&folder)
                    || Glob::exact_case(folder.as_str()).matches(place.as_str()),
            )
        };
        names.any(|name| {
            glob.matches(name) || name.rsplit('/').next().is_some_and(|bare| glob.matches(bare))
        }) || [&self.start, &self.top].into_iter().any(|from| holds_it(from) == Some(true))
    }
}

/// The folders of the packages that a folder lists as its workspace.
pub fn members_of(top: &Folder, texts: &mut Texts<'_, '_>) -> Vec<Place> {
    let patterns = patterns_of(top, texts).unwrap_or_default();
    holders(top, &patterns, "package.json", texts)
}

fn patterns_of(folder: &Folder, texts: &mut Texts<'_, '_>) -> Option<Vec<String>> {
    let mut all =
        texts.script(folder, &["pnpm-workspace.yaml"]).map(listed_in_yaml).unwrap_or_default();
    for (file, key) in [("package.json", "workspaces"), ("lerna.json", "packages")] {
        let settings = texts.script(folder, &[file]).and_then(Package::parse);
        let list = settings.as_ref().and_then(|settings| settings.field(key));
        all.extend(
            texts_in(list.map(|list| list.get("packages").unwrap_or(list))).map(String::from),
        );
    }
    Some(all).filter(|all| !all.is_empty())
}

/// The texts in the list `packages`. It is read as events, so no alias is expanded.
fn listed_in_yaml(text: &str) -> Vec<String> {
    let mut parser = Parser::new_from_str(text);
    let (mut all, mut depth, mut is_wanted) = (Vec::new(), 0_usize, false);
    while let Ok((event, _)) = parser.next_token() {
        match event {
            Event::StreamEnd => break,
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth = depth.saturating_sub(1),
            Event::Scalar(key, ..) if depth == 1 => is_wanted = key == "packages",
            Event::Scalar(pattern, ..) if is_wanted => all.push(pattern),
            _ => {}
        }
    }
    all
}

/// The folders that the patterns match and that hold this file.
fn holders(top: &Folder, patterns: &[String], file: &str, texts: &mut Texts<'_, '_>) -> Vec<Place> {
    texts.is_cut |= patterns.len() > MOST_PATTERNS;
    let (left_out, wanted): (Vec<_>, Vec<_>) =
        patterns.iter().take(MOST_PATTERNS).partition(|pattern| pattern.starts_with('!'));
    let mut found = Vec::new();
    for pattern in wanted.into_iter().map(|pattern| without_braces(pattern)) {
        let depths = if pattern.contains("**") { ANY_DEPTH.as_slice() } else { &[""] };
        for depth in depths {
            let glob = format!("{}/{file}", pattern.replace("**", depth).trim_end_matches('/'));
            found.extend(
                texts.matching(top, &glob).iter().filter_map(|one| one.join("..", None).ok()),
            );
        }
    }
    let is_member = |place: &Place| {
        let inside = top.place.as_ref().ok().and_then(|top| place.below(top)).unwrap_or_default();
        let is_left_out = |pattern: &&String| pattern.trim_start_matches(['!', '.', '/']) == inside;
        !inside.split('/').any(|step| step == "node_modules") && !left_out.iter().any(is_left_out)
    };
    found.retain(is_member);
    found.sort_by(|one, other| one.as_str().cmp(other.as_str()));
    found.dedup();
    found
}

/// A glob that matches all that this one does, with a `*` for its `{a,b}`.
pub fn without_braces(glob: &str) -> String {
    match glob.split_once('{').zip(glob.rsplit_once('}')) {
        Some(((before, _), (_, after))) => format!("{before}*{after}"),
        None => glob.into(),
    }
}
