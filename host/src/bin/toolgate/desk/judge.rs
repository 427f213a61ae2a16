//! The judge of a door on the user's own machine.

use toolgate::{AsyncModel, Model, ModelError, Prompt};

use super::Shared;
use super::deciding::{ModelReply, no_judge};
use super::laptop::Link;
use crate::models::AnyModel;

pub enum Judge {
    Absent,
    /// Its client is set up at the first question, since most calls never reach it.
    Own(Box<Shared>),
    Tenants(Link),
}

impl Judge {
    pub fn ask(&self, prompt: &Prompt) -> ModelReply {
        match self {
            Judge::Absent => Err(ModelError::absent()),
            Judge::Own(shared) => client(shared)?.complete(prompt),
            Judge::Tenants(link) => link.ask_judge(prompt),
        }
    }

    pub(super) async fn ask_async(self, prompt: &Prompt) -> ModelReply {
        if let Judge::Own(shared) = &self {
            return client(shared)?.complete_async(prompt).await;
        }
        let prompt = prompt.clone();
        let asking = tokio::task::spawn_blocking(move || self.ask(&prompt));
        asking.await.unwrap_or_else(|error| no_judge(&error.to_string()))
    }
}

fn client(shared: &Shared) -> Result<AnyModel, ModelError> {
    let model = shared.model().map_err(|error| ModelError::Unavailable(format!("{error:#}")));
    model?.ok_or_else(ModelError::absent)
}
