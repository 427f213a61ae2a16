//! What the tests of the library and the program share.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod model_server;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use toolgate::{Gate, Sandbox, SandboxOptions, Source};

/// The built component, compiled once for every test.
pub static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| Sandbox::new(sandbox_options()).unwrap());

pub fn sandbox_options() -> SandboxOptions {
    let mut options = SandboxOptions::default();
    options.cache_dir = Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled"));
    // A busy machine must not fail a test.
    options.time = std::time::Duration::from_secs(60);
    options
}

/// The folder for `TOOLGATE_CACHE_DIR`, with the component already in it.
pub fn warm_cache() -> PathBuf {
    LazyLock::force(&SANDBOX);
    sandbox_options().cache_dir.unwrap()
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn source(kind: &str, text: &str) -> Source {
    Source { kind: kind.into(), name: kind.into(), text: text.into() }
}

pub fn gate(policy: &str) -> Gate {
    Gate::load(&SANDBOX, vec![source("policy", policy)]).unwrap()
}

/// The program, with none of the user's settings. A test that stores anything sets its own `TOOLGATE_HOME`.
pub fn toolgate() -> Command {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("home");
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolgate"));
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(repository());
    command.env("HOME", &home).env("TOOLGATE_HOME", home).env("TOOLGATE_CACHE_DIR", warm_cache());
    command
}

pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // The program may rightly stop reading early.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    })
}
