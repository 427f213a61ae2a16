//! Makes a tenant's sandbox, policy and judge from its settings and the service's flags.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::sync::OnceCell;
use toolgate::{Gate, ModelClient, ModelOptions, Sandbox, SandboxOptions, Source};

use super::settings::{ModelApi, ModelSettings};
use super::{Config, Settings, lock};
use crate::models::AnyModel;
use crate::options::{Shared, new_sandbox};
use crate::store::entry::policy_digest;
use crate::store::tenants::{PolicyVersion, component_digest};
use crate::store::{DEFAULT_TENANT, Store};

/// Past these a cache starts afresh. Loaded gates keep what they use.
const MOST_SANDBOXES: usize = 64;
const MOST_MODELS: usize = 4096;

/// A component's digest, and the limits on memory and time.
type SandboxKey = (Option<String>, usize, Duration);

/// Tenants with like settings share compiled code and connections, but never an instance.
pub struct Factory {
    store: Store,
    flags: Shared,
    flag_files: Vec<Source>,
    flag_model: Option<ModelClient>,
    sandbox_options: SandboxOptions,
    sandboxes: Mutex<HashMap<SandboxKey, Arc<OnceCell<Sandbox>>>>,
    models: Mutex<HashMap<ModelSettings, ModelClient>>,
}

impl Factory {
    pub fn new(store: Store, flags: &Shared) -> Result<Self> {
        Ok(Factory {
            store,
            flags: flags.clone(),
            flag_files: flags
                .sources()?
                .into_iter()
                .filter(|source| source.kind != "limits")
                .collect(),
            flag_model: match flags.model()? {
                None => None,
                Some(AnyModel::Server(client)) => Some(client),
                Some(AnyModel::Agent(_)) => {
                    bail!(
                        "--judge starts a program on your login for each question, so a service needs --model-url"
                    )
                }
            },
            sandbox_options: flags.sandbox_options()?,
            sandboxes: Mutex::default(),
            models: Mutex::default(),
        })
    }

    /// So that a mistake in them stops the start, rather than refusing every call.
    pub async fn check_flags(&self) -> Result<()> {
        let settings = Settings::default();
        let sandbox = self.cached_sandbox(None, async { Ok(None) }, &settings).await?;
        Ok(Gate::load(&sandbox, self.with_limits(self.flag_files.clone(), &settings)).map(drop)?)
    }

    pub fn request_bytes(&self, settings: &Settings) -> usize {
        settings.limits.request_bytes.map_or(self.flags.max_request_bytes, NonZeroUsize::get)
    }

    pub fn guest_time(&self, settings: &Settings) -> Duration {
        let own =
            settings.limits.guest_time_ms.map(|time| Duration::from_millis(time.get().into()));
        own.unwrap_or(self.sandbox_options.time)
    }

    /// Version 0.
    pub fn first_policy(&self, tenant: &str) -> PolicyVersion {
        let files = if tenant == DEFAULT_TENANT { self.flag_files.as_slice() } else { &[] };
        let sources = files.iter().cloned().map(Into::into).collect();
        PolicyVersion {
            version: 0,
            created_at: None,
            author: None,
            flags_digest: policy_digest(files),
            sources,
        }
    }

    /// The latest version, unless the operator has since started the service with other files.
    pub async fn policy_in_force(&self, tenant: &str) -> Result<PolicyVersion> {
        let first = self.first_policy(tenant);
        let replaces_first = |put: &PolicyVersion| {
            first.sources.is_empty() || put.flags_digest == first.flags_digest
        };
        Ok(self.store.policy(tenant, None).await?.filter(replaces_first).unwrap_or(first))
    }

    pub fn with_limits(&self, mut sources: Vec<Source>, settings: &Settings) -> Vec<Source> {
        sources.push(
            Shared { max_request_bytes: self.request_bytes(settings), ..self.flags.clone() }
                .limits(),
        );
        sources
    }

    pub async fn sandbox(&self, tenant: &str, config: &Config) -> Result<Sandbox> {
        let read = async {
            let Some(digest) = &config.component else { return Ok(None) };
            self.store
                .component(tenant, digest)
                .await?
                .context("the component has just been replaced")
                .map(Some)
        };
        self.cached_sandbox(config.component.clone(), read, &config.settings).await
    }

    pub async fn compile(&self, component: Vec<u8>, settings: &Settings) -> Result<Sandbox> {
        self.cached_sandbox(
            Some(component_digest(&component)),
            async { Ok(Some(component)) },
            settings,
        )
        .await
    }

    async fn cached_sandbox(
        &self,
        digest: Option<String>,
        component: impl Future<Output = Result<Option<Vec<u8>>>>,
        settings: &Settings,
    ) -> Result<Sandbox> {
        let memory = settings
            .limits
            .guest_memory_bytes
            .map_or(self.sandbox_options.memory_bytes, NonZeroUsize::get);
        let time = self.guest_time(settings);
        let cell = {
            let mut sandboxes = lock(&self.sandboxes);
            if sandboxes.len() > MOST_SANDBOXES {
                sandboxes.clear();
            }
            sandboxes.entry((digest, memory, time)).or_default().clone()
        };
        let compile = async || {
            let mut options = self.sandbox_options.clone();
            (options.memory_bytes, options.time) = (memory, time);
            if let Some(own) = component.await? {
                options.component = Some(own);
            }
            tokio::task::spawn_blocking(|| new_sandbox(options)).await?
        };
        cell.get_or_try_init(compile).await.cloned()
    }

    pub fn model(&self, tenant: &str, settings: &Settings) -> Result<Option<ModelClient>> {
        let Some(model) = &settings.model else {
            return Ok(self.flag_model.clone().filter(|_| tenant == DEFAULT_TENANT));
        };
        let mut models = lock(&self.models);
        if models.len() > MOST_MODELS {
            models.clear();
        }
        if !models.contains_key(model) {
            models.insert(model.clone(), ModelClient::new(self.model_options(model)?)?);
        }
        Ok(models.get(model).cloned())
    }

    fn model_options(&self, model: &ModelSettings) -> Result<ModelOptions> {
        let read_key = |name: &String| {
            std::env::var(name)
                .ok()
                .context("`api_key_variable` names no variable in the service's environment")
        };
        let mut options = ModelOptions::new(&model.url);
        options.model = model.name.clone();
        options.api = match model.api {
            None | Some(ModelApi::Chat) => toolgate::ModelApi::Chat,
            Some(ModelApi::Completion) => toolgate::ModelApi::Completion,
            Some(ModelApi::Anthropic) => toolgate::ModelApi::Anthropic,
        };
        options.api_key = model.api_key_variable.as_ref().map(read_key).transpose()?;
        let timeout =
            model.timeout_seconds.map(|seconds| Duration::from_secs(seconds.get().into()));
        options.timeout = timeout.unwrap_or(self.flags.model_timeout);
        options.reply_bytes = self.flags.max_reply_bytes;
        Ok(options)
    }
}
