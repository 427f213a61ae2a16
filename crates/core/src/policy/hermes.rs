//! A Hermes profile: YAML with a list at `mnote.tools.disabled`.

use std::collections::HashMap;

use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, ScanError, Yaml, YamlLoader};

use crate::problem::Problem;
use crate::text::without_bom;

const KEYS: [&str; 3] = ["mnote", "tools", "disabled"];
const WHERE: &str = "the list goes under mnote: tools: disabled:";
const MOST_DEPTH: usize = 64;
/// The loader copies what an alias points to, so a few lines can stand for gigabytes.
const MOST_EXPANDED_BYTES: usize = 16 << 20;
const BYTES_PER_NODE: usize = 64;

pub fn disabled_tools(name: &str, text: &str) -> Result<Vec<String>, Problem> {
    let text = without_bom(text);
    let not_yaml = |error: ScanError| {
        let line = u32::try_from(error.marker().line()).ok();
        Problem::error(name, line, format_args!("not a valid YAML profile: {}", error.info()))
    };
    check_size(text).map_err(not_yaml)?;
    let documents = YamlLoader::load_from_str(text).map_err(not_yaml)?;
    let wrong = |message: String| Problem::error(name, None, message);
    let mut documents = documents
        .iter()
        .filter(|document| !document.is_null() && !document.is_badvalue())
        .peekable();
    if documents.peek().is_none() {
        let help = Some("to disable nothing, write `mnote: {tools: {disabled: []}}`".into());
        return Err(Problem { help, ..wrong("the profile is empty".into()) });
    }
    let mut names = Vec::new();
    for document in documents {
        let listed = names_in(document).map_err(wrong)?;
        if let Some(place) = misplaced_list(document, &listed) {
            return Err(wrong(format!("found a list at `{place}`; {WHERE}")));
        }
        names.extend(listed);
    }
    Ok(names)
}

/// A list that a slip of indentation has moved out of its place. Outside `mnote`, it may be another
/// program's, so it counts only where ours has nothing.
fn misplaced_list(document: &Yaml, ours: &[String]) -> Option<&'static str> {
    let holds_names = |place: &&str| {
        let found = place.split('.').try_fold(document, member);
        (ours.is_empty() || place.starts_with("mnote"))
            && found.and_then(Yaml::as_vec).is_some_and(|list| !list.is_empty())
    };
    ["mnote.disabled", "tools.disabled", "disabled"].into_iter().find(holds_names)
}

fn names_in(document: &Yaml) -> Result<Vec<String>, String> {
    let mut node = document;
    for (depth, key) in KEYS.iter().enumerate() {
        let place = KEYS.get(..depth).unwrap_or_default().join(".");
        let Yaml::Hash(members) = node else {
            return Err(format!(
                "{} must be a mapping",
                if depth == 0 { "the profile" } else { &place }
            ));
        };
        // A slip in one of our keys must not read as "nothing disabled".
        let is_slip =
            |other: &&str| other != key && strsim::osa_distance(&other.to_lowercase(), key) <= 1;
        let is_dotted =
            |other: &&str| other.strip_prefix(key).is_some_and(|rest| rest.starts_with('.'));
        if let Some(other) =
            members.keys().filter_map(Yaml::as_str).find(|other| is_slip(other) || is_dotted(other))
        {
            return Err(format!("found the key `{other}` where `{key}` belongs; {WHERE}"));
        }
        match member(node, key) {
            None | Some(Yaml::Null) => return Ok(Vec::new()),
            Some(child) => node = child,
        }
    }
    let names = node
        .as_vec()
        .and_then(|items| items.iter().map(|item| item.as_str().map(String::from)).collect());
    names.ok_or_else(|| "mnote.tools.disabled must be a list of tool names".into())
}

/// A mapping's own member, or else one that a `<<` merge key brings in.
fn member<'y>(node: &'y Yaml, key: &str) -> Option<&'y Yaml> {
    match node {
        Yaml::Hash(members) => {
            let get = |key: &str| members.get(&Yaml::String(key.into()));
            get(key).or_else(|| member(get("<<")?, key))
        }
        Yaml::Array(merged) => merged.iter().find_map(|one| member(one, key)),
        _ => None,
    }
}

fn check_size(text: &str) -> Result<(), ScanError> {
    let mut parser = Parser::new_from_str(text);
    let (mut total, mut open, mut anchored) = (0, Vec::new(), HashMap::new());
    loop {
        let (event, marker) = parser.next_token()?;
        let before = total;
        total += BYTES_PER_NODE;
        match event {
            Event::StreamEnd => return Ok(()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, before))
            }
            Event::SequenceEnd | Event::MappingEnd => {
                anchored.extend(open.pop().map(|(anchor, start)| (anchor, total - start)));
            }
            Event::Scalar(value, _, anchor, _) => {
                total += value.len();
                anchored.insert(anchor, total - before);
            }
            Event::Alias(anchor) => total += anchored.get(&anchor).unwrap_or(&0),
            _ => {}
        }
        if total > MOST_EXPANDED_BYTES || open.len() > MOST_DEPTH {
            return Err(ScanError::new(
                marker,
                "it nests too deeply, or is too large once its aliases are expanded",
            ));
        }
    }
}
