//! The server's tools: every page, kept until they may have changed.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rmcp::model::{CustomRequest, ErrorData};
use serde_json::{Value, json};

use super::protocol::Terms;
use super::wire::Peer;

const MAX_PAGES: usize = 1000;

pub struct ToolList {
    /// As the server describes them.
    tools: Vec<Value>,
    /// The last page, without its tools.
    rest: Value,
    /// What the gate reads of the tools.
    pub manifest: String,
    asked_at: Instant,
    fresh_for: Duration,
    changes_seen: u64,
}

#[derive(Default)]
pub struct Catalog {
    latest: RefCell<Option<Rc<ToolList>>>,
    changes: Cell<u64>,
}

impl Catalog {
    pub fn has_changed(&self) {
        self.changes.update(|count| count + 1);
    }

    /// The list by which to judge a call. A tool that it lacks may be new, so that asks again too.
    pub async fn for_call(
        &self,
        tool: &str,
        server: &Peer,
        terms: &Terms,
    ) -> Result<Rc<ToolList>, ErrorData> {
        let is_fresh = |list: &ToolList| {
            list.changes_seen == self.changes.get() && list.asked_at.elapsed() < list.fresh_for
        };
        let kept = self.latest.borrow().clone();
        match kept.filter(|list| is_fresh(list) && list.has(tool)) {
            Some(list) => Ok(list),
            None => self.fetch(server, terms).await,
        }
    }

    pub async fn fetch(&self, server: &Peer, terms: &Terms) -> Result<Rc<ToolList>, ErrorData> {
        let unusable = |cause: &str| {
            ErrorData::internal_error(format!("toolgate: the server's tool list {cause}"), None)
        };
        let (asked_at, changes_seen) = (Instant::now(), self.changes.get());
        let (mut tools, mut fresh_for, mut params) = (Vec::new(), Duration::MAX, terms.params());
        for _ in 0..MAX_PAGES {
            let mut page =
                server.request(CustomRequest::new("tools/list", Some(params.clone()))).await?;
            let mut take = |key| page.as_object_mut()?.remove(key);
            let (Some(Value::Array(more)), cursor) = (take("tools"), take("nextCursor")) else {
                return Err(unusable("has no `tools` array"));
            };
            tools.extend(more);
            // A stateless server tells only subscribers of a change, so its `ttlMs` has to count.
            if terms.is_stateless() {
                fresh_for =
                    fresh_for.min(Duration::from_millis(page["ttlMs"].as_u64().unwrap_or(0)));
            }
            match cursor.filter(|cursor| !cursor.is_null()) {
                Some(cursor) => params["cursor"] = cursor,
                None => {
                    let manifest = manifest(&tools);
                    let list = Rc::new(ToolList {
                        tools,
                        rest: page,
                        manifest,
                        asked_at,
                        fresh_for,
                        changes_seen,
                    });
                    self.latest.replace(Some(list.clone()));
                    return Ok(list);
                }
            }
        }
        Err(unusable(&format!("has more than {MAX_PAGES} pages")))
    }
}

/// Leaves out the schemas, which are most of a list and play no part in a decision.
fn manifest(tools: &[Value]) -> String {
    let entry = |tool: &Value| json!({"name": tool["name"], "description": tool["description"], "annotations": tool["annotations"]});
    json!({ "tools": tools.iter().map(entry).collect::<Vec<_>>() }).to_string()
}

impl ToolList {
    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool["name"] == name)
    }

    /// A `tools/list` result with only these tools, on one page.
    pub fn showing(&self, enabled: &HashSet<&str>, terms: &Terms) -> Value {
        let mut result = self.rest.clone();
        let is_shown =
            |tool: &&Value| tool["name"].as_str().is_some_and(|name| enabled.contains(name));
        result["tools"] = self.tools.iter().filter(is_shown).cloned().collect();
        if terms.is_stateless() {
            // The list now depends on this user's policy, which can change at any time.
            (result["ttlMs"], result["cacheScope"]) = (json!(0), json!("private"));
        }
        result
    }
}
