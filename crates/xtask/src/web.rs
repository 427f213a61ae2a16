//! The npm package and the demo, in `web/`.

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

use crate::{cases, component, setup};

const WASM: &str = "target/wasm32-unknown-unknown/web/toolgate_js.wasm";
/// The editor's build gives up some speed for size. The profile stays, so both share their dependencies.
const SMALLEST: [&str; 3] = [
    "--no-default-features",
    "--config=profile.web.package.toolgate-core.opt-level='z'",
    "--config=profile.web.package.toolgate-js.opt-level='z'",
];

/// Leaves `web/` as a package that npm can pack.
pub fn build(sh: &Shell) -> Result<()> {
    build_library(sh)?;
    sh.remove_path("web/component")?;
    sh.create_dir("web/component/wit/deps/random")?;
    sh.create_dir("web/component/wit/review")?;
    sh.copy_file(component::build(sh)?, "web/component/gate.wasm")?;
    for wit in ["wit/gate.wit", "wit/review/review.wit", "wit/deps/random/random.wit"] {
        sh.copy_file(wit, format!("web/component/{wit}"))?;
    }
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        sh.copy_file(licence, "web")?;
    }
    Ok(sh.copy_file("docs/web.md", "web/README.md")?)
}

pub fn test(sh: &Shell) -> Result<()> {
    build(sh)?;
    npm_run(sh, "lint")?;
    cases::write(sh)?;
    let _browser = sh.push_env("CHROMIUM", setup::chromium(sh)?);
    npm_run(sh, "test")
}

pub fn pack(sh: &Shell) -> Result<()> {
    build(sh)?;
    let dist = sh.create_dir("target/dist")?;
    let _web = sh.push_dir("web");
    Ok(cmd!(sh, "npm pack --loglevel warn --pack-destination {dist}").run()?)
}

/// Runs the manual's samples with the packed tarball, which the tests install outside the checkout.
pub fn verify(sh: &Shell) -> Result<()> {
    build(sh)?;
    let _browser = sh.push_env("CHROMIUM", setup::chromium(sh)?);
    let _web = sh.push_dir("web");
    Ok(cmd!(sh, "npx playwright test samples").run()?)
}

/// Serves the demo on loopback until it is stopped.
pub fn demo(sh: &Shell) -> Result<()> {
    build_library(sh)?;
    npm_run(sh, "demo")
}

/// Prints Markdown.
pub fn bench(sh: &Shell) -> Result<()> {
    build_library(sh)?;
    install(sh, "web/bench")?;
    // Node 20 crashes when it deoptimises an inlined call of cedar-wasm's, which returns a reference.
    Ok(cmd!(sh, "node --no-turbo-inline-js-wasm-calls web/bench/run.js").run()?)
}

/// All but the component, which takes minutes and which the demo does not need.
fn build_library(sh: &Shell) -> Result<()> {
    install(sh, "web")?;
    // A file of an earlier build must not be packed.
    sh.remove_path("web/generated")?;
    sh.remove_path("web/dist")?;
    build_wasm(sh, "toolgate", &[])?;
    build_wasm(sh, "editor", &SMALLEST)?;
    npm_run(sh, "build")
}

fn build_wasm(sh: &Shell, name: &str, flags: &[&str]) -> Result<()> {
    cmd!(sh, "cargo build --locked --package toolgate-js --profile web {flags...} --target wasm32-unknown-unknown --target-dir target")
        .env("RUSTC", setup::wasm_rustc(sh)?)
        .run()?;
    Bindgen::new()
        .input_path(sh.current_dir().join(WASM))
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        // It replaces an instance that has trapped.
        .reset_state_function(true)
        .generate(sh.current_dir().join("web/generated"))
}

/// Installs a folder's packages, unless they came from this very lock file.
fn install(sh: &Shell, folder: &str) -> Result<()> {
    const INSTALLED: &str = "node_modules/.installed-lock.json";
    let _folder = sh.push_dir(folder);
    let lock = sh.read_file("package-lock.json")?;
    if sh.read_file(INSTALLED).ok().as_ref() != Some(&lock) {
        cmd!(sh, "npm ci --ignore-scripts --no-audit --no-fund --loglevel error").run()?;
        sh.write_file(INSTALLED, lock)?;
    }
    Ok(())
}

fn npm_run(sh: &Shell, script: &str) -> Result<()> {
    let _web = sh.push_dir("web");
    Ok(cmd!(sh, "npm run --silent {script}").run()?)
}
