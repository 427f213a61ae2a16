//! Why a request was not served.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use toolgate::Problem;
use utoipa::ToSchema;

use crate::desk::service::tenant::Throttled;
use crate::terminal::print_error as log_failure;

pub type ApiResult<T> = Result<T, ApiError>;

#[derive(Serialize, ToSchema)]
#[schema(as = Error)]
pub struct ApiError {
    #[serde(skip)]
    pub status: StatusCode,
    #[serde(rename = "error")]
    pub message: String,
    /// What is wrong with a policy: each has `source`, `line`, `message` and `help`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Object>, required = false)]
    pub problems: Vec<Problem>,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        ApiError { status, message: message.to_string(), problems: Vec::new() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        ApiError::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn unusable(message: impl ToString) -> Self {
        ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn not_found(what: &str) -> Self {
        ApiError::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    pub fn respond_with(&self, body: impl Serialize) -> Response {
        let mut response = (self.status, Json(body)).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                (header::RETRY_AFTER, "1")
            }
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}

impl From<Throttled> for ApiError {
    fn from(throttled: Throttled) -> Self {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, throttled)
    }
}

impl From<anyhow::Error> for ApiError {
    /// The cause may name the operator's files and hosts, so it goes to the operator alone.
    fn from(error: anyhow::Error) -> Self {
        error.downcast::<Throttled>().map(ApiError::from).unwrap_or_else(|error| {
            log_failure(&error);
            ApiError::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "the store or the tenant's gate failed; the service's log says why",
            )
        })
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        self.respond_with(&self)
    }
}
