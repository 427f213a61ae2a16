pub fn run(_sh: &xshell::Shell, _args: &[String]) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
pub fn verify(_sh: &xshell::Shell) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
