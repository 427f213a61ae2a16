//! The warm instances of one loaded policy.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::json;
use wasmtime::Store;
use wasmtime::component::ResourceAny;

use crate::bindings::{GuestPolicy, each, wit};
use crate::instance::{Instance, State};
use crate::{Error, Sandbox};

const MOST_IDLE_INSTANCES: usize = 32;

pub struct Pool {
    pub sandbox: Sandbox,
    pub sources: Vec<wit::Source>,
    pub switched_off: Vec<String>,
    idle: Mutex<Vec<Instance>>,
}

impl Pool {
    /// Starts the first instance, so that a policy's errors show at once.
    pub fn load(
        sandbox: &Sandbox,
        sources: Vec<wit::Source>,
        switched_off: Vec<String>,
    ) -> Result<Self, Error> {
        let pool = Pool { sandbox: sandbox.clone(), sources, switched_off, idle: Mutex::default() };
        let first = pool.start_instance()?;
        pool.idle().push(first);
        Ok(pool)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Instance>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_instance(&self) -> Result<Instance, Error> {
        let mut sources = Cow::Borrowed(&self.sources);
        if !self.switched_off.is_empty() {
            // JSON is YAML too.
            let text = json!({"mnote": {"tools": {"disabled": self.switched_off}}}).to_string();
            let (kind, name) = ("profile".into(), "the switches".into());
            sources.to_mut().push(wit::Source { kind, name, text });
        }
        let loaded = Instance::load(&self.sandbox.0, &sources).map_err(Error::sandbox)?;
        loaded.map_err(|problems| Error::Policy(each(problems)))
    }

    /// An instance on which `work` fails is dropped.
    pub fn with_instance<T>(
        &self,
        work: impl FnOnce(&mut Instance) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let warm = self.idle().pop();
        let mut instance = warm.map_or_else(|| self.start_instance(), Ok)?;
        let result = work(&mut instance).map_err(Error::sandbox)?;
        let mut idle = self.idle();
        if idle.len() < MOST_IDLE_INSTANCES && instance.is_worth_keeping() {
            idle.push(instance);
        }
        Ok(result)
    }

    pub fn call<T>(
        &self,
        call: impl FnOnce(GuestPolicy<'_>, &mut Store<State>, ResourceAny) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        self.with_instance(|instance| instance.call(call))
    }
}
