//! Set-up, build, test, bench and dist. Each task installs what it needs.

mod bench;
mod binaries;
mod cases;
mod component;
mod dist;
mod judge;
mod native;
mod node;
mod portability;
mod python;
mod service;
mod setup;
mod test;
mod tinadec;
mod web;
mod windows;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use crate::component::Build;

const USAGE: &str = "\
usage: cargo xtask TASK

  examples          decide the requests in examples/
  run ARGS…         build the program and run it
  test [PART…]      lint, and run all tests
  cases             try the core on the shared cases, in seconds
  judge [MODEL]     start a local judge
  demo              serve the browser demo
  component         build target/toolgate.wasm, or with --quick target/quick/toolgate.wasm
  bench [PART…]     run the benchmarks
  dist [PART…]      pack the program, the crates, the npm tarball and the wheel
  verify-dist […]   install those outside the checkout, and try them";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let Some((task, args)) = args.split_first() else { bail!(USAGE) };
    let sh = Shell::new()?;
    let started_in = sh.current_dir();
    sh.change_dir(setup::workspace_root());
    match task.as_str() {
        "examples" => examples(&sh),
        "run" => {
            let status = std::process::Command::new(component::program(&sh)?)
                .args(args)
                .current_dir(started_in)
                .status()?;
            std::process::exit(status.code().unwrap_or(1))
        }
        "test" => test::run(&sh, args),
        "cases" => cases::write(&sh),
        "judge" => judge::serve(&sh, args),
        "demo" => web::demo(&sh),
        "component" => {
            let how = match args {
                [] => Build::Shipped,
                [flag] if flag == "--quick" => Build::Quick,
                _ => bail!(USAGE),
            };
            component::build(&sh, how).map(|path| println!("{}", path.display()))
        }
        "bench" => bench::run(&sh, args),
        "dist" => dist::run(&sh, args),
        "verify-dist" => dist::verify(&sh, args),
        _ => bail!(USAGE),
    }
}

/// The parts that `words` name, or all if there are no words.
fn chosen_among<'p>(parts: &[&'p str], words: &[String]) -> Result<Vec<&'p str>> {
    if let Some(unknown) = words.iter().find(|word| !parts.contains(&word.as_str())) {
        bail!("there is no part `{unknown}`; use any of: {}", parts.join(", "));
    }
    let is_named = |part: &&str| words.is_empty() || words.iter().any(|word| word == part);
    Ok(parts.iter().copied().filter(is_named).collect())
}

fn examples(sh: &Shell) -> Result<()> {
    let program = component::program(sh)?;
    for arguments in [
        "--policy examples/coding.toml examples/list-files.json",
        "--policy examples/coding.toml examples/force-push.json",
        "examples/notes/push.json",
        "examples/notes/commit.json",
        "examples/notes/write.json",
        "examples/notes/pull.json",
        "examples/notes/merge-dirty.json",
        "examples/notes/merge-clean.json",
        "examples/merge-request.json",
    ] {
        println!("\n$ toolgate decide {arguments}");
        let decide = cmd!(sh, "{program} decide").args(arguments.split(' '));
        let status = std::process::Command::from(decide).status()?;
        // A refusal is a result too. Only bad input is a failure.
        if !matches!(status.code(), Some(0 | 1 | 3)) {
            bail!("toolgate ended with {status}");
        }
    }
    Ok(())
}
