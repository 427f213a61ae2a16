//! What the judge is shown of a request. A small model heeds what comes last, so that is the
//! evidence, the notes and the call.

use std::borrow::Cow;

use serde::Serialize;
use toolgate_shell::Effect;

use super::escape::to_inert_json;
use super::{budget, findings};
use crate::assess::Case;
use crate::facts::Part;
use crate::json::Json;
use crate::policy::Rater;
use crate::rating::{Claims, Rating};
use crate::request::ToolResult;
use crate::text::{clip, non_blank};

const MOST_SCRIPTS: usize = 4;

/// How much is kept of each text, each list and each script.
#[derive(Clone, Copy)]
struct Allowance {
    chars: usize,
    entries: usize,
    script_chars: usize,
}

/// From the most generous to nothing but marks.
const ALLOWANCES: [Allowance; 7] = [
    Allowance { chars: 2000, entries: 12, script_chars: 16_000 },
    Allowance { chars: 600, entries: 12, script_chars: 16_000 },
    Allowance { chars: 600, entries: 12, script_chars: 2000 },
    Allowance { chars: 300, entries: 8, script_chars: 1000 },
    Allowance { chars: 150, entries: 5, script_chars: 400 },
    Allowance { chars: 60, entries: 2, script_chars: 100 },
    Allowance { chars: 0, entries: 0, script_chars: 0 },
];

#[derive(Serialize)]
struct Question<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    earlier_tasks: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_plan: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<Cow<'a, str>>,
    /// Only where it is not the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<Cow<'a, str>>,
    tool: String,
    risk: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: Vec<&'a str>,
    call: ShownCall<'a>,
}

/// The scripts stand here, where the judge is told that strangers can write.
#[derive(Serialize)]
struct ShownCall<'a> {
    tool: &'a str,
    params: &'a Json<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scripts: Vec<String>,
}

/// What is worked out once, however often the question must be made shorter.
struct Material {
    findings: Vec<String>,
    /// One more than is shown, if there are more.
    scripts: Vec<(String, String)>,
}

/// The question in at most `tokens`. The notes and the call are never cut: without room for them there is none.
pub fn within(case: &Case<'_>, tokens: usize) -> Option<String> {
    let scripts = case.script_texts().take(MOST_SCRIPTS + 1).collect();
    let material = Material { findings: findings::all(case), scripts };
    for allowance in ALLOWANCES {
        let text = to_inert_json(&question(case, &material, allowance))?;
        if budget::fits(&text, tokens) {
            return Some(text);
        }
        // All that can be cut is shorter than this, and no byte costs less than half a token.
        if text.len() > 2 * tokens + (512 << 10) {
            break;
        }
    }
    None
}

fn question<'a>(case: &'a Case<'a>, material: &Material, allowance: Allowance) -> Question<'a> {
    let Allowance { chars, entries, script_chars } = allowance;
    let (request, task) = (case.request, &case.request.task);
    let short = |text: Option<&'a str>| non_blank(text).map(|text| clip(text, chars));
    let root = case.facts.bases.stated_root.as_deref();
    let hints: Vec<_> = case.hints().collect();
    let results = request.evidence.recent_tool_results.as_deref().unwrap_or_default();
    let scripts = material.scripts.iter().enumerate().map(|(index, (command, text))| {
        let kept = if index < MOST_SCRIPTS { script_chars } else { 0 };
        format!("{}:\n{}", clip(command, 80), clip(text, kept))
    });
    Question {
        earlier_tasks: last(task.earlier_goals.as_deref().unwrap_or_default(), entries, |goal| {
            clip(goal, chars).into()
        }),
        task: short(task.goal),
        agent_plan: short(task.agent_plan),
        root: short(root),
        cwd: short(request.caller.cwd.filter(|cwd| Some(*cwd) != root)),
        step: short(task.current_task_node),
        progress: short(task.progress_summary),
        hints: first(&hints, entries, |hint| clip(hint, chars).into()),
        tool: tool(case, chars),
        risk: risk(case),
        findings: first(&material.findings, entries.max(4), |finding| {
            clip(finding, chars.max(200)).into()
        }),
        evidence: last(results, entries, |result| result_line(result, chars)),
        notes: case.notes(),
        call: ShownCall {
            tool: request.tool.id,
            params: request.params(),
            scripts: scripts.collect(),
        },
    }
}

fn first<T>(all: &[T], most: usize, line: impl Fn(&T) -> String) -> Vec<String> {
    let mark = (all.len() > most).then(|| format!("…[cut: {} more]", all.len() - most));
    all.iter().take(most).map(line).chain(mark).collect()
}

fn last<T>(all: &[T], most: usize, line: impl Fn(&T) -> String) -> Vec<String> {
    let dropped = all.len().saturating_sub(most);
    let mark = (dropped > 0).then(|| format!("…[cut: {dropped} earlier]"));
    mark.into_iter().chain(all.iter().skip(dropped).map(line)).collect()
}

/// The tool's description, what the call's parameters mean, and how the call is undone.
fn tool(case: &Case<'_>, chars: usize) -> String {
    let request = case.request;
    let stated = |block, key| request.tree?.get(block)?.get(key);
    let meanings: Vec<_> = stated("tool_spec", "params_summary")
        .map(Json::members)
        .unwrap_or_default()
        .iter()
        .filter(|(name, _)| request.params().get(name).is_some())
        .filter_map(|(name, meaning)| Some(format!("{name}: {}", meaning.as_str()?)))
        .collect();
    let meanings = meanings.join("; ");
    let runs_commands = case.facts.parts.iter().any(|part| part.command.is_some());
    let usual = if runs_commands { "Runs a command." } else { "Its description is not known." };
    let texts = [
        ("", request.summary.or(case.facts.tool.description()).or(Some(usual))),
        ("Parameters: ", Some(meanings.as_str())),
        ("To undo: ", stated("risk_profile", "reversibility_note").and_then(Json::as_str)),
    ];
    let lines: Vec<_> = texts
        .into_iter()
        .filter_map(|(lead, text)| Some(format!("{lead}{}", clip(non_blank(text)?, chars))))
        .collect();
    lines.join("\n")
}

fn result_line(result: &ToolResult<'_>, chars: usize) -> String {
    let failed = if result.success == Some(false) { " failed" } else { "" };
    format!(
        "{}{failed}: {}",
        clip(result.tool_id.unwrap_or("tool"), 60),
        clip(result.summary.unwrap_or_default(), chars)
    )
}

/// The rules take the worst for what they do not know. The judge would take that for a finding.
fn risk(case: &Case<'_>) -> String {
    let (unknown, known): (Vec<_>, Vec<_>) =
        case.parts().partition(|(part, _)| is_unknown(case, part));
    let rest = known.iter().map(|(_, rated)| rated.rating).fold(Rating::READ, Rating::stricter);
    match (unknown.is_empty(), rest.mutating || rest.remote) {
        (true, _) => in_words(rest),
        (false, true) => format!("not known in part; the rest is {}", in_words(rest)),
        (false, false) => "not known".into(),
    }
}

fn is_unknown(case: &Case<'_>, part: &Part<'_>) -> bool {
    if part.command.is_none() {
        return case.policy.tool(part.tool).rater() == Rater::Nobody
            && case.request.claims == Claims::default();
    }
    !part.is_passed_over
        && [Effect::Unknown, Effect::Opaque, Effect::RunsCode]
            .iter()
            .any(|one| part.has_effect(*one))
}

fn in_words(rating: Rating) -> String {
    let words = [
        rating.risk.as_str(),
        if rating.mutating { "writes" } else { "only reads" },
        if rating.irreversible { "irreversible" } else { "reversible" },
        if rating.remote { "remote" } else { "local" },
    ];
    words.join(", ")
}
