//! The judge of a door on the user's own machine.

use toolgate_core::{ModelError, Prompt};
use toolgate_sandbox::deciding::{ModelReply, no_judge};
use toolgate_sandbox::{AsyncModel, Model};

use crate::flags::Flags;
use crate::laptop::Link;
use crate::models::AnyModel;

pub enum Judge {
    Absent,
    /// Its client is set up at the first question, since most calls never reach it.
    Own(Box<Flags>),
    Tenants(Link),
}

impl Judge {
    pub fn ask(&self, prompt: &Prompt) -> ModelReply {
        match self {
            Judge::Absent => Err(ModelError::absent()),
            Judge::Own(flags) => client(flags)?.complete(prompt),
            Judge::Tenants(link) => link.ask_judge(prompt),
        }
    }

    pub(crate) async fn ask_async(self, prompt: &Prompt) -> ModelReply {
        if let Judge::Own(flags) = &self {
            return client(flags)?.complete_async(prompt).await;
        }
        let prompt = prompt.clone();
        let asking = tokio::task::spawn_blocking(move || self.ask(&prompt));
        asking.await.unwrap_or_else(|error| no_judge(&error.to_string()))
    }
}

fn client(flags: &Flags) -> Result<AnyModel, ModelError> {
    let model = flags.model().map_err(|error| ModelError::Unavailable(format!("{error:#}")));
    model?.ok_or_else(ModelError::absent)
}
