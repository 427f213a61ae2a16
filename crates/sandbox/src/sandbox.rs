//! A compiled component, and the limits that it runs under.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};
use toolgate_core::{Problem, Source};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Engine};

use crate::bindings::{Whole, WholePre, each};
use crate::instance::{Instance, State};
use crate::{CacheFault, Error, cache};

/// The built-in component, for hosts that run it themselves.
pub const COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/toolgate.wasm"));

/// How often a running guest looks at the clock.
const TICK: Duration = Duration::from_millis(10);

/// Which component a [`Sandbox`] runs, and within what limits. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SandboxOptions {
    /// Another build of the component, in place of the built-in one.
    pub component: Option<Vec<u8>>,
    /// Where to keep the compiled component between runs. It holds native code, so on Unix it is
    /// used only if it is this user's own, is no link, and nobody else can write to it.
    pub cache_dir: Option<PathBuf>,
    /// The most memory that each instance may have. The default is 256 MiB.
    pub memory_bytes: usize,
    /// The time limit of each call into the guest, not counting the wait for the model. Loading a
    /// policy may take ten times as long. The default is 2 s.
    pub time: Duration,
}

impl Default for SandboxOptions {
    fn default() -> Self {
        SandboxOptions {
            component: None,
            cache_dir: None,
            memory_bytes: 256 << 20,
            time: Duration::from_secs(2),
        }
    }
}

/// Compile once, and load any number of [`Gate`](crate::Gate)s from it. Clones share the compiled code.
#[derive(Clone)]
pub struct Sandbox(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub linked: WholePre<State>,
    pub memory_bytes: usize,
    pub time: Duration,
    cache_fault: Option<CacheFault>,
}

impl Sandbox {
    /// Compiles the component, which takes seconds, or finds it in `options.cache_dir`. This fails if
    /// the component does not implement `wit/session/session.wit`. A cache that cannot be used is no error.
    pub fn new(options: SandboxOptions) -> Result<Self, Error> {
        if options.component.as_deref().is_some_and(crate::is_outdated) {
            return Err(Error::Outdated);
        }
        let (linked, cache_fault) = link(&options)
            .map_err(|error| Error::Sandbox(format!("cannot load the component: {error:#}")))?;
        start_clock(linked.engine())
            .map_err(|error| Error::Sandbox(format!("cannot start a thread: {error}")))?;
        let SandboxOptions { memory_bytes, time, .. } = options;
        Ok(Sandbox(Arc::new(Compiled { linked, memory_bytes, time, cache_fault })))
    }

    /// What was wrong with the cache when this sandbox was made.
    #[doc(hidden)]
    pub fn cache_fault(&self) -> Option<&CacheFault> {
        self.0.cache_fault.as_ref()
    }

    /// The errors in these sources or, if there are none, warnings about likely mistakes.
    pub fn check(&self, sources: &[Source]) -> Result<Vec<Problem>, Error> {
        Instance::check(&self.0, &each(sources.to_vec())).map(each).map_err(Error::sandbox)
    }

    /// What the gate makes of a note, given as the JSON of a text or of a `[[note]]`. `language` is a tag
    /// such as `zh-CN` for the explanation, or empty for the note's own.
    pub fn read_note(
        &self,
        note: &str,
        language: &str,
    ) -> Result<toolgate_core::NoteReading, Error> {
        let reading = Instance::read_note(&self.0, note, language).map_err(Error::sandbox)?;
        serde_json::from_str(&reading.map_err(Error::Input)?).map_err(Error::guest)
    }
}

fn link(options: &SandboxOptions) -> wasmtime::Result<(WholePre<State>, Option<CacheFault>)> {
    let mut config = Config::new();
    // Each start checks the whole compiled component, so it holds nothing that only a backtrace needs.
    config.native_unwind_info(cfg!(windows)).generate_address_map(false);
    let is_cramped = has_little_address_space();
    if is_cramped {
        config
            .memory_reservation(0)
            .memory_reservation_for_growth(16 << 20)
            .memory_guard_size(64 << 10);
    }
    let engine = Engine::new(config.epoch_interruption(true))?;
    let bytes = options.component.as_deref().unwrap_or(COMPONENT);
    let own_sha256 = options.component.as_ref().map(|own| hex::encode(Sha256::digest(own)));
    let sha256 = own_sha256.as_deref().unwrap_or(env!("TOOLGATE_COMPONENT_SHA256"));
    let (component, cache_fault) = match &options.cache_dir {
        None => (Component::new(&engine, bytes)?, None),
        Some(folder) => {
            let name = if is_cramped { &format!("{sha256}-cramped") } else { sha256 };
            cache::compiled(&engine, bytes, name, folder)?
        }
    };
    // Only the model and wasi:random are here, so a component that imports anything else does not load.
    let mut linker = Linker::new(&engine);
    Whole::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    Ok((WholePre::new(linker.instantiate_pre(&component)?)?, cache_fault))
}

/// Each guest otherwise reserves 4 GiB of addresses, which spares its code all checks of bounds.
fn has_little_address_space() -> bool {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current.is_some();
    #[cfg(not(target_os = "linux"))]
    false
}

/// The thread ends with the engine.
fn start_clock(engine: &Engine) -> std::io::Result<()> {
    let engine = engine.weak();
    let tick = move || {
        loop {
            thread::sleep(TICK);
            let Some(engine) = engine.upgrade() else { return };
            engine.increment_epoch();
        }
    };
    thread::Builder::new().name("toolgate-clock".into()).spawn(tick).map(drop)
}
