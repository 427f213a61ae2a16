//! The programs under test, and a temporary home for them.

use std::cell::Cell;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::workload::Requests;

pub struct Bench {
    /// Holds `toolgate`, the workers and this program.
    programs: PathBuf,
    home: TempDir,
    names_given: Cell<usize>,
}

/// A process that ends when this is dropped.
pub struct Running(pub Child);

/// `cargo xtask bench` sets these variables.
pub fn given(variable: &str) -> Result<PathBuf> {
    env::var_os(variable)
        .map(PathBuf::from)
        .with_context(|| format!("{variable} is not set: run `cargo xtask bench`"))
}

impl Bench {
    pub fn new() -> Result<Self> {
        let programs =
            env::current_exe()?.parent().context("the program is in no folder")?.to_owned();
        // Not the system's temporary folder, which may be in memory: stores must pay for a real disk.
        Ok(Bench { home: TempDir::new_in(&programs)?, programs, names_given: Cell::new(0) })
    }

    /// A path that nothing uses yet.
    pub fn new_path(&self, name: &str) -> PathBuf {
        let number = self.names_given.replace(self.names_given.get() + 1);
        self.home.path().join(format!("{number}-{name}"))
    }

    pub fn file(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.new_path(name);
        fs::write(&path, text)?;
        Ok(path)
    }

    /// A command that sees none of the user's settings.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.home.path())
            .env("TOOLGATE_HOME", self.home.path().join("toolgate"));
        command.env("PATH", "/usr/bin:/bin").current_dir(self.home.path());
        command
    }

    pub fn toolgate(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(self.programs.join("toolgate"));
        command.args(arguments);
        command
    }

    pub fn worker_command(
        &self,
        package: &str,
        engine: &str,
        policy: &str,
        requests: &Requests,
    ) -> Result<Command> {
        let mut command = self.command(self.programs.join(format!("bench-{package}")));
        command
            .arg(engine)
            .arg(self.file("policy", policy)?)
            .arg(self.file("requests", &requests.texts.join("\n"))?);
        Ok(command)
    }
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        command.spawn().map(Running).with_context(|| format!("cannot start {command:?}"))
    }

    /// Stops the process where it is. Its sockets stay open, and answer nothing.
    pub fn freeze(&self) -> Result<()> {
        let status = Command::new("kill").args(["-STOP", &self.0.id().to_string()]).status()?;
        anyhow::ensure!(status.success(), "cannot stop the process");
        Ok(())
    }

    /// The most memory that it has held, as Linux reports it.
    pub fn peak_memory(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))
            .context("this needs Linux")?;
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
        Ok(peak.trim().trim_end_matches(" kB").parse::<u64>()? * 1024)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
