//! Where a remote server is, and the headers that it is sent.

use std::collections::HashMap;
use std::env;

use anyhow::{Context, Result, bail, ensure};
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};

/// The transport sets these itself, as it does those that start with `mcp-`.
const RESERVED: [&str; 5] =
    ["accept", "content-length", "content-type", "last-event-id", "transfer-encoding"];

pub struct Endpoint {
    pub url: Url,
    pub headers: HashMap<HeaderName, HeaderValue>,
}

impl Endpoint {
    /// Each of `headers` is `NAME=VARIABLE`, and `bearer` is a variable. No error quotes the URL or
    /// a variable's name, where a person may have typed the secret itself.
    pub fn new(url: &str, headers: &[String], bearer: Option<&str>) -> Result<Endpoint> {
        let url = Url::parse(url).context("--url is not valid")?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "--url must start with https:// or http://"
        );
        let mut endpoint = Endpoint { url, headers: HashMap::new() };
        for header in headers {
            let (name, variable) = header
                .split_once('=')
                .and_then(|(name, variable)| Some((name.trim().parse().ok()?, variable)))
                .context("--header takes NAME=VARIABLE, such as X-Api-Key=DOCS_KEY")?;
            endpoint.add(name, "", variable)?;
        }
        if let Some(variable) = bearer {
            endpoint.add(AUTHORIZATION, "Bearer ", variable)?;
        }
        Ok(endpoint)
    }

    fn add(&mut self, name: HeaderName, prefix: &str, variable: &str) -> Result<()> {
        if RESERVED.contains(&name.as_str()) || name.as_str().starts_with("mcp-") {
            bail!("the header `{name}` is the gate's to set");
        }
        let text = env::var(variable.trim()).ok().filter(|text| !text.trim().is_empty());
        let text = text.with_context(|| {
            format!(
                "the variable for the header `{name}` is not set: give a variable's name, not its \
                 value, and set it in the client's settings"
            )
        })?;
        let mut value = HeaderValue::try_from(format!("{prefix}{}", text.trim()))
            .with_context(|| format!("the variable for `{name}` holds what no header can"))?;
        value.set_sensitive(true);
        ensure!(!self.headers.contains_key(&name), "the header `{name}` is given twice");
        self.headers.insert(name, value);
        Ok(())
    }
}
