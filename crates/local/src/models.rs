//! The model that the flags name as the judge: a server's, or the one behind the user's coding agent.

use anyhow::Result;
use sha2::{Digest, Sha256};
use toolgate_agents::{AgentModel, AgentOptions, Said};
use toolgate_core::{ModelError, Prompt};
use toolgate_sandbox::{AsyncModel, Model, ModelClient, ModelOptions};

#[derive(Clone)]
pub enum ModelChoice {
    Server(ModelOptions),
    Agent(AgentOptions),
}

impl ModelChoice {
    pub fn open(self) -> Result<AnyModel> {
        Ok(match self {
            ModelChoice::Server(options) => AnyModel::Server(ModelClient::new(options)?),
            ModelChoice::Agent(options) => AnyModel::Agent(AgentModel::new(options)?),
        })
    }

    /// What to call it before a person.
    pub fn name(&self) -> Option<String> {
        match self {
            ModelChoice::Server(options) => options.model.clone(),
            ModelChoice::Agent(AgentOptions { program, model, .. }) => {
                let model = model.as_ref().map(|model| format!(" ({model})"));
                Some(format!("{}{}", program.name(), model.unwrap_or_default()))
            }
        }
    }

    /// Tells it from another model, as far as flags can.
    pub fn digest(&self) -> String {
        let identity = match self {
            ModelChoice::Server(server) => {
                format!("{:?}", (&server.url, &server.model, server.api))
            }
            ModelChoice::Agent(agent) => format!("{:?}", (agent.program, &agent.model)),
        };
        hex::encode(&Sha256::digest(identity)[..8])
    }
}

pub enum AnyModel {
    Server(ModelClient),
    Agent(AgentModel),
}

impl AnyModel {
    /// Needs a tokio runtime. Dropping the future ends the question.
    pub async fn ask(&self, prompt: &Prompt) -> Result<Said, ModelError> {
        match self {
            AnyModel::Server(client) => client.ask(prompt).await.map(|completion| Said {
                text: completion.text,
                prompt_tokens: completion.prompt_tokens,
                completion_tokens: completion.completion_tokens,
            }),
            AnyModel::Agent(agent) => agent.ask(prompt).await,
        }
    }
}

impl AsyncModel for AnyModel {
    async fn complete_async(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.ask(prompt).await.map(|said| said.text)
    }
}

impl Model for AnyModel {
    fn complete(&self, prompt: &Prompt) -> Result<String, ModelError> {
        match self {
            AnyModel::Server(client) => client.complete(prompt),
            AnyModel::Agent(_) => {
                // On a thread of its own, since the caller's may belong to another runtime.
                let wait = || {
                    let runtime =
                        tokio::runtime::Builder::new_current_thread().enable_all().build();
                    runtime.ok().map(|runtime| runtime.block_on(self.complete_async(prompt)))
                };
                let reply = std::thread::scope(|scope| scope.spawn(wait).join().ok().flatten());
                reply.unwrap_or_else(|| Err(ModelError::Unavailable("the client stopped".into())))
            }
        }
    }
}
