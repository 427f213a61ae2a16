//! Builds the component that the library embeds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

#[path = "build/guest.rs"]
mod guest;

/// A packaged crate has no workspace to build the guest from, so it carries the component here.
const PACKAGED: &str = "prebuilt/toolgate.wasm";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    println!("cargo::rerun-if-env-changed=TOOLGATE_PREBUILT_COMPONENT");
    let packaged = Path::new(PACKAGED).exists().then(|| PathBuf::from(PACKAGED));
    let component = match env::var_os("TOOLGATE_PREBUILT_COMPONENT").map(PathBuf::from).or(packaged)
    {
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?
        }
        None => build_guest(&out.join("guest"))?,
    };
    println!(
        "cargo::rustc-env=TOOLGATE_COMPONENT_SHA256={}",
        hex::encode(Sha256::digest(&component))
    );
    Ok(fs::write(out.join("toolgate.wasm"), component)?)
}

fn build_guest(target_dir: &Path) -> Result<Vec<u8>> {
    println!("cargo::rerun-if-env-changed=GUEST_RUSTC");
    for input in guest::INPUTS {
        println!("cargo::rerun-if-changed=../../{input}");
    }
    let mut cargo = Command::new(env::var_os("CARGO").context("CARGO is not set")?);
    cargo.current_dir("../..").args(["build", "--profile", guest::PROFILE]);
    cargo.args(guest::CARGO_ARGS).arg("--target-dir").arg(target_dir);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", guest::RUSTFLAGS).env_remove("RUSTC_WORKSPACE_WRAPPER");
    if let Some(rustc) = env::var_os("GUEST_RUSTC") {
        cargo.env("RUSTC", rustc);
    }
    ensure!(
        cargo.status().context("cannot run cargo")?.success(),
        "cannot build the component. It needs the WebAssembly target: run `rustup target add wasm32-unknown-unknown`, \
         or set GUEST_RUSTC to a rustc that has it. In a checkout, `cargo xtask` does this for you."
    );
    guest::encode(target_dir, guest::PROFILE)
}
