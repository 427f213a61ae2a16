//! An Ollama server of our own, on loopback, with its models apart from the user's.

use std::fs::File;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::setup;

const LONGEST_START: Duration = Duration::from_secs(120);

/// Stops the server when dropped.
pub struct Ollama {
    program: PathBuf,
    address: SocketAddr,
    log: PathBuf,
    server: Child,
}

fn program(sh: &Shell) -> Result<PathBuf> {
    // On Linux, conda-forge also has builds that bring gigabytes of CUDA.
    let spec = if cfg!(target_os = "linux") { "ollama=*=cpu*" } else { "ollama" };
    match setup::on_path("ollama") {
        Some(installed) => Ok(installed),
        None => Ok(setup::conda_env(sh, "ollama", &[spec])?.join("ollama")),
    }
}

impl Ollama {
    pub fn start(sh: &Shell, port: u16) -> Result<Self> {
        let program = program(sh)?;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}; is a judge running already?"))?;
        let folder = sh.create_dir(setup::cache_dir()?.join("judge"))?;
        let log = folder.join("ollama.log");
        let server = Command::new(&program)
            .arg("serve")
            .env("OLLAMA_HOST", address.to_string())
            .env("OLLAMA_MODELS", folder.join("models"))
            .env("OLLAMA_NO_CLOUD", "1")
            // An unloaded model forgets the system prompt, which is most of what it has to read.
            .env("OLLAMA_KEEP_ALIVE", "-1")
            .stdout(Stdio::null())
            .stderr(File::create(&log)?)
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let mut ollama = Ollama { program, address, log, server };
        let start = Instant::now();
        while TcpStream::connect(address).is_err() {
            let is_starting =
                ollama.server.try_wait()?.is_none() && start.elapsed() < LONGEST_START;
            ensure!(is_starting, "Ollama did not start; see {}", ollama.log.display());
            sleep(Duration::from_millis(100));
        }
        Ok(ollama)
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    fn client<'s>(&self, sh: &'s Shell) -> Cmd<'s> {
        sh.cmd(&self.program).env("OLLAMA_HOST", self.address.to_string())
    }

    pub fn has(&self, sh: &Shell, name: &str) -> bool {
        self.client(sh).args(["show", name]).quiet().output().is_ok()
    }

    pub fn create(&self, sh: &Shell, name: &str, modelfile: &Path) -> Result<()> {
        eprintln!("Importing {name} into Ollama");
        // It draws its progress whether or not a terminal is there.
        let create = self.client(sh).args(["create", name, "--file"]).arg(modelfile);
        let output = create.ignore_status().output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let cause = messages.rsplit("Error: ").next().unwrap_or_default().trim();
        ensure!(output.status.success(), "Ollama cannot import {name}: {cause}");
        Ok(())
    }

    pub fn wait(&mut self) -> Result<()> {
        match self.server.wait()? {
            status if status.success() => Ok(()),
            status => bail!("Ollama ended with {status}; see {}", self.log.display()),
        }
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        if !matches!(self.server.try_wait(), Ok(None)) {
            return;
        }
        // Asked to end, it takes its model runners with it. Killed, it leaves them behind.
        let id = self.server.id().to_string();
        let ask = |sh: Shell| cmd!(sh, "sh -c 'kill $0' {id}").quiet().run();
        if cfg!(windows) || Shell::new().and_then(ask).is_err() {
            self.server.kill().ok();
        }
        self.server.wait().ok();
    }
}
