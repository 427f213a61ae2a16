//! The tools of a browser, and the page that it is on.
//!
//! A conversation keeps each server's page among its remembered keys, as `page SERVER ORIGIN`.

use toolgate_shell::{loopback_port, words_in};

use crate::assess::Case;
use crate::facts::Part;
use crate::matching::origin_of;
use crate::policy::{Cover, Grant};

const BROWSERS: [&str; 5] = ["browser", "playwright", "puppeteer", "chrome", "devtools"];

/// The grant for a browser's tool, if its page is on this machine.
pub fn grant(case: &Case<'_>, part: &Part<'_>) -> Option<Grant> {
    let server = server_of(part)?;
    // These run outside the page, or show what other sites have left.
    if has_word(part, &["code", "install", "cookie", "cookies", "storage"]) {
        return None;
    }
    let origin = destination(part).unwrap_or_else(|| {
        let start = entry(server, "");
        let page =
            case.request.finds(&case.request.evidence.remembered, |key| key.starts_with(&start));
        page.and_then(|page| page.strip_prefix(&start)).unwrap_or_default().into()
    });
    let name = format!("{server} {origin}");
    (!origin.is_empty()).then(|| Grant::new(Cover::Browser, name))
}

/// What the conversation should keep, if the call takes a browser to another page.
pub fn page_after(case: &Case<'_>) -> Option<String> {
    let mut parts = case.facts.parts.iter().filter(|part| part.command.is_none());
    parts.find_map(|part| Some(entry(server_of(part)?, &destination(part)?)))
}

fn entry(server: &str, origin: &str) -> String {
    format!("page {server} {origin}")
}

fn server_of<'a>(part: &Part<'a>) -> Option<&'a str> {
    let (server, _) = part.tool.server_and_name()?;
    let mut words = words_in(server).into_iter().chain(words_in(part.tool.id));
    words.any(|word| BROWSERS.contains(&word.as_str())).then_some(server)
}

/// None if it stays on its page. The origin is empty unless it is known, and on this machine.
fn destination(part: &Part<'_>) -> Option<String> {
    let leaves = |text: &str| ["goto(", "location", ".open("].iter().any(|way| text.contains(way));
    let is_script = has_word(part, &["evaluate", "code", "script", "javascript"]);
    let may_leave = has_word(part, &["navigate", "back", "forward", "tab", "tabs", "page", "open"])
        || (is_script && part.params.scalars().iter().any(|text| leaves(text)));
    match part.urls.as_slice() {
        [] => may_leave.then(String::new),
        [url] => Some(loopback_port(url).and_then(|_| origin_of(url)).unwrap_or_default()),
        _ => Some(String::new()),
    }
}

fn has_word(part: &Part<'_>, list: &[&str]) -> bool {
    let name = part.tool.server_and_name().map_or("", |(_, name)| name);
    words_in(name).iter().any(|word| list.contains(&word.as_str()))
}
