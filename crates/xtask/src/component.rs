//! Builds the component, and the program around it.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;

#[path = "../../sandbox/build/guest.rs"]
pub mod guest;

/// Also points later cargo commands of this shell at it, so that each profile need not build its own.
pub fn build(sh: &Shell) -> Result<PathBuf> {
    let (rustc, args) = (setup::wasm_rustc(sh)?, guest::CARGO_ARGS);
    let target_dir = sh.current_dir().join("target/guest");
    let cargo = cmd!(sh, "cargo {args...} --target-dir {target_dir}");
    cargo.env("RUSTC", rustc).env("CARGO_ENCODED_RUSTFLAGS", guest::RUSTFLAGS).quiet().run()?;
    let (path, component) =
        (sh.current_dir().join("target/toolgate.wasm"), guest::encode(&target_dir)?);
    // A new date on the same bytes would build the host again.
    if sh.read_binary_file(&path).ok().as_ref() != Some(&component) {
        sh.write_file(&path, component)?;
    }
    sh.set_var("TOOLGATE_PREBUILT_COMPONENT", &path);
    Ok(path)
}

/// A debug build of `toolgate`.
pub fn program(sh: &Shell) -> Result<PathBuf> {
    build(sh)?;
    cmd!(sh, "cargo build --package toolgate --target-dir target").quiet().run()?;
    Ok(sh
        .current_dir()
        .join("target/debug/toolgate")
        .with_extension(std::env::consts::EXE_EXTENSION))
}
