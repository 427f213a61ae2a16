//! The user's coding agent as a model: one run for each question, with its login and nothing to act with.

mod claude;
mod codex;
mod gemini;
mod output;
mod process;
mod question;
mod room;

use std::time::Duration;

use anyhow::Result;
use toolgate_core::{ModelError, Prompt};

use self::output::Unusable;
use self::room::Room;
use crate::{AgentOptions, Program, Said, ensure_outside_judge};

/// No question lasts longer, so an older room is in use by nobody.
const LONGEST_RUN: Duration = Duration::from_secs(86_400);

pub struct AgentModel(AgentOptions);

impl AgentModel {
    pub fn new(options: AgentOptions) -> Result<AgentModel> {
        ensure_outside_judge()?;
        Ok(AgentModel(options))
    }

    pub async fn ask(&self, prompt: &Prompt) -> Result<Said, ModelError> {
        let (name, timeout) = (self.0.program.name(), self.0.timeout);
        match tokio::time::timeout(timeout.min(LONGEST_RUN), self.run(prompt)).await {
            Ok(Ok(said)) => Ok(said),
            Ok(Err(error)) if error.is::<Unusable>() => {
                Err(ModelError::Invalid(format!("{name}: {error}")))
            }
            Ok(Err(error)) => Err(ModelError::Unavailable(format!("{name}: {error:#}"))),
            Err(_) => Err(ModelError::Unavailable(format!("{name}: no reply within {timeout:?}"))),
        }
    }

    async fn run(&self, prompt: &Prompt) -> Result<Said> {
        let room = Room::new(self.0.program, &(self.0.data_folder)()?)?;
        let model = self.0.model.as_deref();
        match self.0.program {
            Program::Claude => claude::ask(&room, prompt, model).await,
            Program::Codex => codex::ask(&room, prompt, model).await,
            Program::Gemini => gemini::ask(&room, prompt, model).await,
        }
    }
}
