pub fn run(_sh: &xshell::Shell, _args: &[String]) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
