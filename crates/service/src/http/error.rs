//! A refusal as a response.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use toolgate_core::Problem;
use utoipa::ToSchema;

use crate::{Ground, Refusal};

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub struct ErrorBody {
    error: String,
    /// What is wrong with a policy: each has `source`, `line`, `message` and `help`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Object>, required = false)]
    problems: Vec<Problem>,
}

fn status_of(ground: Ground) -> StatusCode {
    match ground {
        Ground::Invalid => StatusCode::BAD_REQUEST,
        Ground::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Ground::NoKey => StatusCode::UNAUTHORIZED,
        Ground::Forbidden => StatusCode::FORBIDDEN,
        Ground::NotFound => StatusCode::NOT_FOUND,
        Ground::Conflict => StatusCode::CONFLICT,
        Ground::Outdated => StatusCode::PRECONDITION_FAILED,
        Ground::Unusable => StatusCode::UNPROCESSABLE_ENTITY,
        Ground::Throttled => StatusCode::TOO_MANY_REQUESTS,
        Ground::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// `body`, with the status and the headers that go with a refusal on this ground.
pub fn refuse_with(ground: Ground, body: impl Serialize) -> Response {
    let mut response = (status_of(ground), Json(body)).into_response();
    let (name, value) = match ground {
        Ground::NoKey => (header::WWW_AUTHENTICATE, "Bearer"),
        Ground::Throttled | Ground::Unavailable => (header::RETRY_AFTER, "1"),
        _ => return response,
    };
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}

pub async fn wrong_method() -> impl IntoResponse {
    let body = ErrorBody { error: "this route takes another method".into(), problems: Vec::new() };
    (StatusCode::METHOD_NOT_ALLOWED, Json(body))
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        refuse_with(self.ground, ErrorBody { error: self.message, problems: self.problems })
    }
}
