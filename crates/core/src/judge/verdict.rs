//! Reads the model's reply.

use bumpalo::Bump;
use serde::de::IgnoredAny;

use crate::json::{self, Json};
use crate::text::without_bom;

/// The reason comes first, so that the model has thought before it decides.
pub const SCHEMA: &str = r#"{"type":"object","properties":{"reason":{"type":"string"},"decision":{"type":"string","enum":["approve","deny"]},"uncertain":{"type":"boolean"}},"required":["reason","decision","uncertain"],"additionalProperties":false}"#;

const MOST_NESTING: usize = 16;

pub struct Verdict {
    pub reason: String,
    pub approves: bool,
    pub is_uncertain: bool,
}

pub fn read(reply: &str) -> Result<Verdict, &'static str> {
    let mut rest = after_thinking(without_bom(reply).trim())?;
    let mut verdict: Option<Verdict> = None;
    let mut has_prose = false;
    loop {
        let (between, from_brace) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
        has_prose |= !is_only_fences(between);
        if from_brace.is_empty() {
            break;
        }
        let mut objects = serde_json::Deserializer::from_str(from_brace).into_iter::<IgnoredAny>();
        if !matches!(objects.next(), Some(Ok(_))) {
            return Err("its JSON is cut off or broken");
        }
        let (object, after) = from_brace.split_at(objects.byte_offset());
        let mut next = verdict_in(
            &json::parse(object, MOST_NESTING, &Bump::new())
                .map_err(|_| "it repeats a key or nests too deeply")?,
        )?;
        if let Some(earlier) = verdict {
            if earlier.approves != next.approves {
                return Err("it holds two verdicts that disagree");
            }
            next.is_uncertain |= earlier.is_uncertain;
        }
        (verdict, rest) = (Some(next), after);
    }
    match verdict {
        None => Err("it holds no JSON object"),
        // Words around an approval may quote it, or take it back.
        Some(Verdict { approves: true, .. }) if has_prose => {
            Err("it has other text around its approval")
        }
        Some(verdict) => Ok(verdict),
    }
}

fn after_thinking(reply: &str) -> Result<&str, &'static str> {
    if !reply.starts_with('<') {
        return Ok(reply);
    }
    let lower = reply.to_ascii_lowercase();
    for (opener, closer) in [("<think>", "</think>"), ("<thinking>", "</thinking>")] {
        if lower.starts_with(opener) {
            let end = lower.find(closer).ok_or("it is cut off while thinking")?;
            return Ok(reply.get(end + closer.len()..).unwrap_or_default());
        }
    }
    Ok(reply)
}

fn is_only_fences(text: &str) -> bool {
    let mut words = text.split_whitespace().map(|word| word.trim_matches(['`', '~']));
    words.all(|word| word.is_empty() || word.eq_ignore_ascii_case("json") || word == "<|im_end|>")
}

fn verdict_in(object: &Json<'_>) -> Result<Verdict, &'static str> {
    let member = |key: &str| {
        let mut found = object.members().iter().filter(|(name, _)| name.eq_ignore_ascii_case(key));
        let first = found.next().map(|(_, value)| value);
        if found.next().is_some() { Err("it repeats a key") } else { Ok(first) }
    };
    let approves = match member("decision")?.and_then(Json::as_str).map(str::trim) {
        Some(word) if word.eq_ignore_ascii_case("approve") => true,
        Some(word) if word.eq_ignore_ascii_case("deny") => false,
        _ => return Err("its `decision` is neither approve nor deny"),
    };
    let is_uncertain = match member("uncertain")? {
        None | Some(Json::Null) => false,
        Some(Json::Bool(value)) => *value,
        Some(_) => return Err("its `uncertain` is not a boolean"),
    };
    let reason = member("reason")?.and_then(Json::as_str).ok_or("it gives no `reason`")?;
    Ok(Verdict { reason: reason.into(), approves, is_uncertain })
}
