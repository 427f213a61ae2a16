//! Every check that CI runs.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::component::{self, Build, TARGET_DIR, guest};
use crate::{
    binaries, cases, judge, native, node, portability, python, service, setup, tinadec, web,
    windows,
};

type Part = (&'static str, fn(&Shell) -> Result<()>);

/// This builds what the other parts run, and keeps every core busy.
const LINT: Part = ("lint", lint);
/// These often wait or use one core, so three run at a time. The longest start first.
const SIDE_BY_SIDE: [Part; 13] = [
    ("rust", rust),
    ("judge", judge::test),
    ("web", web::test),
    ("lint-tools", lint_tools),
    ("portability", portability::test),
    ("hooks", |sh| node::test_with_programs(sh, "tests/hooks")),
    ("service", service::test),
    ("agent-judges", |sh| node::test_with_programs(sh, "tests/agent-judges")),
    ("python", python::test),
    ("mcp", |sh| node::test_with_programs(sh, "tests/mcp")),
    ("windows", windows::test),
    ("tinadec", tinadec::test),
    ("binaries", binaries::test),
];

pub fn run(sh: &Shell, chosen: &[String]) -> Result<()> {
    let names: Vec<_> = [LINT].into_iter().chain(SIDE_BY_SIDE).map(|(name, _)| name).collect();
    let chosen = crate::chosen_among(&names, chosen)?;
    let is_chosen = |(name, _): &Part| chosen.contains(name);
    component::build(sh, Build::Quick)?;
    if is_chosen(&LINT) {
        run_part(sh, LINT)?;
    }
    native::cargo(sh, "build", &native::PACKAGES).args(["--bin", "toolgate"]).run()?;
    cases::write(sh)?;
    run_side_by_side(sh, &SIDE_BY_SIDE.into_iter().filter(is_chosen).collect::<Vec<_>>())
}

/// After a failure, no further part starts.
fn run_side_by_side(sh: &Shell, parts: &[Part]) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = &|sh: Shell| {
        while let Some(part) = parts.get(next.fetch_add(1, Ordering::Relaxed)) {
            run_part(&sh, *part).inspect_err(|_| next.store(parts.len(), Ordering::Relaxed))?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let lanes = [(); 3].map(|()| sh.clone()).map(|sh| scope.spawn(move || work(sh)));
        lanes
            .into_iter()
            .try_for_each(|lane| lane.join().unwrap_or_else(|cause| resume_unwind(cause)))
    })
}

fn run_part(sh: &Shell, (name, part): Part) -> Result<()> {
    eprintln!("\n== {name}");
    let start = Instant::now();
    part(sh).with_context(|| format!("the part `{name}` failed"))?;
    eprintln!("== {name} passed in {} s", start.elapsed().as_secs());
    Ok(())
}

fn lint(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    native::lint(sh, &native::PACKAGES)?;
    // Apart from the rest, so that its dependencies keep the features that they were built with.
    native::lint(sh, &["--package", "xtask"])?;
    // The glue is for WebAssembly, so it needs the clippy of the toolchain that has that target.
    setup::clippy_beside(sh, &setup::wasm_rustc(sh)?)?
        .args(guest::CARGO_ARGS)
        .args(["--package", "toolgate-js", "--profile", "quick", "--target-dir", TARGET_DIR])
        .args(["--", "-D", "warnings"])
        .env("CARGO_ENCODED_RUSTFLAGS", guest::RUSTFLAGS)
        .run()?;
    Ok(())
}

/// The benchmark and the fuzz targets are workspaces of their own. In `target` itself, they would keep
/// the other parts waiting for cargo's lock.
fn lint_tools(sh: &Shell) -> Result<()> {
    for manifest in ["fuzz/Cargo.toml", "bench/Cargo.toml"] {
        cmd!(sh, "cargo fmt --manifest-path {manifest} --all --check").run()?;
        cmd!(sh, "cargo clippy --manifest-path {manifest} --workspace --all-targets --target-dir target/tools -- -D warnings")
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            // Nothing is linked, so libFuzzer's C++ need not be compiled.
            .env("CUSTOM_LIBFUZZER_PATH", sh.current_dir().join("fuzz/Cargo.toml"))
            .run()?;
    }
    Ok(())
}

fn rust(sh: &Shell) -> Result<()> {
    service::provide_postgres(sh)?;
    service::provide_pgbouncer(sh)?;
    // The longest tests only wait for a timeout, and would leave the cores idle.
    let threads = 2 * thread::available_parallelism()?.get();
    let test = native::cargo(sh, "test", &native::PACKAGES);
    Ok(test.env("RUST_TEST_THREADS", threads.to_string()).run()?)
}
