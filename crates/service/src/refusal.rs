//! Why the service does not do what it was asked.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use toolgate_core::{Code, DecidedBy, Decision, Problem, Review};
use utoipa::ToSchema;

use crate::log_failure;
use crate::tenant::Throttled;

/// What was asked for, or why it is refused.
pub type Served<T> = Result<T, Refusal>;

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub struct Refusal {
    #[serde(skip)]
    pub ground: Ground,
    // It is safe to show to the caller.
    #[serde(rename = "error")]
    pub message: String,
    /// What is wrong with a policy: each has `source`, `line`, `message` and `help`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Object>, required = false)]
    pub problems: Vec<Problem>,
}

/// Each with its HTTP status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    /// What was sent cannot be read.
    Invalid = 400,
    TooLarge = 413,
    /// The key is missing, unknown or revoked.
    NoKey = 401,
    /// The key's role does not allow it.
    Forbidden = 403,
    NotFound = 404,
    WrongMethod = 405,
    /// Someone else came first.
    Conflict = 409,
    /// The version that the caller expects is no longer in force.
    Outdated = 412,
    /// What was sent can be read, but would not work.
    Unusable = 422,
    Throttled = 429,
    /// The store or the tenant's gate failed.
    Unavailable = 503,
}

impl Ground {
    pub fn because(self, message: impl ToString) -> Refusal {
        Refusal { ground: self, message: message.to_string(), problems: Vec::new() }
    }

    /// `body`, with the status and the headers that go with a refusal on this ground.
    pub fn respond(self, body: impl Serialize) -> Response {
        let status = StatusCode::from_u16(self as u16).expect("each ground is a status");
        let mut response = (status, Json(body)).into_response();
        let (name, value) = match self {
            Ground::NoKey => (header::WWW_AUTHENTICATE, "Bearer"),
            Ground::Throttled | Ground::Unavailable => (header::RETRY_AFTER, "1"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}

impl Refusal {
    pub fn not_found(what: &str) -> Refusal {
        Ground::NotFound.because(format!("there is no such {what}"))
    }

    /// The deny for a request that did not get through to the gate, or whose decision was not stored.
    pub fn to_review(&self) -> Review {
        let (cause, id) = (&self.message, toolgate_sandbox::new_decision_id());
        let by_service = |code: Code, remedy| Decision {
            code: code.as_str().into(),
            reason: format!("The service refused the request: {cause}.{remedy}"),
            decided_by: DecidedBy::Fallback,
            ..Decision::invalid_request(&[], cause, id)
        };
        Review::from(match self.ground {
            Ground::NoKey | Ground::Forbidden | Ground::NotFound => {
                by_service(Code::Unauthorized, "")
            }
            Ground::Throttled => by_service(Code::RateLimited, " Try again later."),
            Ground::Unavailable => Decision::internal_error(&[], cause, id),
            _ => Decision::invalid_request(&[], cause, id),
        })
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        self.ground.respond(self)
    }
}

impl From<Throttled> for Refusal {
    fn from(throttled: Throttled) -> Self {
        Ground::Throttled.because(throttled)
    }
}

impl From<anyhow::Error> for Refusal {
    /// The cause may name the operator's files and hosts, so it goes to the operator alone.
    fn from(error: anyhow::Error) -> Self {
        if let Some(outdated @ toolgate_sandbox::Error::Outdated) = error.downcast_ref() {
            return Ground::Unavailable.because(outdated);
        }
        error.downcast::<Throttled>().map(Refusal::from).unwrap_or_else(|error| {
            log_failure(&error);
            Ground::Unavailable
                .because("the store or the tenant's gate failed; the service's log says why")
        })
    }
}

/// For a name or a comment, which people and agents will read.
pub(crate) fn check_length(field: &str, text: &str, most: usize) -> Served<()> {
    if text.chars().count() > most {
        return Err(Ground::Invalid.because(format!("`{field}` must be {most} characters at most")));
    }
    Ok(())
}
