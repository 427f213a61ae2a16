#[derive(clap::Subcommand)]
pub enum Command {}
mod agent;
mod files;
pub mod sources;

pub use self::agent::Agent;


pub fn run(
    command: Command,
    _shared: &crate::options::Shared,
) -> anyhow::Result<std::process::ExitCode> {
    match command {}
}
