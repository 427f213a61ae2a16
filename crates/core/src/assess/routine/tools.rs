//! The agents' tools for searching the web, which need no approval while their group is on.

use super::Routine;
use crate::facts::Part;
use crate::policy::{Group, Rater};
use crate::rating::{Claims, Rating};

/// What Codex's tool for the web can do without opening an address of the model's choice.
const LOOKUPS: [&str; 7] =
    ["search_query", "image_query", "finance", "weather", "sports", "time", "response_length"];

impl Routine<'_> {
    /// What is said of a tool. A rating from the user or from the request is never lowered.
    pub fn rating_of_tool(&self, part: &Part<'_>) -> Option<Rating> {
        let is_routine = is_search(part)
            && self.policy.settings.routine.has(Group::WebSearch)
            && self.policy.tool(part.tool).rater() == Rater::Preset
            && self.request.claims == Claims::default();
        part.said
            .map(|said| Rating { requires_approval: said.requires_approval && !is_routine, ..said })
    }
}

fn is_search(part: &Part<'_>) -> bool {
    let params = part.params.members();
    match part.tool.id {
        "WebSearch" | "google_web_search" => true,
        "webrun" => !params.is_empty() && params.iter().all(|(key, _)| LOOKUPS.contains(key)),
        _ => false,
    }
}
