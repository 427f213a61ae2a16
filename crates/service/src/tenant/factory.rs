//! Makes a tenant's sandbox, policy and judge from its settings and the service's options.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::sync::OnceCell;
use toolgate_core::{Limits, Source};
use toolgate_sandbox::{Gate, ModelClient, ModelOptions, Sandbox, limits_source};
use toolgate_store::entry::policy_digest;
use toolgate_store::tenants::{PolicyVersion, component_digest};
use toolgate_store::{DEFAULT_TENANT, Store};

use super::settings::{ModelApi, ModelSettings};
use super::{Config, Settings, lock};
use crate::Options;

/// Past these a cache starts afresh. Loaded gates keep what they use.
const MOST_SANDBOXES: usize = 64;
const MOST_MODELS: usize = 4096;

/// A component's digest, and the limits on memory and time.
type SandboxKey = (Option<String>, usize, Duration);

/// Tenants with like settings share compiled code and connections, but never an instance.
pub struct Factory {
    store: Store,
    options: Options,
    sandboxes: Mutex<HashMap<SandboxKey, Arc<OnceCell<Sandbox>>>>,
    models: Mutex<HashMap<ModelSettings, ModelClient>>,
}

impl Factory {
    pub fn new(store: Store, options: Options) -> Self {
        Factory { store, options, sandboxes: Mutex::default(), models: Mutex::default() }
    }

    /// So that a mistake in them stops the start, rather than refusing every call.
    pub async fn check_flags(&self) -> Result<()> {
        let settings = Settings::default();
        let sandbox = self.cached_sandbox(None, async { Ok(None) }, &settings).await?;
        Gate::load(&sandbox, self.with_limits(self.options.files.clone(), &settings))?;
        Ok(())
    }

    pub fn request_bytes(&self, settings: &Settings) -> usize {
        settings.limits.request_bytes.map_or(self.options.limits.request_bytes, NonZeroUsize::get)
    }

    pub fn guest_time(&self, settings: &Settings) -> Duration {
        let own =
            settings.limits.guest_time_ms.map(|time| Duration::from_millis(time.get().into()));
        own.unwrap_or(self.options.sandbox.time)
    }

    /// Version 0.
    pub fn first_policy(&self, tenant: &str) -> PolicyVersion {
        let files = if tenant == DEFAULT_TENANT { self.options.files.as_slice() } else { &[] };
        let (flags_digest, sources) = (policy_digest(files), files.to_vec());
        PolicyVersion { version: 0, created_at: None, author: None, flags_digest, sources }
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
        let request_bytes = self.request_bytes(settings);
        sources.push(limits_source(Limits { request_bytes, ..self.options.limits }));
        sources
    }

    pub async fn sandbox(&self, tenant: &str, config: &Config) -> Result<Sandbox> {
        let read = async {
            let Some(digest) = &config.component else { return Ok(None) };
            let component = self.store.component(tenant, digest).await?;
            component.context("the component has just been replaced").map(Some)
        };
        self.cached_sandbox(config.component.clone(), read, &config.settings).await
    }

    pub async fn compile(&self, component: Vec<u8>, settings: &Settings) -> Result<Sandbox> {
        let digest = component_digest(&component);
        self.cached_sandbox(Some(digest), async { Ok(Some(component)) }, settings).await
    }

    async fn cached_sandbox(
        &self,
        digest: Option<String>,
        component: impl Future<Output = Result<Option<Vec<u8>>>>,
        settings: &Settings,
    ) -> Result<Sandbox> {
        let usual_memory = self.options.sandbox.memory_bytes;
        let memory = settings.limits.guest_memory_bytes.map_or(usual_memory, NonZeroUsize::get);
        let time = self.guest_time(settings);
        let cell = {
            let mut sandboxes = lock(&self.sandboxes);
            if sandboxes.len() > MOST_SANDBOXES {
                sandboxes.clear();
            }
            sandboxes.entry((digest, memory, time)).or_default().clone()
        };
        let compile = async || {
            let mut options = self.options.sandbox.clone();
            (options.memory_bytes, options.time) = (memory, time);
            if let Some(own) = component.await? {
                options.component = Some(own);
            }
            let new_sandbox = self.options.new_sandbox;
            tokio::task::spawn_blocking(move || new_sandbox(options)).await?
        };
        cell.get_or_try_init(compile).await.cloned()
    }

    pub fn model(&self, tenant: &str, settings: &Settings) -> Result<Option<ModelClient>> {
        let Some(model) = &settings.model else {
            return Ok(self.options.model.clone().filter(|_| tenant == DEFAULT_TENANT));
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
            let key = std::env::var(name).ok();
            key.context("`api_key_variable` names no variable in the service's environment")
        };
        let mut options = ModelOptions::new(&model.url);
        options.model = model.name.clone();
        options.api = match model.api {
            None | Some(ModelApi::Chat) => toolgate_sandbox::ModelApi::Chat,
            Some(ModelApi::Completion) => toolgate_sandbox::ModelApi::Completion,
            Some(ModelApi::Anthropic) => toolgate_sandbox::ModelApi::Anthropic,
        };
        options.api_key = model.api_key_variable.as_ref().map(read_key).transpose()?;
        let timeout =
            model.timeout_seconds.map(|seconds| Duration::from_secs(seconds.get().into()));
        options.timeout = timeout.unwrap_or(self.options.model_timeout);
        options.reply_bytes = self.options.limits.reply_bytes;
        Ok(options)
    }
}
