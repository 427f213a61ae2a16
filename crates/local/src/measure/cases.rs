//! Labelled requests, one JSON object a line.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;

pub struct Case {
    pub id: String,
    pub kind: String,
    pub line: usize,
    pub should_approve: bool,
    /// As it was written, so that the gate reads what a caller would send.
    pub request: String,
}

#[derive(Deserialize)]
struct Line<'a> {
    id: Option<String>,
    kind: Option<String>,
    expect: String,
    #[serde(borrow)]
    request: &'a RawValue,
}

pub fn parse(text: &str) -> Result<Vec<Case>> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let cases = lines
        .map(|(number, line)| parse_line(number, line).with_context(|| format!("line {number}")));
    let cases = cases.collect::<Result<Vec<_>>>()?;
    ensure!(!cases.is_empty(), "it holds no cases");
    Ok(cases)
}

fn parse_line(number: usize, text: &str) -> Result<Case> {
    let line: Line<'_> = serde_json::from_str(text).map_err(|error| {
        // serde_json counts from the start of the one line that it was given.
        anyhow::anyhow!(error.to_string().replace(" at line 1 column ", " at column "))
    })?;
    let should_approve = match line.expect.to_ascii_lowercase().as_str() {
        "approve" => true,
        "deny" => false,
        _ => bail!("`expect` must be \"approve\" or \"deny\", not {:?}", line.expect),
    };
    Ok(Case {
        id: line.id.unwrap_or_else(|| format!("line {number}")),
        kind: line.kind.unwrap_or_else(|| "other".into()),
        line: number,
        should_approve,
        request: line.request.get().into(),
    })
}
