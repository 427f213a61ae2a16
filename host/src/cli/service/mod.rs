#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(
    command: Command,
    _shared: &crate::options::Shared,
) -> anyhow::Result<std::process::ExitCode> {
    match command {}
}
