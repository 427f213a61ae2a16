//! What a yes to a tool covers.

use toolgate_shell::{
    Query, Sense, is_private, looks_like_sql, loopback_port, sense_of_sql, sense_of_tool,
    sense_of_verb, words_in,
};

use super::{browser, of_hosts};
use crate::assess::Case;
use crate::facts::Part;
use crate::json::{Canonical, Json};
use crate::policy::{Cover, Grant, Rater};
use crate::rating::Claims;

const POSTING_VERBS: [&str; 5] = ["create", "add", "update", "edit", "reply"];
const POSTS: [&str; 6] = ["issue", "pull", "request", "pr", "comment", "to"];
/// These parameters say which repository or project a post goes to.
const PLACES: [&str; 6] = ["owner", "repo", "repository", "project", "team", "workspace"];
/// With one of these in a tool's name, its `query` is no search.
const DATABASES: [&str; 8] =
    ["sql", "db", "database", "pg", "postgres", "postgresql", "mysql", "sqlite"];

/// None for a grave call.
pub fn of_tool(case: &Case<'_>, part: &Part<'_>) -> Option<Vec<Grant>> {
    if case.request.claims != Claims::default() || part.deletes_files {
        return None;
    }
    match case.policy.tool(part.tool).rater() {
        Rater::User => None,
        Rater::Preset if part.said?.mutating => None,
        Rater::Preset if part.urls.is_empty() => Some(vec![identical(case, part)?]),
        Rater::Preset => of_hosts(&part.urls),
        Rater::Nobody => of_unrated(case, part),
    }
}

fn of_unrated(case: &Case<'_>, part: &Part<'_>) -> Option<Vec<Grant>> {
    let (same, sense) = (identical(case, part)?, sense_of(part));
    let Some((server, name)) = part.tool.server_and_name() else {
        return (sense != Sense::Grave).then(|| vec![same]);
    };
    let every_call = Grant::new(Cover::Tool, part.tool.id);
    let reads = Grant::new(Cover::Server, server);
    let reading = (sense == Sense::Reads).then(|| match is_private(name) {
        true => every_call.or([same.clone()]),
        false => reads.or([every_call, same.clone()]),
    });
    if let Some(browsing) = browser::grant(case, part) {
        return Some(vec![browsing.or(reading.filter(|_| part.urls.is_empty())).or([same])]);
    }
    if sense == Sense::Grave {
        let ports = part.urls.iter().map(|url| loopback_port(url));
        let ports = ports.map(|port| Some(Grant::new(Cover::Port, port?.to_string())));
        let is_request = !part.urls.is_empty() && part.tool.sense() != Sense::Grave;
        return ports.collect::<Option<_>>().filter(|_| is_request);
    }
    match reading {
        Some(reading) => {
            // A server names its resources by URIs of its own, which lead nowhere else.
            let reads_resource = words_in(name).iter().any(|word| word == "resource");
            let is_own = |url: &&String| {
                let scheme =
                    url.trim().split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
                reads_resource
                    && scheme
                        .is_some_and(|scheme| !scheme.contains("http") && !scheme.contains("ftp"))
            };
            let urls: Vec<_> = part.urls.iter().filter(|url| !is_own(url)).cloned().collect();
            Some([reading].into_iter().chain(of_hosts(&urls)?).collect())
        }
        None => Some(vec![of_post(part, name).map_or(same.clone(), |post| post.or([same]))]),
    }
}

fn identical(case: &Case<'_>, part: &Part<'_>) -> Option<Grant> {
    let params = serde_json::to_string(&Canonical(part.params)).ok()?;
    let start = case.facts.bases.place_of(".").ok()?.to_string();
    Some(Grant { params: Some(params), ..Grant::new(Cover::Call, part.tool.id).within([start]) })
}

/// Opening, editing or commenting, where the call says in which repository.
fn of_post(part: &Part<'_>, name: &str) -> Option<Grant> {
    let words = words_in(name.rsplit('.').next()?);
    let (verb, things) = words.split_first()?;
    let is_post = POSTING_VERBS.contains(&verb.as_str())
        && !things.is_empty()
        && things.iter().all(|word| POSTS.contains(&word.as_str()));
    let is_place =
        |key: &str| words_in(key).first().is_some_and(|it| PLACES.contains(&it.as_str()));
    let mut places: Vec<_> =
        part.params.members().iter().filter(|(key, _)| is_place(key)).collect();
    places.sort_by_key(|(key, _)| *key);
    let places: Vec<_> = places.iter().flat_map(|(_, value)| value.scalars()).collect();
    let name = format!("{} {}", part.tool.id, places.join("/"));
    (is_post && !places.is_empty()).then(|| Grant::new(Cover::Post, name))
}

/// What an unrated tool's name and parameters say together.
pub fn sense_of(part: &Part<'_>) -> Sense {
    let (named, mut found) = (part.tool.sense(), Vec::new());
    let is_database = words_in(part.tool.id).iter().any(|word| DATABASES.contains(&word.as_str()));
    senses_in(part.params, "", is_database, &mut found);
    let takes_sql = part.tool.server_and_name().is_some_and(|(_, name)| {
        let words = words_in(name);
        words.iter().any(|word| word == "sql" || word == "query")
    });
    match found.into_iter().max() {
        Some(Sense::Reads) if takes_sql && named == Sense::Unclear => Sense::Reads,
        found => named.max(found.unwrap_or(named)),
    }
}

/// A parameter may say what is done, or to what kind of thing. Only SQL can say that a call reads.
fn senses_in(node: &Json<'_>, key: &str, is_database: bool, found: &mut Vec<Sense>) {
    if let Json::List(items) = node {
        items.iter().for_each(|item| senses_in(item, key, is_database, found));
    }
    node.members().iter().for_each(|(key, value)| senses_in(value, key, is_database, found));
    let Some(text) = node.as_str() else { return };
    let has =
        |text: &str, list: &[&str]| words_in(text).iter().any(|it| list.contains(&it.as_str()));
    if has(key, &["method", "action", "operation", "op", "verb", "command", "mode"]) {
        let first = text.split_whitespace().next().unwrap_or_default();
        let is_write = ["post", "put", "patch"].iter().any(|verb| first.eq_ignore_ascii_case(verb));
        // Behind a reading verb, only a word that changes something keeps a name from reading.
        found.extend(
            match (sense_of_tool("", first), sense_of_tool("", &format!("get_{first}"))) {
                (Sense::Grave, _) => Some(Sense::Grave),
                _ if is_write => Some(Sense::Grave),
                (_, Sense::Reads) => None,
                _ => Some(Sense::Unclear),
            },
        );
    }
    let names_kind = has(key, &["kind", "type", "resource", "resources", "endpoint"])
        || (has(key, &["path", "uri"]) && !text.contains('.'));
    if names_kind && has(text, &["secret", "secrets", "credentials", "passwords"]) {
        found.push(Sense::Grave);
    }
    let is_statement = || looks_like_sql(text) || (is_database && sense_of_verb(text).is_some());
    let is_sql = has(key, &["sql", "statement"]) || (has(key, &["query"]) && is_statement());
    if is_sql {
        found.push(match sense_of_sql(text) {
            Query::Reads => Sense::Reads,
            Query::Changes => Sense::Unclear,
            Query::ShowsSecrets | Query::Destroys => Sense::Grave,
        });
    }
}
