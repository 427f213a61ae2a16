//! `toolgate admin approval`.

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use toolgate_core::{without_bom, without_lone_surrogates};

use super::{Session, text, time};
use crate::terminal::{Consent, ask};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the questions that wait, the most urgent first
    List,
    /// Show a question's whole call and every objection
    Show { id: String },
    /// Let the call run, once. On a terminal, it is shown and you are asked first
    Approve(AnswerArgs),
    /// Refuse the call
    Deny(AnswerArgs),
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    id: String,
    /// Goes to the agent
    #[arg(long, value_name = "TEXT")]
    comment: Option<String>,
}

pub(super) fn run(command: Command, session: &Session) -> Result<()> {
    let find = |id: &str| session.get(&["approvals", id], &[]);
    let (AnswerArgs { id, comment }, decision, done) = match command {
        Command::List => {
            let header = ["id", "expires", "key", "project", "tool", "call"];
            let pending = session.get(&["approvals"], &[("limit", "1000".into())])?;
            return session.list(&pending, "approvals", header, |one| {
                let [id, key, project, tool, call] =
                    ["id", "key_name", "project", "tool", "summary"].map(|field| text(&one[field]));
                [id, time(&one["approval"]["expires_at"]), key, project, tool, call]
            });
        }
        Command::Show { id } => {
            let question = find(&id)?;
            return session.tell(&question, &in_words(&question, &session.tenant));
        }
        Command::Approve(answer) => {
            if !session.wants_json {
                let question = find(&answer.id)?;
                session.tell(&question, &in_words(&question, &session.tenant))?;
                ensure!(ask("Approve this call?")? != Consent::Refused, "the question still waits");
            }
            (answer, "approve", "Approved")
        }
        Command::Deny(answer) => (answer, "deny", "Denied"),
    };
    let body = json!({"decision": decision, "comment": comment});
    let record = session.send(Method::POST, &["approvals", &id, "answer"], &body)?;
    session.tell(
        &record,
        &format!(
            "{done}{}: {} {}",
            session.place(),
            text(&record["tool"]),
            text(&record["summary"])
        ),
    )
}

fn in_words(question: &Value, tenant: &str) -> String {
    // Numbers stay as they were written.
    #[derive(serde::Deserialize)]
    struct Request {
        tool_call: Box<serde_json::value::RawValue>,
    }
    let whole = without_bom(question["request"].as_str().unwrap_or_default());
    let call = serde_json::from_str(whole)
        .map_or(whole.into(), |Request { tool_call }| tool_call.to_string());
    let request: Value = serde_json::from_str(&without_lone_surrogates(whole)).unwrap_or_default();
    let (caller, task) = (&request["caller"], &request["task_context"]);
    let prompts = task["earlier_goals"].as_array().into_iter().flatten().chain([&task["goal"]]);
    let (approval, decision) = (&question["approval"], &question["decision"]);
    let mut lines = vec![
        ("call", text(&call.into())),
        ("masked", if question["masked"] == true { "secrets are hidden in it" } else { "" }.into()),
        ("key", text(&question["key_name"])),
        ("tenant", tenant.into()),
        ("project", text(&question["project"])),
        ("folder", text(&caller["cwd"])),
        ("branch", text(caller.get("current_branch").unwrap_or(&caller["currentBranch"]))),
    ];
    lines.extend(prompts.map(|prompt| ("task", text(prompt))));
    lines.extend([
        ("status", text(&approval["status"])),
        ("answer by", text(&approval["answered_by"])),
        ("reason", text(&decision["reason"])),
    ]);
    let objections = decision["objections"].as_array().into_iter().flatten();
    let unsaid = objections
        .map(|one| text(&one["message"]))
        .filter(|one| !text(&decision["reason"]).contains(one));
    lines.extend(unsaid.map(|message| ("also", message)));
    lines.retain(|(_, value)| !value.is_empty());
    lines.iter().map(|(label, value)| format!("{label:<10}{value}\n")).collect()
}
