//! The judge of a door on the user's own machine.

use toolgate_core::{ModelError, ModelReply, Prompt};
use toolgate_sandbox::{AsyncModel, Model};

use crate::flags::Flags;
use crate::laptop::Link;
use crate::models::AnyModel;

#[derive(Clone)]
pub enum Judge {
    Absent,
    /// Its client is set up at the first question, since most calls never reach it.
    Own(Box<Flags>),
    Tenants(Link),
}

impl Judge {
    pub(crate) fn ask(&self, prompt: &Prompt) -> ModelReply {
        match self {
            Judge::Absent => Err(ModelError::absent()).into(),
            Judge::Own(flags) => client(flags).and_then(|model| model.complete(prompt)).into(),
            Judge::Tenants(link) => link.ask_judge(prompt),
        }
    }

    /// Dropping the future stops the question to the user's own judge.
    pub async fn ask_async(self, prompt: Prompt) -> ModelReply {
        if let Judge::Own(flags) = &self {
            return async { client(flags)?.complete_async(&prompt).await }.await.into();
        }
        let asking = tokio::task::spawn_blocking(move || self.ask(&prompt));
        asking.await.unwrap_or_else(|error| ModelReply::Unavailable(error.to_string()))
    }
}

fn client(flags: &Flags) -> Result<AnyModel, ModelError> {
    let model = flags.model().map_err(|error| ModelError::Unavailable(format!("{error:#}")));
    model?.ok_or_else(ModelError::absent)
}
