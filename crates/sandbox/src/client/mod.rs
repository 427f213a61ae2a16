//! A client for model servers: llama.cpp, Ollama, vLLM, and the APIs of OpenAI's and Anthropic's kind.

pub(crate) mod connection;
mod form;
mod request;
pub(crate) mod response;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Response, Url};
use tokio::time::{Instant, sleep, timeout_at};
use toolgate_core::{ModelError, Prompt};

use self::connection::{cause_of, http_client};
use self::form::LastForm;
use self::response::{Failure, invalid};
use crate::{AsyncModel, Error, Model};

/// One for each retry, unless the server asks for another.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// The form in which a prompt is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelApi {
    /// `/chat/completions`, with the messages.
    #[default]
    Chat,
    /// `/completions`, with raw ChatML. Not for Ollama, which wraps it in its template again.
    Completion,
    /// `/messages`, which is Anthropic's Messages API.
    Anthropic,
}

/// Where a model server is, and how to speak to it.
#[derive(Clone)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The API's base, ending in `/v1`.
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
    /// A folder in which to note the form of request that the server takes, so that the next process
    /// need not find it again. The default is none.
    pub cache_dir: Option<PathBuf>,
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
            cache_dir: None,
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
    headers: HeaderMap,
    /// Made on first use: loading the system's certificates takes longer than most decisions.
    http: OnceLock<Result<reqwest::Client, String>>,
    last_form: LastForm,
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
        let route = request::route(options.api);
        endpoint.set_path(&format!("{}/{route}", endpoint.path().trim_end_matches('/')));
        Ok(ModelClient(Arc::new(Shared {
            endpoint,
            headers: request::headers(&options)?,
            http: OnceLock::new(),
            last_form: LastForm::of(&options),
            options,
        })))
    }

    /// Needs a tokio runtime.
    pub async fn ask(&self, prompt: &Prompt) -> Result<Completion, ModelError> {
        let timeout = self.0.options.timeout;
        let deadline = Instant::now() + timeout.min(Duration::from_secs(86_400));
        let late = |_| Err(ModelError::Unavailable(format!("no reply within {timeout:?}")));
        let asking = timeout_at(deadline, self.ask_with_retries(prompt, deadline));
        match asking.await.unwrap_or_else(late) {
            Ok(reply) => Ok(Completion { text: self.without_key(reply.text), ..reply }),
            Err(ModelError::Invalid(cause)) => Err(ModelError::Invalid(self.without_key(cause))),
            Err(ModelError::Unavailable(cause)) => {
                Err(ModelError::Unavailable(self.without_key(cause)))
            }
        }
    }

    async fn ask_with_retries(
        &self,
        prompt: &Prompt,
        deadline: Instant,
    ) -> Result<Completion, ModelError> {
        let Shared { options, last_form, .. } = &*self.0;
        let mut form = last_form.get();
        let mut dialects = form.dialect.others(options.api);
        let mut pauses = PAUSES.into_iter();
        loop {
            match self.attempt(request::body(options, prompt, form)).await {
                Ok(completion) => {
                    last_form.set(form);
                    return Ok(completion);
                }
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::OutOfTokens) if form.has_room_to_think(options.api) => {
                    return Err(ModelError::Invalid("it is cut off at the token limit".into()));
                }
                Err(Failure::OutOfTokens) => form.is_for_thinker = true,
                Err(Failure::Rejected(cause)) => {
                    form.dialect = dialects.next().ok_or(ModelError::Unavailable(cause))?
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
        let Shared { endpoint, headers, http, .. } = &*self.0;
        let http = http.get_or_init(|| http_client(endpoint).build().map_err(cause_of)).clone();
        let http = http.map_err(|cause| Failure::Final(ModelError::Unavailable(cause)))?;
        let request = http.post(endpoint.clone()).headers(headers.clone()).body(body);
        let response = request.send().await.map_err(|error| {
            Failure::Passing(format!("cannot reach the server: {}", cause_of(error)), None)
        })?;
        let (status, asked_pause) = (response.status(), response::asked_pause(response.headers()));
        let body = self.read_body(response).await;
        if status.is_success() {
            return response::completion(&body?, self.0.options.api);
        }
        let body = body.ok().and_then(|body| response::parse(&body));
        Err(response::failure(status, body.as_ref(), asked_pause))
    }

    async fn read_body(&self, mut response: Response) -> Result<Vec<u8>, Failure> {
        let limit = self.0.options.reply_bytes;
        let mut body = Vec::new();
        let cut_off = |error| invalid(format!("it is cut off: {}", cause_of(error)));
        while let Some(chunk) = response.chunk().await.map_err(cut_off)? {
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
