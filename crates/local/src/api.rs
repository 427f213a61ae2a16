//! A client of the service's HTTP API, for laptops and for `toolgate admin`.

use std::env;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::blocking::{Client, ClientBuilder, RequestBuilder};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toolgate_core::Problem;
use toolgate_sandbox::{cause_of, http_client};

use crate::flags::SERVER_KEY_VARIABLE;

#[derive(Clone)]
pub struct Api {
    client: Client,
    base: Url,
    key: String,
    /// The tenant in which an operator's key acts.
    tenant: Option<String>,
}

/// A request that has yet to be sent.
pub struct Errand(RequestBuilder);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// No word of the service's own came.
    #[error("{0}")]
    Away(String),
    /// The same, and all of the time was spent on waiting for one.
    #[error("{0}")]
    Hung(String),
    /// It said to come back later.
    #[error("{0}")]
    Busy(String),
    #[error("the service refused: {message}")]
    Refused { status: StatusCode, message: String, problems: Vec<Problem> },
}

#[derive(Deserialize)]
struct ErrorBody {
    error: String,
    #[serde(default)]
    problems: Vec<Problem>,
}

/// None if the variable is not set, or is blank.
pub fn key_in_environment() -> Option<String> {
    env::var(SERVER_KEY_VARIABLE)
        .ok()
        .map(|key| key.trim().to_owned())
        .filter(|key| !key.is_empty())
}

impl Api {
    pub fn new(address: &str, key: String, tenant: Option<String>) -> Result<Api> {
        anyhow::ensure!(
            key.bytes().all(|byte| byte.is_ascii_graphic()),
            "the service's key must be printable ASCII without spaces"
        );
        let base = Url::parse(address).context("the service's address is not valid")?;
        let client = ClientBuilder::from(http_client(&base)).build()?;
        Ok(Api { client, base, key, tenant })
    }

    /// Each part of `route` is one segment after `/v1`, whatever it holds.
    pub fn errand(
        &self,
        method: Method,
        route: &[&str],
        query: &[(&str, String)],
        time: Duration,
    ) -> Errand {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("v1").extend(route);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let errand = Errand(self.client.request(method, url).bearer_auth(&self.key).timeout(time));
        errand.with_header("toolgate-tenant", self.tenant.as_deref())
    }
}

impl Errand {
    pub fn with_header(self, name: &'static str, value: Option<&str>) -> Errand {
        Errand(value.into_iter().fold(self.0, |request, value| request.header(name, value)))
    }

    pub fn with_json(self, body: &impl Serialize) -> Result<Errand> {
        Ok(Errand(self.0.header(CONTENT_TYPE, "application/json").body(serde_json::to_vec(body)?)))
    }

    /// A reply with no content reads as JSON's null.
    pub fn send<T: DeserializeOwned>(self) -> Result<T, Failure> {
        let away = |error: reqwest::Error| match error.is_timeout() {
            true => Failure::Hung(cause_of(error)),
            false => Failure::Away(cause_of(error)),
        };
        let response = self.0.send().map_err(away)?;
        let (status, body) = (response.status(), response.bytes().map_err(away)?);
        let foreign = |_| {
            let cause = format!("something other than the service answered {status}");
            // A proxy that limits requests has a service behind it.
            if status == StatusCode::TOO_MANY_REQUESTS {
                Failure::Busy(cause)
            } else {
                Failure::Away(cause)
            }
        };
        if status.is_success() {
            let body: &[u8] = if status == StatusCode::NO_CONTENT { b"null" } else { &body };
            return serde_json::from_slice(body).map_err(foreign);
        }
        let ErrorBody { error: message, problems } =
            serde_json::from_slice(&body).map_err(foreign)?;
        Err(if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            Failure::Busy(message)
        } else {
            Failure::Refused { status, message, problems }
        })
    }
}
