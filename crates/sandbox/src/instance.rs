//! One running guest with a policy loaded, and the two imports that it may call.

use std::time::{Duration, Instant};

use wasmtime::component::{self, ResourceAny};
use wasmtime::{ResourceLimiter, Store, UpdateDeadline, bail, ensure};

use crate::Model;
use crate::bindings::{Guest, Toolgate, model, random, wit};
use crate::model::complete_unwinding;
use crate::sandbox::Compiled;

const REVIEW_INTERFACE: &str = "toolgate:review/review@0.2.0";
const LOAD_TIME_FACTOR: u32 = 10;
const MOST_RANDOM_BYTES: u64 = 4096;
/// A system call for each decision's id would be a noticeable part of the decision's time.
const RANDOM_BYTES_AT_ONCE: usize = 256;
const MOST_TABLE_ELEMENTS: usize = 100_000;
/// Guest memory never shrinks, so an instance that one large request has swollen is not kept.
const MOST_IDLE_GROWTH: usize = 16 << 20;

pub struct State {
    /// Taken by the first call, so that a guest cannot ask twice.
    pub model: Option<Box<dyn Model>>,
    started: Instant,
    time: Duration,
    memory_used: usize,
    memory_limit: usize,
    unused_random: Vec<u8>,
}

impl wit::Host for State {}

impl model::Host for State {
    fn complete(
        &mut self,
        prompt: wit::Prompt,
    ) -> wasmtime::Result<Result<String, wit::ModelError>> {
        let Some(model) = self.model.take() else {
            bail!("the guest asked the model when it must not")
        };
        let asked = Instant::now();
        let reply = complete_unwinding(&*model, &prompt.into());
        // Waiting is not guest time.
        self.started += asked.elapsed();
        Ok(reply.map_err(Into::into))
    }
}

impl random::Host for State {
    fn get_random_bytes(&mut self, length: u64) -> wasmtime::Result<Vec<u8>> {
        ensure!(length <= MOST_RANDOM_BYTES, "the guest asked for {length} random bytes");
        let length = length as usize;
        if self.unused_random.len() < length {
            let mut drawn = vec![0; length.max(RANDOM_BYTES_AT_ONCE)];
            getrandom::fill(&mut drawn).map_err(wasmtime::Error::msg)?;
            self.unused_random = drawn;
        }
        Ok(self.unused_random.split_off(self.unused_random.len() - length))
    }
}

/// The limit is on the sum of a guest's memories.
impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.memory_used = self.memory_used.saturating_add(desired.saturating_sub(current));
        ensure!(
            self.memory_used <= self.memory_limit,
            "the guest passed its memory limit of {} bytes",
            self.memory_limit
        );
        Ok(true)
    }

    fn table_growing(
        &mut self,
        _current: usize,
        desired: usize,
        _most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= MOST_TABLE_ELEMENTS)
    }

    fn tables(&self) -> usize {
        16
    }

    fn memories(&self) -> usize {
        4
    }
}

pub struct Instance {
    store: Store<State>,
    world: Toolgate,
    /// Absent in a component of 0.1.0.
    advance: Option<component::Func>,
    policy: ResourceAny,
    time: Duration,
    memory_when_loaded: usize,
}

fn start(compiled: &Compiled) -> wasmtime::Result<(Store<State>, Toolgate, component::Instance)> {
    let time = compiled.time.saturating_mul(LOAD_TIME_FACTOR);
    let state = State {
        model: None,
        started: Instant::now(),
        time,
        memory_used: 0,
        memory_limit: compiled.memory_bytes,
        unused_random: Vec::new(),
    };
    let mut store = Store::new(compiled.linked.engine(), state);
    store.limiter(|state| state);
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(|store| {
        let state = store.data();
        ensure!(
            state.started.elapsed() < state.time,
            "the guest passed its time limit of {:?}",
            state.time
        );
        Ok(UpdateDeadline::Continue(1))
    });
    let instance = compiled.linked.instance_pre().instantiate(&mut store)?;
    let world = Toolgate::new(&mut store, &instance)?;
    Ok((store, world, instance))
}

impl Instance {
    pub fn load(
        compiled: &Compiled,
        sources: &[wit::Source],
    ) -> wasmtime::Result<Result<Self, Vec<wit::Problem>>> {
        let (mut store, world, instance) = start(compiled)?;
        let review = instance.get_export_index(&mut store, None, REVIEW_INTERFACE);
        let advance = review
            .and_then(|review| instance.get_export_index(&mut store, Some(&review), "advance"));
        let advance = advance.and_then(|advance| instance.get_func(&mut store, advance));
        let loaded = world.toolgate_gate_gate().policy().call_load(&mut store, sources)?;
        let memory_when_loaded = store.data().memory_used;
        Ok(loaded.map(|policy| Instance {
            store,
            world,
            advance,
            policy,
            time: compiled.time,
            memory_when_loaded,
        }))
    }

    pub fn check(
        compiled: &Compiled,
        sources: &[wit::Source],
    ) -> wasmtime::Result<Vec<wit::Problem>> {
        let (mut store, world, _) = start(compiled)?;
        world.toolgate_gate_gate().call_check(&mut store, sources)
    }

    /// After an error the instance must be dropped.
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(&Guest, &mut Store<State>, ResourceAny) -> wasmtime::Result<T>,
    ) -> wasmtime::Result<T> {
        let state = self.store.data_mut();
        (state.started, state.time) = (Instant::now(), self.time);
        self.store.set_epoch_deadline(1);
        let result = call(self.world.toolgate_gate_gate(), &mut self.store, self.policy);
        self.store.data_mut().model = None;
        result
    }

    /// The `review` interface's `advance`. `None` if the component has no such interface.
    pub fn advance(
        &mut self,
        request: &str,
        trust: wit::Trust,
        known: &str,
    ) -> wasmtime::Result<Option<Result<String, String>>> {
        let Some(advance) = self.advance else { return Ok(None) };
        self.call(|_, store, policy| {
            let (progress,) =
                advance.typed(&*store)?.call(store, (policy, request, trust, known))?;
            Ok(Some(progress))
        })
    }

    pub fn is_worth_keeping(&self) -> bool {
        self.store.data().memory_used <= self.memory_when_loaded + MOST_IDLE_GROWTH
    }
}
