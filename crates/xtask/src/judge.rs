//! A real judge on this machine: Ollama, with a model from huggingface.co or from disk.

mod model;
mod ollama;

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Result, bail};
use xshell::Shell;

use model::Model;
use ollama::Ollama;

use crate::native;

/// Openly licensed, quick enough without a GPU, and the model that docs/reference/judge.md measures.
const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM3-3B";
/// Answers in the right form and judges nothing.
const PLUMBING_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
/// Ollama puts a raw prompt through the template too, so that route gets a bare one. So small a model
/// repeats itself for thousands of tokens unless that costs it.
const VARIANTS: [(&str, &str); 3] = [
    ("test-chat", "PARAMETER repeat_penalty 1.3"),
    ("test-raw", "TEMPLATE {{ .Prompt }}"),
    ("test-raw-brief", "TEMPLATE {{ .Prompt }}\nPARAMETER repeat_penalty 1.3"),
];
/// Next to Ollama's own, so that both can run.
const PORT: u16 = 11435;

pub fn serve(sh: &Shell, args: &[String]) -> Result<()> {
    let model = match args {
        [] => Model::named(DEFAULT_MODEL)?,
        [name] if !name.starts_with('-') => Model::named(name)?,
        _ => bail!("usage: cargo xtask judge [OWNER/NAME | FOLDER | FILE.gguf]"),
    };
    let mut ollama = Ollama::start(sh, PORT)?;
    let name = model.import(sh, &ollama)?;
    let flags = format!("--model-url {} --model {name}", ollama.url());
    println!("\nThe judge runs until you press Ctrl-C. Its flags are:\n\n  {flags}\n");
    if args.is_empty() {
        println!("This small model is for trying toolgate out. It approves some calls that a note");
        println!("forbids: see docs/reference/judge.md.\n");
    }
    println!("Before you rely on a model, find out whether it is fit to judge:\n");
    println!("  cargo xtask run doctor {flags} --model-timeout 300");
    ollama.wait()
}

/// Proves that requests reach a real model and come back as decisions.
pub fn test(sh: &Shell) -> Result<()> {
    model::lint_scripts(sh)?;
    let free_port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let ollama = Ollama::start(sh, free_port)?;
    let name = Model::named(PLUMBING_MODEL)?.import(sh, &ollama)?;
    let folder = sh.create_temp_dir()?;
    let modelfile = folder.path().join("Modelfile");
    for (variant, settings) in VARIANTS {
        // Its threads spin while they wait for each other, which stalls a busy machine.
        sh.write_file(&modelfile, format!("FROM {name}\nPARAMETER num_thread 1\n{settings}\n"))?;
        ollama.create(sh, variant, &modelfile)?;
    }
    native::cargo(sh, "test", &native::PACKAGES)
        .args(["--test", "real_model", "--", "--ignored", "--test-threads", "1"])
        .env("TOOLGATE_TEST_MODEL_URL", ollama.url())
        .env("TOOLGATE_TEST_CHAT_MODEL", "test-chat")
        .env("TOOLGATE_TEST_RAW_MODEL", "test-raw")
        .env("TOOLGATE_TEST_BRIEF_RAW_MODEL", "test-raw-brief")
        .run()?;
    Ok(())
}
