//! Without process groups, an agent that hangs could be left running.

use anyhow::{Result, bail};
use toolgate_core::{ModelError, Prompt};

use crate::{AgentOptions, Said};

pub enum AgentModel {}

impl AgentModel {
    pub fn new(_: AgentOptions) -> Result<AgentModel> {
        bail!("--judge works only on Linux and macOS; name a server with --model-url")
    }

    pub async fn ask(&self, _: &Prompt) -> Result<Said, ModelError> {
        match *self {}
    }
}
