//! One running guest with a policy loaded, and the two imports that it may call.

use std::time::{Duration, Instant};

use toolgate_core::draft::{Draft, Drafting, Wish};
use toolgate_core::{Finding, Known};
use toolgate_session::{Input, Stepped};
use wasmtime::component::ResourceAny;
use wasmtime::{ResourceLimiter, Store, UpdateDeadline, bail, ensure};

use crate::Error;
use crate::bindings::{GuestPolicy, Next, Whole, model, random, wit};
use crate::disk::Disk;
use crate::sandbox::Compiled;

/// One lookup can lead to another, but never this far.
const MOST_ROUNDS: usize = 32;
const LOAD_TIME_FACTOR: u32 = 10;
const MOST_RANDOM_BYTES: u64 = 4096;
/// A system call for each decision's id would be a noticeable part of the decision's time.
const RANDOM_BYTES_AT_ONCE: usize = 256;
const MOST_TABLE_ELEMENTS: usize = 100_000;
/// Guest memory never shrinks, so an instance that one large request has swollen is not kept.
const MOST_IDLE_GROWTH: usize = 16 << 20;

pub struct State {
    started: Instant,
    time: Duration,
    memory_used: usize,
    memory_limit: usize,
    unused_random: Vec<u8>,
}

impl wit::Host for State {}

/// Only the `decide` export calls this, and this host asks the judge itself.
impl model::Host for State {
    fn complete(&mut self, _: wit::Prompt) -> wasmtime::Result<Result<String, wit::ModelError>> {
        bail!("the guest asked the model when it must not")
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
        let limit = self.memory_limit;
        ensure!(self.memory_used <= limit, "the guest passed its memory limit of {limit} bytes");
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
    world: Whole,
    policy: ResourceAny,
    time: Duration,
    memory_when_loaded: usize,
}

fn start(compiled: &Compiled) -> wasmtime::Result<(Store<State>, Whole)> {
    let time = compiled.time.saturating_mul(LOAD_TIME_FACTOR);
    let state = State {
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
        let State { started, time, .. } = store.data();
        ensure!(started.elapsed() < *time, "the guest passed its time limit of {time:?}");
        Ok(UpdateDeadline::Continue(1))
    });
    let world = compiled.linked.instantiate(&mut store)?;
    Ok((store, world))
}

impl Instance {
    pub fn load(
        compiled: &Compiled,
        sources: &[wit::Source],
    ) -> wasmtime::Result<Result<Self, Vec<wit::Problem>>> {
        let (mut store, world) = start(compiled)?;
        let loaded = world.toolgate_gate_gate().policy().call_load(&mut store, sources)?;
        let (time, memory_when_loaded) = (compiled.time, store.data().memory_used);
        Ok(loaded.map(|policy| Instance { store, world, policy, time, memory_when_loaded }))
    }

    pub fn check(
        compiled: &Compiled,
        sources: &[wit::Source],
    ) -> wasmtime::Result<Vec<wit::Problem>> {
        let (mut store, world) = start(compiled)?;
        world.toolgate_gate_gate().call_check(&mut store, sources)
    }

    pub fn read_note(
        compiled: &Compiled,
        note: &str,
        language: &str,
    ) -> wasmtime::Result<Result<String, String>> {
        let (mut store, world) = start(compiled)?;
        world.toolgate_session_session().call_read_note(&mut store, note, language)
    }

    /// After an error the instance must be dropped.
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(GuestPolicy<'_>, &mut Store<State>, ResourceAny) -> wasmtime::Result<T>,
    ) -> wasmtime::Result<T> {
        self.restart_clock();
        call(self.world.toolgate_gate_gate().policy(), &mut self.store, self.policy)
    }

    /// Takes one step, and looks up on the disk what the guest asks for meanwhile.
    pub fn step(
        &mut self,
        state: &str,
        input: &Input,
        request: &str,
    ) -> wasmtime::Result<Result<Stepped, Error>> {
        let (mut disk, text) = (None, serde_json::to_string(input)?);
        self.restart_clock();
        let session = self.world.toolgate_session_session();
        let mut next = session.call_step(&mut self.store, self.policy, state, &text, request)?;
        for _ in 0..MOST_ROUNDS {
            let (paused, lookups) = match next {
                Ok(Next::LookUp(waiting)) => waiting,
                Ok(Next::Done(done)) => {
                    let action = serde_json::from_str(&done.action)?;
                    return Ok(Ok(Stepped { state: done.state, action, request: done.request }));
                }
                Err(cause) => return Ok(Err(Error::Input(cause))),
            };
            ensure!(input.host.sees_disk, "the guest asks about a disk that it may not see");
            let found = disk.get_or_insert_with(Disk::new).find(serde_json::from_str(&lookups)?);
            self.restart_clock();
            let (session, found) =
                (self.world.toolgate_session_session(), serde_json::to_string(&found)?);
            next = session.call_resume(&mut self.store, self.policy, paused, &found)?;
        }
        bail!("the guest's lookups do not end")
    }

    /// Has the guest draft rules, and looks up on the disk what it asks for meanwhile.
    pub fn draft(
        &mut self,
        wish: &Wish,
        request: &str,
        trust: wit::Trust,
        mut known: Known,
    ) -> wasmtime::Result<Result<Draft, Error>> {
        let (mut disk, wish) = (Disk::new(), serde_json::to_string(wish)?);
        for _ in 0..MOST_ROUNDS {
            self.restart_clock();
            // The guest loads the policy once more, with the draft on top.
            self.store.data_mut().time = self.time.saturating_mul(LOAD_TIME_FACTOR);
            let (session, text) =
                (self.world.toolgate_session_session(), serde_json::to_string(&known)?);
            let next =
                session.call_draft(&mut self.store, self.policy, &wish, request, trust, &text)?;
            let lookups = match next.map(|json| serde_json::from_str(&json)) {
                Ok(Ok(Drafting::LookUp(lookups))) => lookups,
                Ok(Ok(Drafting::Draft(draft))) => return Ok(Ok(draft)),
                Ok(Err(fault)) => return Ok(Err(Error::guest(fault))),
                Err(cause) => return Ok(Err(Error::Input(cause))),
            };
            let Some(findings) = &mut known.disk else {
                bail!("the guest asks about a disk that it may not see")
            };
            let found = disk.find(lookups.clone());
            ensure!(found.len() == lookups.len(), "the call names too many files to look at");
            let pairs = lookups.into_iter().zip(found);
            findings.extend(pairs.map(|(lookup, found)| Finding { lookup, found }));
        }
        bail!("the guest's lookups do not end")
    }

    fn restart_clock(&mut self) {
        let state = self.store.data_mut();
        (state.started, state.time) = (Instant::now(), self.time);
        self.store.set_epoch_deadline(1);
    }

    pub fn is_worth_keeping(&self) -> bool {
        self.store.data().memory_used <= self.memory_when_loaded + MOST_IDLE_GROWTH
    }
}
