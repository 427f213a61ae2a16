//! What a webhook is told of a question. It is made of the record, whose secrets are masked.

use serde_json::{Value, json};
use toolgate_core::clip;
use toolgate_sandbox::printable;
use toolgate_store::record::Record;

use super::WebhookFormat;

/// Slack takes 3,000 characters in a section, and an escape makes five of one.
const SLACK_CHARS: usize = 550;
const REASON_CHARS: usize = 2000;

/// `pages` is where people reach the service.
pub fn body(format: WebhookFormat, tenant: &str, question: &Record, pages: &str) -> Value {
    let link = format!("{pages}/#inbox?call={}&tenant={tenant}", question.id);
    match format {
        WebhookFormat::Standard => json!({
            "type": "approval.requested",
            "timestamp": question.at,
            "data": {
                "id": question.id,
                "tenant": tenant,
                "url": link,
                "expires_at": question.approval.as_ref().and_then(|approval| approval.expires_at),
                "key_name": question.key_name,
                "project": question.project,
                "tool": question.tool,
                "summary": question.summary,
                "reason": clip(&question.review.decision.reason, REASON_CHARS),
            },
        }),
        WebhookFormat::Slack => for_slack(tenant, question, &link),
    }
}

/// Slack reads markup in `text` and in `mrkdwn`, so nothing that a caller wrote goes there.
fn for_slack(tenant: &str, question: &Record, link: &str) -> Value {
    let plain = |text: &str| {
        let text = escaped(&clip(&printable(text), SLACK_CHARS));
        json!({"type": "section", "text": {"type": "plain_text", "text": text, "emoji": false}})
    };
    let heading =
        format!("A call waits for approval in `{tenant}`. <{}|Read and answer it>", escaped(link));
    let asker = question.key_name.as_deref().unwrap_or_default();
    json!({
        "text": heading,
        "unfurl_links": false,
        "unfurl_media": false,
        "blocks": [
            {"type": "section", "text": {"type": "mrkdwn", "text": heading, "verbatim": true}},
            plain(&format!("{asker} asks: {} {}", question.tool, question.summary)),
            plain(&format!("Why: {}", question.review.decision.reason)),
        ],
    })
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
