//! A client for OpenAI-compatible model servers: llama.cpp, Ollama, vLLM and hosted APIs.

mod retry;
mod wire;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use reqwest::{Response, StatusCode, Url};
use tokio::time::{Instant, sleep, timeout_at};

use crate::{AsyncModel, Error, Model, ModelError, Prompt};

/// The form in which a prompt is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelApi {
    /// `/chat/completions`, with the messages.
    #[default]
    Chat,
    /// `/completions`, with raw ChatML. Not for Ollama, which wraps it in its template again.
    Completion,
}

/// Where a model server is, and how to speak to it.
#[derive(Clone)]
#[non_exhaustive]
pub struct ModelOptions {
    /// An OpenAI-style base, ending in `/v1`.
    pub url: String,
    /// The model's name. A server with one model may need none.
    pub model: Option<String>,
    /// The default is chat.
    pub api: ModelApi,
    /// Sent as a bearer token, and never shown in an error.
    pub api_key: Option<String>,
    /// For the whole exchange, retries included. The default is 60 s.
    pub timeout: Duration,
    /// For the body of a response. The default is 256 KiB.
    pub reply_bytes: usize,
}

impl ModelOptions {
    /// The defaults, for the server at this base.
    pub fn new(url: impl Into<String>) -> Self {
        ModelOptions {
            url: url.into(),
            model: None,
            api: ModelApi::Chat,
            api_key: None,
            timeout: Duration::from_secs(60),
            reply_bytes: toolgate_core::Limits::default().reply_bytes,
        }
    }
}

/// Leaves out the key, and the URL, which may hold one.
impl fmt::Debug for ModelOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelOptions")
            .field("model", &self.model)
            .field("api", &self.api)
            .finish_non_exhaustive()
    }
}

/// A model's reply, with what it cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// Without any separate reasoning field.
    pub text: String,
    /// As the server counts them, if it does.
    pub prompt_tokens: Option<u64>,
    /// Likewise, for the reply.
    pub completion_tokens: Option<u64>,
}

/// Clones share their connections.
#[derive(Clone)]
pub struct ModelClient(Arc<Shared>);

struct Shared {
    options: ModelOptions,
    endpoint: Url,
    authorization: Option<HeaderValue>,
    /// Made on first use: loading the system's certificates takes longer than most decisions.
    http: OnceLock<Result<reqwest::Client, String>>,
    /// Which of the request's forms the server last took.
    dialect: wire::LearnedDialect,
}

/// Why one attempt failed.
enum Failure {
    Final(ModelError),
    /// The server may do better in a moment, and may have said when.
    Passing(String, Option<Duration>),
    /// The server refuses something in the request's form.
    Rejected(String),
}

impl ModelClient {
    /// Fails on a URL or a key that cannot be used. It does not contact the server.
    pub fn new(options: ModelOptions) -> Result<Self, Error> {
        let bad_url = |cause: &dyn fmt::Display| {
            Error::Input(format!(
                "the model URL is not valid: {cause}; write it like http://127.0.0.1:11434/v1"
            ))
        };
        let mut endpoint = Url::parse(options.url.trim()).map_err(|error| bad_url(&error))?;
        if !matches!(endpoint.scheme(), "http" | "https") {
            return Err(bad_url(&"it must start with http:// or https://"));
        }
        let route = if options.api == ModelApi::Chat { "chat/completions" } else { "completions" };
        endpoint.set_path(&format!("{}/{route}", endpoint.path().trim_end_matches('/')));
        let key = options.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let header = key.map(|key| HeaderValue::from_str(&format!("Bearer {key}"))).transpose();
        let mut authorization = header.map_err(|_| {
            Error::Input("the model's API key holds a character that no header can".into())
        })?;
        authorization.iter_mut().for_each(|value| value.set_sensitive(true));
        Ok(ModelClient(Arc::new(Shared {
            options,
            endpoint,
            authorization,
            http: OnceLock::new(),
            dialect: Default::default(),
        })))
    }

    /// Needs a tokio runtime.
    pub async fn ask(&self, prompt: &Prompt) -> Result<Completion, ModelError> {
        let timeout = self.0.options.timeout;
        let deadline = Instant::now() + timeout.min(Duration::from_secs(86_400));
        let late = |_| Err(ModelError::Unavailable(format!("no reply within {timeout:?}")));
        timeout_at(deadline, self.ask_with_retries(prompt, deadline)).await.unwrap_or_else(late)
    }

    async fn ask_with_retries(
        &self,
        prompt: &Prompt,
        deadline: Instant,
    ) -> Result<Completion, ModelError> {
        let mut dialect = self.0.dialect.get();
        let mut pauses = retry::PAUSES.into_iter();
        loop {
            match self.attempt(wire::body(&self.0.options, prompt, dialect)).await {
                Ok(completion) => {
                    self.0.dialect.set(dialect);
                    return Ok(completion);
                }
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Rejected(cause)) => {
                    dialect = dialect.plainer().ok_or(ModelError::Unavailable(cause))?
                }
                Err(Failure::Passing(cause, asked)) => {
                    let pause = pauses.next().map(|usual| asked.unwrap_or(usual));
                    let in_time = pause.filter(|pause| {
                        *pause < deadline.saturating_duration_since(Instant::now())
                    });
                    sleep(in_time.ok_or(ModelError::Unavailable(cause))?).await;
                }
            }
        }
    }

    async fn attempt(&self, body: String) -> Result<Completion, Failure> {
        let http = self.0.http.get_or_init(|| http_client(&self.0.endpoint));
        let http = http
            .as_ref()
            .map_err(|cause| Failure::Final(ModelError::Unavailable(cause.clone())))?;
        let mut request =
            http.post(self.0.endpoint.clone()).header(CONTENT_TYPE, "application/json").body(body);
        if let Some(authorization) = &self.0.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let response = request.send().await.map_err(|error| {
            Failure::Passing(format!("cannot reach the server: {}", cause_of(error)), None)
        })?;
        let (status, asked_pause) = (response.status(), retry::asked_pause(response.headers()));
        let body = self.read_body(response).await;
        if status.is_success() {
            let completion =
                wire::completion(&body?, self.0.options.api).map_err(Failure::Final)?;
            return Ok(Completion { text: self.without_key(completion.text), ..completion });
        }
        // A refusal of the key often quotes part of it.
        let is_about_key = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
        let detail =
            body.ok().filter(|_| !is_about_key).and_then(|body| wire::error_message(&body));
        let cause = self.without_key(format!(
            "the server answered {status}{}",
            detail.map(|text| format!(": {text}")).unwrap_or_default()
        ));
        Err(match status.as_u16() {
            400 | 422 => Failure::Rejected(cause),
            408 | 429 | 500 | 502..=504 => Failure::Passing(cause, asked_pause),
            _ => Failure::Final(ModelError::Unavailable(cause)),
        })
    }

    async fn read_body(&self, mut response: Response) -> Result<Vec<u8>, Failure> {
        let invalid = |cause| Failure::Final(ModelError::Invalid(cause));
        let limit = self.0.options.reply_bytes;
        let mut body = Vec::new();
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(|error| invalid(format!("it is cut off: {}", cause_of(error))))?
        {
            if body.len() + chunk.len() > limit {
                return Err(invalid(format!("it is longer than the limit of {limit} bytes")));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    /// A local server's key can be a word such as `ollama`, which is no secret and may stand in any reply.
    fn without_key(&self, text: String) -> String {
        let key = self.0.options.api_key.as_deref().map(str::trim).filter(|key| key.len() >= 8);
        key.into_iter().fold(text, |text, key| text.replace(key, "[key]"))
    }
}

/// Follows no redirect and uses no proxy for this machine, so that only the given address is contacted.
fn http_client(endpoint: &Url) -> Result<reqwest::Client, String> {
    // An error means that the program has chosen a provider already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds with no more than a C compiler"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let mut builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if matches!(endpoint.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder = builder.no_proxy();
    }
    if endpoint.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(cause_of)
}

/// The innermost cause. The outer ones quote the URL, which may hold a key.
fn cause_of(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain =
        std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

impl AsyncModel for ModelClient {
    async fn complete_async(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.ask(prompt).await.map(|completion| completion.text)
    }
}

/// Waits on a runtime of its own, so it can be called from any thread.
impl Model for ModelClient {
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        static RUNTIME: OnceLock<std::io::Result<tokio::runtime::Runtime>> = OnceLock::new();
        let runtime = RUNTIME.get_or_init(|| {
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
        });
        let runtime = runtime.as_ref().map_err(|error| {
            ModelError::Unavailable(format!("cannot start the client: {error}"))
        })?;
        let (client, prompt) = (self.clone(), prompt.clone());
        let (sender, receiver) = std::sync::mpsc::channel();
        runtime.spawn(async move { sender.send(client.complete_async(&prompt).await).ok() });
        receiver
            .recv()
            .unwrap_or_else(|_| Err(ModelError::Unavailable("the client stopped".into())))
    }
}

impl AsyncModel for Option<ModelClient> {
    async fn complete_async(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.as_ref().ok_or_else(ModelError::absent)?.complete_async(prompt).await
    }
}

impl Model for Option<ModelClient> {
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.as_ref().ok_or_else(ModelError::absent)?.complete(prompt)
    }
}
