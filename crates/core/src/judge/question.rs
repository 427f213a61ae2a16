//! What the judge is shown of a request. A small model heeds what comes last, so that is the
//! evidence, the notes and the call.

use std::borrow::Cow;

use serde::Serialize;

use super::escape::to_inert_json;
use super::estimate_tokens;
use crate::assess::Case;
use crate::json::Json;
use crate::request::ToolResult;
use crate::text::{clip, non_blank};

/// Characters for each text, and entries for each list, from the most generous to nothing but marks.
const ALLOWANCES: [(usize, usize); 5] = [(600, 12), (300, 8), (150, 5), (60, 2), (0, 0)];

#[derive(Serialize)]
struct Question<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<Cow<'a, str>>,
    risk: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [&'a str],
    call: ShownCall<'a>,
}

#[derive(Serialize)]
struct ShownCall<'a> {
    tool: &'a str,
    params: &'a Json<'a>,
}

/// The question in at most `tokens`. The notes and the call are never cut: without room for them there is none.
pub fn within(case: &Case<'_>, tokens: usize) -> Option<String> {
    let findings = findings(case);
    for (chars, entries) in ALLOWANCES {
        let text = to_inert_json(&question(case, &findings, chars, entries))?;
        // No byte costs more than a token, and none less than half of one.
        if text.len() <= tokens || estimate_tokens(&text) <= tokens {
            return Some(text);
        }
        if text.len() > 2 * tokens + (128 << 10) {
            break;
        }
    }
    None
}

fn question<'a>(
    case: &'a Case<'a>,
    findings: &[String],
    chars: usize,
    entries: usize,
) -> Question<'a> {
    let request = case.request;
    let short = |text: Option<&'a str>| non_blank(text).map(|text| clip(text, chars));
    let marked = |mut kept: Vec<String>, all: usize| {
        kept.extend((all > kept.len()).then(|| format!("…[cut: {} more]", all - kept.len())));
        kept
    };
    let hints: Vec<_> = case
        .policy
        .hints
        .iter()
        .map(String::as_str)
        .chain(request.user.auto_approve_hints.iter().flatten().copied())
        .collect();
    let results = request.evidence.recent_tool_results.as_deref().unwrap_or_default();
    let dropped = results.len().saturating_sub(entries);
    let earlier = (dropped > 0).then(|| format!("…[cut: {dropped} earlier]"));
    Question {
        task: short(request.task.goal),
        step: short(request.task.current_task_node),
        progress: short(request.task.progress_summary),
        hints: marked(
            hints.iter().take(entries).map(|hint| clip(hint, chars).into()).collect(),
            hints.len(),
        ),
        tool: short(request.summary.or(case.facts.tool.description())),
        risk: risk(case),
        findings: marked(
            findings
                .iter()
                .take(entries.max(4))
                .map(|finding| clip(finding, chars.max(200)).into())
                .collect(),
            findings.len(),
        ),
        evidence: earlier
            .into_iter()
            .chain(results.iter().skip(dropped).map(|result| result_line(result, chars)))
            .collect(),
        notes: &case.notes,
        call: ShownCall { tool: request.tool.id, params: request.params() },
    }
}

fn result_line(result: &ToolResult<'_>, chars: usize) -> String {
    let failed = if result.success == Some(false) { " failed" } else { "" };
    format!(
        "{}{failed}: {}",
        clip(result.tool_id.unwrap_or("tool"), 60),
        clip(result.summary.unwrap_or_default(), chars)
    )
}

fn risk(case: &Case<'_>) -> String {
    let rating = case.rating;
    let words = [
        rating.risk.as_str(),
        if rating.mutating { "writes" } else { "only reads" },
        if rating.irreversible { "irreversible" } else { "reversible" },
        if rating.remote { "remote" } else { "local" },
    ];
    words.join(", ")
}

/// What the gate saw, and what it could not check.
fn findings(case: &Case<'_>) -> Vec<String> {
    let mut findings: Vec<_> = case.doubts().iter().map(ToString::to_string).collect();
    if case.facts.bases.is_root_from_call {
        findings.push("the root folder is the call's own claim and was not checked".into());
    }
    for (part, rated) in
        case.parts().filter(|(part, _)| part.command.is_some() && part.is_understood)
    {
        let kinds: Vec<_> = part.kinds.names().filter(|kind| *kind != "shell").collect();
        if rated.rating.mutating && !kinds.is_empty() {
            findings.push(format!("{}: {}", clip(&part.label(), 80), kinds.join(", ")));
        }
    }
    let caller = &case.request.caller;
    findings.extend(
        non_blank(caller.current_branch).map(|branch| format!("the current branch is {branch}")),
    );
    findings.extend((caller.dry_run == Some(true)).then(|| "this is a dry run".into()));
    findings.extend(
        case.request.confirm_field.map(|field| format!("the tool's confirm field is {field}")),
    );
    findings
}
