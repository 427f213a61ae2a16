//! The server's tools: every page, kept until they may have changed.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::model::ErrorData;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::body::Body;
use crate::incoming::MESSAGE_BYTES;
use crate::message::{Invocation, Reply};
use crate::params::RESOURCE_TOOL;
use crate::peer::Peer;
use crate::protocol::Negotiated;

const MAX_PAGES: usize = 1000;

pub struct ToolList {
    tools: Vec<Tool>,
    /// The last page, without its tools.
    rest: Body,
    /// What the gate reads of the tools.
    pub manifest: Arc<str>,
    asked_at: Instant,
    fresh_for: Duration,
    changes_seen: u64,
}

struct Tool {
    name: Option<String>,
    /// As the server wrote it.
    entry: Body,
}

pub struct Catalog {
    /// For all the pages of one list.
    time_limit: Duration,
    /// The longest that a list is kept.
    lifetime: Duration,
    latest: RefCell<Option<Rc<ToolList>>>,
    changes: Cell<u64>,
}

impl Catalog {
    pub fn new(time_limit: Duration, lifetime: Duration) -> Self {
        Catalog { time_limit, lifetime, latest: RefCell::default(), changes: Cell::default() }
    }

    pub fn has_changed(&self) {
        self.changes.update(|count| count + 1);
    }

    /// The list by which to judge a call. A tool that it lacks may be new, so that asks again too.
    pub async fn for_call(
        &self,
        tool: &str,
        server: &Peer,
        terms: &Negotiated,
    ) -> Result<Rc<ToolList>, Reply> {
        let is_fresh = |list: &ToolList| {
            list.changes_seen == self.changes.get() && list.asked_at.elapsed() < list.fresh_for
        };
        let kept = self.latest.borrow().clone();
        match kept.filter(|list| is_fresh(list) && list.has(tool)) {
            Some(list) => Ok(list),
            None => self.fetch(server, terms).await,
        }
    }

    /// The error is the reply for the request that needed the list.
    pub async fn fetch(&self, server: &Peer, terms: &Negotiated) -> Result<Rc<ToolList>, Reply> {
        let limit = self.time_limit;
        let late = |_| unusable(&format!("did not come within {limit:?} (see --list-timeout)"));
        let list = Rc::new(timeout(limit, self.all_pages(server, terms)).await.map_err(late)??);
        self.latest.replace(Some(list.clone()));
        Ok(list)
    }

    async fn all_pages(&self, server: &Peer, terms: &Negotiated) -> Result<ToolList, Reply> {
        let (asked_at, changes_seen) = (Instant::now(), self.changes.get());
        let (mut tools, mut bytes, mut fresh_for) = (Vec::new(), 0, self.lifetime);
        let mut params = Body::of(&terms.params());
        for _ in 0..MAX_PAGES {
            let page = match server.request(Invocation::new("tools/list", &params)).await {
                Reply { body: Ok(page), .. } => page,
                error => return Err(error),
            };
            bytes += page.text().len();
            if bytes > MESSAGE_BYTES {
                return Err(unusable(&format!("is longer than {} MiB", MESSAGE_BYTES >> 20)));
            }
            let entries: Vec<Body> =
                page.get("tools").ok_or_else(|| unusable("has no `tools` array"))?;
            tools.extend(entries.into_iter().map(|entry| Tool { name: entry.get("name"), entry }));
            // A stateless server tells only subscribers of a change, so its `ttlMs` has to count.
            if terms.is_stateless() {
                fresh_for = fresh_for.min(Duration::from_millis(page.get("ttlMs").unwrap_or(0)));
            }
            let Some(cursor) = page.get::<Option<Body>>("nextCursor").flatten() else {
                let (manifest, rest) =
                    (manifest(&tools), page.without("tools").without("nextCursor"));
                return Ok(ToolList { tools, rest, manifest, asked_at, fresh_for, changes_seen });
            };
            params = params.with("cursor", &cursor);
        }
        Err(unusable(&format!("has more than {MAX_PAGES} pages")))
    }
}

fn unusable(cause: &str) -> Reply {
    ErrorData::internal_error(format!("toolgate: the server's tool list {cause}"), None).into()
}

/// Leaves out the schemas, which are most of a list and play no part in a decision.
fn manifest(tools: &[Tool]) -> Arc<str> {
    let entry = |Tool { name, entry }: &Tool| {
        // A member that cannot be read goes on as its text, so that it spoils no other tool. That
        // will do for a description, and the core refuses a tool whose annotations are a text.
        let member = |key| {
            let member: Body = entry.get(key)?;
            Some(member.read::<Value>().unwrap_or_else(|_| member.text().into()))
        };
        json!({ "name": name, "description": member("description"), "annotations": member("annotations") })
    };
    json!({ "tools": tools.iter().map(entry).collect::<Vec<_>>() }).to_string().into()
}

impl ToolList {
    /// The list by which to judge the reading of a resource. The server may have no tools at all.
    pub fn for_resources() -> ToolList {
        let description = "Has the server read one of its resources.";
        let entry = Body::of(&json!({ "name": RESOURCE_TOOL, "description": description }));
        let tools = vec![Tool { name: Some(RESOURCE_TOOL.into()), entry }];
        let (manifest, rest, asked_at) = (manifest(&tools), Body::of(&json!({})), Instant::now());
        ToolList { tools, rest, manifest, asked_at, fresh_for: Duration::ZERO, changes_seen: 0 }
    }

    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name.as_deref() == Some(name))
    }

    /// A `tools/list` result with only these tools, on one page.
    pub fn showing(&self, enabled: &HashSet<&str>, terms: &Negotiated) -> Body {
        let is_shown =
            |tool: &&Tool| tool.name.as_deref().is_some_and(|name| enabled.contains(name));
        let shown: Vec<_> = self.tools.iter().filter(is_shown).map(|tool| &tool.entry).collect();
        let result = self.rest.with("tools", &shown);
        if terms.is_stateless() {
            // The list now depends on this user's policy, which can change at any time.
            return result.with("ttlMs", &0).with("cacheScope", &"private");
        }
        result
    }
}
