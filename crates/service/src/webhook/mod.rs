//! A tenant's webhook, which hears of each question in its inbox.

mod announcer;
mod message;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use toolgate_store::time::random_bytes;
use utoipa::ToSchema;

pub use self::announcer::Deliveries;

const SECRET_PREFIX: &str = "whsec_";

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub url: String,
    pub format: WebhookFormat,
    /// Signs each delivery, as Standard Webhooks has it.
    pub secret: String,
    /// The receiver has answered 410, so nothing more is sent until the webhook is set again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gone: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WebhookFormat {
    #[default]
    Standard,
    /// A message for one of Slack's incoming webhooks.
    Slack,
}

impl Webhook {
    /// With a new secret, unless one is given.
    pub fn new(url: String, format: WebhookFormat, secret: Option<String>) -> Result<Webhook> {
        let new_secret =
            || anyhow::Ok(SECRET_PREFIX.to_owned() + &BASE64.encode(random_bytes::<32>()?));
        let webhook =
            Webhook { url, format, is_gone: false, secret: secret.map_or_else(new_secret, Ok)? };
        webhook.address()?;
        webhook.key()?;
        Ok(webhook)
    }

    fn address(&self) -> Result<Url> {
        let url = Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.context("`url` must start with https:// or http://")
    }

    fn key(&self) -> Result<Vec<u8>> {
        let key = self.secret.strip_prefix(SECRET_PREFIX).and_then(|text| BASE64.decode(text).ok());
        let key = key.unwrap_or_default();
        ensure!(
            (24..=64).contains(&key.len()),
            "`secret` must be {SECRET_PREFIX} and then 24 to 64 bytes in base64"
        );
        Ok(key)
    }

    /// The `webhook-signature` of a delivery.
    fn sign(&self, id: &str, seconds: i64, body: &str) -> Result<String> {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.key()?)?;
        mac.update(format!("{id}.{seconds}.{body}").as_bytes());
        Ok(format!("v1,{}", BASE64.encode(mac.finalize().into_bytes())))
    }
}
